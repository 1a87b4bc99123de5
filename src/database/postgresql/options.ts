import type { Options } from '../connection/address.js';
import type { TlsMode, TlsSettings } from '../connection/tls.js';

const tlsModes: Record<string, TlsMode> = {
  disable: 'off',
  allow: 'preferred',
  prefer: 'preferred',
  require: 'required',
  'verify-ca': 'verify-ca',
  'verify-full': 'verify-host',
};

const UNSET = /^$/;

/** Options that are neither here nor read elsewhere only tune the JDBC driver. */
export function verifyPostgresOptions(options: Options): void {
  options.allowOnly({
    sslmode: new RegExp(`^(${Object.keys(tlsModes).join('|')})$`, 'i'),
    sslfactory: /\.(NonValidatingFactory|LibPQFactory|DefaultJavaSSLFactory)$/,
    sslhostnameverifier: UNSET,
    sslpasswordcallback: UNSET,
    socketFactory: UNSET,
    stringtype: /^(varchar|unspecified)$/i,
    autosave: /^(never|conservative)$/i,
    targetServerType: /^any$/i,
    replication: /^false$/i,
    gssEncMode: /^(disable|allow|prefer)$/i,
    channelBinding: /^(disable|prefer)$/i,
    authenticationPluginClassName: UNSET,
    plugin_name: UNSET,
  });
}

export function postgresTls(options: Options): TlsSettings {
  const trustsAny = options.get('sslfactory').endsWith('NonValidatingFactory');
  const modeWithSsl = trustsAny ? 'require' : 'verify-full';
  const implied = options.isOn('ssl') ? modeWithSsl : 'prefer';
  const files = { ca: options.get('sslrootcert'), cert: options.get('sslcert'), key: options.get('sslkey') };
  return { mode: tlsModes[options.get('sslmode').toLowerCase() || implied], files };
}
