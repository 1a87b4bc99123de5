// The algorithms of SSH that are too weak to offer unless the user allows them.
import type { Algorithms } from 'ssh2';
import { propertyOrEnvironment } from '../../values/platform.js';

const SETTING = 'SAMOVAR_SSH_ALGORITHMS';

/** `failure` is how the library says that no algorithm of this kind is shared. */
const oldAlgorithms = {
  kex: {
    failure: 'key exchange algorithm',
    names: ['diffie-hellman-group14-sha1', 'diffie-hellman-group-exchange-sha1', 'diffie-hellman-group1-sha1'],
  },
  serverHostKey: { failure: 'host key format', names: ['ssh-dss'] },
  cipher: { failure: 'cipher', names: ['aes256-cbc', 'aes192-cbc', 'aes128-cbc', '3des-cbc'] },
  hmac: { failure: 'MAC', names: ['hmac-sha2-256-96', 'hmac-sha2-512-96', 'hmac-sha1-96', 'hmac-md5', 'hmac-md5-96'] },
};

/** The library's own algorithms, and after them the old ones that the setting or `alsoAllowed` lists. */
export function allowedAlgorithms(alsoAllowed = ''): Algorithms {
  const allowed = `${propertyOrEnvironment(SETTING) ?? ''},${alsoAllowed}`.split(/[\s,]+/);
  const kinds = Object.entries(oldAlgorithms).map(([kind, { names }]) => [
    kind,
    { append: names.filter((name) => allowed.includes(name)) },
  ]);
  return Object.fromEntries(kinds) as Algorithms;
}

/** Adds to the error of a failed handshake how to allow what an old server may need. */
export function withAlgorithmAdvice(error: Error): Error {
  const kind = Object.values(oldAlgorithms).find(
    ({ failure }) => error.message.includes('no matching') && error.message.endsWith(failure),
  );
  if (!kind) return error;
  const advice = `If the server is old, allow the one that it needs with ${SETTING}=${kind.names.join(',')}.`;
  return new Error(`${error.message}. ${advice}`, { cause: error });
}
