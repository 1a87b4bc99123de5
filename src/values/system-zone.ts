/** Names that Java knows, though they look like POSIX's rules. */
const NAMED_LIKE_RULES = /^(EST5EDT|CST6CDT|MST7MDT|PST8PDT|GMT[+-]?\d+)$/;

/** Java's id for the zone that the variable `TZ` gives, unless it is unset or names a file. */
export function zoneOfEnvironment(): string | undefined {
  const given = process.env.TZ?.replace(/^:/, '') ?? '';
  if (!NAMED_LIKE_RULES.test(given) && /^[A-Za-z]{3,}[+-]?\d/.test(given)) return zoneOfRule(given);
  return /^[A-Za-z][\w/+-]*$/.test(given) ? given : undefined;
}

/** From a rule such as `CST-8`, Java takes the standard offset, which POSIX counts westwards. */
function zoneOfRule(rule: string): string {
  const [, sign, hours, minutes = '00'] = /([+-]?)(\d+)(?::(\d\d))?/.exec(rule) as RegExpExecArray;
  if (!Number(hours) && !Number(minutes)) return 'GMT';
  return `GMT${sign === '-' ? '+' : '-'}${hours.padStart(2, '0')}:${minutes}`;
}

let intlZone: string | undefined;

/** The machine's zone. The first call takes as long as the rest of a short run. */
export const zoneOfIntl = (): string => (intlZone ??= new Intl.DateTimeFormat().resolvedOptions().timeZone);
