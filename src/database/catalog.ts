import type { Database } from './database.js';
import type { ObjectKind } from './dialect.js';

/** Lists the objects of one kind in a schema. If `wanted` is '', it looks where the JDBC driver would. */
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
