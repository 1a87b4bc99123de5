import type { Catalog } from '../dialect.js';

const relations = (test: string): string => `
  SELECT '', TRIM(rdb$relation_name) FROM rdb$relations
  WHERE COALESCE(rdb$system_flag, 0) = 0 AND rdb$view_blr ${test} ORDER BY 2`;

export const catalog: Catalog = {
  TABLE: relations('IS NULL'),
  VIEW: relations('IS NOT NULL'),
  PROCEDURE: "SELECT '', TRIM(rdb$procedure_name) FROM rdb$procedures ORDER BY 2",
  // There are no schemas, so the first parameter decides nothing.
  primaryKey: `
    SELECT TRIM(rdb$field_name) FROM rdb$relation_constraints JOIN rdb$index_segments USING (rdb$index_name)
    WHERE rdb$constraint_type = 'PRIMARY KEY' AND COALESCE(CAST(? AS VARCHAR(63)), '') IS NOT NULL AND rdb$relation_name = ?
    ORDER BY rdb$field_position`,
};

/** The precision that a NUMERIC or DECIMAL column was declared with. It takes the table and the column. */
export const precisionSql = `
  SELECT f.rdb$field_precision FROM rdb$relation_fields r JOIN rdb$fields f ON f.rdb$field_name = r.rdb$field_source
  WHERE r.rdb$relation_name = ? AND r.rdb$field_name = ?`;
