import type { Database } from './database.js';
import { askTexts } from './raw-query.js';

export type ObjectKind = 'CATALOG' | 'SCHEMA' | 'TABLE' | 'VIEW' | 'PROCEDURE' | 'SYNONYM';

/** Queries that give a schema and a name. Each `?` is the wanted schema, which may be null. */
type Listings = Partial<Record<ObjectKind, string>> & {
  /** Takes a schema and a table. */
  primaryKey: string;
};

const standardTables = (type: string, schemaTest: string): string =>
  `SELECT TABLE_SCHEMA, TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_TYPE = '${type}' AND ${schemaTest} ORDER BY 1, 2`;

const standardKey = `
  SELECT k.COLUMN_NAME FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS c
  JOIN INFORMATION_SCHEMA.KEY_COLUMN_USAGE k
    ON k.CONSTRAINT_NAME = c.CONSTRAINT_NAME AND k.TABLE_SCHEMA = c.TABLE_SCHEMA AND k.TABLE_NAME = c.TABLE_NAME
  WHERE c.CONSTRAINT_TYPE = 'PRIMARY KEY' AND c.TABLE_SCHEMA = ? AND c.TABLE_NAME = ? ORDER BY k.ORDINAL_POSITION`;

const postgresRelations = (kind: string): string => `
  SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind = '${kind}' AND nspname !~ '^pg_' AND nspname <> 'information_schema' AND nspname LIKE COALESCE(?, '%')
  ORDER BY 1, 2`;

const sqliteObjects = (type: string): string =>
  `SELECT '', name FROM sqlite_master WHERE type = '${type}' AND name NOT GLOB 'sqlite_*' ORDER BY name`;

const oracleObjects = (type: string): string =>
  `SELECT owner, object_name FROM all_objects WHERE object_type = '${type}' AND owner LIKE NVL(?, USER) ORDER BY 1, 2`;

const listings: Record<string, Listings> = {
  PostgreSQL: {
    CATALOG: "SELECT '', current_database()",
    SCHEMA: "SELECT '', nspname FROM pg_namespace WHERE nspname !~ '^pg_(toast|temp_)' ORDER BY 2",
    TABLE: postgresRelations('r'),
    VIEW: postgresRelations('v'),
    PROCEDURE:
      "SELECT '', proname FROM pg_proc JOIN pg_user ON usesysid = proowner WHERE usename = session_user ORDER BY 2",
    primaryKey: standardKey,
  },
  MySQL: {
    CATALOG: "SELECT '', SCHEMA_NAME FROM INFORMATION_SCHEMA.SCHEMATA ORDER BY 2",
    TABLE: standardTables('BASE TABLE', 'TABLE_SCHEMA = COALESCE(?, DATABASE())'),
    VIEW: standardTables('VIEW', 'TABLE_SCHEMA = COALESCE(?, DATABASE())'),
    PROCEDURE: `SELECT '', CONCAT(ROUTINE_SCHEMA, '.', ROUTINE_NAME) FROM INFORMATION_SCHEMA.ROUTINES
      WHERE ROUTINE_SCHEMA = DATABASE() ORDER BY 2`,
    primaryKey: standardKey,
  },
  SQLite: {
    TABLE: sqliteObjects('table'),
    VIEW: sqliteObjects('view'),
    primaryKey: 'SELECT name FROM (SELECT ? unused), pragma_table_info(?) WHERE pk > 0 ORDER BY pk',
  },
  'SQL Server': {
    CATALOG: "SELECT '', name FROM sys.databases ORDER BY 2",
    SCHEMA: "SELECT '', name FROM sys.schemas ORDER BY 2",
    TABLE: standardTables('BASE TABLE', "TABLE_SCHEMA LIKE COALESCE(?, '%')"),
    VIEW: standardTables('VIEW', "TABLE_SCHEMA LIKE COALESCE(?, '%')"),
    PROCEDURE: `SELECT '', ROUTINE_CATALOG + '.' + ROUTINE_SCHEMA + '.' + ROUTINE_NAME FROM INFORMATION_SCHEMA.ROUTINES ORDER BY 2`,
    SYNONYM:
      "SELECT SCHEMA_NAME(schema_id), name FROM sys.synonyms WHERE SCHEMA_NAME(schema_id) LIKE COALESCE(?, '%') ORDER BY 1, 2",
    primaryKey: standardKey,
  },
  Oracle: {
    SCHEMA: 'SELECT NULL, username FROM all_users ORDER BY 2',
    TABLE: oracleObjects('TABLE'),
    VIEW: oracleObjects('VIEW'),
    PROCEDURE:
      "SELECT DISTINCT NULL, NVL2(package_name, package_name || '.', '') || object_name FROM user_arguments ORDER BY 2",
    SYNONYM: oracleObjects('SYNONYM'),
    primaryKey: `SELECT column_name FROM all_constraints JOIN all_cons_columns USING (owner, constraint_name, table_name)
      WHERE constraint_type = 'P' AND owner = ? AND table_name = ? ORDER BY position`,
  },
};

/** The objects of one kind, in a schema or, if that is '', wherever the JDBC driver would look. */
export async function listObjects(
  database: Database,
  kind: ObjectKind,
  wanted: string,
): Promise<{ schema: string; name: string }[]> {
  const sql = listings[database.dialect.name][kind];
  const rows = sql ? await askTexts(database)(sql, ...(sql.includes('?') ? [wanted || null] : [])) : [];
  return rows.map(([schema, name]) => ({ schema, name }));
}

export const primaryKeyOf = async (database: Database, schema: string, table: string): Promise<string[]> =>
  (await askTexts(database)(listings[database.dialect.name].primaryKey, schema, table)).flat();
