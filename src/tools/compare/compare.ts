import { SpillFile } from '../../io/spill/spill-file.js';
import { sameName } from '../../values/names.js';
import { unmatched } from '../test/unmatched.js';
import { comparableForm, type Cell } from './compare-cells.js';
import { PARTS, Side, type Cells } from './compare-side.js';
import { readSide, type TextForm } from './compare-sources.js';

export interface CompareOptions extends TextForm {
  /** Without any, the whole row is the key. */
  keys: string[];
  ignored: string[];
  /** The maximum number of differences to list. All are counted. */
  limit: number;
  signal: AbortSignal;
}

export interface Difference {
  key: Cells;
  /** It is undefined if one side lacks the whole row. */
  column?: string;
  a: string | null;
  b: string | null;
}

export interface Comparison {
  same: boolean;
  rows: { a: number; b: number; onlyInA: number; onlyInB: number; changed: number };
  columns: { onlyInA: string[]; onlyInB: string[] };
  /** The sums of the columns that hold only numbers on both sides. */
  sums: { column: string; a: string; b: string }[];
  differences: Difference[];
}

/**
 * A column that both sides have. For each side, it has the column's index and a function that gets a row's normalized
 * cell.
 */
interface ColumnPair {
  column: string;
  indexes: [number, number];
  forms: ((cells: Cells) => Cell)[];
}

function pairOf(a: Side, b: Side, i: number, j: number): ColumnPair {
  const formOfA = comparableForm(a.described[i], b.described[j]);
  const formOfB = comparableForm(b.described[j], a.described[i]);
  return { column: a.names[i], indexes: [i, j], forms: [(cells) => formOfA(cells[i]), (cells) => formOfB(cells[j])] };
}

const contentOf = (pairs: readonly ColumnPair[], cells: Cells, side: number): string =>
  JSON.stringify(pairs.map(({ forms }) => forms[side](cells)));

/** Compares two files or tables by key, in any row order. Among rows with the same key, equal rows are paired first. */
export async function compare(sourceA: string, sourceB: string, options: CompareOptions): Promise<Comparison> {
  const file = new SpillFile();
  try {
    const a = new Side('A', options.keys, file);
    const b = new Side('B', options.keys, file);
    await readSide(sourceA, options, a, options.signal);
    await readSide(sourceB, options, b, options.signal);
    return compareSides(a, b, options);
  } finally {
    file.close();
  }
}

/** For each key, yields its rows on the two sides. Only one part of the keys is in memory at a time. */
function* rowsByKey(a: Side, b: Side, keyPairs: readonly ColumnPair[]): Generator<[Cells[], Cells[]]> {
  const parts = [a, b].map((each, side) => each.parts((cells) => contentOf(keyPairs, cells, side)));
  for (let part = 0; part < PARTS; part++) {
    const groups = new Map<string, [Cells[], Cells[]]>();
    for (const [side, sideParts] of parts.entries()) {
      for (const cells of sideParts[part].rows()) {
        const key = contentOf(keyPairs, cells, side);
        if (!groups.has(key)) groups.set(key, [[], []]);
        groups.get(key)?.[side].push(cells);
      }
    }
    yield* groups.values();
  }
}

function compareSides(a: Side, b: Side, { keys, ignored, limit }: CompareOptions): Comparison {
  const isWanted = (name: string): boolean => !ignored.some((each) => sameName(each, name));
  const missingFrom = (side: Side, other: Side): string[] =>
    other.names.filter((name, i) => isWanted(name) && other.matchingColumnIn(side, i) === undefined);
  const shared = a.names.flatMap((name, i) => {
    const j = a.matchingColumnIn(b, i);
    return j !== undefined && isWanted(name) ? pairOf(a, b, i, j) : [];
  });
  const named = keys.map((key) => pairOf(a, b, a.indexesOf(key)[0], b.indexesOf(key)[0]));
  const keyPairs = named.length ? named : shared;
  const rows = { a: a.count, b: b.count, onlyInA: 0, onlyInB: 0, changed: 0 };
  const differences: Difference[] = [];
  const addDifference = (cells: Cells, side: number, difference: Omit<Difference, 'key'>): void => {
    if (differences.length < limit)
      differences.push({ key: keyPairs.map(({ indexes }) => cells[indexes[side]] ?? null), ...difference });
  };

  for (const group of rowsByKey(a, b, keyPairs)) {
    const isRepeated = group[0].length > 1 || group[1].length > 1;
    const [left, right] = isRepeated ? unmatched(group, (cells, side) => contentOf(shared, cells, side)) : group;
    for (let n = 0; n < Math.max(left.length, right.length); n++) {
      if (!right[n]) {
        rows.onlyInA++;
        addDifference(left[n], 0, { a: 'present', b: null });
      } else if (!left[n]) {
        rows.onlyInB++;
        addDifference(right[n], 1, { a: null, b: 'present' });
      } else {
        const changed = shared.filter(({ forms }) => forms[0](left[n]) !== forms[1](right[n]));
        if (changed.length) rows.changed++;
        for (const { column, indexes } of changed)
          addDifference(left[n], 0, { column, a: left[n][indexes[0]] ?? null, b: right[n][indexes[1]] ?? null });
      }
    }
  }

  const columns = { onlyInA: missingFrom(b, a), onlyInB: missingFrom(a, b) };
  const sums = shared.flatMap(({ column, indexes: [i, j] }) =>
    a.sums[i] && b.sums[j] ? [{ column, a: a.sums[i].toString(), b: b.sums[j].toString() }] : [],
  );
  const same = rows.onlyInA + rows.onlyInB + rows.changed + columns.onlyInA.length + columns.onlyInB.length === 0;
  differences.sort((x, y) => x.key.join().localeCompare(y.key.join(), 'en', { numeric: true }));
  return { same, rows, columns, sums, differences };
}
