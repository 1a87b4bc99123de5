import type { Row } from '../../values/value.js';
import type { Binding } from '../encoding/parameters.js';
import type { Loader } from './support.js';
import type { Table } from './table.js';
import type { Operand } from './terms.js';
import { insertInto, loadersOf, omitsCounter, writeAll, type Write } from './write.js';

/** A row, as its position in a chunk that is ready to be loaded. */
class Line {
  constructor(
    readonly loader: Loader,
    readonly chunk: Buffer,
    readonly start: number,
    readonly end: number,
  ) {}
}

/** The batcher never looks inside a row, and only passes it to the writes. */
const asRow = (line: Line): Row => line as unknown as Row;
export const isPacked = (row: Row): row is Row & Line => row instanceof Line;

export interface PackedInsert {
  /**
   * Turns rows into lines. A row stays as it is if `prepare` gives undefined for it, or if the server cannot load it.
   */
  pack(rows: Row[], prepare?: (row: Row) => Row | undefined): Row[];
  /** Writes both packed and ordinary rows. */
  write: Write;
}

/** Gives each run of neighbouring lines as one buffer. */
function* chunksOf(lines: readonly Line[], onSent: () => void): Generator<Buffer> {
  for (let first = 0, last = 0; first < lines.length; first = ++last) {
    const { chunk, start } = lines[first];
    while (last + 1 < lines.length && lines[last + 1].chunk === chunk && lines[last + 1].start === lines[last].end)
      last++;
    yield chunk.subarray(start, lines[last].end);
  }
  onSent();
}

const asText = ({ type }: Binding): Binding => ({
  type,
  text: (value) => value as string,
  write: (value, out) => out.text(value as string),
  bind: (value) => ({ type, text: value as string | null }),
});

/**
 * An insert whose waiting rows are kept as the bytes that the server loads. Rows that wait as values survive the young
 * garbage collections, which then take longer than parsing them did. It gives undefined if the table cannot be bulk
 * loaded.
 */
export function packedInsert(table: Table, values: readonly Operand[], onSent: () => void): PackedInsert | undefined {
  const loaders = loadersOf(table, values).filter((loader) => loader.isWorthwhile(Infinity));
  if (!loaders.length || !table.facts?.isPlain || values.some(({ binding }) => binding.type === 'binary'))
    return undefined;
  const ofValues = insertInto(table, values, []);
  let ofTexts: Write | undefined;
  const ofCells = (): Write =>
    (ofTexts ??= insertInto(
      table,
      values.map((value, index) => ({ ...value, index, binding: asText(value.binding) })),
    ));
  const cellsOf = (row: Row): Row =>
    isPacked(row)
      ? row.loader.cellsOf(row.chunk.subarray(row.start, row.end))
      : values.map(({ binding, index }) => binding.bind(row[index]).text);
  const statement: Write['statement'] = (row) => ofCells().statement(cellsOf(row));
  const one: Write['one'] = (row) => table.database.execute(statement(row));

  function linesOf(loader: Loader, rows: readonly Row[]): Row[] {
    const lines: Row[] = [];
    for (const { chunk, ends } of loader.encode(rows))
      for (let i = 0; i < ends.length; i++) lines.push(asRow(new Line(loader, chunk, i ? ends[i - 1] : 0, ends[i])));
    return lines;
  }

  function pack(rows: Row[], prepare?: (row: Row) => Row | undefined): Row[] {
    const prepared = prepare ? rows.map(prepare) : rows;
    const [loader] = loaders;
    const isLoadable = (row: Row | undefined): row is Row => !!row && loader.accepts(row);
    const loadable = prepared.filter(isLoadable);
    if (loaders.length > 1 && (loadable.length < rows.length || !loader.isWorthwhile(Infinity))) {
      // A batch is slow if its lines are of two forms, so a form that has once fallen short is not used again.
      loaders.shift();
      return pack(rows, prepare);
    }
    const lines = linesOf(loader, loadable);
    let taken = 0;
    return lines.length === rows.length
      ? lines
      : rows.map((row, at) => (isLoadable(prepared[at]) ? lines[taken++] : row));
  }

  function many(rows: readonly Row[]): Promise<void> {
    const loader = isPacked(rows[0]) ? rows[0].loader : undefined;
    const isAlike = (row: Row): row is Row & Line => isPacked(row) && row.loader === loader;
    if (loader?.isWorthwhile(rows.length) && rows.every(isAlike))
      return loader.load(chunksOf(rows, onSent), rows.length);
    return writeAll(ofCells(), rows.map(cellsOf));
  }

  // The loader does not accept a row whose value asks for the counter's next number, so such a row is never packed.
  const alwaysUsesCounter = omitsCounter(table, values);
  const usesCounter = (row: Row): boolean => (isPacked(row) ? alwaysUsesCounter : ofValues.usesCounter(row));
  return { pack, write: { table, usesCounter, statement, one, many } };
}
