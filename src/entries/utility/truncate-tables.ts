import { withDatabase, type Database } from '../../database/database.js';
import { existingTable } from '../../database/existence.js';
import { connection, defineEntry, expanded, flag, list, required, usedIf, usesTable } from '../../sdk/index.js';
import { textsOfRow } from '../shared/result-row.js';

async function truncate(database: Database, schema: string, table: string): Promise<void> {
  const name = await existingTable(database, schema, table);
  // On MySQL, Kettle uses DELETE only if a schema is named. Otherwise it uses TRUNCATE, which resets the auto-increment
  // counter.
  const restartsCounter = database.dialect.name === 'MySQL' && !(schema && database.connection.type === 'MYSQL');
  await (restartsCounter ? database.execute(`TRUNCATE TABLE ${name}`) : database.truncate(name));
}

export default defineEntry({
  type: 'TRUNCATE_TABLES',
  name: 'Truncate tables',
  summary: 'Empties tables, and stops at the first that is missing.',
  differences: ['A connection that cannot be opened fails the entry.'],
  settings: {
    connection: connection('connection', { label: 'Connection' }),
    usesRows: flag('arg_from_previous', {
      label: 'Previous results to args',
      about: 'Takes the tables from the result rows. The first field is the table and the second is its schema.',
    }),
    tables: usedIf(
      ({ usesRows }: { usesRows: boolean }) => !usesRows,
      list(
        'fields/field',
        {
          table: required(expanded('name', { label: 'Table name', names: 'table' })),
          schema: expanded('schemaname', { label: 'Schema name', names: 'schema' }),
        },
        { label: 'Selected tables' },
      ),
    ),
  },
  effects: ({ connection, usesRows, tables }) =>
    (usesRows ? [{ schema: '', table: '' }] : tables).map((table) => usesTable('delete', { connection, ...table })),
  async run({ settings, result, log, signal, job }) {
    const tables = settings.usesRows
      ? result.rows.map(textsOfRow).map(([table = '', schema = '']) => ({ table, schema }))
      : settings.tables;
    if (settings.usesRows && !tables.length) return true;
    result.deleted = 0;
    await withDatabase(settings.connection, { signal, log, run: job }, async (database) => {
      for (const { schema, table } of tables) {
        if (!table) {
          log.error('A table without a name was passed over.');
          continue;
        }
        await truncate(database, schema, table);
        result.deleted++;
      }
    });
    return true;
  },
});
