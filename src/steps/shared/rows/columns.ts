import { fieldName, list, type Setting, type SettingNotes } from '../../../sdk/index.js';
import { rowComparator } from '../../../values/compare-rows.js';
import { field, type Field } from '../../../values/field.js';
import { Column, type Layout } from '../../../values/layout.js';
import type { Row, Value } from '../../../values/value.js';
import type { Names } from '../flows.js';
import { inputNames } from '../get-fields.js';

/** A list of fields, each with its name in the tag `name`. `label` is the table's title and `column` that of its one column. */
export function fieldList(
  tag: string,
  { column, inject, ...notes }: SettingNotes & { column: string },
): Setting<{ name: string }[]> {
  return list(tag, { name: fieldName('name', { label: column, inject }) }, { ...notes, getFields: inputNames });
}

/** The fields that make up a group, as the grouping steps list them. */
export const groupFieldList = (inject?: string): Setting<{ name: string }[]> =>
  fieldList('group/field', { label: 'The fields that make up the group', column: 'Group field', inject });

export const columnsNamed = (layout: Layout, names: Names): Column[] => names.map(({ name }) => layout.find(name));

/** The named columns, or all if none is named. */
export const columnsOrAll = (layout: Layout, names: Names): Column[] =>
  names.length ? columnsNamed(layout, names) : layout.columns;

/** Reads a column's value as the row holds it. A lazy value is not converted. */
export function rawReader({ index }: Column): (row: Row) => Value {
  return (row) => row[index];
}

export const indexesOf = (columns: readonly Column[]): number[] => columns.map(({ index }) => index);

/** The columns of rows that hold just these fields. */
export const columnsOf = (fields: readonly Field[]): Column[] => fields.map((each, index) => new Column(index, each));

/** A field for a count or a row number. */
export const counterField = (name: string): Field => field(name, 'Integer', { length: 10, precision: 0 });

/** The field without the marks that a sort leaves on it, so that case and blanks count when values are compared. */
export const withoutSortMarks = (original: Field): Field => ({
  ...original,
  trim: 'none',
  caseInsensitive: false,
  descending: false,
  collation: -1,
});

/** The field as a key of Kettle's hash tables, in which the scale of a BigNumber also counts. */
export const asHashKey = (original: Field): Field => ({ ...withoutSortMarks(original), scaleCounts: true });

/** Gives a function that tells whether a row's keys differ from those of the previous row. For the first row, it gives false. */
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
