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
    encrypt: /^(true|false|strict)$/i,
    ssl: /^(off|request|require|authenticate)$/i,
  });
}

/** Windows authentication is by NTLM, so it needs an account to be named, as `DOMAIN\user` or with the option `domain`. */
export function loginOf({ user, password, options }: Address): { userName: string; password: string; domain: string } {
  const [, domain = options.get('domain'), userName = user] = /^([^\\]+)\\(.+)$/.exec(user) ?? [];
  if (options.isOn('integratedSecurity') && !domain) {
    throw new Error('Integrated security needs a Windows account in the connection: DOMAIN\\user and its password.');
  }
  return { userName, password, domain };
}
