import type { Database } from '../../../database/database.js';
import type { SqlWriter } from '../../../database/sql/sql-writer.js';
import type { ConnectionDefinition } from '../../../document/connection.js';
import type { DatabaseServices } from '../../../languages/host/services.js';
import { withCatchableErrors } from '../../../languages/thread/protocol.js';
import { memoize } from '../../../values/memoize.js';

/** The connections that users' code opens. `signal` closes those that the code never gets to close. If `isDry`, no statement runs. */
export function databaseServices(
  find: (name: string) => ConnectionDefinition,
  signal: AbortSignal,
  isDry = false,
): DatabaseServices {
  const sessions = new Map<number, { database: Database; cancel: () => void }>();
  let handles = 0;
  const opened = (handle: number): Database => (sessions.get(handle) as { database: Database }).database;

  const writerFor = memoize(async (name: string): Promise<SqlWriter> => {
    const { dialectOf } = await import('../../../database/dialects.js');
    const { SqlWriter } = await import('../../../database/sql/sql-writer.js');
    return new SqlWriter(await dialectOf(find(name)), find(name));
  });
  const write = (name: string, work: (writer: SqlWriter) => string): Promise<string> =>
    withCatchableErrors(() => writerFor(name).then(work));

  return {
    quoteName: (connection, name) => write(connection, ({ names }) => names.quote(name)),
    quoteTable: (connection, schema, table) => write(connection, ({ names }) => names.table(schema, table)),
    createTableSql: (connection, table, fields, key) =>
      write(connection, (writer) => writer.createTable(table, fields, key ? [key] : [])),
    openDatabase: (name) =>
      withCatchableErrors(async () => {
        const database = await (await import('../../../database/database.js')).Database.open(find(name));
        const cancel = (): void => void database.cancel(signal.reason as Error);
        if (signal.aborted) cancel();
        signal.addEventListener('abort', cancel);
        sessions.set(++handles, { database, cancel });
        return handles;
      }),
    async closeDatabase(handle) {
      const session = sessions.get(handle);
      if (!session) return;
      sessions.delete(handle);
      signal.removeEventListener('abort', session.cancel);
      await session.database.close();
    },
    hasTable: (handle, quoted) =>
      withCatchableErrors(async () =>
        (await import('../../../database/existence.js')).canSelect(opened(handle), '1', quoted),
      ),
    runSql: (handle, sql, isSingle) =>
      withCatchableErrors(async () =>
        (await import('../../../database/script.js')).runScript(opened(handle), isDry ? '' : sql, {
          isSingle: isSingle && !isDry,
        }),
      ),
  };
}
