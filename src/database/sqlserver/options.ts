import type { Options } from '../address.js';

const [UNSET, OFF] = [/^$/, /^(false|no)$/i];

/** Options that are neither here nor read elsewhere only tune the JDBC driver. */
export function verifySqlServerOptions(options: Options): void {
  options.allowOnly({
    integratedSecurity: OFF,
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
