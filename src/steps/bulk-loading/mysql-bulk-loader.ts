import { tabText } from '../../database/batch/tab-text.js';
import type { Operand } from '../../database/batch/terms.js';
import type { Completion } from '../../database/dialect.js';
import { columnsOf } from '../../database/mysql/describe.js';
import { mysqlSessionOf } from '../../database/mysql/server-files.js';
import type { MysqlSession } from '../../database/mysql/session.js';
import { joinWithin } from '../../database/mysql/statements.js';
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
import { connect } from '../shared/database/connect.js';
import { readsValueFields } from '../shared/database/keyed-settings.js';
import { bulkLoad, loadedOperand, unused, verifyLoad } from '../shared/sql/bulk-load.js';

type Loader = (rows: readonly Row[]) => Promise<number>;
type OnDuplicate = 'REPLACE' | 'IGNORE' | '';

const dateMasks: Record<string, string | undefined> = { DATE: 'yyyy-MM-dd', TIMESTAMP: 'yyyy-MM-dd HH:mm:ss' };

const warningsOf = ({ warnings = 0 }: Completion): number => warnings;

function localLoader(session: MysqlSession, table: string, values: Operand[], onDuplicate: OnDuplicate): Loader {
  const targets = values.map(({ column, binding }, i) => (binding.type === 'binary' ? `@samovar_${i}` : column));
  const decoded = values.flatMap(({ column }, i) =>
    targets[i] === column ? [] : `${column} = UNHEX(SUBSTRING(${targets[i]}, 3))`,
  );
  const sql = `LOAD DATA LOCAL INFILE 'rows' ${onDuplicate} INTO TABLE ${table} CHARACTER SET utf8mb4
    FIELDS TERMINATED BY X'09' ESCAPED BY X'5C' LINES TERMINATED BY X'0A' (${targets.join(', ')})
    ${decoded.length ? `SET ${decoded.join(', ')}` : ''}`;
  const encode = tabText(values, true);
  return (rows) => session.load(sql, encode(rows)).then(warningsOf);
}

/** Fails on a bad row as the server does when it reads a file of its own, which LOCAL would not. */
function insertingLoader(session: MysqlSession, table: string, values: Operand[], onDuplicate: OnDuplicate): Loader {
  const verb = onDuplicate === 'REPLACE' ? onDuplicate : `INSERT ${onDuplicate}`;
  const head = `${verb} INTO ${table} (${values.map(({ column }) => column).join(', ')}) VALUES `;
  const spellers = values.map((value) => {
    const spell = session.speller(value);
    return (row: Row) => (row[value.index] === '' ? "''" : spell(row));
  });
  const tuple = (row: Row): string => `(${spellers.map((spell) => spell(row)).join(',')})`;
  return async (rows) => {
    let warnings = 0;
    for (const tuples of joinWithin(rows, tuple, ',', session.packetBytes))
      warnings += warningsOf(await session.run({ sql: head + tuples }));
    return warnings;
  };
}

export default defineStep({
  type: 'MySQLBulkLoader',
  name: 'MySQL bulk loader',
  kind: 'sink',
  writes: () => true,
  summary: 'Loads rows into a MySQL table in bulk.',
  differences: [
    'Text is always escaped, numbers keep all their digits, Timestamps and bytes are loaded, and a Boolean is 1 or 0 unless its column holds text.',
    "The log gives the number of the server's warnings.",
  ],
  settings: {
    connection: connection('connection', { label: 'Connection' }),
    schema: expanded('schema', { label: 'Target schema', inject: 'SCHEMA_NAME' }),
    table: required(expanded('table', { label: 'Target table', inject: 'TABLE_NAME' })),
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
        column: required(text('stream_name', { label: 'Table field', inject: 'FIELD_TABLE' })),
        name: fieldName('field_name', { label: 'Stream field', inject: 'FIELD_STREAM' }),
        format: choice('field_format_ok', ['OK', 'DATE', 'TIMESTAMP', 'NUMBER', 'STRING_ESC'], {
          label: 'Field format OK',
          otherwise: 'OK',
          inject: 'FIELD_FORMAT',
        }),
      },
      { label: 'Fields to load' },
    ),
    fifo: unused('fifo_file_name', 'Fifo file', 'FIFO_FILE'),
    encoding: unused('encoding', 'Character set', 'ENCODING'),
    delimiter: unused('delimiter', 'Delimiter', 'DELIMITER'),
    enclosure: unused('enclosure', 'Enclosure', 'ENCLOSURE'),
    escape: unused('escape_char', 'Escape character', 'ESCAPE_CHAR'),
  },
  effects: (settings) => [usesTable(settings.replaces || settings.ignores ? 'delete' : 'insert', settings)],
  flow: ({ mappings }) => readsValueFields({ values: mappings }),
  verify: (settings) => verifyLoad(settings, 'MySQL'),
  start: ({ settings, step }) =>
    connect(step, settings.connection, {
      action: settings.replaces || settings.ignores ? 'delete' : 'insert',
      schema: settings.schema,
      table: settings.table,
    }),
  create({ settings, input, started: database, step }) {
    const session = mysqlSessionOf(database);
    const onDuplicate = settings.replaces ? 'REPLACE' : settings.ignores ? 'IGNORE' : '';
    let loader: Loader | undefined;

    async function makeLoader(): Promise<Loader> {
      const table = database.names.table(settings.schema, settings.table);
      const facts = await database.exclusively(() => columnsOf(session, table));
      const values = settings.mappings.map(({ column, name, format }) => {
        const quoted = database.names.quote(column);
        const hasBooleans = facts.column(quoted)?.type !== 'text';
        return loadedOperand(quoted, input.find(name || column), { dateMask: dateMasks[format], hasBooleans });
      });
      return (settings.isLocal ? localLoader : insertingLoader)(session, table, values, onDuplicate);
    }

    async function load(rows: readonly Row[]): Promise<void> {
      const send = (loader ??= await makeLoader());
      const warnings = await database.exclusively(() => send(rows));
      if (warnings) step.log.basic(`WARNING: The server gave ${warnings} warnings for ${rows.length} rows.`);
    }

    return bulkLoad(step, database, load, settings.commitSize > 0 ? settings.commitSize : Infinity);
  },
});
