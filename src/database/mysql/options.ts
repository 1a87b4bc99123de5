import type { SecureVersion } from 'node:tls';
import { UnsupportedError } from '../../values/errors.js';
import { zoneNamed } from '../../values/zone.js';
import type { Address, Options } from '../connection/address.js';
import type { TlsMode, TlsSettings } from '../connection/tls.js';

export const TLS_VERSIONS: SecureVersion[] = ['TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3'];

/** The versions that the options allow, oldest first, or undefined if they name none. */
export function namedTlsVersions(options: Options): SecureVersion[] | undefined {
  const given = options.get('tlsVersions') || options.get('enabledTLSProtocols');
  if (!given) return undefined;
  const named = TLS_VERSIONS.filter((version) => given.split(/\s*,\s*/).includes(version));
  if (!named.length) throw new Error(`The TLS versions "${given}" have none of ${TLS_VERSIONS.join(', ')}.`);
  return named;
}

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

const UNSET = /^$/;
const OFF = /^(false|no)$/i;
const ON = /^(true|yes)$/i;

/** The names of the zone that never differs from UTC. */
const isUtc = (zone: string): boolean =>
  /^((Etc\/)?(UTC|UCT|GMT0?|Z|Zulu|Universal|Greenwich)|((Etc\/)?GMT|UTC)?[+-]00?(:?00)?)$/.test(zone);

/** Refuses a zone other than the run's, since Connector/J would convert times between the two. */
export function requireRunsZone(zone: string, origin: string): void {
  const own = zoneNamed().id;
  if (zone !== own && !(isUtc(zone) && isUtc(own)))
    throw new UnsupportedError(
      `Converting times to the zone "${zone}" (${origin})`,
      'Run in that zone, or drop the option.',
    );
}

/**
 * The zone to which the options ask times to be converted, and the option that asks for it. SERVER means the server's
 * zone.
 */
export function conversionOf(options: Options): { zone: string; option: string } | undefined {
  const named = options.get('connectionTimeZone');
  if (named) return named === 'LOCAL' ? undefined : { zone: named, option: `connectionTimeZone=${named}` };
  const zone = options.get('serverTimezone') || 'SERVER';
  if (!options.isOn('useLegacyDatetimeCode', true)) return { zone, option: 'useLegacyDatetimeCode=false' };
  return options.isOn('useTimezone') ? { zone, option: 'useTimezone=true' } : undefined;
}

/** Options that are neither here nor read elsewhere only tune the JDBC driver, or change nothing that Kettle uses. */
export function verifyMysqlOptions(options: Options, { kind }: Address): void {
  options.allowOnly({
    sslMode: new RegExp(`^(${Object.keys(tlsModes).join('|')})$`, 'i'),
    socketFactory: UNSET,
    socksProxyHost: UNSET,
    zeroDateTimeBehavior: /^(exception|round|convert_?to_?null)$/i,
    maxRows: /^(-1|0)$/,
    createDatabaseIfNotExist: OFF,
    padCharsWithSpace: OFF,
    blobsAreStrings: OFF,
    functionsNeverReturnBlobs: OFF,
    useOldUTF8Behavior: OFF,
    sendFractionalSeconds: ON,
  });
  namedTlsVersions(options);
  const { mode } = mysqlTls(options, kind);
  if (mode !== 'off') options.allowOnly({ clientCertificateKeyStoreUrl: UNSET, keyStore: UNSET });
  // A user who names a trust store expects the certificate to be checked, unless an option explicitly turns that off.
  const isUnchecked = options.get('sslMode')
    ? !mode.startsWith('verify')
    : !options.isOn('verifyServerCertificate', true);
  if (mode !== 'off' && !isUnchecked) options.allowOnly({ trustCertificateKeyStoreUrl: UNSET, trustStore: UNSET });
  // These shift times between UTC and the run's zone, and only in the driver's old code.
  if (options.isOn('useLegacyDatetimeCode', true) && !isUtc(zoneNamed().id))
    options.allowOnly({ useGmtMillisForDatetimes: OFF, useJDBCCompliantTimezoneShift: OFF });
  const conversion = conversionOf(options);
  if (conversion && conversion.zone !== 'SERVER') requireRunsZone(conversion.zone, conversion.option);
}

/** What the options that are older than `sslMode` mean in Connector/J 8, or in MariaDB's driver. */
function impliedMode(options: Options, kind: string, hasAuthority: boolean): TlsMode {
  if (!options.isOn('useSSL', true)) return 'off';
  const isAsked = options.isOn('useSSL');
  const isRequired = options.isOn('requireSSL') || (isAsked && (kind === 'mariadb' || hasAuthority));
  // Version 5.1 checks the certificate where TLS is both asked for and required, which is worth keeping.
  const isChecked = isAsked && isRequired && !options.isOn('trustServerCertificate');
  if (options.isOn('verifyServerCertificate', isChecked)) return 'verify-ca';
  return isRequired ? 'required' : 'preferred';
}

export function mysqlTls(options: Options, kind: string): TlsSettings {
  const files = {
    ca: options.get('serverSslCert') || options.get('ssl-ca'),
    cert: options.get('ssl-cert'),
    key: options.get('ssl-key'),
  };
  return { mode: tlsModes[options.get('sslMode').toLowerCase()] ?? impliedMode(options, kind, !!files.ca), files };
}
