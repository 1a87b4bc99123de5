import type { TableUse, UsedColumn } from '../../planner/tables/table-use.js';
import { field, type Field } from '../../values/field.js';
import { sameName } from '../../values/names.js';
import { isNumericType } from '../../values/value.js';
import type { Place } from '../check/report.js';

/** A table, with all the steps that change it. */
export interface WantedTable {
  uses: TableUse[];
  places: Place[];
}

/** A field whose type holds the values of both. Of two types that have nothing in common, the first counts. */
export function widerOf(first: Field, second: Field): Field {
  const isUnlimited = first.length < 1 || second.length < 1;
  if (!isNumericType(first.type) || !isNumericType(second.type)) {
    if (first.type === 'Date' && second.type === 'Timestamp') return { ...second, name: first.name };
    if (first.type !== second.type) return first;
    return { ...first, length: isUnlimited ? -1 : Math.max(first.length, second.length) };
  }
  const type = first.type === second.type ? first.type : 'BigNumber';
  const decimals = [first, second].map((each) => (each.type === 'Integer' ? 0 : each.precision));
  if (isUnlimited || decimals.includes(-1)) return { ...first, type, length: -1, precision: -1 };
  const precision = Math.max(...decimals);
  const length = Math.max(first.length - decimals[0], second.length - decimals[1]) + precision;
  return { ...first, type, length, precision };
}

/** The columns that any of the steps uses, each as a field of its name. A column is in `unknown` if none knows its type. */
export function columnsOf(uses: readonly TableUse[]): { fields: Field[]; unknown: string[] } {
  const keys = uses.flatMap(({ technicalKey }): UsedColumn[] => {
    if (!technicalKey) return [];
    const name = technicalKey.column;
    return [{ name, field: field(name, 'Integer'), isWritten: true, isOwn: true }];
  });
  const groups: UsedColumn[][] = [];
  // The steps that add rows come first, since they have the columns in the order that a reader expects.
  const ordered = [...uses.filter(({ inserts }) => inserts), ...uses.filter(({ inserts }) => !inserts)];
  for (const column of [...keys, ...ordered.flatMap(({ columns }) => columns)])
    if (!groups.find(([{ name }]) => sameName(name, column.name))?.push(column)) groups.push([column]);

  const fields: Field[] = [];
  const unknown: string[] = [];
  for (const group of groups) {
    const [{ name }] = group;
    const written = group.filter(({ isWritten }) => isWritten);
    const known = (written.length ? written : group).flatMap((each) => each.field ?? []);
    if (known.length) fields.push({ ...known.reduce(widerOf), name });
    else unknown.push(name);
  }
  return { fields, unknown };
}
