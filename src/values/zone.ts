import { platform } from './platform.js';
import { zoneOfEnvironment, zoneOfIntl } from './system-zone.js';
import { DAY, HOUR, MINUTE, SECOND, UNSTEADY } from './time-units.js';
import { ValueError } from './value.js';

export { DAY, HOUR, MINUTE, SECOND, UNSTEADY };

const START_OF_1900 = Date.UTC(1900, 0, 1);
/** The cache covers three centuries, so that dates of birth and far end dates do not evict each other. Unused parts take no memory. */
const RECENT_DAYS = 0x20000;
/** Days are cached in groups. Misses are then so rare that V8 does not inline their handling into every caller. */
const DAYS_AT_A_TIME = 16;

/** The offsets of one UTC day: `before` until the instant `change`, then `after`. */
interface DayOffsets {
  before: number;
  change: number;
  after: number;
}

/** A time zone. "Wall" times are what its clocks show, counted in milliseconds as if they were UTC. */
export class Zone {
  readonly #days = new Map<number, DayOffsets>();
  /** Pairs of a day and its steady offset, as a quicker cache in front of `#days`. */
  readonly #recent = new Int32Array(2 * RECENT_DAYS);

  /** `rules` gives the offset at an instant, slowly. */
  constructor(
    readonly id: string,
    private readonly rules: (instant: number) => number,
  ) {
    // Day 0 is the only one that an empty slot could be taken for.
    this.#recent[0] = 1;
  }

  /** The offset that holds from the day before a day to the day after it, or UNSTEADY near a change. */
  steadyOffset(epochDay: number): number {
    const slot = 2 * (epochDay & (RECENT_DAYS - 1));
    // A day before 1900 asks for today's offset, which may take its slot the first time.
    while (this.#recent[slot] !== epochDay) this.#cacheDays(epochDay & -DAYS_AT_A_TIME);
    return this.#recent[slot + 1];
  }

  /** Milliseconds ahead of UTC at an instant. */
  offsetAt(instant: number): number {
    const offset = this.steadyOffset(Math.floor(instant / DAY) | 0);
    return offset === UNSTEADY ? this.#exactOffset(instant) : offset;
  }

  /** The same, but before 1900 it gives the local mean time of those days, as JavaScript does and Java does not. */
  historicOffsetAt(instant: number): number {
    return instant < START_OF_1900 ? this.rules(instant) : this.offsetAt(instant);
  }

  toWall(instant: number): number {
    return instant + this.offsetAt(instant);
  }

  /** As in Java, a repeated wall time is the later instant, and one in a gap moves forward. */
  toInstant(wall: number): number {
    const offset = this.steadyOffset(Math.floor(wall / DAY) | 0);
    if (offset !== UNSTEADY) return wall - offset;
    const later = this.#exactOffset(wall + DAY);
    return wall - (this.#exactOffset(wall - later) === later ? later : this.#exactOffset(wall - DAY));
  }

  /** The offset without daylight saving, around an instant. */
  standardOffsetAt(instant: number): number {
    const fourMonths = 120 * DAY;
    return Math.min(this.offsetAt(instant - fourMonths), this.offsetAt(instant), this.offsetAt(instant + fourMonths));
  }

  #cacheDays(firstDay: number): void {
    let steadyDays = 0;
    for (let next = firstDay - 1; next <= firstDay + DAYS_AT_A_TIME; next++) {
      const { before, after } = this.#offsetsOf(next);
      steadyDays = before === after ? steadyDays + 1 : 0;
      if (next <= firstDay) continue;
      const slot = 2 * ((next - 1) & (RECENT_DAYS - 1));
      this.#recent[slot] = next - 1;
      this.#recent[slot + 1] = steadyDays >= 3 ? after : UNSTEADY;
    }
  }

  #exactOffset(instant: number): number {
    const { before, change, after } = this.#offsetsOf(Math.floor(instant / DAY));
    return instant < change ? before : after;
  }

  #offsetsOf(day: number): DayOffsets {
    const known = this.#days.get(day);
    if (known) return known;
    let low = day * DAY;
    let change = (day + 1) * DAY;
    const before = this.#days.get(day - 1)?.after ?? this.#offsetByRules(low);
    const after = this.#days.get(day + 1)?.before ?? this.#offsetByRules(change);
    while (before !== after && change - low > 1) {
      const middle = Math.floor((low + change) / 2);
      if (this.#offsetByRules(middle) === before) low = middle;
      else change = middle;
    }
    if (this.#days.size > 200_000) this.#days.clear();
    const offsets = { before, change, after };
    this.#days.set(day, offsets);
    return offsets;
  }

  #offsetByRules(instant: number): number {
    // Java's tables start in 1900; before that it uses the present standard offset.
    return instant < START_OF_1900 ? this.standardOffsetAt(Date.now()) : this.rules(Math.min(instant, 8e15));
  }
}

function regionRules(timeZone: string): (instant: number) => number {
  const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset', hour: 'numeric' });
  return (instant) => parseOffset(format.format(instant).split('GMT')[1]) ?? 0;
}

/** Reads `+8`, `-0530` or `+08:05:43`. */
function parseOffset(text: string): number | undefined {
  const match = /^([+-])(\d\d?)(?::?(\d\d))?(?::(\d\d))?$/.exec(text);
  if (!match) return undefined;
  const [, sign, hours, minutes = 0, seconds = 0] = match;
  const size = Number(hours) * HOUR + Number(minutes) * MINUTE + Number(seconds) * SECOND;
  return sign === '-' ? 0 - size : size;
}

const zones = new Map<string, Zone>();

/** The zone with one of Java's ids; '' is the run's own. */
export function zoneNamed(id = ''): Zone {
  const name = id || platform.property('user.timezone') || zoneOfEnvironment() || zoneOfIntl();
  if (!zones.has(name)) zones.set(name, build(name));
  return zones.get(name) as Zone;
}

function build(id: string): Zone {
  const offset = /^(Etc\/)?(UTC|GMT|Z)$/.test(id) ? 0 : parseOffset(id.replace(/^GMT/, ''));
  if (offset !== undefined) return new Zone(id, () => offset);
  try {
    return new Zone(id, regionRules(id));
  } catch {
    throw new ValueError(`The time zone "${id}" is not known.`);
  }
}

export const utc: Zone = zoneNamed('UTC');
