import { hostname } from 'node:os';
import { facilities, priorities } from '../../../io/network/syslog.js';
import { maskSecrets } from '../../../project/secrets.js';
import { choice, expanded, flag, integer, onlyIf, required, writesUrl, type Effect } from '../../../sdk/index.js';
import { dateFormatter } from '../../../values/date-format.js';
import { platform } from '../../../values/platform.js';

/** The settings that the step and the entry share. */
export const syslogSettings = {
  host: required(expanded('servername', { label: 'Server name/IP address' })),
  port: integer('port', { label: 'Server port', default: 514 }),
  facility: choice('facility', Object.keys(facilities) as (keyof typeof facilities)[], { label: 'Facility' }),
  priority: choice('priority', priorities, { label: 'Priority' }),
  dateMask: onlyIf(
    flag('addTimestamp', { label: 'Add timestamp to message' }),
    required(expanded('datePattern', { label: 'Date pattern', holds: 'date mask' })),
  ),
};

export const syslogDifference = 'A long message is sent in one datagram, and secrets in it are masked.';

export const syslogEffects = ({ host, port }: { host: string; port: number }): Effect[] => [
  writesUrl(`syslog://${host}:${port}`),
];

export function syslogText(
  message: string,
  { dateMask, addsHost }: { dateMask: string | undefined; addsHost: boolean },
): string {
  const time = dateMask === undefined ? '' : `${dateFormatter(dateMask)(platform.now())} : `;
  return `${time}${addsHost ? `${hostname()} ` : ''}${maskSecrets(message)}`;
}
