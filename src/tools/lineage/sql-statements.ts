import type { InsertStmt, Node, RangeVar, UpdateStmt } from 'libpg-query';
import type { Datasets } from './datasets.js';
import { linksAs, type Link } from './graph.js';
import { parseScript, wordsOf } from './sql-parser.js';
import { EMPTY_SCOPE, Queries, type Scope, type SqlContext } from './sql-queries.js';
import { allFields, fieldAtOrNamed, NO_ROWS, unknownRows, type Stream } from './streams.js';

/** Statements that move no data. */
const HARMLESS =
  /^(Transaction|Variable(Set|Show)|Index|Vacuum|Grant|Comment|Lock|(Create|Alter)Seq|CreateSchema)Stmt$/;

const targetNames = (list: readonly Node[] = []): string[] =>
  list.map((node) => ('ResTarget' in node ? (node.ResTarget.name ?? '') : ''));

/** Adds what a script reads and writes to the graph, and gives the rows of its last statement. `cause` decides whether it runs. */
export function traceSql(sql: string, given: Omit<SqlContext, 'written'>, datasets: Datasets, cause: Link[]): Stream {
  const { statements, written } = parseScript(sql, given.namesByText);
  const script = new Statements({ ...given, written }, datasets, cause);
  return statements.map((node) => script.trace(node, EMPTY_SCOPE)).at(-1) ?? NO_ROWS;
}

class Statements {
  readonly #queries: Queries;

  constructor(
    private readonly context: SqlContext,
    private readonly datasets: Datasets,
    private readonly cause: Link[],
  ) {
    this.#queries = new Queries(context, (node, scope) => this.trace(node, scope));
  }

  trace(node: Node | undefined, scope: Scope): Stream {
    const { step } = this.context;
    if (!node) return unknownRows(step.unknown('Its SQL does not parse.', this.cause));
    if ('SelectStmt' in node) {
      const result = this.#queries.select(node.SelectStmt, scope);
      return node.SelectStmt.intoClause ? this.#create(node.SelectStmt.intoClause.rel, result) : result;
    }
    if ('InsertStmt' in node) return this.#insert(node.InsertStmt, scope);
    if ('UpdateStmt' in node) return this.#change(node.UpdateStmt, scope);
    if ('DeleteStmt' in node)
      return this.#change({ ...node.DeleteStmt, fromClause: node.DeleteStmt.usingClause }, scope);
    if ('CreateTableAsStmt' in node) {
      const { into, query } = node.CreateTableAsStmt;
      return this.#create(into?.rel, this.trace(query, scope), wordsOf(into?.colNames));
    }
    if ('ViewStmt' in node)
      return this.#create(node.ViewStmt.view, this.trace(node.ViewStmt.query, scope), wordsOf(node.ViewStmt.aliases));
    if ('MergeStmt' in node) {
      const { relation, sourceRelation, withClause } = node.MergeStmt;
      const inner = this.#queries.scopeWith(withClause, scope);
      const rows = this.#queries.from([sourceRelation as Node], inner);
      const source = inner.relations.flatMap(({ stream }) => allFields(stream));
      const unknown = step.unknown('The columns of a MERGE are not followed.', [...rows, ...source, ...this.cause]);
      this.#queries.tableOf(relation).write(step, unknown);
      return NO_ROWS;
    }

    const tables = definedTables(node);
    for (const table of tables ?? []) this.#queries.tableOf(table).write(step, this.cause);
    if (tables || HARMLESS.test(Object.keys(node)[0])) return NO_ROWS;
    return unknownRows(step.unknown('Its SQL calls a procedure, or has a statement that is not followed.', this.cause));
  }

  #create(relation: RangeVar | undefined, source: Stream, columns: readonly string[] = []): Stream {
    const { step } = this.context;
    const table = this.#queries.tableOf(relation);
    table.write(step, [...source.rows, ...this.cause]);
    if (!columns.length) this.datasets.writeByName(table, step, source);
    columns.forEach((name, i) => table.writeColumn(step, this.context.written(name), fieldAtOrNamed(source, i, name)));
    return NO_ROWS;
  }

  #insert({ relation, cols, selectStmt, withClause, onConflictClause }: InsertStmt, outer: Scope): Stream {
    const { step } = this.context;
    const scope = this.#queries.scopeWith(withClause, outer);
    const source = selectStmt ? this.trace(selectStmt, scope) : NO_ROWS;
    const table = this.#queries.tableOf(relation);
    if (onConflictClause) table.write(step, linksAs('unknown', allFields(source)));
    if (cols) return this.#create(relation, source, targetNames(cols));
    const unknown = step.unknown('An INSERT does not list its columns.', allFields(source));
    table.write(step, [...unknown, ...source.rows, ...this.cause]);
    return NO_ROWS;
  }

  /** An UPDATE, or a DELETE if it has no columns to set. */
  #change({ relation, targetList, fromClause = [], whereClause, withClause }: UpdateStmt, outer: Scope): Stream {
    const { step } = this.context;
    const scope = this.#queries.scopeWith(withClause, outer);
    const sources = this.#queries.from([{ RangeVar: relation as RangeVar }, ...fromClause], scope);
    const rows = linksAs('influence', [...sources, ...this.#queries.links(whereClause, scope), ...this.cause]);
    const table = this.#queries.tableOf(relation);
    table.write(step, targetList ? [] : rows);
    for (const { name, links } of this.#queries.targets(targetList, scope).fields)
      table.writeColumn(step, name, [...links, ...rows]);
    return NO_ROWS;
  }
}

/** The tables that a statement makes, alters, empties or drops, if it is of such a kind. */
function definedTables(node: Node): (RangeVar | undefined)[] | undefined {
  if ('CreateStmt' in node) return [node.CreateStmt.relation];
  if ('AlterTableStmt' in node) return [node.AlterTableStmt.relation];
  if ('TruncateStmt' in node)
    return node.TruncateStmt.relations?.flatMap((each) => ('RangeVar' in each ? [each.RangeVar] : []));
  if (!('DropStmt' in node)) return undefined;
  if (!/TABLE|VIEW/.test(node.DropStmt.removeType ?? '')) return [];
  return node.DropStmt.objects?.map((each) => {
    const words = 'List' in each ? wordsOf(each.List.items) : [];
    return { schemaname: words.slice(0, -1).join('.'), relname: words.at(-1) };
  });
}
