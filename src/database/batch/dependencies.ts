/** What using a table brings with it, by the catalog. */
export type Link =
  /** `part` is a partition or the table that it is one of. A `cascade` is a parent whose changes reach the table. */
  | { kind: 'part' | 'parent' | 'cascade'; id: string }
  /** A `query` runs at every use, as a view's does, and a `trigger` at every write. `sql` is '' if it is hidden. */
  | { kind: 'query' | 'trigger'; sql: string };

/** The questions to the catalog from which a footprint is made. A table's id is the same on every connection. */
export interface Dependencies {
  /** What tells this database from all others, under whatever address it was reached. */
  identity(): Promise<string>;
  idOf(quotedTable: string): Promise<string>;
  /** The tables, views and routines with such names, in the current schemas or the given ones. All are in lower case. */
  named(names: readonly string[], schemas: readonly string[]): Promise<{ ids: string[]; routines: string[] }>;
  linksOf(ids: readonly string[]): Promise<Link[]>;
}
