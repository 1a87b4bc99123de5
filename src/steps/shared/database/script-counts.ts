import type { ScriptCounts } from '../../../database/script.js';
import { newField, type SettingsOf } from '../../../sdk/index.js';
import { field, type Field } from '../../../values/field.js';

/** The fields that get a script's row counts, in Kettle's order. */
export const countSettings = {
  updated: newField('update_field', { label: 'Field to contain Update stats', inject: 'UPDATE_STATS_FIELD' }),
  inserted: newField('insert_field', { label: 'Field to contain insert stats', inject: 'INSERT_STATS_FIELD' }),
  deleted: newField('delete_field', { label: 'Field to contain Delete stats', inject: 'DELETE_STATS_FIELD' }),
  read: newField('read_field', { label: 'Field to contain Read stats', inject: 'READ_STATS_FIELD' }),
};

type CountNames = SettingsOf<typeof countSettings>;

const wanted = (names: CountNames): (keyof ScriptCounts)[] =>
  (Object.keys(countSettings) as (keyof ScriptCounts)[]).filter((count) => names[count]);

export const countFields = (names: CountNames): Field[] =>
  wanted(names).map((count) => field(names[count], 'Integer', { length: 10, precision: 0 }));

export const countValues = (names: CountNames, counts: ScriptCounts): number[] =>
  wanted(names).map((count) => counts[count]);
