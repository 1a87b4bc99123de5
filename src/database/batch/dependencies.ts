/** What else is touched when a table is used, according to the catalog. */
export type Link =
  /**
   * A `part` is a partition of the table, or the table of which it is a partition. A `parent` is a table that a foreign
   * key refers to. A `cascade` is a parent whose changes also change the table.
   */
  | { kind: 'part' | 'parent' | 'cascade'; id: string }
  /**
   * A `query`, such as a view's, runs at every use, and a `trigger` at every write. `sql` is '' if the catalog hides
   * it.
   */
  | { kind: 'query' | 'trigger'; sql: string };

/** The catalog queries from which a footprint is made. A table has the same id on every connection. */
export interface Dependencies {
  /** A text that identifies the database, whichever address was used to reach it. */
  identity(): Promise<string>;
  idOf(quotedTable: string): Promise<string>;
  /**
   * Finds the tables, views and routines with these names, in the current schemas or the given ones. The names are in
   * lower case.
   */
  named(names: readonly string[], schemas: readonly string[]): Promise<{ ids: string[]; routines: string[] }>;
  linksOf(ids: readonly string[]): Promise<Link[]>;
}
