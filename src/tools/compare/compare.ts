import { RowReader, writeRow } from '../../io/spill/row-codec.js';
import { SpillFile, type Extent } from '../../io/spill/spill-file.js';
import { ByteWriter } from '../../values/byte-writer.js';
import { Decimal } from '../../values/decimal.js';
import { stringHash } from '../../values/hash.js';
import { comparableForm, hasOffset, type Cell, type ComparedColumn } from './compare-cells.js';
import { readSide, type TextForm } from './compare-sources.js';
import { unmatched } from '../test/unmatched.js';

type Cells = Cell[];

export interface CompareOptions extends TextForm {
  keys: string[];
  ignored: string[];
  /** The most differences to list. All are counted. */
  limit: number;
  signal: AbortSignal;
}

export interface Difference {
  key: Cells;
  /** Undefined where one side lacks the whole row. */
  column?: string;
  a: string | null;
  b: string | null;
}

export interface Comparison {
  same: boolean;
  rows: { a: number; b: number; onlyInA: number; onlyInB: number; changed: number };
  columns: { onlyInA: string[]; onlyInB: string[] };
  /** Of the columns that hold nothing but numbers on both sides. */
  sums: { column: string; a: string; b: string }[];
  differences: Difference[];
}

/** Rows are spread over this many parts by key, and only one part is in memory at a time. */
const PARTS = 512;
const PART_BUFFER_BYTES = 1 << 15;

/** Rows that wait on disk. */
class Pile {
  readonly #pending = new ByteWriter(64);
  readonly #extents: Extent[] = [];

  constructor(private readonly file: SpillFile) {}

  add(cells: Cells): void {
    writeRow(cells, this.#pending);
    if (this.#pending.length >= PART_BUFFER_BYTES) this.#extents.push(this.file.append(this.#pending.take()));
  }

  /** It can be gone through once. */
  *rows(): Generator<Cells> {
    for (const extent of this.#extents) yield* new RowReader(this.file.read(extent)).rows() as Cells[];
    yield* new RowReader(this.#pending.take()).rows() as Cells[];
  }
}

class Side {
  described: ComparedColumn[] = [];
  count = 0;
  /** Undefined once a column has held something else. */
  sums: (Decimal | undefined)[] = [];
  readonly #all: Pile;

  constructor(
    private readonly label: string,
    private readonly keys: string[],
    private readonly file: SpillFile,
  ) {
    this.#all = new Pile(file);
  }

  get names(): string[] {
    return this.described.map(({ name }) => name);
  }

  /** The places of the columns with a name. */
  placesOf(name: string): number[] {
    return this.names.flatMap((each, i) => (each.toLowerCase() === name.toLowerCase() ? i : []));
  }

  /** The column of another side that pairs with one of this. Columns of one name pair in their order. */
  partnerIn(other: Side, place: number): number | undefined {
    const name = this.described[place].name;
    return other.placesOf(name).at(this.placesOf(name).indexOf(place));
  }

  columns(columns: ComparedColumn[]): void {
    this.described = columns;
    this.sums = columns.map(({ kind }) => (kind === 'boolean' || kind === 'time' ? undefined : Decimal.zero));
    const missing = this.keys.find((key) => !this.placesOf(key).length);
    if (missing !== undefined)
      throw new Error(`${this.label} has no column "${missing}". It has: ${this.names.join(', ')}.`);
  }

  row(cells: Cells): void {
    this.count++;
    if (cells.length > this.described.length)
      throw new Error(`Row ${this.count} of ${this.label} has more values than its header has names.`);
    cells.forEach((cell, i) => {
      if (cell === null) return;
      const column = this.described[i];
      column.lacksOffsets ||= !hasOffset(cell);
      const sum = this.sums[i];
      if (!sum) return;
      const number = column.kind !== 'number' && /[eE]/.test(cell) ? undefined : Decimal.parse(cell);
      this.sums[i] = number && sum.add(number);
    });
    this.#all.add(cells);
  }

  /** Spreads the rows by key. That waits for both sides, since the form of a key depends on both. */
  parts(keyOf: (cells: Cells) => string): Pile[] {
    const parts = Array.from({ length: PARTS }, () => new Pile(this.file));
    for (const cells of this.#all.rows()) parts[stringHash(keyOf(cells)) & (PARTS - 1)].add(cells);
    return parts;
  }
}

/** A column that both sides have: its place in each, and what gives a row of each its comparable cell. */
interface Pair {
  column: string;
  places: [number, number];
  forms: ((cells: Cells) => Cell)[];
}

function pairOf(a: Side, b: Side, i: number, j: number): Pair {
  const formOfA = comparableForm(a.described[i], b.described[j]);
  const formOfB = comparableForm(b.described[j], a.described[i]);
  return { column: a.names[i], places: [i, j], forms: [(cells) => formOfA(cells[i]), (cells) => formOfB(cells[j])] };
}

const contentOf = (pairs: readonly Pair[], cells: Cells, side: number): string =>
  JSON.stringify(pairs.map(({ forms }) => forms[side](cells)));

/** Holds two files or tables against each other by key, in any order of rows. Rows with one key pair off, equal ones first. */
export async function compare(sourceA: string, sourceB: string, options: CompareOptions): Promise<Comparison> {
  const file = new SpillFile();
  try {
    const [a, b] = ['A', 'B'].map((label) => new Side(label, options.keys, file));
    await readSide(sourceA, options, a, options.signal);
    await readSide(sourceB, options, b, options.signal);
    return compareSides(a, b, options);
  } finally {
    file.close();
  }
}

function compareSides(a: Side, b: Side, { keys, ignored, limit }: CompareOptions): Comparison {
  const isWanted = (name: string): boolean => !ignored.some((each) => each.toLowerCase() === name.toLowerCase());
  const lackedBy = (side: Side, other: Side): string[] =>
    other.names.filter((name, i) => isWanted(name) && other.partnerIn(side, i) === undefined);
  const shared = a.names.flatMap((name, i) => {
    const j = a.partnerIn(b, i);
    return j !== undefined && isWanted(name) ? pairOf(a, b, i, j) : [];
  });
  const keyPairs = keys.map((key) => pairOf(a, b, a.placesOf(key)[0], b.placesOf(key)[0]));
  const rows = { a: a.count, b: b.count, onlyInA: 0, onlyInB: 0, changed: 0 };
  const differences: Difference[] = [];
  const note = (cells: Cells, side: number, difference: Omit<Difference, 'key'>): unknown =>
    differences.length < limit &&
    differences.push({ key: keyPairs.map(({ places }) => cells[places[side]] ?? null), ...difference });

  const parts = [a, b].map((each, side) => each.parts((cells) => contentOf(keyPairs, cells, side)));
  for (let part = 0; part < PARTS; part++) {
    const groups = new Map<string, [Cells[], Cells[]]>();
    parts.forEach((piles, side) => {
      for (const cells of piles[part].rows()) {
        const key = contentOf(keyPairs, cells, side);
        if (!groups.has(key)) groups.set(key, [[], []]);
        groups.get(key)?.[side].push(cells);
      }
    });
    for (const group of groups.values()) {
      const isRepeated = group[0].length > 1 || group[1].length > 1;
      const [left, right] = isRepeated ? unmatched(group, (cells, side) => contentOf(shared, cells, side)) : group;
      for (let n = 0; n < Math.max(left.length, right.length); n++) {
        if (!right[n]) {
          rows.onlyInA++;
          note(left[n], 0, { a: 'present', b: null });
        } else if (!left[n]) {
          rows.onlyInB++;
          note(right[n], 1, { a: null, b: 'present' });
        } else {
          const changed = shared.filter(({ forms }) => forms[0](left[n]) !== forms[1](right[n]));
          rows.changed += Math.sign(changed.length);
          for (const { column, places } of changed)
            note(left[n], 0, { column, a: left[n][places[0]] ?? null, b: right[n][places[1]] ?? null });
        }
      }
    }
  }

  const columns = { onlyInA: lackedBy(b, a), onlyInB: lackedBy(a, b) };
  const sums = shared.flatMap(({ column, places: [i, j] }) =>
    a.sums[i] && b.sums[j] ? [{ column, a: a.sums[i].toString(), b: b.sums[j].toString() }] : [],
  );
  const same = rows.onlyInA + rows.onlyInB + rows.changed + columns.onlyInA.length + columns.onlyInB.length === 0;
  differences.sort((x, y) => x.key.join().localeCompare(y.key.join(), 'en', { numeric: true }));
  return { same, rows, columns, sums, differences };
}
