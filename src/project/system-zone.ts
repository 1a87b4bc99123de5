import { existsLocally, realLocalPath } from '../io/local-files.js';
import { zoneOfEnvironment, zoneOfIntl } from '../values/system-zone.js';

let machineZone: string | undefined;

/** Java's id for the zone that `TZ` names, or else for the machine's. Following a link is much quicker than asking Intl. */
export function systemZoneId(): string {
  const given = zoneOfEnvironment() ?? zoneOfFile(process.env.TZ?.replace(/^:/, '') ?? '');
  return given ?? (machineZone ??= zoneOfFile('/etc/localtime') ?? zoneOfIntl());
}

const zoneOfFile = (file: string): string | undefined =>
  existsLocally(file) ? /\/zoneinfo\/(?:posix\/)?(.+)$/.exec(realLocalPath(file))?.[1] : undefined;
