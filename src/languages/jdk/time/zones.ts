import { DAY, HOUR, MINUTE, SECOND, zoneNamed, type Zone } from '../../../values/zone.js';
import { localZone } from '../../shared/masks.js';
import { raise } from '../objects.js';
import { typeNamed, type JavaType } from '../types.js';

export const twoDigits = (number: number): string => String(number).padStart(2, '0');

/** An offset as `+08:00`, with seconds only if it has any. */
export function offsetText(offset: number): string {
  const size = Math.abs(offset);
  const parts = [size / HOUR, (size / MINUTE) % 60, ...(size % MINUTE ? [(size / SECOND) % 60] : [])];
  return (offset < 0 ? '-' : '+') + parts.map((part) => twoDigits(Math.floor(part))).join(':');
}

export const regionIds = (): string[] => [...Intl.supportedValuesOf('timeZone'), 'GMT', 'UTC'];

/** A ZoneId or a ZoneOffset. */
export class ZoneId {
  private constructor(
    readonly id: string,
    readonly rules: Zone,
  ) {}

  static ofOffset(offset: number): ZoneId {
    if (Math.abs(offset) > 18 * HOUR) raise('DateTimeException', 'Zone offset not in valid range: -18:00 to +18:00');
    return offset
      ? new ZoneId(offsetText(offset), zoneNamed(`GMT${offsetText(offset)}`))
      : new ZoneId('Z', zoneNamed('UTC'));
  }

  static of(id: string): ZoneId {
    const [, prefix, offset] = /^(UTC|GMT|UT|(?=[+-]|Z$))([+-][\d:]+|Z)?$/.exec(id) ?? [];
    let rules: Zone;
    try {
      rules = zoneNamed(prefix === undefined ? id || '?' : (offset ?? 'Z'));
    } catch {
      return raise('ZoneRulesException', `Unknown time-zone ID: ${id}`);
    }
    if (prefix === undefined) return new ZoneId(id, rules);
    const fixed = ZoneId.ofOffset(rules.offsetAt(0));
    return prefix ? new ZoneId(prefix + (fixed.id === 'Z' ? '' : fixed.id), fixed.rules) : fixed;
  }

  static local(): ZoneId {
    return ZoneId.of(localZone().id);
  }

  get isOffset(): boolean {
    return /^([+-]|Z$)/.test(this.id);
  }

  get javaType(): JavaType {
    return typeNamed(this.isOffset ? 'ZoneOffset' : 'ZoneId');
  }

  /**
   * A local time that occurs twice gets the preferred offset if that is valid, and otherwise the earlier instant. A
   * time in a gap moves forward.
   */
  instantOf(wall: number, preferred = this.rules.offsetAt(wall - DAY)): number {
    const offsets = [preferred, this.rules.offsetAt(wall - DAY)];
    const valid = offsets.find((offset) => this.rules.offsetAt(wall - offset) === offset);
    return valid === undefined ? this.rules.toInstant(wall) : wall - valid;
  }

  equals(other: unknown): boolean {
    return other instanceof ZoneId && other.id === this.id;
  }

  toString(): string {
    return this.id;
  }
}
