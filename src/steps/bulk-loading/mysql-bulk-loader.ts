import { columnsOf } from '../../database/mysql/batch/describe.js';
import {
  insertingLoader,
  localLoader,
  mysqlSessionOf,
  type OnDuplicate,
  type RowLoader,
} from '../../database/mysql/bulk-load.js';
import {
  choice,
  connection,
  defineStep,
  expanded,
  fieldName,
  flag,
  integer,
  list,
  required,
  text,
  usesTable,
} from '../../sdk/index.js';
import type { Row } from '../../values/value.js';
import { columnFields, readsValueFields } from '../shared/database/keyed-settings.js';
import { bulkLoad, loadedOperand, unused, verifyLoad } from '../shared/sql/bulk-load.js';

const dateMasks: Record<string, string | undefined> = { DATE: 'yyyy-MM-dd', TIMESTAMP: 'yyyy-MM-dd HH:mm:ss' };

function onDuplicateOf({ replaces, ignores }: { replaces: boolean; ignores: boolean }): OnDuplicate {
  if (replaces) return 'REPLACE';
  return ignores ? 'IGNORE' : '';
}

export default defineStep({
  type: 'MySQLBulkLoader',
  name: 'MySQL bulk loader',
  kind: 'sink',
  summary: 'Loads rows into a MySQL table in bulk.',
  differences: [
    'Text is always escaped, numbers keep all their digits, Timestamps and bytes are loaded, and a Boolean is 1 or 0 unless its column holds text.',
    "The log gives the number of the server's warnings.",
  ],
  settings: {
    connection: connection('connection', { label: 'Connection' }),
    schema: expanded('schema', { label: 'Target schema', inject: 'SCHEMA_NAME', names: 'schema' }),
    table: required(expanded('table', { label: 'Target table', inject: 'TABLE_NAME', names: 'table' })),
    replaces: flag('replace', { label: 'Use replace clause', inject: 'USE_REPLACE_CLAUSE' }),
    ignores: flag('ignore', { label: 'Use ignore clause', inject: 'USE_IGNORE_CLAUSE' }),
    isLocal: flag('local', {
      label: 'Local data',
      inject: 'LOCAL_FILE',
      about:
        'Uses LOAD DATA LOCAL, for which a duplicate key or a bad value is only a warning. Otherwise the step sends long INSERT statements.',
    }),
    commitSize: integer('bulk_size', {
      label: 'Bulk size (rows) after which we restart the data load',
      inject: 'BULK_SIZE',
      about: 'The step commits after this many rows.',
    }),
    mappings: list(
      'mapping',
      {
        column: required(text('stream_name', { label: 'Table field', inject: 'FIELD_TABLE', names: 'column' })),
        name: fieldName('field_name', { label: 'Stream field', inject: 'FIELD_STREAM' }),
        format: choice('field_format_ok', ['OK', 'DATE', 'TIMESTAMP', 'NUMBER', 'STRING_ESC'], {
          label: 'Field format OK',
          otherwise: 'OK',
          inject: 'FIELD_FORMAT',
          choiceLabels: {
            OK: 'As it is',
            DATE: 'Date',
            TIMESTAMP: 'Timestamp',
            NUMBER: 'Number',
            STRING_ESC: 'Escaped text',
          },
        }),
      },
      { label: 'Fields to load', getFields: { from: 'input', name: ['stream_name', 'field_name'] } },
    ),
    fifo: unused('fifo_file_name', 'Fifo file', 'FIFO_FILE'),
    encoding: unused('encoding', 'Character set', 'ENCODING'),
    delimiter: unused('delimiter', 'Delimiter', 'DELIMITER'),
    enclosure: unused('enclosure', 'Enclosure', 'ENCLOSURE'),
    escape: unused('escape_char', 'Escape character', 'ESCAPE_CHAR'),
  },
  effects: (settings) => [
    usesTable(settings.replaces || settings.ignores ? 'delete' : 'insert', settings, {
      writes: columnFields(settings.mappings),
      sendsText: true,
    }),
  ],
  flow: ({ mappings }) => readsValueFields({ values: mappings }),
  verify: (settings) => verifyLoad(settings, 'MySQL'),
  start: ({ settings, step }) => step.connect(settings.connection),
  create({ settings, input, started: database, step }) {
    const session = mysqlSessionOf(database);
    const onDuplicate = onDuplicateOf(settings);
    let loader: RowLoader | undefined;

    async function openLoader(): Promise<RowLoader> {
      const table = database.names.table(settings.schema, settings.table);
      const facts = await database.exclusively(() => columnsOf(session, table));
      const values = settings.mappings.map(({ column, name, format }) => {
        const quoted = database.names.quote(column);
        const hasBooleans = facts.column(quoted)?.type !== 'text';
        return loadedOperand(quoted, input.find(name || column), { dateMask: dateMasks[format], hasBooleans });
      });
      const makeLoader = settings.isLocal ? localLoader : insertingLoader;
      return makeLoader(session, table, values, onDuplicate);
    }

    async function load(rows: readonly Row[]): Promise<void> {
      const send = (loader ??= await openLoader());
      const warnings = await database.exclusively(() => send(rows));
      if (warnings) step.log.basic(`WARNING: The server gave ${warnings} warnings for ${rows.length} rows.`);
    }

    return bulkLoad(step, database, load, settings.commitSize > 0 ? settings.commitSize : Infinity);
  },
});
