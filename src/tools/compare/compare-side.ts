import { RowReader, writeRow } from '../../io/spill/row-codec.js';
import { SpillFile, type Extent } from '../../io/spill/spill-file.js';
import { ByteWriter } from '../../values/byte-writer.js';
import { Decimal } from '../../values/decimal.js';
import { stringHash } from '../../values/hash.js';
import { sameName } from '../../values/names.js';
import { hasOffset, type Cell, type ComparedColumn } from './compare-cells.js';

export type Cells = Cell[];

/** Rows are spread over this many parts by key, and only one part is in memory at a time. */
export const PARTS = 512;
const PART_BUFFER_BYTES = 1 << 15;

/** Rows that are kept on disk. */
class SpilledRows {
  readonly #pending = new ByteWriter(64);
  readonly #extents: Extent[] = [];

  constructor(private readonly file: SpillFile) {}

  add(cells: Cells): void {
    writeRow(cells, this.#pending);
    if (this.#pending.length >= PART_BUFFER_BYTES) this.#extents.push(this.file.append(this.#pending.take()));
  }

  /** The rows can be iterated only once. */
  *rows(): Generator<Cells> {
    for (const extent of this.#extents) yield* new RowReader(this.file.read(extent)).rows() as Cells[];
    yield* new RowReader(this.#pending.take()).rows() as Cells[];
  }
}

/** One of the two files or tables. It collects their rows on disk, and sums their numeric columns. */
export class Side {
  described: ComparedColumn[] = [];
  count = 0;
  /** A column's sum becomes undefined at its first value that is not a number. */
  sums: (Decimal | undefined)[] = [];
  readonly #all: SpilledRows;

  constructor(
    private readonly label: string,
    private readonly keys: string[],
    private readonly file: SpillFile,
  ) {
    this.#all = new SpilledRows(file);
  }

  get names(): string[] {
    return this.described.map(({ name }) => name);
  }

  /** The indexes of the columns that have a name, in any letter case. */
  indexesOf(name: string): number[] {
    return this.names.flatMap((each, i) => (sameName(each, name) ? i : []));
  }

  /** Finds the matching column of the other side. Columns with the same name are matched in order. */
  matchingColumnIn(other: Side, index: number): number | undefined {
    const name = this.described[index].name;
    return other.indexesOf(name).at(this.indexesOf(name).indexOf(index));
  }

  columns(columns: ComparedColumn[]): void {
    this.described = columns;
    this.sums = columns.map(({ kind }) => (kind === 'boolean' || kind === 'time' ? undefined : Decimal.zero));
    const missing = this.keys.find((key) => !this.indexesOf(key).length);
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

  /** Partitions the rows by key. Both sides must have been read, because the normal form of a key depends on both. */
  parts(keyOf: (cells: Cells) => string): SpilledRows[] {
    const parts = Array.from({ length: PARTS }, () => new SpilledRows(this.file));
    for (const cells of this.#all.rows()) parts[stringHash(keyOf(cells)) & (PARTS - 1)].add(cells);
    return parts;
  }
}
