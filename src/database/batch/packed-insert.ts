import type { Row } from '../../values/value.js';
import type { Binding } from '../encoding/parameters.js';
import { cellsOfLine, lineEncoder } from './tab-text.js';
import type { Table } from './table.js';
import type { Operand } from './terms.js';
import { insertInto, omitsCounter, loaderOf, writeAll, type Write } from './write.js';

/** A row, as its position in a chunk of tab-separated text. */
class Line {
  constructor(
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
  pack(rows: Row[], prepare: (row: Row) => Row | undefined): Row[];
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
 * An insert whose waiting rows are kept as the text that the server loads. Rows that wait as values survive the young
 * garbage collections, which then take longer than parsing them did. It gives undefined if the table cannot be bulk
 * loaded.
 */
export function packedInsert(table: Table, values: readonly Operand[], onSent: () => void): PackedInsert | undefined {
  const loader = loaderOf(table, values);
  if (!loader?.isWorthwhile(Infinity) || values.some(({ binding }) => binding.type === 'binary')) return undefined;
  const encode = lineEncoder(loader.values);
  const ofValues = insertInto(table, values);
  const ofCells = insertInto(
    table,
    values.map((value, index) => ({ ...value, index, binding: asText(value.binding) })),
  );
  const cellsOf = (row: Row): Row =>
    isPacked(row)
      ? cellsOfLine(row.chunk.toString('utf8', row.start, row.end))
      : values.map(({ binding, index }) => binding.bind(row[index]).text);
  const statement: Write['statement'] = (row) => ofCells.statement(cellsOf(row));
  const one: Write['one'] = (row) => table.database.execute(statement(row));

  function pack(rows: Row[], prepare: (row: Row) => Row | undefined): Row[] {
    const packed = rows.slice();
    const places: number[] = [];
    const loadable: Row[] = [];
    rows.forEach((row, at) => {
      const prepared = prepare(row);
      if (!prepared || !loader?.accepts(prepared)) return;
      places.push(at);
      loadable.push(prepared);
    });
    let done = 0;
    for (const { chunk, ends } of encode(loadable))
      ends.forEach((end, i) => (packed[places[done++]] = asRow(new Line(chunk, i ? ends[i - 1] : 0, end))));
    return packed;
  }

  async function many(rows: readonly Row[]): Promise<void> {
    if (rows.every(isPacked) && loader?.isWorthwhile(rows.length))
      await loader.load(chunksOf(rows, onSent), rows.length);
    else await writeAll(ofCells, rows.map(cellsOf));
  }

  // The loader does not accept a row whose value asks for the counter's next number, so such a row is never packed.
  const alwaysUsesCounter = omitsCounter(table, values);
  const usesCounter = (row: Row): boolean => (isPacked(row) ? alwaysUsesCounter : ofValues.usesCounter(row));
  return { pack, write: { table, usesCounter, statement, one, many } };
}
