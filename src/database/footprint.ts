import type { Dependencies, Link } from './batch/dependencies.js';
import type { Database } from './database.js';

/** What a step does in a database, as far as its settings tell. */
export type TableUse =
  /** `insert` only adds rows, and stops at the first that is refused. `delete` may also insert and update. */
  { action: 'read' | 'insert' | 'update' | 'delete'; schema: string; table: string } | { sql: string } | 'any table';

/** All the tables that a use may reach, through views, triggers and routines too. */
export interface Footprint {
  /** Undefined if it may be any database. */
  database: string | undefined;
  reads: Set<string>;
  writes: Set<string>;
  /** The parents, by foreign keys, of what it reads or writes. */
  parents: Set<string>;
  /** The most that it does to what it writes. */
  action: 'insert' | 'update' | 'delete';
}

/** In a set of tables, it stands for all. */
const ANY = '*';

const WRITING = /\b(insert|update|delete|merge|replace(?!\s*\()|truncate|call|create|alter|drop|lock|share|copy)\b/i;
const DYNAMIC = /\b(execute|prepare|dblink\w*)\b/i;

const anyTable = (database?: string, writes = true): Footprint => ({
  database,
  reads: new Set([ANY]),
  writes: new Set(writes ? [ANY] : []),
  parents: new Set(),
  action: 'delete',
});

/** All that could be a name in SQL. Taking too much for one does no harm. */
function namesIn(sql: string): string[] {
  const quoted = [...sql.matchAll(/"([^"]+)"|`([^`]+)`/g)].map(([, first, second]) => first ?? second);
  return [...quoted, ...(sql.match(/[\p{L}\p{N}_$]+/gu) ?? [])].map((name) => name.toLowerCase());
}

class Survey {
  readonly #seen = { reads: new Set<string>(), writes: new Set<string>(), names: new Set<string>() };

  constructor(
    private readonly catalog: Dependencies,
    private readonly footprint: Footprint,
  ) {}

  async addTables(ids: readonly string[], isWritten: boolean): Promise<void> {
    const added = addNew(isWritten ? this.footprint.writes : this.footprint.reads, ids);
    const links = added.length ? await this.catalog.linksOf(added) : [];
    const parts = idsOf(links, 'part');
    if (parts.length) await this.addTables(parts, isWritten);
    if (isWritten) addNew(this.footprint.parents, idsOf(links, 'parent'));
    await this.#addCascades(idsOf(links, 'cascade'));
    for (const link of links) {
      if (link.kind === 'query') await this.addSql(link.sql, isWritten);
      else if (link.kind === 'trigger' && isWritten) await this.addSql(link.sql, false, true);
    }
  }

  /** The tables of a view that is written to count as written. Hidden code may write unless it is a view's. */
  async addSql(sql: string, isWritten: boolean, mayWrite = false): Promise<void> {
    const { footprint } = this;
    const isHidden = !sql || DYNAMIC.test(sql);
    const writes = isWritten || WRITING.test(sql) || (isHidden && mayWrite);
    const names = isHidden ? [] : namesIn(sql);
    addNew(this.#seen.names, names);
    const added = addNew(writes ? this.#seen.writes : this.#seen.reads, names);
    const found = added.length ? await this.catalog.named(added, [...this.#seen.names]) : { ids: [], routines: [] };
    if (isHidden) (writes ? footprint.writes : footprint.reads).add(ANY);
    if (writes && (isHidden || found.ids.length)) footprint.action = 'delete';
    await this.addTables(found.ids, writes);
    for (const body of found.routines) await this.addSql(body, false, true);
  }

  async #addCascades(ids: readonly string[]): Promise<void> {
    const added = addNew(this.footprint.parents, ids);
    if (added.length) await this.#addCascades(idsOf(await this.catalog.linksOf(added), 'cascade'));
  }
}

const idsOf = (links: readonly Link[], kind: Link['kind']): string[] =>
  links.flatMap((link) => (link.kind === kind && 'id' in link ? [link.id] : []));

/** Adds texts to a set, in lower case, and gives those that were not in it. */
const addNew = (set: Set<string>, texts: readonly string[]): string[] =>
  texts.filter((text) => set.size < set.add(text.toLowerCase()).size);

export const onlyReads = (use: TableUse): boolean =>
  typeof use === 'object' && 'action' in use && use.action === 'read';

/** Where the catalog cannot be asked, or does not answer, the use may reach any table. */
export async function footprintOf(use: TableUse, database: Database | undefined): Promise<Footprint> {
  const catalog = database?.session.batch?.dependencies;
  if (!database || !catalog) return anyTable(undefined, !onlyReads(use));
  let identity: string | undefined;
  const survey = async (): Promise<Footprint> => {
    identity = await catalog.identity();
    if (use === 'any table') return anyTable(identity);
    const action = 'action' in use && use.action !== 'read' ? use.action : 'insert';
    const footprint: Footprint = {
      database: identity,
      reads: new Set(),
      writes: new Set(),
      parents: new Set(),
      action,
    };
    const walk = new Survey(catalog, footprint);
    if ('sql' in use) await walk.addSql(use.sql, false, true);
    else await walk.addTables([await catalog.idOf(database.names.table(use.schema, use.table))], !onlyReads(use));
    return footprint;
  };
  const handle = database.share();
  return handle.exclusively(() => handle.guarded(survey)).catch(() => anyTable(identity, !onlyReads(use)));
}

const meet = (some: Set<string>, others: Set<string>): boolean =>
  some.size > 0 && others.size > 0 && (some.has(ANY) || others.has(ANY) || [...some].some((id) => others.has(id)));

const mayShareDatabase = (a: Footprint, b: Footprint): boolean =>
  !a.database || !b.database || a.database === b.database;

/** Whether one may read or write what the other writes. Rows that are only added do not affect each other. */
export function shareTables(a: Footprint, b: Footprint): boolean {
  const onlyAdd = a.action === 'insert' && b.action === 'insert';
  return (
    mayShareDatabase(a, b) &&
    (meet(a.writes, b.reads) || meet(b.writes, a.reads) || (!onlyAdd && meet(a.writes, b.writes)))
  );
}

/** Whether a foreign key lets what `parent` writes affect `child`. A reader is reached only by a cascade. */
export const writesParentOf = (parent: Footprint, child: Footprint): boolean =>
  mayShareDatabase(parent, child) &&
  meet(parent.writes, child.parents) &&
  (child.writes.size > 0 || parent.action === 'delete');
