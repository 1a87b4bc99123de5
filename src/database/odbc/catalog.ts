import type { Catalog } from '../dialect.js';
import type { Requests } from './messages.js';

/** These are no SQL. The session answers them with the driver's catalog functions. */
export const catalog = {
  CATALOG: '{catalogs}',
  SCHEMA: '{schemas}',
  TABLE: '{tables ?}',
  VIEW: '{views ?}',
  SYNONYM: '{synonyms ?}',
  PROCEDURE: '{procedures}',
  primaryKey: '{primary key ? ?}',
} satisfies Catalog;

type Listing = (values: (string | null)[]) => Parameters<Requests['list']>;

const tables =
  (type: string): Listing =>
  ([schema]) => ['SQLTablesW', [null, schema, '%', type], [1, 2]];

export const listings = new Map<string, Listing>([
  [catalog.CATALOG, () => ['SQLTablesW', ['%', '', '', ''], [2, 0]]],
  [catalog.SCHEMA, () => ['SQLTablesW', ['', '%', '', ''], [2, 1]]],
  [catalog.TABLE, tables('TABLE')],
  [catalog.VIEW, tables('VIEW')],
  [catalog.SYNONYM, tables('SYNONYM')],
  [catalog.PROCEDURE, () => ['SQLProceduresW', [null, null, '%'], [1, 2]]],
  [catalog.primaryKey, ([schema, table]) => ['SQLPrimaryKeysW', [null, schema || null, table], [3]]],
]);
