import type { Options } from '../connection/address.js';

const UNSET = /^$/;

/** Options that are neither here nor read elsewhere only tune the JDBC driver. */
export function verifyClickHouseOptions(options: Options): void {
  options.allowOnly({
    sslmode: /^strict$/i,
    sslcert: UNSET,
    use_time_zone: UNSET,
    use_server_time_zone_for_dates: /^false$/i,
    custom_settings: UNSET,
    custom_http_params: UNSET,
    max_result_rows: /^0$/,
  });
}
