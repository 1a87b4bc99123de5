import { UnsupportedError } from '../../../values/errors.js';
import { openFtp, type FtpServer } from '../../network/ftp.js';
import { SessionStore } from './session-store.js';
import type { OpenStore } from './store.js';
import { isTrue, vfsVariables } from './vfs-variables.js';

const names = {
  used: ['userDirIsRoot', 'controlEncoding', 'soTimeout', 'dataTimeout', 'fileType', 'ftpsMode', 'ftpsType'],
  // Transfers are always passive, and as private as the commands are. Listings are recognized by themselves.
  harmless: [
    ...['passiveMode', 'connectTimeout', 'dataChannelProtectionLevel', 'autodetectUtf8', 'remoteVerification'],
    ...['entryParser', 'defaultDateFormat', 'recentDateFormat', 'serverLanguageCode', 'serverTimeZoneId'],
  ],
} as const;

const ANONYMOUS = { user: 'anonymous', password: 'anonymous' };

export const openStore: OpenStore = (address, scope) => {
  const given = vfsVariables(address, scope, names);
  if (!/^(binary)?$/i.test(given.filetype)) throw new UnsupportedError(`The FTP file type "${given.filetype}"`);
  const { scheme, host, login = ANONYMOUS } = address;
  const tls = /^implicit$/i.test(given.ftpsmode || given.ftpstype) ? 'implicit' : 'AUTH TLS';
  const security = scheme === 'ftps' ? tls : 'none';
  const port = address.port ?? (security === 'implicit' ? 990 : 21);
  const timeout = Number(given.sotimeout || given.datatimeout);
  const server: FtpServer = { host, port, ...login, security, encoding: given.controlencoding, timeout };
  const origin = `ftp://${encodeURIComponent(login.user)}@${host.toLowerCase()}:${port}`;
  const startsAtHome = isTrue(given.userdirisroot, true);
  // A transfer can be ended early only by dropping its session.
  return new SessionStore({ server, open: openFtp, origin, startsAtHome, hasRanges: false }, scope);
};
