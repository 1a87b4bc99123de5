import {
  conformer,
  integer,
  list,
  text,
  valueType,
  type ResultFile,
  type ResultRow,
  type SettingsOf,
} from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';

/** The tags with which a step describes a field that comes from another run. */
export const passedField = {
  name: text('name', { label: 'Fieldname', names: 'new field' }),
  type: valueType('type', { label: 'Type' }),
  length: integer('length', { label: 'Length' }),
  precision: integer('precision', { label: 'Precision' }),
};

export const passedFields = list('fields/field', passedField, { label: 'Fields' });

export const layoutOfPassed = (fields: SettingsOf<typeof passedField>[]): Layout =>
  Layout.empty.add(...fields.map(({ name, type, length, precision }) => field(name, type, { length, precision })));

/** Gives copies of result rows, converted by position to one layout. */
export function* rowsAs(wanted: Layout, rows: readonly ResultRow[]): Generator<Row> {
  let from = wanted;
  let conform: ((row: Row) => Row) | undefined;
  for (const { layout, row } of rows) {
    if (layout !== from) {
      from = layout;
      conform = conformer(layout, wanted);
    }
    yield conform ? conform(row.slice()) : row.slice();
  }
}

/** What Kettle calls each type of result file. */
export const resultFileTypes: Record<ResultFile['type'], string> = {
  GENERAL: 'General',
  LOG: 'Log',
  ERRORLINE: 'Error line',
  ERROR: 'Error',
  WARNING: 'Warning',
};
