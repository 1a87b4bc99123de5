import type { Catalog } from '../dialect.js';

const objects = (type: string): string =>
  `SELECT owner, object_name FROM all_objects WHERE object_type = '${type}' AND owner LIKE NVL(?, USER) ORDER BY 1, 2`;

export const catalog: Catalog = {
  SCHEMA: 'SELECT NULL, username FROM all_users ORDER BY 2',
  TABLE: objects('TABLE'),
  VIEW: objects('VIEW'),
  PROCEDURE:
    "SELECT DISTINCT NULL, NVL2(package_name, package_name || '.', '') || object_name FROM user_arguments ORDER BY 2",
  SYNONYM: objects('SYNONYM'),
  primaryKey: `SELECT column_name FROM all_constraints JOIN all_cons_columns USING (owner, constraint_name, table_name)
      WHERE constraint_type = 'P' AND owner = ? AND table_name = ? ORDER BY position`,
};
