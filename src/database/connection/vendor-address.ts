import type { ConnectionDefinition } from '../../document/connection.js';

/** Where a connection goes, and the options that were written with its address. */
interface VendorLocation {
  parts: Record<'kind' | 'host' | 'port' | 'database', string>;
  pairs: (readonly [string, string])[];
}

/** Reads options that are separated by semicolons. A value in braces may hold a semicolon. */
export const semicolonPairs = (text: string): [string, string][] =>
  [...text.matchAll(/;\s*([^=;]+?)\s*=\s*(?:\{((?:[^}]|\}\})*)\}|([^;]*))/g)].map(([, name, braced, plain]) => [
    name,
    plain ?? braced.replaceAll('}}', '}'),
  ]);

/** `given` are the options that the kind of connection implies. */
function sqlServerLocation(server: string, port: string, rest: string, given: Record<string, string>): VendorLocation {
  const [host, instance = ''] = server.split('\\');
  const pairs = [...Object.entries({ instanceName: instance, ...given }), ...semicolonPairs(rest)];
  return { parts: { kind: 'sqlserver', host, port, database: rest.split(';')[0] }, pairs };
}

function sqlServerOptions({ type, attributes }: ConnectionDefinition): Record<string, string> {
  if (type !== 'AZURESQLDB')
    return { jtds: String(type === 'MSSQL'), integratedSecurity: attributes.MSSQLUseIntegratedSecurity ?? '' };
  const isAlwaysEncrypted = attributes.azureAlwaysEncryptionEnabled === 'true';
  const authentication = /Active Directory.*/.exec(attributes.jdbcAuthMethod ?? '')?.[0] ?? '';
  return { encrypt: 'true', authentication, columnEncryptionSetting: isAlwaysEncrypted ? 'Enabled' : '' };
}

/** `target` is what follows the @ of a JDBC URL. */
function oracleLocation(target: string, { attributes, access, url }: ConnectionDefinition, login = ''): VendorLocation {
  const [, host, port, sid] = /^([^:/()]+):(\d*):([^:/]+)$/.exec(target) ?? [];
  const described = `(DESCRIPTION=(ADDRESS=(PROTOCOL=TCP)(HOST=${host})(PORT=${port || 1521}))(CONNECT_DATA=(SID=${sid})))`;
  const [user = '', password = ''] = login.split(/\/(.*)/s);
  const given = { connectString: sid ? described : target, strictNumber38: attributes.STRICT_NUMBER_38_INTERPRETATION };
  const oci = String(/^oci$/i.test(access) || /^jdbc:oracle:oci/i.test(url));
  const pairs = Object.entries({ ...given, oci, user, password }).filter(([, value]) => value);
  return { parts: { kind: 'oracle', host: '', port: '', database: '' }, pairs };
}

/** `source` is a connection string, or starts with the name of a data source. */
function odbcLocation(source: string): VendorLocation {
  const database = /^[^;]*=/.test(source) ? source : `DSN=${source}`;
  const login = semicolonPairs(`;${database}`).flatMap(([name, value]): [string, string][] => {
    if (/^(uid|user)$/i.test(name)) return [['user', value]];
    return /^(pwd|password)$/i.test(name) ? [['password', value]] : [];
  });
  return { parts: { kind: 'odbc', host: '', port: '', database }, pairs: login };
}

/** Reads the connection fields and URLs of ODBC, SQL Server and Oracle, which are not ordinary URLs. */
export function vendorLocation(connection: ConnectionDefinition): VendorLocation | undefined {
  const { url, type, host, port, database } = connection;
  const sqlServer = /^jdbc:(?:jtds:)?sqlserver:\/\/([^:;/]*)(?::([^;/]*))?\/?(.*)$/is.exec(url);
  if (sqlServer)
    return sqlServerLocation(sqlServer[1], sqlServer[2] ?? '', sqlServer[3], { jtds: String(/^jdbc:jtds/i.test(url)) });
  const oracle = /^jdbc:oracle:(?:thin|oci8?):(.*)@([^@]*)$/is.exec(url);
  if (oracle) return oracleLocation(oracle[2], connection, oracle[1]);
  const odbc = /^(?:jdbc:)?odbc:(.+)$/is.exec(url);
  if (odbc) return odbcLocation(odbc[1]);
  if (url) return undefined;
  if (/^odbc$/i.test(connection.access) && database) return odbcLocation(database);
  if (/^(MSSQL|MSSQLNATIVE|AZURESQLDB)$/.test(type))
    return sqlServerLocation(host, port, database, sqlServerOptions(connection));
  if (type !== 'ORACLE') return undefined;
  const server = `${host}:${/^(-1)?$/.test(port) ? 1521 : port}${/^[/:]/.test(database) ? '' : ':'}`;
  return oracleLocation(host ? server + database : database, connection);
}
