import {
  choice,
  expanded,
  flag,
  group,
  integer,
  required,
  secret,
  text,
  type Schema,
  type Setting,
  type SettingsOf,
} from '../../../sdk/index.js';
import { UnsupportedError } from '../../../values/errors.js';
import type { FtpServer } from '../../../io/network/ftp.js';

const proxyNamed = (
  prefix: string,
  port: number,
): Setting<{ host: string; port: number; user: string; password: string }> =>
  group('', {
    host: expanded(`${prefix}_host`),
    port: integer(`${prefix}_port`, { default: port }),
    user: expanded(`${prefix}_username`),
    password: secret(`${prefix}_password`),
  });

/** What all FTP and FTPS entries have, but for the port, whose tag differs. */
export const serverSettings = {
  host: required(expanded('servername')),
  user: expanded('username'),
  password: secret('password'),
  timeout: integer('timeout', { default: 10_000, about: 'In milliseconds.' }),
  proxy: proxyNamed('proxy', 21),
} satisfies Schema;

export const socksSetting = proxyNamed('socksproxy', 1080);

export const plainFtpSettings = {
  isBinary: flag('binary', { about: 'Otherwise line ends are changed on the way.' }),
  encoding: text('control_encoding', { default: 'ISO-8859-1', about: 'Of file names.' }),
  socks: socksSetting,
} satisfies Schema;

const securities = {
  FTP_CONNECTION: 'none',
  IMPLICIT_SSL_FTP_CONNECTION: 'implicit',
  AUTH_SSL_FTP_CONNECTION: 'AUTH SSL',
  IMPLICIT_SSL_WITH_CRYPTED_DATA_FTP_CONNECTION: 'implicit',
  AUTH_TLS_FTP_CONNECTION: 'AUTH TLS',
  IMPLICIT_TLS_FTP_CONNECTION: 'implicit',
  IMPLICIT_TLS_WITH_CRYPTED_DATA_FTP_CONNECTION: 'implicit',
} as const;

type ConnectionType = keyof typeof securities;

export const connectionType = (tag: string): Setting<ConnectionType> =>
  choice(tag, Object.keys(securities) as ConnectionType[]);

export const passiveDifference = 'Transfers are always passive, even if active ones are asked for.';
export const binaryFileDifference =
  'A file with a zero byte near its start, such as an archive, always goes as binary. ASCII mode would damage it.';
export const encryptedDataDifference = 'Where commands are encrypted, so is the data, and it always goes as binary.';

type Server = SettingsOf<typeof serverSettings> & { port: number };

/** An FTP proxy is logged in to as user@server, unless the user name is to go `asWritten`. */
export function ftpServer(
  settings: Server & SettingsOf<typeof plainFtpSettings>,
  { asWritten = false } = {},
): FtpServer {
  const { host, port, user, password, timeout, proxy, socks, encoding, isBinary } = settings;
  const direct: FtpServer = {
    ...{ host, port: port > 0 ? port : 21, user, password, timeout, encoding, isText: !isBinary },
    socks: socks.host ? { ...socks, kind: 'SOCKS5', login: socks.user ? socks : undefined } : undefined,
  };
  if (!proxy.host) return direct;
  const login = {
    user: `${user}@${host}${proxy.user && ` ${proxy.user}`}`,
    password: `${password}${proxy.password && ` ${proxy.password}`}`,
  };
  return { ...direct, host: proxy.host, port: proxy.port || direct.port, ...(!asWritten && login) };
}

export function ftpsServer({
  host,
  port,
  user,
  password,
  timeout,
  type,
}: Server & { type: ConnectionType }): FtpServer {
  const security = securities[type];
  return { host, port: port > 0 ? port : security === 'implicit' ? 990 : 21, user, password, timeout, security };
}

export function verifyFtps({ proxy }: Server): void {
  if (proxy.host) throw new UnsupportedError('The setting "proxy_host" (a proxy for FTPS)');
}
