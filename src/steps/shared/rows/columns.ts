import { fieldName, list, type Setting } from '../../../sdk/index.js';
import { rowComparator } from '../../../values/compare-rows.js';
import { field, type Field } from '../../../values/field.js';
import { Column, type Layout } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';

export type Names = readonly { name: string }[];

/** A list of fields, each with its name in the tag `name`. */
export const fieldList = (tag: string, inject?: string): Setting<{ name: string }[]> =>
  list(tag, { name: fieldName('name', { inject }) });

export const columnsNamed = (layout: Layout, names: Names): Column[] => names.map(({ name }) => layout.find(name));

/** The named columns, or all if none is named. */
export const columnsOrAll = (layout: Layout, names: Names): Column[] =>
  names.length ? columnsNamed(layout, names) : layout.columns;

export const indexesOf = (columns: readonly Column[]): number[] => columns.map(({ index }) => index);

/** The columns of rows that hold just these fields. */
export const columnsOf = (fields: readonly Field[]): Column[] => fields.map((each, index) => new Column(index, each));

/** A field for a count or a row number. */
export const counterField = (name: string): Field => field(name, 'Integer', { length: 10, precision: 0 });

/** The field with case and blanks counting, whatever a sort has marked. */
export const unmarked = (original: Field): Field => ({
  ...original,
  trim: 'none',
  caseInsensitive: false,
  descending: false,
  collation: -1,
});

/** The field as Kettle's hash tables see it. */
export const hashed = (original: Field): Field => ({ ...unmarked(original), scaleCounts: true });

/** Tells of each row in turn whether its keys differ from those of the row before. The first row's do not. */
export function changeDetector(keys: readonly Column[]): (row: Row) => boolean {
  const compare = rowComparator(keys);
  const indexes = indexesOf(keys);
  let previous: Row | undefined;
  return (row) => {
    const hasChanged = previous !== undefined && compare(previous, row) !== 0;
    if (!previous) previous = row.slice();
    else if (hasChanged) for (const index of indexes) previous[index] = row[index];
    return hasChanged;
  };
}

export function columnsExcept(layout: Layout, names: Names): Column[] {
  const named = new Set(indexesOf(columnsNamed(layout, names)));
  return layout.columns.filter(({ index }) => !named.has(index));
}

export const isOneInteger = (keys: readonly Column[]): boolean => keys.length === 1 && keys[0].field.type === 'Integer';
