import type { Options } from '../connection/address.js';

/** Options that are neither here nor read elsewhere only tune the JDBC driver. */
export function verifyFirebirdOptions(options: Options): void {
  options.allowOnly({
    charSet: /^UTF-?8$/i,
    sqlDialect: /^3$/,
    defaultIsolation: /READ_COMMITTED$/i,
    dbCryptConfig: /^$/,
    useStandardUdf: /^false$/i,
  });
}

/** The connection's character set, by Firebird's name for it. */
export const encodingOf = (options: Options): string =>
  (options.get('encoding') || options.get('lc_ctype') || 'UTF8').toUpperCase();
