import type { LdapConnection } from '../../../io/network/ldap.js';
import { certificateDifference } from '../../../io/network/trust.js';
import { importOptional } from '../../../io/optional-packages.js';
import {
  choice,
  expanded,
  flag,
  group,
  integer,
  onlyIf,
  path,
  required,
  secret,
  usedIf,
  type SettingsOf,
  type Step,
} from '../../../sdk/index.js';
import { UnsupportedError } from '../../../values/errors.js';

export const packages = ['ldapts'];

const securityByProtocol = { LDAP: 'none', 'LDAP SSL': 'implicit', 'LDAP TLS': 'STARTTLS' } as const;

export const ldapSettings = {
  host: required(expanded('host', { label: 'Host' })),
  port: integer('port', { label: 'Port', default: 389 }),
  protocol: choice('protocol', ['LDAP', 'LDAP SSL', 'LDAP TLS'], { label: 'Protocol' }),
  login: onlyIf(
    flag('useauthentication', { label: 'Use authentication' }),
    group('', {
      user: expanded('username', { label: 'Username' }),
      password: secret('password', { label: 'Password' }),
    }),
  ),
  trustStore: usedIf(
    ({ protocol }: { protocol: string }) => protocol !== 'LDAP',
    onlyIf(
      flag('useCertificate', { label: 'Use certificate' }),
      group('', {
        file: path('trustStorePath', { label: 'Trust store path' }),
        password: secret('trustStorePassword', { label: 'Trust store password' }),
        trustsAll: flag('trustAllCertificates', { label: 'Trust all certificates', about: 'It is not supported.' }),
      }),
    ),
  ),
  separator: expanded('multivaluedseparator', { label: 'Multi valued field separator' }),
};

type Settings = SettingsOf<typeof ldapSettings>;

export const ldapDifferences = [
  certificateDifference,
  'With `LDAP TLS`, the login is encrypted. Kettle sends it before it starts TLS.',
  'Aliases and referrals are not followed, so the login goes to no other server.',
];

export function verifyLdap({ protocol, trustStore }: Settings): void {
  if (protocol !== 'LDAP' && trustStore?.trustsAll)
    throw new UnsupportedError(
      'The setting "trustAllCertificates"',
      "Put the server's certificate into a trust store.",
    );
}

const hostOf = ({ host }: Settings): string => host.replace(/^ldaps?:\/\//, '');

export const searchScopes = { object: 'base', onelevel: 'one', subtree: 'sub' } as const;

export const ldapUrl = (settings: Settings): string => `ldap://${hostOf(settings)}:${settings.port}`;

export async function connectLdap(settings: Settings, step: Pick<Step, 'signal' | 'onClose'>): Promise<LdapConnection> {
  const { port, protocol, trustStore, login } = settings;
  const server = {
    host: hostOf(settings),
    port,
    security: securityByProtocol[protocol],
    trustStore,
    login: login?.user ? login : undefined,
  };
  const { LdapConnection } = await importOptional(packages, () => import('../../../io/network/ldap.js'));
  const connection = await LdapConnection.open(server, step.signal);
  step.onClose(() => connection.close());
  return connection;
}
