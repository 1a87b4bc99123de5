import { existsSync, realpathSync } from 'node:fs';

/** Names that Java knows, though they look like POSIX's rules. */
const NAMED_LIKE_RULES = /^(EST5EDT|CST6CDT|MST7MDT|PST8PDT|GMT[+-]?\d+)$/;

let ofMachine: string | undefined;

/** Java's id for the zone that `TZ` names, or else the machine's. */
export function systemZoneId(): string {
  const given = process.env.TZ?.replace(/^:/, '') ?? '';
  if (!NAMED_LIKE_RULES.test(given) && /^[A-Za-z]{3,}[+-]?\d/.test(given)) return zoneOfRule(given);
  if (/^[A-Za-z][\w/+-]*$/.test(given)) return given;
  // Asking Intl takes as long as the rest of a short run.
  return (
    zoneOfFile(given) ??
    (ofMachine ??= zoneOfFile('/etc/localtime') ?? new Intl.DateTimeFormat().resolvedOptions().timeZone)
  );
}

/** Of a rule such as `CST-8`, Java takes the standard offset, which POSIX counts westwards. */
function zoneOfRule(rule: string): string {
  const [, sign, hours, minutes = '00'] = /([+-]?)(\d+)(?::(\d\d))?/.exec(rule) as RegExpExecArray;
  return Number(hours) || Number(minutes)
    ? `GMT${sign === '-' ? '+' : '-'}${hours.padStart(2, '0')}:${minutes}`
    : 'GMT';
}

const zoneOfFile = (file: string): string | undefined =>
  existsSync(file) ? /\/zoneinfo\/(?:posix\/)?(.+)$/.exec(realpathSync(file))?.[1] : undefined;
