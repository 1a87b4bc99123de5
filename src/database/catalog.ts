import type { Database } from './database.js';
import type { ObjectKind } from './dialect.js';

/** The objects of one kind, in a schema or, if that is '', wherever the JDBC driver would look. */
export async function listObjects(
  database: Database,
  kind: ObjectKind,
  wanted: string,
): Promise<{ schema: string; name: string }[]> {
  const sql = database.dialect.catalog[kind];
  const rows = sql ? await database.queryTexts(sql, ...(sql.includes('?') ? [wanted || null] : [])) : [];
  return rows.map(([schema, name]) => ({ schema, name }));
}

export const primaryKeyOf = async (database: Database, schema: string, table: string): Promise<string[]> =>
  (await database.queryTexts(database.dialect.catalog.primaryKey, schema, table)).flat();
