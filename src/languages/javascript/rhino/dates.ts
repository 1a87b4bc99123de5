import { isDate } from 'node:util/types';
import { platform } from '../../../values/platform.js';
import { instantInJavaScript, localTimeMethods } from '../../../values/zoned-date.js';
import { JavaDate } from '../../jdk/dates.js';
import { datePattern, localZone, LONG, stylePattern } from '../../shared/masks.js';
import { unwrap } from '../interop/java-object.js';
import { parseDateText } from './date-text.js';
import { define, type Global } from './define.js';

function dateText(pattern: () => string, locale = ''): (this: Date) => string {
  return function () {
    if (Number.isNaN(this.getTime())) return 'Invalid Date';
    return datePattern(pattern(), locale).format(this.getTime()).replace('GMT+0000', 'GMT-0000');
  };
}

const dateMethods = {
  toString: dateText(() => "EEE MMM dd yyyy HH:mm:ss 'GMT'Z (zzz)", 'en_US'),
  toTimeString: dateText(() => "HH:mm:ss 'GMT'Z (zzz)", 'en_US'),
  toLocaleString: dateText(() => stylePattern(LONG, LONG)),
  toLocaleDateString: dateText(() => stylePattern(LONG, undefined)),
  toLocaleTimeString: dateText(() => stylePattern(undefined, LONG)),
};

/** Converts the argument of `new Date(value)`. A date is copied exactly, although Rhino would parse its text. */
export function timeFor(value: unknown): unknown {
  if (typeof value === 'number' || isDate(value)) return value;
  const plain = unwrap(value);
  if (plain instanceof JavaDate) return plain.time;
  if (typeof plain === 'string') return parseDateText(plain);
  const isBare = plain === null || (typeof plain !== 'object' && typeof plain !== 'function');
  return isBare ? value : parseDateText(String(value));
}

/** Makes the scripts' dates use the run's time zone, for when that differs from the zone of the process. */
function installZone(global: Global): void {
  const zone = localZone();
  define(global.Date.prototype, localTimeMethods(zone));
  global.Date = new Proxy(global.Date, {
    apply: (target) => String(new target()),
    construct(target, values: unknown[], newTarget) {
      const times =
        values.length > 1
          ? [instantInJavaScript(zone, Date.UTC(...(values as [number, number])))]
          : values.map((value) => (typeof value === 'string' ? parseDateText(value) : value));
      return Reflect.construct(target, times, newTarget) as object;
    },
  });
  define(global.Date.prototype, { constructor: global.Date });
}

export function installDates(global: Global): void {
  define(global.Date.prototype, dateMethods);
  define(global.Date, { parse: (text: unknown) => parseDateText(String(text)) });
  const { frozenAt, hasOwnZone } = platform.settings;
  if (hasOwnZone) installZone(global);
  if (frozenAt === undefined) return;
  global.Date.now = () => frozenAt;
  global.Date = new Proxy(global.Date, {
    construct: (target, values) => Reflect.construct(target, values.length ? values : [frozenAt]) as object,
  });
}
