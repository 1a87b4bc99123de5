import type { Address, Options } from '../connection/address.js';

const UNSET = /^$/;
const OFF = /^(false|no)$/i;

/** Options that are neither here nor read elsewhere only tune the JDBC driver. */
export function verifySqlServerOptions(options: Options, address: Address): void {
  loginOf(address);
  options.allowOnly({
    authentication: /^(NotSpecified|SqlPassword)$/i,
    authenticationScheme: /^(nativeAuthentication|NTLM)$/i,
    accessToken: UNSET,
    useKerberos: OFF,
    namedPipe: OFF,
    trustStore: UNSET,
    failoverPartner: UNSET,
    columnEncryptionSetting: /^disabled$/i,
    datetimeParameterType: /^datetime2?$/i,
    encrypt: /^(true|false|strict)$/i,
    ssl: /^(off|request|require|authenticate)$/i,
  });
}

/** Whether Kettle would use jTDS for the connection, and not Microsoft's driver. */
export const isJtds = (options: Options): boolean => options.isOn('jtds');

/** Windows authentication is by NTLM, so it needs an account to be named, as `DOMAIN\user`, `user@DOMAIN` or with the option `domain`. */
export function loginOf({ user, password, options }: Address): { userName: string; password: string; domain: string } {
  const isIntegrated = options.isOn('integratedSecurity');
  const account = isIntegrated ? user.replace(/^([^@\\]+)@(.+)$/, '$2\\$1') : user;
  const [, domain = options.get('domain'), userName = user] = /^([^\\]+)\\(.+)$/.exec(account) ?? [];
  if (isIntegrated && !domain) {
    throw new Error(
      'Integrated security needs a Windows account in the connection: DOMAIN\\user and its password. ' +
        'To log in as the current user, point the connection at an ODBC data source with Trusted_Connection=yes.',
    );
  }
  return { userName, password, domain };
}
