import { sizeOf } from './comparisons.js';
import type { Json } from './value.js';

export type Test = (item: Json, root: Json) => boolean;

export type PathStep =
  | { kind: 'keys'; keys: string[] }
  | { kind: 'indexes'; indexes: number[] }
  | { kind: 'slice'; from: number | undefined; to: number | undefined }
  | { kind: 'filter'; test: Test; usesRoot: boolean }
  | { kind: 'scan' }
  | { kind: 'all' | 'length' | 'nothing' };

/** Applies a path to a value, and passes each result to a callback. */
export type Selector = (value: Json, root: Json) => void;

/** Whether a step finds one value at most. */
export const isDefinite = (step: PathStep): boolean =>
  step.kind === 'keys' || step.kind === 'length' || (step.kind === 'indexes' && step.indexes.length === 1);

function childrenOf(value: Json): Iterable<Json> {
  if (Array.isArray(value)) return value;
  return value instanceof Map ? value.values() : [];
}

/** A filter tests an object itself, and the items of an array. */
function filterCandidates(value: Json): Json[] {
  if (Array.isArray(value)) return value;
  return value instanceof Map ? [value] : [];
}

function keysSelector(keys: string[], isLeaf: boolean, { leafIsNull, onMissing }: Rules, next: Selector): Selector {
  const fillsIn = isLeaf && leafIsNull;
  if (isLeaf && keys.length > 1)
    return (value, root) => {
      if (!(value instanceof Map)) return;
      if (!keys.every((key) => value.has(key))) onMissing?.();
      next(new Map(keys.filter((key) => fillsIn || value.has(key)).map((key) => [key, value.get(key) ?? null])), root);
    };
  return (value, root) => {
    if (!(value instanceof Map)) return;
    for (let i = 0; i < keys.length; i++) {
      const member = value.get(keys[i]);
      if (member !== undefined || fillsIn) next(member ?? null, root);
      else onMissing?.();
    }
  };
}

/** With both ends given, Jayway counts from one to the other, so `[-2:3]` wraps around and `[0:-1]` is empty. */
function sliced(items: Json[], from: number | undefined, to: number | undefined): (Json | undefined)[] {
  if (from === undefined || to === undefined) return items.slice(from, to);
  const first = Math.max(from, -items.length);
  return Array.from({ length: Math.min(to, items.length) - first }, (_, i) => items.at(first + i));
}

function stepSelector(step: Exclude<PathStep, { kind: 'keys' | 'scan' }>, next: Selector): Selector {
  const each =
    (pick: (value: Json, root: Json) => Iterable<Json | undefined>): Selector =>
    (value, root) => {
      for (const item of pick(value, root)) if (item !== undefined) next(item, root);
    };
  switch (step.kind) {
    case 'nothing':
      return () => undefined;
    case 'all':
      return each(childrenOf);
    case 'length':
      return each((value) => [typeof value === 'string' ? null : (sizeOf(value) ?? null)]);
    case 'indexes':
      return each((value) => (Array.isArray(value) ? step.indexes.map((index) => value.at(index)) : []));
    case 'slice':
      return each((value) => (Array.isArray(value) ? sliced(value, step.from, step.to) : []));
    case 'filter':
      return each((value, root) => filterCandidates(value).filter((item) => step.test(item, root)));
  }
}

/**
 * The selector for `..`. The step that follows it is `step`, with the selector `target`. If that step is not the last,
 * Jayway skips it on an array, and gives each item to the selector after it, which is `after`.
 */
function scanSelector(step: PathStep, fillsIn: boolean, target: Selector, after: Selector | undefined): Selector {
  const applies = (value: Json[] | Map<string, Json>, root: Json): boolean => {
    if (step.kind === 'filter') return step.test(value, root);
    if (step.kind !== 'keys') return step.kind === 'all' || (step.kind !== 'length' && Array.isArray(value));
    return value instanceof Map && (fillsIn || after !== undefined || step.keys.every((key) => value.has(key)));
  };
  return function scan(value, root) {
    if (!Array.isArray(value) && !(value instanceof Map)) return;
    if (applies(value, root)) {
      if (after && Array.isArray(value)) for (const item of value) after(item, root);
      else target(value, root);
    }
    for (const child of childrenOf(value)) scan(child, root);
  };
}

export interface Rules {
  /** An object that lacks the path's last key gives null. */
  leafIsNull: boolean;
  /** Called when an object lacks a key. */
  onMissing?: () => void;
}

export function selector(steps: PathStep[], rules: Rules, found: (value: Json) => void): Selector {
  const selectors: Selector[] = [];
  selectors[steps.length] = found;
  for (let i = steps.length - 1; i >= 0; i--) {
    const step = steps[i];
    const next = selectors[i + 1];
    if (step.kind === 'keys') {
      // A scan skips the objects that lack a key.
      const own = steps[i - 1]?.kind === 'scan' ? { leafIsNull: rules.leafIsNull } : rules;
      selectors[i] = keysSelector(step.keys, i === steps.length - 1, own, next);
    } else if (step.kind === 'scan') {
      const after = i + 2 < steps.length ? selectors[i + 2] : undefined;
      selectors[i] = scanSelector(steps[i + 1], rules.leafIsNull, next, after);
    } else selectors[i] = stepSelector(step, next);
  }
  return selectors[0];
}
