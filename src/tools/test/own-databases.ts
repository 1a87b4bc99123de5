// Gives a new test databases of its own, and expects the tables that its run changes there.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { listObjects } from '../../database/catalog.js';
import type { Database } from '../../database/database.js';
import { dialectNameOf } from '../../database/dialects.js';
import { sameName } from '../../values/names.js';
import { epochMillis } from '../../values/timestamp.js';
import { isDateType } from '../../values/value.js';
import { HOUR } from '../../values/zone.js';
import { withDatabaseAt } from './databases.js';
import type { DraftedNode } from './draft.js';
import type { SandboxedRunOptions } from './execute-file.js';
import { changedFields, selectFields, storeRows, type Rows } from './rows.js';
import { withSandboxedRun } from './sandboxed-run.js';
import type { DatabaseType } from './set-up-script.js';
import { SNAPSHOT, type Test } from './test-file.js';

const TYPES: Partial<Record<string, DatabaseType>> = { PostgreSQL: 'postgresql', MySQL: 'mysql', SQLite: 'sqlite' };
/** A time that is this near to the present may come from the server's clock, even if it is only a day in another zone. */
const NEAR_NOW = 38 * HOUR;

/** The `databases` of a test in `folder`. `setups` has a file of SQL for each connection. Those with one file share a database. */
export function databasesOf(
  setups: Record<string, string>,
  drafted: readonly DraftedNode[],
  folder: string,
): Record<string, object> {
  const connections = drafted.flatMap((each) => each.connections);
  const databases: Record<string, { type: DatabaseType; setupFile: string; also?: string[] }> = {};
  for (const [name, file] of Object.entries(setups)) {
    const connection = connections.find((each) => sameName(each.name, name));
    if (!connection) throw new Error(`No step or entry uses the connection "${name}".`);
    const type = TYPES[dialectNameOf(connection) ?? ''];
    if (!type)
      throw new Error(`The connection "${name}" is not to PostgreSQL, MySQL or SQLite, so a test cannot set it up.`);
    const setupFile = path.relative(folder, file).replaceAll(path.sep, '/');
    const shared = Object.values(databases).find((each) => each.setupFile === setupFile && each.type === type);
    if (shared) (shared.also ??= []).push(name);
    else databases[name] = { type, setupFile };
  }
  return databases;
}

interface Table extends Rows {
  connection: string;
  /** It is missing where the table's key in the test is all that is needed to read it. */
  query?: string;
}

/** Every table of some databases, by the key that it gets in a test. */
type Tables = Map<string, Table>;

async function addTables(database: Database, connection: string, tables: Tables): Promise<void> {
  const [open, close] = database.dialect.quotes;
  const quoted = (name: string): string => open + name.replaceAll(close, close + close) + close;
  for (const { schema, name } of await listObjects(database, 'TABLE', '')) {
    // MySQL gives the name of the database, which is another for each run.
    const parts = database.dialect.name === 'PostgreSQL' && schema !== 'public' ? [schema, name] : [name];
    const query = `SELECT * FROM ${parts.map(quoted).join('.')}`;
    const key = (tables.has(parts.join('.')) ? [connection, ...parts] : parts).join('.');
    const { layout, rows } = await database.query(query);
    tables.set(key, { layout, rows, connection, query: /^[a-z_][a-z\d_]*$/.test(key) ? undefined : query });
  }
}

/** `names` are the keys of the test's `databases`. */
async function readTables(names: readonly string[], urls: Record<string, string>): Promise<Tables> {
  const tables: Tables = new Map();
  for (const name of names) await withDatabaseAt(urls[name], (database) => addTables(database, name, tables));
  return tables;
}

/** The columns that hold a time from the server's clock, which the test's `clock` does not stop. */
function stampedColumns({ layout, rows }: Rows, clock: number): string[] {
  const isStamp = (time: number): boolean => time !== clock && Math.abs(time - Date.now()) < NEAR_NOW;
  return layout.fields.flatMap(({ name, type }, i) =>
    isDateType(type) && rows.some((row) => row[i] !== null && isStamp(epochMillis(row[i] as number))) ? name : [],
  );
}

const textsOf = (table: Rows | undefined): string[] | undefined =>
  table &&
  storeRows(table)
    .rows.map((row) => JSON.stringify(row))
    .sort();

/** The `tables` to expect: those that a run changes, without the columns that a second run or a later day fills otherwise. */
export async function tablesToExpect(
  test: Test,
  file: string,
  given: SandboxedRunOptions,
): Promise<Record<string, object>> {
  const names = Object.keys(test.databases);
  if (!names.length) return {};
  let before: Tables = new Map();
  async function beforeRun(urls: Record<string, string>): Promise<void> {
    before = await readTables(names, urls);
  }
  const options = { ...given, beforeRun, coverage: new Map() };
  const run = (): Promise<Tables> =>
    withSandboxedRun(test, file, options, ({ connections }) => readTables(names, connections));
  const after = await run();
  const again = await run();

  const expected: Record<string, object> = {};
  for (const [key, table] of after) {
    if (isDeepStrictEqual(textsOf(before.get(key)), textsOf(table))) continue;
    const unstable = [...changedFields(table, again.get(key)), ...stampedColumns(table, Date.parse(test.clock ?? ''))];
    const stable = table.layout.names.filter((name) => !unstable.includes(name));
    if (!stable.length) continue;
    expected[key] = {
      connection: table.connection,
      ...(table.query && { query: table.query }),
      ...(unstable.length > 0 && { fields: storeRows(selectFields(table, stable)).fields }),
      rows: table.rows.length ? SNAPSHOT : [],
      ordered: 'false',
    };
  }
  return expected;
}
