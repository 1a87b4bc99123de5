import { createHash, createHmac } from 'node:crypto';
import { homedir } from 'node:os';
import path from 'node:path';
import { platform, propertyOrEnvironment } from '../../values/platform.js';
import { existsLocally, readLocalFile } from '../local-files.js';
import type { Address } from './connection.js';

export const hostKeyDifference =
  'A server whose key differs from the one in known_hosts is refused. Kettle accepts any key.';

function matchesHost(patterns: string, name: string): boolean {
  const [, salt, hash] = /^\|1\|(.+)\|(.+)$/.exec(patterns) ?? [];
  if (salt) return createHmac('sha1', Buffer.from(salt, 'base64')).update(name).digest('base64') === hash;
  const matching = patterns.split(',').filter((pattern) => {
    const escaped = pattern.replace(/^!/, '').replace(/[^\w*?]/g, '\\$&');
    return new RegExp(`^${escaped.replaceAll('?', '.').replaceAll('*', '.*')}$`, 'i').test(name);
  });
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith('!'));
}

export interface HostKeys {
  /** The kinds of key that are on record, such as ssh-ed25519. */
  types: string[];
  /** Says why a key is refused. Gives undefined for a key that is accepted. */
  reasonToRefuse(key: Buffer): string | undefined;
}

/** Another file than the usual one, and whether the server must be in it. */
export interface KnownHosts {
  file: string;
  isRequired: boolean;
}

/** What OpenSSH's known_hosts says of a server. If SAMOVAR_KNOWN_HOSTS names the file, the server must be in it. */
export function knownKeys({ host, port, knownHosts }: Address & { knownHosts?: KnownHosts }): HostKeys {
  const named = propertyOrEnvironment('SAMOVAR_KNOWN_HOSTS');
  const required = named || knownHosts?.isRequired;
  const file =
    named || knownHosts?.file || path.join(platform.property('user.home') || homedir(), '.ssh', 'known_hosts');
  const name = (port === 22 ? host : `[${host}]:${port}`).toLowerCase();
  const text = named || existsLocally(file) ? readLocalFile(file).toString() : '';
  const lines = text.split('\n').map((line) => line.trim().split(/\s+/));
  const known = lines.filter(([hosts, , key]) => key && !/^[#@]/.test(hosts) && matchesHost(hosts, name));
  return {
    types: known.map(([, type]) => type),
    reasonToRefuse(key) {
      const base64Key = key.toString('base64');
      const subject = `The key of ${name} (SHA256:${createHash('sha256').update(key).digest('base64').slice(0, -1)})`;
      if (lines.some((line) => line[0] === '@revoked' && line[3] === base64Key))
        return `${subject} is revoked in ${file}.`;
      if (known.some((line) => line[2] === base64Key)) return undefined;
      if (known.length) return `${subject} differs from the one in ${file}.`;
      return required ? `${subject} is not in ${file}.` : undefined;
    },
  };
}
