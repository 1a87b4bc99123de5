import type { Catalog } from '../dialect.js';
import { standardKey, standardTables } from '../sql/information-schema.js';

export const catalog: Catalog = {
  CATALOG: "SELECT '', name FROM sys.databases ORDER BY 2",
  SCHEMA: "SELECT '', name FROM sys.schemas ORDER BY 2",
  TABLE: standardTables('BASE TABLE', "TABLE_SCHEMA LIKE COALESCE(?, '%')"),
  VIEW: standardTables('VIEW', "TABLE_SCHEMA LIKE COALESCE(?, '%')"),
  PROCEDURE: `SELECT '', ROUTINE_CATALOG + '.' + ROUTINE_SCHEMA + '.' + ROUTINE_NAME FROM INFORMATION_SCHEMA.ROUTINES ORDER BY 2`,
  SYNONYM:
    "SELECT SCHEMA_NAME(schema_id), name FROM sys.synonyms WHERE SCHEMA_NAME(schema_id) LIKE COALESCE(?, '%') ORDER BY 1, 2",
  primaryKey: standardKey,
};
