import type { Dependencies, Link } from './batch/dependencies.js';
import type { Database } from './database.js';
import { unlessRefused } from './errors.js';

/** What a step does in a database, as far as its settings tell. */
export type TableUse =
  /** `insert` only adds rows, and stops at the first that is refused. `delete` may also insert and update. */
  { action: 'read' | 'insert' | 'update' | 'delete'; schema: string; table: string } | { sql: string } | 'any table';

/** All the tables that a step may touch, also through views, triggers and routines. */
export interface Footprint {
  /** The identity of the database, or undefined if it may be any database. */
  database: string | undefined;
  reads: Set<string>;
  writes: Set<string>;
  /** The tables to which the foreign keys of its tables refer. */
  parents: Set<string>;
  /** The strongest kind of write that it does. */
  action: 'insert' | 'update' | 'delete';
}

/** In a set of tables, this stands for every table. */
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

const noTable = (database?: string, action: Footprint['action'] = 'insert'): Footprint => ({
  database,
  reads: new Set(),
  writes: new Set(),
  parents: new Set(),
  action,
});

/** Every word of some SQL that could be a name. It does no harm to find too many. */
function namesIn(text: string): string[] {
  const sql = text.replace(/'\w+'/g, "''");
  const quoted = [...sql.matchAll(/"([^"]+)"|`([^`]+)`/g)].map(([, first, second]) => first ?? second);
  return [...quoted, ...(sql.match(/[\p{L}\p{N}_$]+/gu) ?? [])].map((name) => name.toLowerCase());
}

class FootprintBuilder {
  /** The triggers of the tables that are only read. */
  readonly unfiredTriggers: string[] = [];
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
      else if (link.kind === 'trigger') this.unfiredTriggers.push(link.sql);
    }
  }

  /**
   * If a view is written, its tables count as written. Code that the catalog hides may write, unless it is a view's
   * query.
   */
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

/** Adds texts to a set in lower case, and gives those that were new. */
function addNew(set: Set<string>, texts: readonly string[]): string[] {
  const added: string[] = [];
  for (const text of texts) {
    if (!set.has(text.toLowerCase())) added.push(text);
    set.add(text.toLowerCase());
  }
  return added;
}

export const onlyReads = (use: TableUse): boolean =>
  typeof use === 'object' && 'action' in use && use.action === 'read';

/** If the catalog cannot be read, the step is taken to touch every table. */
export async function footprintOf(use: TableUse, database: Database | undefined): Promise<Footprint> {
  const catalog = database?.session.batch?.dependencies;
  if (!database || !catalog) return anyTable(undefined, !onlyReads(use));
  let identity: string | undefined;
  const build = async (): Promise<Footprint> => {
    identity = await catalog.identity();
    if (use === 'any table') return anyTable(identity);
    const action = 'action' in use && use.action !== 'read' ? use.action : 'insert';
    const footprint = noTable(identity, action);
    const builder = new FootprintBuilder(catalog, footprint);
    if ('sql' in use) await builder.addSql(use.sql, false, true);
    else await builder.addTables([await catalog.idOf(database.names.table(use.schema, use.table))], !onlyReads(use));
    return footprint;
  };
  const handle = database.share();
  return handle.exclusively(() => handle.guarded(build)).catch(() => anyTable(identity, !onlyReads(use)));
}

/** Whether a write to a table may lead to more writes to it, through triggers or cascades. */
export function mayWriteItself(database: Database, quotedTable: string): Promise<boolean> {
  async function search(): Promise<boolean> {
    const catalog = database.session.batch?.dependencies;
    if (!catalog) return true;
    const own = noTable();
    const triggered = noTable();
    const tables = new FootprintBuilder(catalog, own);
    const triggers = new FootprintBuilder(catalog, triggered);
    await tables.addTables([await catalog.idOf(quotedTable)], false);
    for (const sql of tables.unfiredTriggers) await triggers.addSql(sql, false, true);
    return overlap(own.reads, own.parents) || overlap(triggered.writes, new Set([...own.reads, ...own.parents]));
  }
  return unlessRefused(database.exclusively(() => database.guarded(search))).then((may) => may ?? true);
}

const overlap = (some: Set<string>, others: Set<string>): boolean =>
  some.size > 0 && others.size > 0 && (some.has(ANY) || others.has(ANY) || [...some].some((id) => others.has(id)));

const mayShareDatabase = (a: Footprint, b: Footprint): boolean =>
  !a.database || !b.database || a.database === b.database;

/**
 * Whether one step may read or write a table that the other writes. Two steps that only insert do not affect each
 * other.
 */
export function shareTables(a: Footprint, b: Footprint): boolean {
  const onlyAdd = a.action === 'insert' && b.action === 'insert';
  return (
    mayShareDatabase(a, b) &&
    (overlap(a.writes, b.reads) || overlap(b.writes, a.reads) || (!onlyAdd && overlap(a.writes, b.writes)))
  );
}

/**
 * Whether the writes of `parent` can affect `child` through a foreign key. Only a cascade can affect a step that only
 * reads.
 */
export const writesParentOf = (parent: Footprint, child: Footprint): boolean =>
  mayShareDatabase(parent, child) &&
  overlap(parent.writes, child.parents) &&
  (child.writes.size > 0 || parent.action === 'delete');
