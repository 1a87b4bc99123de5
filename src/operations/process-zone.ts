import { platform } from '../values/platform.js';

/** In `TZ`, an offset counts westwards, and in Java eastwards. */
const asTz = (zone: string): string =>
  zone.replace(
    /^GMT([+-])0?(\d\d??)(:?00)?$/,
    (_, sign: string, hours: string) => `Etc/GMT${sign === '+' ? '-' : '+'}${hours}`,
  );

/** Has the process take on `user.timezone`, since scripts' dates and the log's times go by its zone. Gives the way back. */
export function adoptZone(): () => void {
  const [zone, before] = [platform.property('user.timezone'), process.env.TZ];
  if (!zone) return () => undefined;
  process.env.TZ = asTz(zone);
  return () => {
    if (before === undefined) delete process.env.TZ;
    else process.env.TZ = before;
  };
}
