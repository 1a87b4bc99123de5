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
} from '../../sdk/index.js';
import type { Row } from '../../values/value.js';
import { connect } from '../shared/database/connect.js';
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
  writes: () => true,
  summary: 'Loads rows into a MySQL table in bulk.',
  differences: [
    'Text is always escaped, numbers keep all their digits, Timestamps and bytes are loaded, and a Boolean is 1 or 0 unless its column holds text.',
    "The log gives the number of the server's warnings.",
  ],
  settings: {
    connection: connection('connection'),
    schema: expanded('schema', { inject: 'SCHEMA_NAME' }),
    table: required(expanded('table', { inject: 'TABLE_NAME' })),
    replaces: flag('replace', { inject: 'USE_REPLACE_CLAUSE' }),
    ignores: flag('ignore', { inject: 'USE_IGNORE_CLAUSE' }),
    isLocal: flag('local', {
      inject: 'LOCAL_FILE',
      about:
        'Uses LOAD DATA LOCAL, under which a duplicate or a bad value is only a warning. Otherwise it sends long INSERTs.',
    }),
    commitSize: integer('bulk_size', { inject: 'BULK_SIZE' }),
    mappings: list('mapping', {
      column: required(text('stream_name', { inject: 'FIELD_TABLE' })),
      name: fieldName('field_name', { inject: 'FIELD_STREAM' }),
      format: choice('field_format_ok', ['OK', 'DATE', 'TIMESTAMP', 'NUMBER', 'STRING_ESC'], {
        otherwise: 'OK',
        inject: 'FIELD_FORMAT',
      }),
    }),
    fifo: unused('fifo_file_name', 'FIFO_FILE'),
    encoding: unused('encoding', 'ENCODING'),
    delimiter: unused('delimiter', 'DELIMITER'),
    enclosure: unused('enclosure', 'ENCLOSURE'),
    escape: unused('escape_char', 'ESCAPE_CHAR'),
  },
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
