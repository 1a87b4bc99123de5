import type { ConnectionDefinition } from '../../document/connection.js';

/** A connection's place, and the options that were written with it. */
export interface VendorPlace {
  place: Record<'kind' | 'host' | 'port' | 'database', string>;
  pairs: (readonly [string, string])[];
}

/** Options after semicolons, where a value in braces may hold one. */
const semicolonPairs = (text: string): [string, string][] =>
  [...text.matchAll(/;\s*([^=;]+?)\s*=\s*(?:\{((?:[^}]|\}\})*)\}|([^;]*))/g)].map(([, name, braced, plain]) => [
    name,
    plain ?? braced.replaceAll('}}', '}'),
  ]);

function sqlServerPlace(server: string, port: string, rest: string, isIntegrated = 'false'): VendorPlace {
  const [host, instance = ''] = server.split('\\');
  const pairs = [
    ['instanceName', instance] as const,
    ['integratedSecurity', isIntegrated] as const,
    ...semicolonPairs(rest),
  ];
  return { place: { kind: 'sqlserver', host, port, database: rest.split(';')[0] }, pairs };
}

/** `target` is what follows the @ of a JDBC URL. */
function oraclePlace(target: string, { attributes }: ConnectionDefinition, login = ''): VendorPlace {
  const [, host, port, sid] = /^([^:/()]+):(\d*):([^:/]+)$/.exec(target) ?? [];
  const described = `(DESCRIPTION=(ADDRESS=(PROTOCOL=TCP)(HOST=${host})(PORT=${port || 1521}))(CONNECT_DATA=(SID=${sid})))`;
  const [user = '', password = ''] = login.split(/\/(.*)/s);
  const given = { connectString: sid ? described : target, strictNumber38: attributes.STRICT_NUMBER_38_INTERPRETATION };
  const pairs = Object.entries({ ...given, user, password }).filter(([, value]) => value);
  return { place: { kind: 'oracle', host: '', port: '', database: '' }, pairs };
}

/** Reads the forms and JDBC URLs of SQL Server and Oracle, which are not ordinary URLs. */
export function vendorPlace(connection: ConnectionDefinition): VendorPlace | undefined {
  const { url, type, host, port, database, attributes } = connection;
  const sqlServer = /^jdbc:(?:jtds:)?sqlserver:\/\/([^:;/]*)(?::([^;/]*))?\/?(.*)$/is.exec(url);
  if (sqlServer) return sqlServerPlace(sqlServer[1], sqlServer[2] ?? '', sqlServer[3]);
  const oracle = /^jdbc:oracle:thin:(.*)@([^@]*)$/is.exec(url);
  if (oracle) return oraclePlace(oracle[2], connection, oracle[1]);
  if (url) return undefined;
  if (/^MSSQL(NATIVE)?$/.test(type)) return sqlServerPlace(host, port, database, attributes.MSSQLUseIntegratedSecurity);
  if (type !== 'ORACLE') return undefined;
  const server = `${host}:${/^(-1)?$/.test(port) ? 1521 : port}${/^[/:]/.test(database) ? '' : ':'}`;
  return oraclePlace(host ? server + database : database, connection);
}
