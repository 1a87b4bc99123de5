import type { ResultRow } from '../../sdk/index.js';
import type { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';

type TextReader = (row: Row) => string | null;

const readers = new WeakMap<Layout, TextReader[]>();

function readersOf(layout: Layout): TextReader[] {
  let known = readers.get(layout);
  if (!known) {
    known = layout.columns.map((column) => column.readerAs('String'));
    readers.set(layout, known);
  }
  return known;
}

/** A field of a result row as text. Null gives ''. */
export const textOfField = ({ layout, row }: ResultRow, name: string): string =>
  readersOf(layout)[layout.find(name).index](row) ?? '';

export const textsOfRow = ({ layout, row }: ResultRow): string[] => readersOf(layout).map((read) => read(row) ?? '');

/** The row with its lazy fields converted to their types. */
export function materializedRow(given: ResultRow): ResultRow {
  const layout = given.layout.materialized();
  return layout === given.layout
    ? given
    : { layout, row: given.layout.columns.map((column) => column.reader()(given.row)) };
}
