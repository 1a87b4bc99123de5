import { Connection, type ConnectionConfiguration } from 'tedious';
import type { Address, Options } from '../connection/address.js';
import { refusePlainLogin } from './driver-internals.js';
import { isJtds, loginOf } from './options.js';

type Place = { port: number } | { instanceName: string };
type Encryption = 'off' | 'preferred' | 'required' | 'strict';

const DEFAULT_PORT = 1433;
/** The driver takes null to mean the login's own setting, although its typings do not say so. */
const LOGINS_OWN = null as never;

/**
 * Where to look for the server, in order. Given both a port and an instance, Microsoft's driver uses the port. jTDS asks
 * for the instance's port, and uses the given one only if it gets no answer.
 */
export function placesOf({ port, options }: Address): Place[] {
  const instanceName = options.get('instanceName') || options.get('instance');
  const given = port || options.number('portNumber', 0);
  const byPort = { port: given || DEFAULT_PORT };
  if (!instanceName) return [byPort];
  if (isJtds(options)) return [{ instanceName }, byPort];
  return [given ? byPort : { instanceName }];
}

/** JDBC encrypts the login even without `encrypt`. This driver cannot stop there, so it encrypts the whole session. */
function encryptionOf(options: Options): Encryption {
  const ssl = options.get('ssl').toLowerCase();
  if (/^strict$/i.test(options.get('encrypt'))) return 'strict';
  if (options.isOn('encrypt') || ssl === 'require' || ssl === 'authenticate') return 'required';
  return ssl === 'off' ? 'off' : 'preferred';
}

function configurationOf(address: Address, place: Place, encryption: Encryption): ConnectionConfiguration {
  const { host, database, options } = address;
  const { domain, ...login } = loginOf(address);
  const isVerified = encryption !== 'preferred' && !/^require$/i.test(options.get('ssl'));
  return {
    server: options.get('serverName') || host,
    authentication: domain ? { type: 'ntlm', options: { ...login, domain } } : { type: 'default', options: login },
    options: {
      ...place,
      database: options.get('databaseName') || options.get('database') || database || undefined,
      encrypt: encryption === 'strict' ? encryption : encryption !== 'off',
      trustServerCertificate: !isVerified || options.isOn('trustServerCertificate'),
      // A server from before 2016 may have only TLS 1.0 and a weak certificate, which is still better than no encryption.
      cryptoCredentialsDetails:
        encryption === 'preferred' ? { minVersion: 'TLSv1', ciphers: 'DEFAULT@SECLEVEL=0' } : {},
      serverName: /^[^*]+$/.exec(options.get('hostNameInCertificate'))?.[0],
      language: options.get('language') || LOGINS_OWN,
      dateFormat: LOGINS_OWN,
      datefirst: LOGINS_OWN,
      appName: options.get('applicationName') || options.get('appName') || 'samovar',
      readOnlyIntent: /^readonly$/i.test(options.get('applicationIntent')),
      connectTimeout: 1000 * options.number('loginTimeout', 30),
      requestTimeout: 1000 * Math.max(0, options.number('queryTimeout', 0)),
      useUTC: true,
    },
  };
}

export async function connect(address: Address, [place, ...others] = placesOf(address)): Promise<Connection> {
  const encryption = encryptionOf(address.options);
  const connection = new Connection(configurationOf(address, place, encryption));
  if (encryption === 'required') refusePlainLogin(connection);
  const error = await new Promise<(Error & { code?: string }) | undefined>((resolve) => connection.connect(resolve));
  if (error?.code === 'EINSTLOOKUP' && others.length) return connect(address, others);
  if (error) throw error;
  return connection;
}
