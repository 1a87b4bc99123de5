import {
  choice,
  connection,
  expanded,
  fieldName,
  flag,
  integer,
  list,
  onlyIf,
  required,
  text,
  usedIf,
  type SettingsOf,
} from '../../../../sdk/index.js';
import { keyCreation } from '../technical-keys.js';

export type FieldKind =
  'insert' | 'update' | 'punch' | 'date written' | 'date inserted' | 'date updated' | 'last version';

/** Files have the code or the dialog's English words. */
const kinds: [RegExp, FieldKind][] = [
  [/^update$/i, 'update'],
  [/^(punch through|y)$/i, 'punch'],
  [/^(DateInsertedOrUpdated|date of last insert or update.*)$/i, 'date written'],
  [/^(DateInserted|date of last insert.*)$/i, 'date inserted'],
  [/^(DateUpdated|date of last update.*)$/i, 'date updated'],
  [/^(LastVersion|last version.*)$/i, 'last version'],
];

export const fieldKind = (written: string): FieldKind =>
  kinds.find(([pattern]) => pattern.test(written))?.[1] ?? 'insert';

export const dimensionSettings = {
  connection: connection('connection', { inject: 'CONNECTION_NAME' }),
  schema: expanded('schema', { inject: 'TARGET_SCHEMA' }),
  table: required(expanded('table', { inject: 'TARGET_TABLE' })),
  updates: flag('update', { inject: 'UPDATE_DIMENSION' }),
  commitSize: integer('commit', { default: 0, inject: 'COMMIT_SIZE' }),
  keys: list('fields/key', {
    name: required(fieldName('name', { inject: 'KEY_STREAM_FIELDNAME' })),
    column: required(text('lookup', { inject: 'KEY_DATABASE_FIELDNAME' })),
  }),
  dateField: fieldName('fields/date/name', { inject: 'STREAM_DATE_FIELD', about: "Without it, the run's start." }),
  fromColumn: required(text('fields/date/from', { inject: 'DATE_RANGE_START_FIELD' })),
  toColumn: required(text('fields/date/to', { inject: 'DATE_RANGE_END_FIELD' })),
  fields: list('fields/field', {
    name: usedIf(
      ({ updates, kind }: { updates: boolean; kind: string }) =>
        updates && /^(insert|update|punch)$/.test(fieldKind(kind)),
      required(fieldName('name', { inject: 'STREAM_FIELDNAME' })),
    ),
    column: required(text('lookup', { inject: 'DATABASE_FIELDNAME' })),
    kind: usedIf(
      ({ updates }: { updates: boolean }) => updates,
      text('update', {
        expects: {
          form: new RegExp(['^(insert|n)$', ...kinds.map(([{ source }]) => source)].join('|'), 'i'),
          what: 'a kind of update',
          otherwise: 'Insert',
        },
        inject: 'UPDATE_TYPE',
        about: 'Insert, Update, Punch through, DateInsertedOrUpdated, DateInserted, DateUpdated or LastVersion.',
      }),
    ),
  }),
  technicalKey: text('fields/return/name', { inject: 'TECHNICAL_KEY_FIELD' }),
  keyName: text('fields/return/rename', { inject: 'TECHNICAL_KEY_NEW_NAME' }),
  versionColumn: required(text('fields/return/version', { inject: 'VERSION_FIELD' })),
  creation: keyCreation,
  sequence: usedIf(
    ({ updates, creation }: { updates: boolean; creation: string }) => updates && creation === 'sequence',
    required(expanded('sequence', { inject: 'TECHNICAL_KEY_SEQUENCE' })),
  ),
  minYear: integer('min_year', { default: 1900, inject: 'MIN_YEAR' }),
  maxYear: integer('max_year', { default: 2199, inject: 'MAX_YEAR' }),
  cacheSize: integer('cache_size', { inject: 'CACHE_SIZE', about: '0 has no limit, and -1 is no cache.' }),
  preloads: flag('preload_cache', { inject: 'PRELOAD_CACHE' }),
  start: onlyIf(
    flag('use_start_date_alternative', { inject: 'USE_ALTERNATIVE_START_DATE' }),
    choice('start_date_alternative', ['none', 'sysdate', 'trans_start', 'null', 'column_value'], {
      otherwise: 'none',
      inject: 'ALTERNATIVE_START_OPTION',
    }),
  ),
  startField: usedIf(
    ({ updates, start }: { updates: boolean; start?: string }) => updates && start === 'column_value',
    required(fieldName('start_date_field_name', { inject: 'ALTERNATIVE_START_COLUMN' })),
  ),
};

export type DimensionSettings = SettingsOf<typeof dimensionSettings>;
