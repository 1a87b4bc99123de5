import type { FtpServer } from '../../../io/network/ftp.js';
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

const FTP_PORT = 21;
const IMPLICIT_FTPS_PORT = 990;

/** What all FTP and FTPS entries have. The port is not here, since its tag differs between them. */
export const serverSettings = {
  host: required(expanded('servername', { label: 'FTP server name / IP address' })),
  user: expanded('username', { label: 'Username' }),
  password: secret('password', { label: 'Password' }),
  timeout: integer('timeout', { label: 'Timeout', default: 10_000, about: 'It is in milliseconds.' }),
  proxy: group(
    '',
    {
      host: expanded('proxy_host', { label: 'Proxy host' }),
      port: integer('proxy_port', { label: 'Proxy port', default: FTP_PORT }),
      user: expanded('proxy_username', { label: 'Proxy username' }),
      password: secret('proxy_password', { label: 'Proxy password' }),
    },
    { label: 'Proxy' },
  ),
} satisfies Schema;

export const socksSetting = group(
  '',
  {
    host: expanded('socksproxy_host', { label: 'Host', about: 'It names a SOCKS5 proxy.' }),
    port: integer('socksproxy_port', { label: 'Port', default: 1080 }),
    user: expanded('socksproxy_username', { label: 'Username' }),
    password: secret('socksproxy_password', { label: 'Password' }),
  },
  { label: 'Socks Proxy' },
);

export const plainFtpSettings = {
  isBinary: flag('binary', { label: 'Binary mode', about: 'When off, line ends are converted during the transfer.' }),
  encoding: text('control_encoding', {
    label: 'Control Encoding',
    default: 'ISO-8859-1',
    about: 'This is the encoding of file names and commands.',
    holds: 'encoding',
  }),
  socks: socksSetting,
} satisfies Schema;

const securityByType = {
  FTP_CONNECTION: 'none',
  IMPLICIT_SSL_FTP_CONNECTION: 'implicit',
  AUTH_SSL_FTP_CONNECTION: 'AUTH SSL',
  IMPLICIT_SSL_WITH_CRYPTED_DATA_FTP_CONNECTION: 'implicit',
  AUTH_TLS_FTP_CONNECTION: 'AUTH TLS',
  IMPLICIT_TLS_FTP_CONNECTION: 'implicit',
  IMPLICIT_TLS_WITH_CRYPTED_DATA_FTP_CONNECTION: 'implicit',
} as const;

type ConnectionType = keyof typeof securityByType;

export const connectionType = (tag: string): Setting<ConnectionType> =>
  choice(tag, Object.keys(securityByType) as ConnectionType[], {
    label: 'Connection type',
    choiceLabels: {
      FTP_CONNECTION: 'FTP',
      IMPLICIT_SSL_FTP_CONNECTION: 'Implicit SSL',
      AUTH_SSL_FTP_CONNECTION: 'Explicit SSL',
      IMPLICIT_SSL_WITH_CRYPTED_DATA_FTP_CONNECTION: 'Implicit SSL, with encrypted data',
      AUTH_TLS_FTP_CONNECTION: 'Explicit TLS',
      IMPLICIT_TLS_FTP_CONNECTION: 'Implicit TLS',
      IMPLICIT_TLS_WITH_CRYPTED_DATA_FTP_CONNECTION: 'Implicit TLS, with encrypted data',
    },
  });

export const passiveDifference = 'Transfers are always passive, even if the entry asks for active ones.';
export const binaryFileDifference =
  'A file with a zero byte near its start, such as an archive, is always transferred as binary. ASCII mode would damage it.';
export const encryptedDataDifference =
  'If the commands are encrypted, the data is encrypted too. Files are always transferred as binary.';

type Server = SettingsOf<typeof serverSettings> & { port: number };

/** The login for an FTP proxy is `user@server`, unless `keepsLogin` is true. */
export function ftpServer(
  settings: Server & SettingsOf<typeof plainFtpSettings>,
  { keepsLogin = false } = {},
): FtpServer {
  const { host, port, user, password, timeout, proxy, socks, encoding, isBinary } = settings;
  const direct: FtpServer = {
    host,
    port: port > 0 ? port : FTP_PORT,
    user,
    password,
    timeout,
    encoding,
    isText: !isBinary,
  };
  if (socks.host) direct.socks = { ...socks, kind: 'SOCKS5', login: socks.user ? socks : undefined };
  if (!proxy.host) return direct;

  const proxied = { ...direct, host: proxy.host, port: proxy.port || direct.port };
  if (keepsLogin) return proxied;
  return {
    ...proxied,
    user: `${user}@${host}${proxy.user && ` ${proxy.user}`}`,
    password: `${password}${proxy.password && ` ${proxy.password}`}`,
  };
}

export function ftpsServer(settings: Server & { type: ConnectionType }): FtpServer {
  const { host, port, user, password, timeout, type } = settings;
  const security = securityByType[type];
  const defaultPort = security === 'implicit' ? IMPLICIT_FTPS_PORT : FTP_PORT;
  return { host, port: port > 0 ? port : defaultPort, user, password, timeout, security };
}

export function verifyFtps({ proxy }: Server): void {
  if (proxy.host) throw new UnsupportedError('The setting "proxy_host" (a proxy for FTPS)');
}
