import type { Catalog } from '../dialect.js';
import { standardKey, standardTables } from '../sql/information-schema.js';

export const catalog: Catalog = {
  CATALOG: "SELECT '', SCHEMA_NAME FROM INFORMATION_SCHEMA.SCHEMATA ORDER BY 2",
  TABLE: standardTables('BASE TABLE', 'TABLE_SCHEMA = COALESCE(?, DATABASE())'),
  VIEW: standardTables('VIEW', 'TABLE_SCHEMA = COALESCE(?, DATABASE())'),
  PROCEDURE: `SELECT '', CONCAT(ROUTINE_SCHEMA, '.', ROUTINE_NAME) FROM INFORMATION_SCHEMA.ROUTINES
      WHERE ROUTINE_SCHEMA = DATABASE() ORDER BY 2`,
  primaryKey: standardKey,
  isSystemTable: (name) => /^sys|^dtproperties$/.test(name),
};
