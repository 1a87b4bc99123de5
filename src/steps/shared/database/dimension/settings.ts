import {
  choice,
  connection,
  expanded,
  fieldName,
  flag,
  integer,
  list,
  newField,
  onlyIf,
  required,
  text,
  usedIf,
  type ColumnField,
  type SettingsOf,
  type TableColumns,
} from '../../../../sdk/index.js';
import { keyCreation } from '../technical-keys.js';

export type FieldKind =
  'insert' | 'update' | 'punch' | 'date written' | 'date inserted' | 'date updated' | 'last version';

/** A file holds either the code or the English words of the dialog. */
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
  connection: connection('connection', { label: 'Connection', inject: 'CONNECTION_NAME' }),
  schema: expanded('schema', { label: 'Target schema', inject: 'TARGET_SCHEMA', names: 'schema' }),
  table: required(expanded('table', { label: 'Target table', inject: 'TARGET_TABLE', names: 'table' })),
  updates: flag('update', { label: 'Update the dimension', inject: 'UPDATE_DIMENSION' }),
  commitSize: integer('commit', { label: 'Commit size', default: 0, inject: 'COMMIT_SIZE' }),
  keys: list(
    'fields/key',
    {
      name: required(fieldName('name', { label: 'Field in stream', inject: 'KEY_STREAM_FIELDNAME' })),
      column: required(text('lookup', { label: 'Dimension field', inject: 'KEY_DATABASE_FIELDNAME', names: 'column' })),
    },
    { label: 'Key fields (to look up row in dimension)', getFields: { from: 'input', name: ['name', 'lookup'] } },
  ),
  dateField: fieldName('fields/date/name', {
    label: 'Stream Datefield',
    inject: 'STREAM_DATE_FIELD',
    mayBeMissing: true,
    about:
      'The date at which the version must be valid. If it is empty or not in the stream, the start of the run is used.',
  }),
  fromColumn: required(
    text('fields/date/from', { label: 'Date range start field', inject: 'DATE_RANGE_START_FIELD', names: 'column' }),
  ),
  toColumn: required(
    text('fields/date/to', { label: 'Table date range end', inject: 'DATE_RANGE_END_FIELD', names: 'column' }),
  ),
  fields: list(
    'fields/field',
    {
      name: usedIf(
        ({ updates, kind }: { updates: boolean; kind: string }) =>
          updates && /^(insert|update|punch)$/.test(fieldKind(kind)),
        required(
          fieldName('name', {
            label: 'Stream field',
            inject: 'STREAM_FIELDNAME',
            about: 'If the dimension is only looked up, this is the name of the new field.',
          }),
        ),
      ),
      column: required(text('lookup', { label: 'Dimension field', inject: 'DATABASE_FIELDNAME', names: 'column' })),
      kind: usedIf(
        ({ updates }: { updates: boolean }) => updates,
        text('update', {
          label: 'Type of dimension update',
          expects: {
            form: new RegExp(['^(insert|n)$', ...kinds.map(([{ source }]) => source)].join('|'), 'i'),
            what: 'a kind of update',
            otherwise: 'Insert',
          },
          inject: 'UPDATE_TYPE',
          about:
            'One of Insert, Update, Punch through, DateInsertedOrUpdated, DateInserted, DateUpdated and LastVersion.',
          suggestions: [
            'Insert',
            'Update',
            'Punch through',
            'DateInsertedOrUpdated',
            'DateInserted',
            'DateUpdated',
            'LastVersion',
            // A look-up keeps the type of the new field here.
            ...['String', 'Integer', 'Number', 'BigNumber', 'Date', 'Timestamp', 'Boolean', 'Binary'],
          ],
        }),
      ),
    },
    {
      label: 'Lookup/Update fields',
      getFields: ({ updates }: { updates: boolean }) =>
        updates
          ? {
              from: 'input',
              name: ['name', 'lookup'],
              except: ['fields/key', 'fields/date/name'],
              sets: { update: 'Insert' },
            }
          : {
              from: 'table',
              name: ['name', 'lookup'],
              type: 'update',
              except: [
                'fields/key',
                'fields/return/name',
                'fields/return/version',
                'fields/date/from',
                'fields/date/to',
              ],
            },
    },
  ),
  technicalKey: text('fields/return/name', {
    label: 'Technical key field',
    inject: 'TECHNICAL_KEY_FIELD',
    names: 'column',
  }),
  keyName: newField('fields/return/rename', {
    label: 'New name',
    inject: 'TECHNICAL_KEY_NEW_NAME',
    about: 'The name of the technical key in the stream.',
  }),
  versionColumn: required(
    text('fields/return/version', { label: 'Version field', inject: 'VERSION_FIELD', names: 'column' }),
  ),
  creation: keyCreation,
  sequence: usedIf(
    ({ updates, creation }: { updates: boolean; creation: string }) => updates && creation === 'sequence',
    required(
      expanded('sequence', {
        label: 'Use sequence',
        inject: 'TECHNICAL_KEY_SEQUENCE',
        about: 'The sequence that gives the technical keys.',
      }),
    ),
  ),
  minYear: integer('min_year', { label: 'Min. year', default: 1900, inject: 'MIN_YEAR' }),
  maxYear: integer('max_year', { label: 'Max. year', default: 2199, inject: 'MAX_YEAR' }),
  cacheSize: integer('cache_size', {
    label: 'Cache size in rows (0 = cache all)',
    inject: 'CACHE_SIZE',
    about: 'With -1, there is no cache.',
  }),
  preloads: flag('preload_cache', { label: 'Pre-load the cache', inject: 'PRELOAD_CACHE' }),
  start: onlyIf(
    flag('use_start_date_alternative', {
      label: 'Use an alternative start date',
      inject: 'USE_ALTERNATIVE_START_DATE',
    }),
    choice('start_date_alternative', ['none', 'sysdate', 'trans_start', 'null', 'column_value'], {
      label: 'Alternative start date',
      otherwise: 'none',
      inject: 'ALTERNATIVE_START_OPTION',
      choiceLabels: {
        none: 'None',
        sysdate: 'System date',
        trans_start: 'Start of the transformation',
        null: 'Null',
        column_value: 'A field',
      },
    }),
  ),
  startField: usedIf(
    ({ updates, start }: { updates: boolean; start?: string }) => updates && start === 'column_value',
    required(
      fieldName('start_date_field_name', { label: 'Alternative start date field', inject: 'ALTERNATIVE_START_COLUMN' }),
    ),
  ),
};

export type DimensionSettings = SettingsOf<typeof dimensionSettings>;

/** The type of a column that gets its values from the step, and not from a field. */
function ownTypeOf(kind: FieldKind): ColumnField['own'] {
  if (kind === 'last version') return { type: 'Boolean' };
  return kind.startsWith('date') ? { type: 'Date' } : undefined;
}

export function dimensionColumns(settings: DimensionSettings): TableColumns {
  const { updates, technicalKey, dateField, creation, sequence } = settings;
  const keys = settings.keys.map(({ column, name }) => ({ column, field: name }));
  const dates = [settings.fromColumn, settings.toColumn].map((column): ColumnField => ({
    column,
    field: dateField,
    own: { type: 'Date' },
  }));
  const key = { column: technicalKey, field: settings.keyName || technicalKey };
  const searchedBy = !updates && settings.preloads ? [] : keys.map(({ column }) => column);
  if (!updates) {
    const returned = settings.fields.map(({ column, name }) => ({ column, field: name || column }));
    return { keys: [...keys, ...dates], returns: [key, ...returned], searchedBy };
  }
  const fields = settings.fields.map(({ column, name, kind }) => ({
    column,
    field: name,
    own: ownTypeOf(fieldKind(kind)),
  }));
  const counters: ColumnField[] = [
    { column: technicalKey, field: '', own: { type: 'Integer' } },
    { column: settings.versionColumn, field: '', own: { type: 'Integer', length: 5 } },
  ];
  return {
    // A change of a field makes a new version, so the fields decide which key comes back. An old version is
    // found by its technical key or its number.
    keys: [...keys, ...dates, ...fields, ...counters],
    writes: [...counters, ...dates, ...keys, ...fields],
    returns: [key],
    searchedBy,
    technicalKey: { column: technicalKey, creation, sequence },
  };
}
