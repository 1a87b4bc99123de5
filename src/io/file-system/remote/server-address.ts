import { createDecipheriv } from 'node:crypto';
import { attempt } from '../../../values/errors.js';
import type { Login } from '../../network/connection.js';
import { unescaped, type RemoteUrl } from '../remote-names.js';
import type { RemoteScope, Server } from './store.js';

/** Commons VFS takes a password in braces as encrypted, with a key that is the same everywhere. */
function decrypted(password: string): string {
  const hex = /^\{((?:[\da-f]{32})+)}$/i.exec(password)?.[1];
  if (!hex) return password;
  const decipher = createDecipheriv('aes-128-ecb', 'ApacheCommonsVFS', null);
  return attempt(() => decipher.update(hex, 'hex', 'utf8') + decipher.final('utf8')) ?? password;
}

function loginOf(written: string, scope: RemoteScope): Login {
  const [user, ...password] = written.split(':');
  return { user: unescaped(user), password: scope.secret(decrypted(unescaped(password.join(':')))) };
}

export function serverOf({ scheme, login, server }: RemoteUrl, scope: RemoteScope): Server {
  const [, host, port] = /^\[?(.*?)]?(?::(\d*))?$/s.exec(server) ?? [];
  return {
    scheme,
    host: unescaped(host),
    port: port ? Number(port) : undefined,
    login: login ? loginOf(login, scope) : undefined,
  };
}
