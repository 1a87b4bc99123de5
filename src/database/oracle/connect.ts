import oracledb, { type Connection } from 'oracledb';
import { messageOf } from '../../values/errors.js';
import { isYes } from '../../values/platform.js';
import type { Address } from '../connection/address.js';
import { connectStringOf } from './options.js';

/** An old kind of password, OCI access after a thin connection, a server before 12.1, and native network encryption. */
const NEEDS_CLIENT = /^NJS-(116|118|138|533)\b/;
const ADVICE =
  'Oracle before 12.1, OCI access, old passwords and native encryption need an Oracle client. Install Oracle Instant Client, and set SAMOVAR_ORACLE_CLIENT=Y.';

/** Loads Oracle's own client, which is the driver's thick mode. That holds for all connections of the process. */
function useClient(setting: string): void {
  if (oracledb.thin) oracledb.initOracleClient(!setting || isYes(setting) ? {} : { libDir: setting });
}

export async function connect(address: Address): Promise<Connection> {
  const { user, password, options } = address;
  const client = process.env.SAMOVAR_ORACLE_CLIENT ?? '';
  try {
    if (client || options.isOn('oci')) useClient(client);
    return await oracledb.getConnection({ user, password, connectString: connectStringOf(address) });
  } catch (cause) {
    throw NEEDS_CLIENT.test(messageOf(cause))
      ? new Error(`${messageOf(cause).split('\n')[0]}. ${ADVICE}`, { cause })
      : cause;
  }
}
