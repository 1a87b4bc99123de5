import type { Registry } from '../../engine/catalog.js';
import type { StepDefinition } from '../../engine/define-step.js';

export default {
  ColumnExists: () => import('./column-exists.js'),
  DBProc: () => import('./call-procedure.js'),
  DynamicSQLRow: () => import('./dynamic-sql-row.js'),
  ExecSQLRow: () => import('./exec-sql-row.js'),
  GetTableNames: () => import('./get-table-names.js'),
  MySQLBulkLoader: () => import('./mysql-bulk-loader.js'),
  PGBulkLoader: () => import('./postgres-bulk-loader.js'),
  SQLFileOutput: () => import('./sql-file-output.js'),
  TableCompare: () => import('./table-compare.js'),
  TableExists: () => import('./table-exists.js'),
} satisfies Registry<StepDefinition>;
