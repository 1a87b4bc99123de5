import { addMonths, epochDayOf, splitWall, type WallTime } from '../../../values/calendar.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../../values/time-units.js';
import { utc } from '../../../values/zone.js';
import { compareValues, hashAs, raise } from '../objects.js';
import { typeNamed, type JavaType } from '../types.js';
import { twoDigits, ZoneId } from './zones.js';

export const kinds = [
  'LocalDate',
  'LocalTime',
  'LocalDateTime',
  'YearMonth',
  'Instant',
  'OffsetDateTime',
  'ZonedDateTime',
] as const;
export type Kind = (typeof kinds)[number];

const NANOS_PER_MILLI = 1e6;

export const modulo = (number: number, size: number): number => ((number % size) + size) % size;

/** A date, a time or both. It implements all of java.time's date and time classes. */
export class Moment {
  constructor(
    readonly kind: Kind,
    /** The wall-clock time, in milliseconds counted as if it were UTC. */
    readonly wall: number,
    /** The nanoseconds within the millisecond. */
    readonly extraNanos = 0,
    readonly zone?: ZoneId,
    readonly offset = 0,
  ) {
    if (kind === 'LocalTime') this.wall = modulo(wall, DAY);
    if (this.hasTime) return;
    const { epochDay, day } = splitWall(wall);
    this.wall = (kind === 'YearMonth' ? epochDay - day + 1 : epochDay) * DAY;
    this.extraNanos = 0;
  }

  static instant(time: number, extraNanos = 0): Moment {
    return new Moment('Instant', time, extraNanos);
  }

  static ofNanos(nanos: bigint): Moment {
    const extra = modulo(Number(nanos % BigInt(NANOS_PER_MILLI)), NANOS_PER_MILLI);
    return Moment.instant(Number((nanos - BigInt(extra)) / BigInt(NANOS_PER_MILLI)), extra);
  }

  get javaType(): JavaType {
    return typeNamed(this.kind);
  }

  get parts(): WallTime {
    return splitWall(this.wall);
  }

  get hasTime(): boolean {
    return this.kind !== 'LocalDate' && this.kind !== 'YearMonth';
  }

  /** The epoch milliseconds. A value without a zone is treated as UTC. */
  get instant(): number {
    return this.wall - this.offset;
  }

  get epochNanos(): bigint {
    return BigInt(this.instant) * BigInt(NANOS_PER_MILLI) + BigInt(this.extraNanos);
  }

  get nanoOfSecond(): number {
    return modulo(this.wall, SECOND) * NANOS_PER_MILLI + this.extraNanos;
  }

  /** Returns the same instant in another zone. */
  withZoneSameInstant(zone: ZoneId, kind: Kind = 'ZonedDateTime'): Moment {
    const offset = zone.rules.offsetAt(this.instant);
    return new Moment('ZonedDateTime', this.instant + offset, this.extraNanos, zone, offset).as(kind);
  }

  /** Returns the same wall-clock time in another zone. */
  withZoneSameLocal(zone: ZoneId, kind: Kind = 'ZonedDateTime'): Moment {
    const instant = zone.instantOf(this.wall, this.zone && this.offset);
    return Moment.instant(instant, this.extraNanos).withZoneSameInstant(zone, kind);
  }

  /** Converts to another class, and fails if that class needs a zone that this value does not have. */
  as(kind: Kind): Moment {
    const { wall, extraNanos, zone, offset } = this;
    if (kind === this.kind) return this;
    const needsZone = kind === 'Instant' || kind === 'OffsetDateTime' || kind === 'ZonedDateTime';
    if (!zone && (needsZone || this.kind === 'Instant'))
      raise('DateTimeException', `Unable to obtain ${kind} from TemporalAccessor: ${this.toString()}`);
    if (kind === 'Instant') return Moment.instant(this.instant, extraNanos);
    if (!needsZone) return new Moment(kind, wall, extraNanos);
    return new Moment(kind, wall, extraNanos, kind === 'OffsetDateTime' ? ZoneId.ofOffset(offset) : zone, offset);
  }

  /** Returns a value of the same class and zone with another wall-clock time. */
  withWallTime(wall: number, extraNanos = this.extraNanos): Moment {
    const moved = new Moment(this.kind, wall, extraNanos, this.zone, this.offset);
    return this.zone ? moved.withZoneSameLocal(this.zone, this.kind) : moved;
  }

  plusMonths(months: number): Moment {
    return this.withWallTime(addMonths(this.wall, months, utc));
  }

  plusDays(days: number): Moment {
    return this.withWallTime(this.wall + days * DAY);
  }

  /** Adds elapsed time, regardless of changes in the zone's offset. */
  plusNanos(nanos: bigint): Moment {
    const later = Moment.ofNanos(this.epochNanos + nanos);
    return this.zone
      ? later.withZoneSameInstant(this.zone, this.kind)
      : this.withWallTime(later.wall, later.extraNanos);
  }

  equals(other: unknown): boolean {
    return other instanceof Moment && other.kind === this.kind && other.toString() === this.toString();
  }

  hashCode(): number {
    return hashAs(this.wall, 'Integer');
  }

  compareTo(other: Moment): number {
    return compareValues(this.epochNanos, other.epochNanos);
  }

  get dateText(): string {
    const { year, month, day } = this.parts;
    return `${String(year).padStart(4, '0')}-${twoDigits(month)}-${twoDigits(day)}`;
  }

  /**
   * Formats the time of day. `toString` omits zero seconds and writes the fraction in groups of three digits. The ISO
   * formats do neither.
   */
  timeText(needsSeconds: boolean, digitsAtATime: 1 | 3): string {
    const { hour, minute, second } = this.parts;
    const fraction = String(this.nanoOfSecond)
      .padStart(9, '0')
      .replace(digitsAtATime === 3 ? /(000)+$/ : /0+$/, '');
    const parts = needsSeconds || second || fraction ? [hour, minute, second] : [hour, minute];
    return parts.map(twoDigits).join(':') + (fraction && `.${fraction}`);
  }

  get offsetText(): string {
    return this.zone ? ZoneId.ofOffset(this.offset).id : '';
  }

  get regionText(): string {
    return this.zone && !this.zone.isOffset ? `[${this.zone.id}]` : '';
  }

  toString(): string {
    const { kind, dateText } = this;
    if (!this.hasTime) return kind === 'YearMonth' ? dateText.slice(0, -3) : dateText;
    if (kind === 'Instant') return `${dateText}T${this.timeText(true, 3)}Z`;
    const time = this.timeText(false, 3);
    return kind === 'LocalTime' ? time : `${dateText}T${time}${this.offsetText}${this.regionText}`;
  }
}

/** Builds a local date and time, and fails if a part is out of range. */
export function localAt(year: number, month: number, day = 1, hour = 0, minute = 0, second = 0, nano = 0): Moment {
  const given = { year, month, day, hour, minute, second };
  const wall = epochDayOf(year, month, day) * DAY + hour * HOUR + minute * MINUTE + second * SECOND;
  const parts = splitWall(wall);
  if (nano < 0 || nano >= 1e9 || Object.entries(given).some(([name, value]) => parts[name as keyof WallTime] !== value))
    raise('DateTimeException', 'The date or time is not valid.');
  return new Moment('LocalDateTime', wall + Math.floor(nano / NANOS_PER_MILLI), nano % NANOS_PER_MILLI);
}
