import type { Registry } from '../../engine/catalog.js';
import type { EntryDefinition } from '../../engine/define-entry.js';

export default {
  CHECK_DB_CONNECTIONS: () => import('./check-connections.js'),
  COLUMNS_EXIST: () => import('./columns-exist.js'),
  EVAL_TABLE_CONTENT: () => import('./evaluate-table-content.js'),
  MYSQL_BULK_FILE: () => import('./mysql-bulk-file.js'),
  MYSQL_BULK_LOAD: () => import('./mysql-bulk-load.js'),
  SQL: () => import('./sql.js'),
  TABLE_EXISTS: () => import('./table-exists.js'),
  TRUNCATE_TABLES: () => import('./truncate-tables.js'),
  WAIT_FOR_SQL: () => import('./wait-for-sql.js'),
} satisfies Registry<EntryDefinition>;
