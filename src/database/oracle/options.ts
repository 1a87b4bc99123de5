import { UnsupportedError } from '../../values/errors.js';
import type { Address, Options } from '../connection/address.js';

const UNSET = /^$/;

/** Options that are not here only tune the JDBC driver. */
export function verifyOracleOptions(options: Options): void {
  if (/^ldaps?:/i.test(options.get('connectString'))) throw new UnsupportedError('Finding an Oracle database by LDAP');
  options.allowOnly({
    internal_logon: UNSET,
    'javax.net.ssl.trustStore': UNSET,
    'javax.net.ssl.keyStore': UNSET,
    'oracle.net.wallet_location': UNSET,
    'oracle.net.authentication_services': UNSET,
    'oracle.net.encryption_client': /^(accepted|rejected|requested)$/i,
    'oracle.jdbc.mapDateToTimestamp': /^true$/i,
    fixedString: /^false$/i,
  });
}

export const connectStringOf = ({ host, port, database, options }: Address): string =>
  options.get('connectString') || `${host}:${port || 1521}/${database}`;
