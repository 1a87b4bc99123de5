// Makes output rows of a script's results.
import type { FrameColumn } from '../../../io/process/python.js';
import { field } from '../../../values/field.js';
import { Layout, nullRow } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';
import { cellReader, fieldOfColumn } from './frames.js';
import type { PythonSettings } from './settings.js';

/** What one run of the script gave. */
export interface Table {
  columns: FrameColumn[];
  rows: (string | null)[][];
}

export class ScriptOutput {
  readonly layout: Layout;
  /** The fields that the script's columns go to, which are the last ones of the layout. */
  readonly #own: Layout;

  /** `inputs` are those whose fields are included. `columns` count only if the step declares no fields. */
  constructor(
    { fields }: PythonSettings,
    private readonly inputs: Layout[],
    columns: FrameColumn[],
  ) {
    const included = Layout.empty.add(...inputs.flatMap((input) => input.fields));
    const declared = fields.map(({ name, type }) =>
      included.has(name) ? included.find(name).field : field(name, type),
    );
    this.#own = Layout.empty.add(...(fields.length ? declared : columns.map(fieldOfColumn)));
    this.layout = fields.length ? this.#own : included.add(...this.#own.fields);
  }

  /** The nth row includes the nth of all the input rows. */
  *rowsOf({ columns, rows }: Table, portions: Row[][]): Generator<Row> {
    const { layout, inputs } = this;
    const isIncluded = (index: number): boolean => inputs.some((input) => input.has(layout.fields[index].name));
    const cells = columns.flatMap((column, from) => {
      const to = layout.size - this.#own.size + this.#own.indexOf(column.name);
      return this.#own.has(column.name) && !isIncluded(to)
        ? { from, to, read: cellReader(column, layout.fields[to]) }
        : [];
    });
    const sources = inputs.flatMap((input, i) => {
      const places = input.names.map((name) => layout.indexOf(name));
      return portions[i].map((values) => ({ values, places }));
    });
    if (inputs.length && rows.length > sources.length)
      throw new Error(
        `The script gave ${rows.length} rows for ${sources.length}, so the input fields cannot be included.`,
      );

    for (const [i, texts] of rows.entries()) {
      const row = nullRow(layout.size);
      for (const { from, to, read } of cells) row[to] = read(texts[from]);
      const { places = [], values = [] } = sources.at(i) ?? {};
      for (const [from, to] of places.entries()) if (to >= 0) row[to] = values[from];
      yield row;
    }
  }
}
