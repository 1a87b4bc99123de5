import type { ColumnField, Effect, TableColumns, TableName } from '../../sdk/effects.js';
import { field, materialized, type Field } from '../../values/field.js';
import type { Layout } from '../../values/layout.js';
import { sameName } from '../../values/names.js';
import type { StepLayouts } from '../layouts.js';

export interface UsedColumn {
  name: string;
  /** The field that is stored in it or compared with it. It is missing if that is not known. */
  field: Field | undefined;
  isWritten: boolean;
  /** Whether the step makes its values, which do not come from a field. */
  isOwn: boolean;
}

/** What a step needs of a table: its effect, with the fields that come to the step filled in. */
export interface TableUse extends TableName, Pick<TableColumns, 'technicalKey' | 'sendsText'> {
  changes: boolean;
  inserts: boolean;
  columns: UsedColumn[];
  /** Whether it writes fields that are not known, so that `columns` lacks some. */
  isPartial: boolean;
  /** The columns by which it asks the server for each row's match. */
  searchedBy: string[];
}

export const distinctNames = (names: readonly string[]): string[] =>
  names.filter((name, i) => name && names.findIndex((other) => sameName(other, name)) === i);

/** The layout of a step's main input, if that is certain. */
export function certainInput(layouts: StepLayouts | undefined): Layout | undefined {
  const main = [...(layouts?.inputs ?? [])].filter(([from]) => !layouts?.facts?.infoSteps.includes(from));
  return main.every(([, { isCertain }]) => isCertain) ? main.at(0)?.[1].layout : undefined;
}

export function tableUseOf(effect: Extract<Effect, { kind: 'table' }>, input: Layout | undefined): TableUse {
  const { connection, schema, table, action, columns: declared = {} } = effect;
  const { keys = [], writes = [], returns = [], technicalKey, sendsText } = declared;
  const written: readonly ColumnField[] =
    writes === 'all' ? (input?.names ?? []).map((name) => ({ column: name, field: name })) : writes;

  function columnNamed(name: string): UsedColumn {
    const isNamed = ({ column }: ColumnField): boolean => sameName(column, name);
    const isWritten = written.some(isNamed);
    const source = (isWritten ? written : keys).filter(isNamed).find((each) => each.own ?? each.field);
    if (source?.own) return { name, field: field(name, source.own.type, source.own), isWritten, isOwn: true };
    const given = source && input?.has(source.field) ? materialized(input.find(source.field).field) : undefined;
    return { name, field: given, isWritten, isOwn: false };
  }

  const columnsOf = (pairs: readonly ColumnField[]): string[] => distinctNames(pairs.map(({ column }) => column));
  const unwrittenKeys = keys.filter(({ column }) => !written.some((each) => sameName(each.column, column)));
  return {
    connection,
    schema,
    table,
    technicalKey,
    sendsText,
    changes: action !== 'read',
    inserts: written.length > 0 && !declared.neverInserts,
    columns: columnsOf([...unwrittenKeys, ...written, ...returns]).map(columnNamed),
    isPartial: writes === 'all' && !input,
    searchedBy: declared.searchedBy ? distinctNames(declared.searchedBy) : columnsOf(keys),
  };
}
