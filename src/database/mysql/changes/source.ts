import type { Database } from '../../database.js';
import { isFatal } from '../../errors.js';
import type { BinlogPosition } from './dump.js';
import type { LoggedTable } from './events.js';
import { keyPartOf } from './values.js';
import { nameParts } from '../names.js';

/** A table whose every change is in the binary log, and its server. */
interface BinlogSource {
  table: LoggedTable;
  keyColumns: string[];
  /** The name, type and collation of each column. */
  columns: string[][];
  isMariaDb: boolean;
  isMysql5: boolean;
  /** The present end of the log. */
  end(): Promise<BinlogPosition>;
}

const SETTINGS = `SHOW GLOBAL VARIABLES WHERE variable_name IN ('log_bin', 'binlog_format', 'binlog_order_commits',
  'log_slave_updates', 'log_replica_updates', 'wsrep_on', 'lower_case_table_names', 'version')`;

/** Whether the server applies another's changes. */
async function isReplica(database: Database, isMariaDb: boolean): Promise<boolean> {
  for (const sql of isMariaDb ? ['SHOW ALL SLAVES STATUS'] : ['SHOW REPLICA STATUS', 'SHOW SLAVE STATUS']) {
    try {
      return (await database.queryTexts(sql)).length > 0;
    } catch (error) {
      if (isFatal(error)) throw error;
    }
  }
  // MariaDB needs a special privilege for the statement above, but none for this one.
  return (await database.queryTexts("SHOW GLOBAL STATUS LIKE 'Slaves\\_running'")).some(([, count]) => count !== '0');
}

/** Refuses a server or a table whose log would leave changes out. */
export async function openBinlogSource(database: Database, table: string): Promise<BinlogSource> {
  const settings = Object.fromEntries(await database.queryTexts(SETTINGS)) as Record<string, string>;
  const { version, binlog_format: format } = settings;
  const isMariaDb = version.includes('MariaDB');
  if (settings.log_bin !== 'ON') throw new Error('The server keeps no binary log. Turn log_bin on.');
  if (format !== 'ROW') throw new Error(`The server's binlog_format is ${format}. It must be ROW.`);
  if (settings.binlog_order_commits === 'OFF') throw new Error("The server's binlog_order_commits must be ON.");
  const logsOthers = (settings.log_replica_updates ?? settings.log_slave_updates) === 'ON';
  if (!logsOthers && (settings.wsrep_on === 'ON' || (await isReplica(database, isMariaDb))))
    throw new Error('The server is set up as a replica, and does not log what it applies. Turn log_slave_updates on.');

  const status = isMariaDb || /^(5|8\.[01])\./.test(version) ? 'SHOW MASTER STATUS' : 'SHOW BINARY LOG STATUS';
  const [name, schema = (await database.queryTexts('SELECT DATABASE()'))[0][0]] = nameParts(table);
  const [[, , kept, ignored]] = await database.queryTexts(status);
  if (kept ? !kept.split(',').includes(schema) : ignored.split(',').includes(schema))
    throw new Error(`The server leaves the database "${schema}" out of its binary log.`);

  const [[, definition]] = await database.queryTexts(`SHOW CREATE TABLE ${table}`);
  if (/ REFERENCES .* ON (DELETE|UPDATE) (CASCADE|SET)/.test(definition))
    throw new Error(`A foreign key of ${table} changes its rows (CASCADE or SET NULL), which the binary log omits.`);
  const columns = await database.queryTexts(`SHOW FULL COLUMNS FROM ${table}`);
  const key = columns.flatMap(([columnName, typeName, collation, , role], column) => {
    if (/\([1-6]\) \/\* mariadb-5\.3/.test(typeName))
      throw new Error(`The binary log does not tell the size of "${columnName}". Run ALTER TABLE ${table} FORCE.`);
    if (role !== 'PRI') return [];
    const part = keyPartOf(typeName, collation);
    if (!part)
      throw new Error(`The key column "${columnName}" (${typeName} ${collation}) cannot be read from the binary log.`);
    return { ...part, column, columnName };
  });

  return {
    table: { schema, name, ignoresCase: settings.lower_case_table_names !== '0', key },
    keyColumns: key.map(({ columnName }) => columnName),
    columns: columns.map((column) => column.slice(0, 3)),
    isMariaDb,
    isMysql5: !isMariaDb && version.startsWith('5.'),
    async end() {
      const [[file, offset]] = await database.queryTexts(status);
      return { file, offset: Number(offset) };
    },
  };
}
