import { defaultLocaleCode } from '../../values/locale.js';
import { platform } from '../../values/platform.js';
import { DAY, zoneNamed, type Zone } from '../../values/zone.js';
import { datePattern, localZone } from '../shared/masks.js';
import { regionIds, ZoneId } from './time/zones.js';
import { constants, defineClass } from './types.js';

export class Locale {
  constructor(readonly code: string = defaultLocaleCode()) {}

  toString(): string {
    return this.code;
  }
}

export class TimeZone {
  constructor(readonly zone: Zone = localZone()) {}

  equals(other: unknown): boolean {
    return other instanceof TimeZone && other.zone === this.zone;
  }

  /** As in Java, an unknown id means GMT. */
  static named(id: string): TimeZone {
    try {
      const [, sign, hours, minutes = '00'] = /^GMT([+-])(\d\d?):?(\d\d)?$/.exec(id) ?? [];
      const name = sign ? `GMT${sign}${hours.padStart(2, '0')}:${minutes}` : id;
      return new TimeZone(zoneNamed(/^[A-Z]/.test(name) ? name : 'GMT'));
    } catch {
      return new TimeZone(zoneNamed('GMT'));
    }
  }
}

declare module './signatures.js' {
  interface Held {
    Locale: Locale;
    TimeZone: TimeZone;
  }
}

const locales = {
  ROOT: 'en',
  ENGLISH: 'en',
  US: 'en_US',
  UK: 'en_GB',
  CANADA: 'en_CA',
  CANADA_FRENCH: 'fr_CA',
  FRENCH: 'fr',
  FRANCE: 'fr_FR',
  GERMAN: 'de',
  GERMANY: 'de_DE',
  ITALIAN: 'it',
  ITALY: 'it_IT',
  JAPANESE: 'ja',
  JAPAN: 'ja_JP',
  KOREAN: 'ko',
  KOREA: 'ko_KR',
  CHINESE: 'zh',
  CHINA: 'zh_CN',
  SIMPLIFIED_CHINESE: 'zh_CN',
  TAIWAN: 'zh_TW',
};

const localeOf = (language: string, country = ''): Locale =>
  new Locale(language.toLowerCase() + (country && `_${country.toUpperCase()}`));

defineClass(
  'Locale',
  'java.util.Locale',
  { heldBy: Locale },
  {
    'new(String,String=,String=)': localeOf,
    'static Locale getDefault()': () => new Locale(),
    'static Locale forLanguageTag(String)': (tag) => localeOf(...(tag.split('-') as [string, string?])),
    'String getLanguage()': (self) => self.code.split('_')[0],
    'String getCountry()': (self) => self.code.split('_')[1] ?? '',
    ...constants('Locale', Object.fromEntries(Object.entries(locales).map(([name, code]) => [name, new Locale(code)]))),
  },
);

/** Returns an instant in the coming year at which a zone is on summer time, or on standard time. */
function instantInSeason(zone: Zone, isSummer: boolean): number {
  const instants = [0, 1, 2, 3].map((quarter) => platform.now() + quarter * 91 * DAY);
  return instants.sort((a, b) => zone.offsetAt(a) - zone.offsetAt(b))[isSummer ? 3 : 0];
}

const savingsOf = (zone: Zone): number =>
  zone.offsetAt(instantInSeason(zone, true)) - zone.offsetAt(instantInSeason(zone, false));

defineClass(
  'TimeZone',
  'java.util.TimeZone',
  { heldBy: TimeZone },
  {
    'static TimeZone getTimeZone(String)': (id) => TimeZone.named(id),
    'static TimeZone getDefault()': () => new TimeZone(),
    'static TimeZone getTimeZone(ZoneId)': ({ rules }) => new TimeZone(rules),
    'static String[] getAvailableIDs()': regionIds,
    'ZoneId toZoneId()': ({ zone }) => ZoneId.of(zone.id),
    'String getDisplayName(boolean=,int=,Locale=)': ({ zone }, isSummer = false, style = 1, locale) =>
      datePattern(style ? 'zzzz' : 'zzz', locale?.code, zone.id).format(instantInSeason(zone, isSummer)),
    'boolean useDaylightTime|observesDaylightTime()': ({ zone }) => savingsOf(zone) > 0,
    'int getDSTSavings()': ({ zone }) => savingsOf(zone),
    'String getID()': ({ zone }) => zone.id,
    'int getOffset(long)': ({ zone }, time) => zone.offsetAt(Number(time)),
    'int getRawOffset()': ({ zone }) => zone.standardOffsetAt(platform.now()),
    'boolean inDaylightTime(Date)': ({ zone }, { time }) => zone.offsetAt(time) !== zone.standardOffsetAt(time),
    ...constants('int', { SHORT: 0, LONG: 1 }),
  },
);
