import type { Details } from './details.js';
import { hopName, type Part, type PartKind } from './outline.js';
import { fingerprintOf, secretsOf, SettingComparer, type SettingChange } from './setting-changes.js';

export interface PartChange {
  action: 'added' | 'removed' | 'renamed' | 'changed';
  kind: PartKind;
  name: string;
  oldName?: string;
  /** Spoon's name for the type of a step or entry. */
  type?: string;
  settings: SettingChange[];
}

/** A step that gets another type under the same name is a new one. */
const keyOf = ({ kind, name, type }: Part): string => JSON.stringify([kind, name, type]);

const byKey = (parts: readonly Part[]): Map<string, Part> => new Map(parts.map((part) => [keyOf(part), part]));

function neighboursOf({ name }: Part, parts: readonly Part[]): string[] {
  const hops = parts.flatMap(({ ends }) => (ends?.includes(name) ? [ends] : []));
  return hops.map(([from, to]) => (from === name ? `to ${to}` : `from ${from}`));
}

/** How sure it is that one step became the other. Its settings count most, and then its place and its hops. */
function likeness(old: Part, now: Part, before: readonly Part[], after: readonly Part[]): number {
  if (old.kind !== now.kind || old.type !== now.type) return 0;
  const oldNeighbours = neighboursOf(old, before);
  const sharedHops = neighboursOf(now, after).filter((each) => oldNeighbours.includes(each)).length;
  const hasSameSettings = fingerprintOf(old.details) === fingerprintOf(now.details);
  return (hasSameSettings ? 4 : 0) + (old.place === now.place ? 2 : 0) + sharedHops;
}

/** The new name of each step or entry that was renamed. */
function renamesBetween(before: readonly Part[], after: readonly Part[]): Map<string, string> {
  const onlyIn = (parts: readonly Part[], others: readonly Part[]): Part[] =>
    parts.filter(({ type, name }) => type && !others.some((other) => other.type && other.name === name));
  const added = onlyIn(after, before);
  const pairs = onlyIn(before, after)
    .flatMap((old) => added.map((now) => ({ from: old.name, to: now.name, score: likeness(old, now, before, after) })))
    .filter(({ score }) => score >= 2)
    .sort((a, b) => b.score - a.score);
  const renames = new Map<string, string>();
  for (const { from, to } of pairs)
    if (!renames.has(from) && ![...renames.values()].includes(to)) renames.set(from, to);
  return renames;
}

/** A part as it would be if only the renames had happened, so that what follows from them is no change. */
function afterRenames(part: Part, renames: ReadonlyMap<string, string>): Part {
  const renamed = (name: string): string => renames.get(name) ?? name;
  const follow = (details: Details): Details =>
    new Map(
      [...details].map(([tag, detail]) => {
        const { value, role } = detail;
        if (typeof value !== 'string') return [tag, { ...detail, value: value.map(follow) }];
        return [tag, role === 'step name' ? { ...detail, value: renamed(value) } : detail];
      }),
    );
  if (part.ends) return { ...part, name: hopName(part.ends.map(renamed)) };
  return part.type ? { ...part, name: renamed(part.name), details: follow(part.details) } : part;
}

/** How one outline of a file differs from another. */
export function changesBetween(before: readonly Part[], after: readonly Part[]): PartChange[] {
  const comparer = new SettingComparer([...before, ...after].flatMap(({ details }) => secretsOf(details)));
  const renames = renamesBetween(before, after);
  const oldNames = new Map([...renames].map(([from, to]) => [to, from]));
  const oldParts = byKey(renames.size ? before.map((part) => afterRenames(part, renames)) : before);
  const newParts = byKey(after);

  const changes: PartChange[] = [];
  for (const [key, { kind, name, type }] of oldParts)
    if (!newParts.has(key)) changes.push({ action: 'removed', kind, name, type, settings: [] });
  for (const [key, { kind, name, type, details }] of newParts) {
    const old = oldParts.get(key);
    const settings = comparer.compare(old?.details, details);
    const oldName = type && oldNames.get(name);
    if (!old) changes.push({ action: 'added', kind, name, type, settings });
    else if (oldName) changes.push({ action: 'renamed', kind, name, oldName, type, settings });
    else if (settings.length) changes.push({ action: 'changed', kind, name, type, settings });
  }
  return changes;
}
