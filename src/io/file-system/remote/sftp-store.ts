import { homedir, userInfo } from 'node:os';
import path from 'node:path';
import { UnsupportedError } from '../../../values/errors.js';
import { platform } from '../../../values/platform.js';
import { existsLocally } from '../../local-files.js';
import type { Proxy } from '../../network/connection.js';
import { openSftp } from '../../network/sftp.js';
import type { SshServer } from '../../network/ssh.js';
import { SessionStore } from './session-store.js';
import type { OpenStore, RemoteScope } from './store.js';
import { isTrue, vfsVariables, type VfsVariables } from './vfs-variables.js';

const proxyNames = ['proxyType', 'proxyHost', 'proxyPort', 'proxyUser', 'proxyPassword'] as const;

const names = {
  used: [
    ...['userDirIsRoot', 'identity', 'AuthKeyPassphrase', 'StrictHostKeyChecking', 'knownHosts', 'compression'],
    ...['timeout', 'sessionTimeoutMillis', 'keyExchangeAlgorithm', ...proxyNames],
  ],
  harmless: ['PreferredAuthentications', 'connectTimeoutMillis', 'disableDetectExecChannel'],
} as const;

function proxyOf(given: VfsVariables<(typeof proxyNames)[number]>, scope: RemoteScope): Proxy | undefined {
  if (!given.proxyhost) return undefined;
  if (/stream/i.test(given.proxytype)) throw new UnsupportedError('An SFTP proxy of the type "stream"');
  const kind = /socks/i.test(given.proxytype) ? 'SOCKS5' : 'HTTP';
  return {
    kind,
    host: given.proxyhost,
    port: Number(given.proxyport) || (kind === 'HTTP' ? 80 : 1080),
    login: given.proxyuser ? { user: given.proxyuser, password: scope.secret(given.proxypassword) } : undefined,
  };
}

/** The key that Kettle tries when it is given none. */
function usualKey(): string | undefined {
  const file = path.join(platform.property('user.home') || homedir(), '.ssh', 'id_rsa');
  return existsLocally(file) ? file : undefined;
}

export const openStore: OpenStore = (address, scope) => {
  const given = vfsVariables(address, scope, names);
  const { host, port = 22, login: { user, password } = { user: userInfo().username, password: '' } } = address;
  const keyFile = given.identity || (password ? undefined : usualKey());
  const server: SshServer = {
    host,
    port,
    user,
    password,
    key: keyFile ? { file: keyFile, passphrase: scope.secret(given.authkeypassphrase) } : undefined,
    compresses: given.compression.startsWith('zlib'),
    proxy: proxyOf(given, scope),
    timeout: Number(given.sessiontimeoutmillis || given.timeout),
    knownHosts: { file: given.knownhosts, isRequired: /^(yes|ask)$/i.test(given.stricthostkeychecking) },
    oldAlgorithms: `${given.keyexchangealgorithm},${scope.variables.get('SAMOVAR_SSH_ALGORITHMS') ?? ''}`,
  };
  const origin = `sftp://${encodeURIComponent(user)}@${host.toLowerCase()}:${port}`;
  const startsAtHome = isTrue(given.userdirisroot, false);
  return new SessionStore({ server, open: openSftp, origin, startsAtHome, hasRanges: true }, scope);
};
