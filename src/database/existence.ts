import { UnsupportedError } from '../values/errors.js';
import { platform } from '../values/platform.js';
import type { Database } from './database.js';
import { unlessRefused } from './errors.js';

/**
 * With this property, Kettle asks the JDBC driver's catalog, which has other rules for case, wildcards and privileges.
 */
export function verifyExistenceTests(): void {
  const name = 'KETTLE_COMPATIBILITY_USE_JDBC_METADATA';
  if (platform.property(name).trim() === 'true')
    throw new UnsupportedError(`${name}=true`, 'Without it, a table or column exists if it can be selected.');
}

/** As in Kettle, a table or column exists if it can be selected. A lost connection is an error. */
export async function canSelect(database: Database, columns: string, table: string): Promise<boolean> {
  const select = (): Promise<unknown> => database.execute(`SELECT ${columns} FROM ${table} t WHERE 1 = 0`);
  return (await unlessRefused(database.exclusively(() => database.guarded(select)))) !== undefined;
}

export const tableExists = async (database: Database, schema: string, table: string): Promise<boolean> =>
  table !== '' && canSelect(database, '1', database.names.table(schema, table));

export const columnExists = async (
  database: Database,
  schema: string,
  table: string,
  column: string,
): Promise<boolean> =>
  table !== '' &&
  column !== '' &&
  canSelect(database, `t.${database.names.quote(column)}`, database.names.table(schema, table));

/** Gives a table's name as SQL, and throws if the table does not exist. */
export async function existingTable(database: Database, schema: string, table: string): Promise<string> {
  const name = database.names.table(schema, table);
  if (!(await tableExists(database, schema, table))) throw new Error(`The table ${name} does not exist.`);
  return name;
}
