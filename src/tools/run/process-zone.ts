import { systemZoneId } from '../../project/system-zone.js';
import { attempt } from '../../values/errors.js';
import { platform } from '../../values/platform.js';

/** `TZ` takes no offset with minutes, so these offsets use a place that has had them for decades. */
const PLACES: Partial<Record<string, string>> = {
  '+4:30': 'Asia/Kabul',
  '+5:30': 'Asia/Kolkata',
  '+5:45': 'Asia/Kathmandu',
  '+6:30': 'Asia/Yangon',
  '+9:30': 'Australia/Darwin',
};

/** In `TZ`, an offset counts westwards, and in Java eastwards. `TZ` also lacks Java's short names, such as PST. */
function asTz(zone: string): string {
  const [, sign, hours, minutes = '00'] = /^GMT([+-])0?(\d\d??)(?::?(\d\d))?$/.exec(zone) ?? [];
  if (!sign) return (/^[A-Z]{3}$/.test(zone) && attempt(() => regionOf(zone))) || zone;
  return minutes === '00'
    ? `Etc/GMT${sign === '+' ? '-' : '+'}${hours}`
    : (PLACES[`${sign}${hours}:${minutes}`] ?? zone);
}

const regionOf = (timeZone: string): string => new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;

/** Whether JavaScript's local time is in a zone. `TZ` reads an offset such as GMT+2 with the opposite sign, so none counts. */
export const isProcessZone = (zone: string | undefined): boolean =>
  !zone || (zone === systemZoneId() && !zone.startsWith('GMT'));

/**
 * Puts the process in the zone `user.timezone`, so that scripts' dates and the log's times can use JavaScript's own local
 * time, which is the quickest. Only a command may do this.
 */
export function adoptZone(): void {
  const zone = platform.property('user.timezone');
  if (!isProcessZone(zone)) process.env.TZ = asTz(zone);
}
