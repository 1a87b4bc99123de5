import type { Row } from '../../values/value.js';
import type { Binding } from '../encoding/parameters.js';
import type { Lines } from './lines.js';
import type { Loader } from './support.js';
import type { Table } from './table.js';
import type { Operand } from './terms.js';
import { insertInto, loadersOf, omitsCounter, writeAll, type Write } from './write.js';

/** Rows as the bytes that the server loads. In a list of rows, it stands in the place of each of them. */
class Block {
  /** How many of its rows have been taken. They are taken in order. */
  taken = 0;

  constructor(
    readonly loader: Loader,
    readonly lines: Lines,
  ) {}

  get left(): number {
    return this.lines.ends.length - this.taken;
  }

  /** The bytes of the next rows. */
  peek(count: number): Buffer {
    const { chunk, ends } = this.lines;
    return chunk.subarray(ends[this.taken - 1] ?? 0, ends[this.taken + count - 1]);
  }
}

/** A packed row that has been read back, as the texts of its parameters. */
class Unpacked {
  constructor(readonly cells: Row) {}
}

/** The batcher never looks inside a row, and only passes it to the writes. */
const asRow = (standIn: Block | Unpacked): Row => standIn as unknown as Row;
export const isUnpacked = (row: Row): row is Row & Unpacked => row instanceof Unpacked;

/** Packed rows that one statement writes. */
export interface Load {
  send(): Promise<void>;
  /** Called once they are written. Until then, they can still be unpacked. */
  done(): void;
}

export interface PackedInsert {
  /**
   * Packs rows, and gives a list of the same length. A row stays as it is if `prepare` gives undefined for it, or if the
   * server cannot load it.
   */
  pack(rows: Row[], prepare?: (row: Row) => Row | undefined): Row[];
  /** Gives undefined unless all the rows from `start` to `end` are packed alike. */
  loadOf(rows: readonly Row[], start: number, end: number): Load | undefined;
  /** Makes the packed rows from `start` on fit for `write`, in place. */
  unpack(rows: Row[], start: number): void;
  /** Writes both unpacked and ordinary rows. */
  write: Write;
  /** Whether each packed row takes a number from a counter. */
  usesCounter: boolean;
}

const asText = ({ type }: Binding): Binding => ({
  type,
  text: (value) => value as string,
  write: (value, out) => out.text(value as string),
  bind: (value) => ({ type, text: value as string | null }),
});

function blocksOf(loader: Loader, rows: readonly Row[]): Row[] {
  const packed = new Array<Row>(rows.length);
  let at = 0;
  for (const lines of loader.encode(rows)) packed.fill(asRow(new Block(loader, lines)), at, (at += lines.ends.length));
  return packed;
}

function loadOf(rows: readonly Row[], start: number, end: number, onSent: () => void): Load | undefined {
  const parts: { block: Block; count: number }[] = [];
  for (let at = start; at < end;) {
    const block = rows[at];
    if (!(block instanceof Block) || block.loader !== (parts.at(0)?.block ?? block).loader) return undefined;
    const count = Math.min(block.left, end - at);
    // Rows that are not packed may lie between those of a block.
    for (const last = at + count; at < last; at++) if (rows[at] !== block) return undefined;
    parts.push({ block, count });
  }
  const { loader } = parts[0].block;
  if (!loader.isWorthwhile(end - start)) return undefined;

  function* chunks(): Generator<Buffer> {
    for (const { block, count } of parts) yield block.peek(count);
    onSent();
  }
  return {
    send: () => loader.load(chunks(), end - start),
    done: () => parts.forEach(({ block, count }) => (block.taken += count)),
  };
}

function unpack(rows: Row[], start: number): void {
  for (let at = start; at < rows.length; at++) {
    const block = rows[at];
    if (!(block instanceof Block)) continue;
    rows[at] = asRow(new Unpacked(block.loader.cellsOf(block.peek(1))));
    block.taken++;
  }
}

/**
 * An insert whose waiting rows are kept as the bytes that the server loads. Rows that wait as values survive the young
 * garbage collections, which then take longer than parsing them did. It gives undefined if the table cannot be bulk
 * loaded.
 */
export function packedInsert(table: Table, values: readonly Operand[], onSent: () => void): PackedInsert | undefined {
  const loaders = loadersOf(table, values).filter((loader) => loader.isWorthwhile(Infinity));
  if (!loaders.length || !table.facts?.isPlain || values.some(({ binding }) => binding.type === 'binary'))
    return undefined;

  function pack(rows: Row[], prepare?: (row: Row) => Row | undefined): Row[] {
    const prepared = prepare ? rows.map(prepare) : rows;
    const [loader] = loaders;
    const isLoadable = (row: Row | undefined): row is Row => !!row && loader.accepts(row);
    const loadable = prepared.filter(isLoadable);
    if (loaders.length > 1 && (loadable.length < rows.length || !loader.isWorthwhile(Infinity))) {
      // A batch is slow if its rows are of two forms, so a form that has once fallen short is not used again.
      loaders.shift();
      return pack(rows, prepare);
    }
    const packed = blocksOf(loader, loadable);
    let taken = 0;
    return packed.length === rows.length
      ? packed
      : rows.map((row, at) => (isLoadable(prepared[at]) ? packed[taken++] : row));
  }

  const ofValues = insertInto(table, values, []);
  let ofTexts: Write | undefined;
  const ofCells = (): Write =>
    (ofTexts ??= insertInto(
      table,
      values.map((value, index) => ({ ...value, index, binding: asText(value.binding) })),
    ));
  const cellsOf = (row: Row): Row =>
    isUnpacked(row) ? row.cells : values.map(({ binding, index }) => binding.bind(row[index]).text);
  // The loader does not accept a row whose value asks for the counter's next number, so such a row is never packed.
  const usesCounter = omitsCounter(table, values);
  const write: Write = {
    table,
    usesCounter: (row) => (isUnpacked(row) ? usesCounter : ofValues.usesCounter(row)),
    statement: (row) => ofCells().statement(cellsOf(row)),
    one: (row) => ofCells().one(cellsOf(row)),
    many: (rows) => writeAll(ofCells(), rows.map(cellsOf)),
  };
  return { pack, loadOf: (rows, start, end) => loadOf(rows, start, end, onSent), unpack, write, usesCounter };
}
