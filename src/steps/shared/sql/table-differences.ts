import { rowDecoder } from '../../../database/encoding/cells.js';
import type { Database } from '../../../database/database.js';
import type { Storage } from '../../../io/spill/budget.js';
import { RowSorter } from '../../../io/spill/row-sorter.js';
import { rowComparator } from '../../../values/compare-rows.js';
import { converter } from '../../../values/convert.js';
import { Layout, type Column } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';

/** A table, and the columns to read from it: its keys, and then its values. */
export interface Side {
  database: Database;
  table: string;
  layout: Layout;
}

/**
 * Reads a table's rows in the order of their keys, which are converted to the types of `keys`. They are sorted here,
 * since two servers may sort differently from each other and from us.
 */
export async function sortedRows(
  side: Side,
  keys: Column[],
  storage: Storage,
  signal: AbortSignal,
): Promise<Iterator<Row, undefined>> {
  const { database, table, layout } = side;
  const sorter = new RowSorter(storage, keys);
  const converters = keys.map(({ field }, i) => converter(layout.fields[i], field));
  const sql = `SELECT ${layout.names.map((name) => database.names.quote(name)).join(', ')} FROM ${table}`;
  await database.stream({ sql }, signal, async (columns, chunks) => {
    const decode = rowDecoder(database.format(columns));
    const add = (row: Row): void => {
      for (let i = 0; i < converters.length; i++) row[i] = converters[i](row[i]);
      sorter.add(row);
    };
    for await (const chunk of chunks) decode(chunk, add);
  });
  return sorter.drain();
}

/** Pairs two sorted tables' rows by key. A row without a partner comes alone. */
export function* paired(
  left: Iterator<Row, undefined>,
  right: Iterator<Row, undefined>,
  keys: Column[],
): Generator<[Row | undefined, Row | undefined]> {
  const compare = rowComparator(keys);
  let one = left.next().value;
  let other = right.next().value;
  while (one || other) {
    let order = one ? -1 : 1;
    if (one && other) order = compare(one, other);
    yield [order <= 0 ? one : undefined, order >= 0 ? other : undefined];
    if (order <= 0) one = left.next().value;
    if (order >= 0) other = right.next().value;
  }
}

/** The same side with its keys first. */
export function keysFirst(side: Side, keyNames: string[]): Side {
  const { layout } = side;
  const keys = keyNames.map((name) => layout.find(name).field);
  return { ...side, layout: new Layout([...keys, ...layout.without(...keyNames).fields]) };
}
