import { createRequire } from 'node:module';
import { platform } from './platform.js';
import { HOUR, MINUTE, zoneNamed, type Zone } from './zone.js';

/** Zones that share their English names: standard short and long, then daylight short and long. */
interface NameGroup {
  names: string[];
  ids: string[];
}

let groups: NameGroup[] | undefined;

function nameGroups(): NameGroup[] {
  groups ??= Object.entries(createRequire(import.meta.url)('#data/zone-names.json') as Record<string, string>).map(
    ([names, ids]) => ({ names: names.split('|'), ids: ids.split(' ') }),
  );
  return groups;
}

const groupsById = new Map<string, NameGroup | undefined>();

function groupOf({ id }: Zone): NameGroup | undefined {
  if (!groupsById.has(id)) {
    const group = nameGroups().find(({ ids }) => ids.includes(id));
    groupsById.set(id, group);
  }
  return groupsById.get(id);
}

/** `+0530`, with a separator if one is given. */
export function offsetText(offset: number, separator = ''): string {
  const twoDigits = (value: number): string => String(Math.floor(value)).padStart(2, '0');
  const minutes = Math.abs(offset) / MINUTE;
  return `${offset < 0 ? '-' : '+'}${twoDigits(minutes / 60)}${separator}${twoDigits(minutes % 60)}`;
}

export function zoneName(zone: Zone, instant: number, long: boolean): string {
  const offset = zone.offsetAt(instant);
  const daylight = offset > zone.standardOffsetAt(instant);
  const index = (daylight ? 2 : 0) + (long ? 1 : 0);
  return groupOf(zone)?.names[index] ?? `GMT${offsetText(offset, ':')}`;
}

/** Finds the zone name that starts `text`. An ambiguous one, such as CST, means `preferred` if that zone has it. */
export function matchZoneName(text: string, preferred: Zone): { length: number; offset: number } | undefined {
  const lower = text.toLowerCase();
  const candidates = [
    ...[preferred, zoneNamed()].map((zone) => ({ id: zone.id, names: groupOf(zone)?.names ?? [] })),
    ...nameGroups().map(({ names, ids }) => ({ id: ids[0], names })),
  ];
  for (const { id, names } of candidates) {
    const index = [1, 0, 3, 2].find((i) => names[i] && lower.startsWith(names[i].toLowerCase()));
    if (index === undefined) continue;
    const standard = zoneNamed(id).standardOffsetAt(platform.now());
    return { length: names[index].length, offset: index < 2 ? standard : standard + HOUR };
  }
  return undefined;
}
