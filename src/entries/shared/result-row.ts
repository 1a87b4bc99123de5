import type { ResultRow } from '../../sdk/index.js';
import type { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';

type TextReader = (row: Row) => string | null;

const readers = new WeakMap<Layout, TextReader[]>();

function readersOf(layout: Layout): TextReader[] {
  if (!readers.has(layout))
    readers.set(
      layout,
      layout.columns.map((column) => column.readerAs('String')),
    );
  return readers.get(layout) as TextReader[];
}

/** A field of a result row as text; '' for null. */
export const textOfField = ({ layout, row }: ResultRow, name: string): string =>
  readersOf(layout)[layout.find(name).index](row) ?? '';

export const textsOfRow = ({ layout, row }: ResultRow): string[] => readersOf(layout).map((read) => read(row) ?? '');

/** The row with its lazy text converted. */
export function settledRow(given: ResultRow): ResultRow {
  const layout = given.layout.materialized();
  return layout === given.layout
    ? given
    : { layout, row: given.layout.columns.map((column) => column.reader()(given.row)) };
}
