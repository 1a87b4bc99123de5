import { attempt } from '../../values/errors.js';
import { platform } from '../../values/platform.js';
import { systemZoneId } from '../../values/system-zone.js';

/** `TZ` takes no offset with minutes, but these places have kept theirs for decades. */
const PLACES: Partial<Record<string, string>> = {
  '+4:30': 'Asia/Kabul',
  '+5:30': 'Asia/Kolkata',
  '+5:45': 'Asia/Kathmandu',
  '+6:30': 'Asia/Yangon',
  '+9:30': 'Australia/Darwin',
};

/** In `TZ`, an offset counts westwards, and in Java eastwards. Nor does it know Java's short names, such as PST. */
function asTz(zone: string): string {
  const [, sign, hours, minutes = '00'] = /^GMT([+-])0?(\d\d??)(?::?(\d\d))?$/.exec(zone) ?? [];
  if (!sign) return (/^[A-Z]{3}$/.test(zone) && attempt(() => regionOf(zone))) || zone;
  return minutes === '00'
    ? `Etc/GMT${sign === '+' ? '-' : '+'}${hours}`
    : (PLACES[`${sign}${hours}:${minutes}`] ?? zone);
}

const regionOf = (timeZone: string): string => new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;

/** Has the process take on `user.timezone`, since scripts' dates and the log's times go by its zone. Gives the way back. */
export function adoptZone(): () => void {
  const [zone, before] = [platform.property('user.timezone'), process.env.TZ];
  // The process is in the system's zone already, unless that is an offset, which it reads the other way round.
  if (!zone || (zone === systemZoneId() && !zone.startsWith('GMT'))) return () => undefined;
  process.env.TZ = asTz(zone);
  return () => {
    if (before === undefined) delete process.env.TZ;
    else process.env.TZ = before;
  };
}
