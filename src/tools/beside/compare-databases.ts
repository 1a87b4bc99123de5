import { listObjects, primaryKeyOf } from '../../database/catalog.js';
import { sameName } from '../../values/names.js';
import { compare, type Comparison } from '../compare/compare.js';
import { withDatabaseAt } from '../test/databases.js';
import type { Engine } from './engines.js';

export interface TableComparison {
  /** The name of the connection, or the path of an SQLite file. */
  database: string;
  table: string;
  outcome: 'same' | 'different' | 'only kettle' | 'only samovar';
  /** Kettle's side is A. */
  comparison?: Comparison;
}

interface Table {
  query: string;
  keys: string[];
}

const LISTED_DIFFERENCES = 10;

/** The tables of a database, by name. One in the default schema has no prefix. */
function tablesAt(url: string): Promise<Map<string, Table>> {
  return withDatabaseAt(url, async (database) => {
    const [open, close] = database.dialect.quotes;
    const tables = new Map<string, Table>();
    for (const { schema, name } of await listObjects(database, 'TABLE', '')) {
      if (/^(pg_catalog|information_schema)$/.test(schema) || name.startsWith('sqlite_')) continue;
      const parts = database.dialect.name === 'PostgreSQL' && schema !== 'public' ? [schema, name] : [name];
      const quoted = parts.map((part) => open + part.replaceAll(close, close + close) + close).join('.');
      tables.set(parts.join('.'), {
        query: `SELECT * FROM ${quoted}`,
        keys: await primaryKeyOf(database, schema, name),
      });
    }
    return tables;
  });
}

/** Compares every table. Each of `ignored` is the name of a table, of a column, or `TABLE.COLUMN`. */
export async function compareDatabases(
  database: string,
  urls: Record<Engine, string>,
  ignored: readonly string[],
  signal: AbortSignal,
): Promise<TableComparison[]> {
  const kettle = await tablesAt(urls.kettle);
  const samovar = await tablesAt(urls.samovar);
  const compared: TableComparison[] = [];
  for (const table of new Set([...kettle.keys(), ...samovar.keys()])) {
    const prefixes = [table, table.replace(/^.*?\./, '')];
    if (ignored.some((name) => prefixes.some((prefix) => sameName(name, prefix)))) continue;
    const a = kettle.get(table);
    const b = samovar.get(table);
    if (!a || !b) {
      compared.push({ database, table, outcome: a ? 'only kettle' : 'only samovar' });
      continue;
    }
    const columns = ignored.map((name) => {
      const dot = name.lastIndexOf('.');
      return prefixes.some((prefix) => sameName(prefix, name.slice(0, Math.max(dot, 0)))) ? name.slice(dot + 1) : name;
    });
    // Without a key that counts, whole rows are matched.
    const hasKey =
      a.keys.join() === b.keys.join() && !a.keys.some((key) => columns.some((each) => sameName(each, key)));
    const options = { keys: hasKey ? a.keys : [], ignored: columns, limit: LISTED_DIFFERENCES, signal };
    const comparison = await compare(`${urls.kettle}#${a.query}`, `${urls.samovar}#${b.query}`, options);
    compared.push({ database, table, outcome: comparison.same ? 'same' : 'different', comparison });
  }
  return compared;
}
