import storedLocales from '#data/locales.json' with { type: 'json' };
import { perPlatform, platform } from './platform.js';

/** Names and symbols as Java's COMPAT locale provider has them; Kettle's launcher selects it, and Intl differs. */
export interface Locale {
  months: string[];
  shortMonths: string[];
  /** The forms that a mask of nothing but the month takes. */
  loneMonths: string[];
  loneShortMonths: string[];
  /** From Sunday. */
  days: string[];
  shortDays: string[];
  halfDays: string[];
  eras: string[];
  decimal: string;
  grouping: string;
  currency: string;
  currencyCode: string;
  /** 1 is Sunday. */
  firstDay: number;
  /** The days that a year's first week must have in that year. */
  minimalDays: number;
}

type StoredLocale = { [Key in keyof Locale]: Locale[Key] extends string[] ? string : Locale[Key] };

const built = new Map<string, Locale>();
const defaultLocale = perPlatform(() => localeNamed(defaultLocaleCode()));

/** The locale with a code such as `pt_BR`; '' is the run's own. */
export function localeNamed(code = ''): Locale {
  if (!code) return defaultLocale();
  const [language, country = ''] = code.split('_');
  const name = `${language.toLowerCase()}_${country.toUpperCase()}`;
  if (!built.has(name)) built.set(name, build(language.toLowerCase(), name));
  return built.get(name) as Locale;
}

let windowsLocale: string | undefined;

/** The regional format of the user's settings, such as `zh_CN`. */
function localeOfIntl(): string {
  const { language, region } = new Intl.Locale(new Intl.DateTimeFormat().resolvedOptions().locale).maximize();
  return `${language}_${region}`;
}

export function systemLocale(): { language: string; country: string } {
  const { LC_ALL, LANG } = process.env;
  const name = LC_ALL || LANG || (process.platform === 'win32' ? (windowsLocale ??= localeOfIntl()) : '');
  const [, language = 'en', country = 'US'] = /^([a-z]{2})_([A-Z]{2})/.exec(name) ?? [];
  return { language, country };
}

export function defaultLocaleCode(): string {
  const language = platform.property('user.language') || systemLocale().language;
  // Kettle turns a German run into a US English one.
  return language === 'de' ? 'en_US' : `${language}_${platform.property('user.country') || systemLocale().country}`;
}

function build(language: string, name: string): Locale {
  // Each entry holds what differs from its language, and each language what differs from English.
  const table: Record<string, Partial<StoredLocale>> = storedLocales;
  const stored = { ...table.en, ...table[language], ...table[name] } as StoredLocale;
  return {
    ...stored,
    months: stored.months.split('|'),
    shortMonths: stored.shortMonths.split('|'),
    loneMonths: (stored.loneMonths || stored.months).split('|'),
    loneShortMonths: (stored.loneShortMonths || stored.shortMonths).split('|'),
    days: stored.days.split('|'),
    shortDays: stored.shortDays.split('|'),
    halfDays: stored.halfDays.split('|'),
    eras: stored.eras.split('|'),
  };
}
