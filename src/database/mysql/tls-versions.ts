import { constants } from 'node:crypto';
import type { SecureContextOptions } from 'node:tls';
import type { Options } from '../connection/address.js';
import { namedTlsVersions, TLS_VERSIONS } from './options.js';

/** Before 5.7.28 and 5.6.46, MySQL's free builds had yaSSL, which knows nothing later than TLS 1.1. */
function mayHaveYaSsl(serverVersion: string): boolean {
  const [, minor, patch] = /^5\.(\d+)\.(\d+)/.exec(serverVersion)?.map(Number) ?? [];
  if (minor === undefined || serverVersion.includes('MariaDB')) return false;
  return minor < 6 || patch < (minor === 6 ? 46 : 28);
}

/**
 * The TLS settings to offer a server. As in Connector/J 5.1, an old server is offered old versions even if no option
 * asks for them.
 */
export function tlsOffer(
  options: Options,
  serverVersion: string,
): Pick<SecureContextOptions, 'minVersion' | 'maxVersion' | 'ciphers' | 'secureOptions'> {
  const versions = namedTlsVersions(options) ?? TLS_VERSIONS.slice(mayHaveYaSsl(serverVersion) ? 0 : 2);
  const range = { minVersion: versions[0], maxVersion: versions.at(-1) };
  if (TLS_VERSIONS.indexOf(versions[0]) >= 2) return range;
  // The old versions sign with SHA-1, and yaSSL does not support secure renegotiation.
  return { ...range, ciphers: 'HIGH:!aNULL:@SECLEVEL=0', secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT };
}
