import { platform } from './platform.js';
import { ValueError } from './value.js';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** A time zone. "Wall" times are what its clocks show, counted in milliseconds as if they were UTC. */
export abstract class Zone {
  constructor(readonly id: string) {}

  /** Milliseconds ahead of UTC at an instant. */
  abstract offsetAt(instant: number): number;

  toWall(instant: number): number {
    return instant + this.offsetAt(instant);
  }

  /** As in Java, a repeated wall time is the later instant, and one in a gap moves forward. */
  toInstant(wall: number): number {
    const later = this.offsetAt(wall + DAY);
    return wall - (this.offsetAt(wall - later) === later ? later : this.offsetAt(wall - DAY));
  }

  /** The offset without daylight saving, around an instant. */
  standardOffsetAt(instant: number): number {
    return Math.min(...[-4, 0, 4].map((months) => this.offsetAt(instant + months * 30 * DAY)));
  }
}

class FixedZone extends Zone {
  constructor(
    id: string,
    private readonly offset: number,
  ) {
    super(id);
  }

  offsetAt(): number {
    return this.offset;
  }
}

/** The offsets of one UTC day: `before` until the instant `change`, then `after`. */
interface DayOffsets {
  before: number;
  change: number;
  after: number;
}

const RECENT_DAYS = 1 << 14;
const START_OF_1900 = Date.UTC(1900, 0, 1);

class RegionZone extends Zone {
  readonly #format: Intl.DateTimeFormat;
  readonly #days = new Map<number, DayOffsets>();
  /** Pairs of a day and its one offset, in front of `#days`. */
  readonly #recent = new Int32Array(2 * RECENT_DAYS).fill(2 ** 31 - 1);

  constructor(id: string) {
    super(id);
    this.#format = new Intl.DateTimeFormat('en-US', { timeZone: id, timeZoneName: 'longOffset', hour: 'numeric' });
  }

  offsetAt(instant: number): number {
    const day = Math.floor(instant / DAY);
    const slot = 2 * (day & (RECENT_DAYS - 1));
    if (this.#recent[slot] === day) return this.#recent[slot + 1];
    const { before, change, after } = this.#days.get(day) ?? this.#learn(day);
    if (before === after) this.#recent.set([day, after], slot);
    return instant < change ? before : after;
  }

  #learn(day: number): DayOffsets {
    let [low, change] = [day * DAY, (day + 1) * DAY - 1];
    const [before, after] = [this.#ask(low), this.#ask(change)];
    while (before !== after && change - low > 1) {
      const middle = Math.floor((low + change) / 2);
      if (this.#ask(middle) === before) low = middle;
      else change = middle;
    }
    if (this.#days.size > 200_000) this.#days.clear();
    const offsets = { before, change, after };
    this.#days.set(day, offsets);
    return offsets;
  }

  #ask(instant: number): number {
    // Java's tables start in 1900; before that it uses the present standard offset.
    if (instant < START_OF_1900) return this.standardOffsetAt(Date.now());
    const text = this.#format.format(Math.min(instant, 8e15));
    return parseOffset(text.slice(text.indexOf('GMT') + 3)) ?? 0;
  }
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
  const name = id || platform.property('user.timezone') || systemZoneId();
  if (!zones.has(name)) zones.set(name, build(name));
  return zones.get(name) as Zone;
}

let systemZone: string | undefined;

function systemZoneId(): string {
  const named = /^:?([A-Za-z][\w/+-]*)$/.exec(process.env.TZ ?? '')?.[1];
  return named ?? (systemZone ??= new Intl.DateTimeFormat().resolvedOptions().timeZone);
}

function build(id: string): Zone {
  const offset = /^(Etc\/)?(UTC|GMT|Z)$/.test(id) ? 0 : parseOffset(id.replace(/^GMT/, ''));
  if (offset !== undefined) return new FixedZone(id, offset);
  try {
    return new RegionZone(id);
  } catch {
    throw new ValueError(`The time zone "${id}" is not known.`);
  }
}

export const utc: Zone = zoneNamed('UTC');
