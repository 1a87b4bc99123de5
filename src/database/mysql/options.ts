import { UnsupportedError } from '../../model/errors.js';
import { zoneNamed } from '../../values/zone.js';
import type { Options } from '../address.js';
import type { TlsMode, TlsSettings } from '../tls.js';

const tlsModes: Record<string, TlsMode> = {
  disabled: 'off',
  disable: 'off',
  preferred: 'preferred',
  required: 'required',
  trust: 'required',
  verify_ca: 'verify-ca',
  'verify-ca': 'verify-ca',
  verify_identity: 'verify-host',
  'verify-full': 'verify-host',
};

const [UNSET, OFF, ON] = [/^$/, /^(false|no)$/i, /^(true|yes)$/i];

/** Options that are neither here nor read elsewhere only tune the JDBC driver. */
export function verifyMysqlOptions(options: Options): void {
  options.allowOnly({
    sslMode: new RegExp(`^(${Object.keys(tlsModes).join('|')})$`, 'i'),
    trustCertificateKeyStoreUrl: UNSET,
    clientCertificateKeyStoreUrl: UNSET,
    trustStore: UNSET,
    keyStore: UNSET,
    socketFactory: UNSET,
    socksProxyHost: UNSET,
    zeroDateTimeBehavior: /^(exception|round|convert_?to_?null)$/i,
    maxRows: /^(-1|0)$/,
    createDatabaseIfNotExist: OFF,
    noDatetimeStringSync: OFF,
    padCharsWithSpace: OFF,
    blobsAreStrings: OFF,
    functionsNeverReturnBlobs: OFF,
    useOldAliasMetadataBehavior: OFF,
    useOldUTF8Behavior: OFF,
    useGmtMillisForDatetimes: OFF,
    useJDBCCompliantTimezoneShift: OFF,
    allowNanAndInf: OFF,
    sendFractionalSeconds: ON,
  });
  const convertsZones = options.isOn('useTimezone') || !options.isOn('useLegacyDatetimeCode', true);
  const name = options.get('connectionTimeZone') ? 'connectionTimeZone' : convertsZones && 'serverTimezone';
  const zone = name && (options.get(name) || 'SERVER');
  const plain = (id: string): string => id.replace(/^(Etc\/)?(UTC|GMT)$/, 'UTC');
  if (zone && zone !== 'LOCAL' && plain(zone) !== plain(zoneNamed().id))
    throw new UnsupportedError(
      `Converting times to the zone "${name}=${zone}"`,
      'Run in that zone, or drop the option.',
    );
}

export function mysqlTls(options: Options): TlsSettings {
  const files = {
    ca: options.get('serverSslCert') || options.get('ssl-ca'),
    cert: options.get('ssl-cert'),
    key: options.get('ssl-key'),
  };
  const isAsked = options.isOn('useSSL') || options.isOn('requireSSL');
  const verifies = options.isOn('verifyServerCertificate', isAsked && !options.isOn('trustServerCertificate'));
  const implied = verifies ? 'verify-ca' : isAsked ? 'required' : 'preferred';
  const mode = tlsModes[options.get('sslMode').toLowerCase()] ?? (options.isOn('useSSL', true) ? implied : 'off');
  return { mode, files };
}
