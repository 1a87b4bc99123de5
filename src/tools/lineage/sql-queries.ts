import type { Alias, ColumnRef, Node, RangeVar, SelectStmt, WithClause } from 'libpg-query';
import { sameName } from '../../values/names.js';
import type { Dataset } from './datasets.js';
import { linksAs, type Link, type StepNodes } from './graph.js';
import { wordsOf } from './sql-parser.js';
import {
  allFields,
  byPosition,
  everythingIn,
  fieldAt,
  fieldIn,
  listedField,
  NO_ROWS,
  sideBySide,
  unknownRows,
  withRows,
  type Stream,
} from './streams.js';

export interface SqlContext {
  step: StepNodes;
  table(schema: string, name: string): Dataset;
  /** The value of a question mark, counted from 0. */
  parameter(index: number): Link[];
  written(name: string): string;
  /** Whether the server names a column that has no alias after the text of its expression. */
  namesByText?: boolean;
}

interface Relation {
  name: string;
  stream: Stream;
}

/** What the names in a part of a statement can mean. */
export interface Scope {
  relations: Relation[];
  /** The queries of its WITH clauses. */
  named: Relation[];
  outer?: Scope;
}

export const EMPTY_SCOPE: Scope = { relations: [], named: [] };

/** Words that parse as columns, but are values in some databases. */
const NO_COLUMN = /^(sysdate|systimestamp|rownum|_var\d+_)$/;

/** Parts of an expression that choose a value or rows, and are not part of the value. */
const CHOOSING = new Set(['over', 'agg_filter', 'agg_order']);

const withNames = (stream: Stream, names: readonly string[]): Stream => ({
  ...stream,
  fields: [...names.map((name, i) => ({ name, links: fieldAt(stream, i) })), ...stream.fields.slice(names.length)],
});

/** The name of a column of the result that has no alias. */
function nameOf(value: Node | undefined): string {
  if (value && 'ColumnRef' in value) return wordsOf(value.ColumnRef.fields).at(-1) as string;
  if (value && 'FuncCall' in value) return wordsOf(value.FuncCall.funcname).at(-1) as string;
  return value && 'TypeCast' in value ? nameOf(value.TypeCast.arg) : '?column?';
}

/** Follows columns through the queries of one script. */
export class Queries {
  constructor(
    private readonly context: SqlContext,
    /** Traces a statement of any kind, as a WITH clause may hold. */
    private readonly statement: (node: Node, scope: Scope) => Stream,
  ) {}

  tableOf({ catalogname, schemaname, relname = '' }: RangeVar = {}): Dataset {
    const { context } = this;
    return context.table(
      context.written([catalogname, schemaname].filter(Boolean).join('.')),
      context.written(relname),
    );
  }

  scopeWith(clause: WithClause | undefined, outer: Scope): Scope {
    const scope: Scope = { relations: [], named: [...outer.named], outer };
    for (const node of clause?.ctes ?? []) {
      if (!('CommonTableExpr' in node)) continue;
      const { ctename: name = '', ctequery, aliascolnames } = node.CommonTableExpr;
      const itself = clause?.recursive ? this.context.step.unknown('A query is recursive.') : undefined;
      const inner = itself ? { ...scope, named: [{ name, stream: unknownRows(itself) }, ...scope.named] } : scope;
      const stream = withNames(this.statement(ctequery as Node, inner), wordsOf(aliascolnames));
      if (itself) this.context.step.graph.link(everythingIn(stream), itself[0].node);
      scope.named.unshift({ name, stream });
    }
    return scope;
  }

  select(query: SelectStmt, outer: Scope): Stream {
    const scope = this.scopeWith(query.withClause, outer);
    const { larg, rarg, valuesLists } = query;
    let result: Stream;
    if (larg && rarg) {
      const sides = [this.select(larg, scope), this.select(rarg, scope)];
      const merged = query.op === 'SETOP_UNION' ? byPosition(sides) : sides[0];
      result = { ...merged, fields: merged.fields.slice(0, sides[0].fields.length) };
      if (query.op !== 'SETOP_UNION' || !query.all) result = withRows(result, sides.flatMap(everythingIn));
    } else if (valuesLists) {
      result = byPosition(valuesLists.map((row) => this.#values(row, scope)));
    } else {
      const rows = this.from(query.fromClause, scope);
      result = withRows(this.targets(query.targetList, scope), [...rows, ...this.links(query.whereClause, scope)]);
    }

    const distinct = query.distinctClause?.some((node) => !Object.keys(node).length) ? allFields(result) : [];
    const keys = [query.groupClause, query.sortClause, query.distinctClause].flatMap((nodes = []) =>
      nodes.flatMap((node) => this.#key('SortBy' in node ? (node.SortBy.node as Node) : node, result, scope)),
    );
    const withAliases = { ...scope, outer: { ...EMPTY_SCOPE, relations: [{ name: '', stream: result }], outer } };
    const rest = this.links([query.havingClause, query.limitCount, query.limitOffset, query.windowClause], withAliases);
    return withRows(result, [...distinct, ...keys, ...rest]);
  }

  #values(row: Node, scope: Scope): Stream {
    const items = 'List' in row ? (row.List.items ?? []) : [];
    return { fields: items.map((item, i) => ({ name: `column${i + 1}`, links: this.links(item, scope) })), rows: [] };
  }

  /** A key to group or sort by may be the number or the name of a column of the result. */
  #key(node: Node, result: Stream, scope: Scope): Link[] {
    if ('A_Const' in node) return fieldAt(result, (node.A_Const.ival?.ival ?? 1) - 1);
    const isBare = 'ColumnRef' in node && node.ColumnRef.fields?.length === 1;
    return (isBare ? listedField(result, nameOf(node))?.links : undefined) ?? this.links(node, scope);
  }

  targets(list: readonly Node[] = [], scope: Scope): Stream {
    const parts = list.map((node): Stream => {
      const { name, val } = 'ResTarget' in node ? node.ResTarget : {};
      const words = val && 'ColumnRef' in val ? wordsOf(val.ColumnRef.fields) : [];
      if (words.at(-1) === '*') return sideBySide(relationsNamed(words.at(-2), scope));
      return { fields: [{ name: this.context.written(name ?? nameOf(val)), links: this.links(val, scope) }], rows: [] };
    });
    return sideBySide(parts);
  }

  /** Adds the relations of a FROM clause to the scope, and gives what decides their rows. */
  from(items: readonly Node[] = [], scope: Scope): Link[] {
    return items.flatMap((item) => {
      if ('JoinExpr' in item) {
        const { larg, rarg, quals, usingClause, isNatural } = item.JoinExpr;
        const start = scope.relations.length;
        const rows = this.from([larg as Node, rarg as Node], scope);
        const joined = scope.relations.slice(start).map(({ stream }) => stream);
        const keys = wordsOf(usingClause).flatMap((name) => joined.flatMap((stream) => fieldIn(stream, name)));
        const natural = isNatural ? linksAs('unknown', joined.flatMap(allFields)) : [];
        return [...rows, ...keys, ...natural, ...this.links(quals, scope)];
      }
      const { alias, relname = '' } = Object.values(item)[0] as { alias?: Alias; relname?: string };
      const stream = withNames(this.#relation(item, scope), wordsOf(alias?.colnames));
      scope.relations.push({ name: alias?.aliasname ?? relname, stream });
      return stream.rows;
    });
  }

  #relation(item: Node, scope: Scope): Stream {
    const { step } = this.context;
    if ('RangeSubselect' in item) return this.statement(item.RangeSubselect.subquery as Node, scope);
    if (!('RangeVar' in item))
      return unknownRows(step.unknown('A query reads the rows of a function.', this.links(item, scope)));
    const { schemaname, relname } = item.RangeVar;
    if (!schemaname && relname === 'dual') return NO_ROWS;
    const named = schemaname ? undefined : scope.named.find(({ name }) => name === relname);
    return named?.stream ?? this.tableOf(item.RangeVar).read(step);
  }

  /** All that an expression, or any other part of a statement, takes its value from. */
  links(part: unknown, scope: Scope): Link[] {
    if (typeof part !== 'object' || !part) return [];
    const node = part as Node;
    if ('ColumnRef' in node) return this.#column(node.ColumnRef, scope);
    if ('ParamRef' in node) return this.context.parameter((node.ParamRef.number ?? 1) - 1);
    if ('SelectStmt' in node) return everythingIn(this.select(node.SelectStmt, scope));
    if ('CaseWhen' in node)
      return [
        ...linksAs('influence', this.links(node.CaseWhen.expr, scope)),
        ...this.links(node.CaseWhen.result, scope),
      ];
    if ('SubLink' in node && node.SubLink.subLinkType === 'EXISTS_SUBLINK')
      return this.statement(node.SubLink.subselect as Node, scope).rows;
    return Object.entries(part).flatMap(([key, value]) =>
      linksAs(CHOOSING.has(key) ? 'influence' : 'value', this.links(value, scope)),
    );
  }

  #column({ fields }: ColumnRef, scope: Scope): Link[] {
    const words = wordsOf(fields);
    const name = words.at(-1) as string;
    if (words.length === 1 && NO_COLUMN.test(name)) return [];
    for (let level: Scope | undefined = scope; level; level = level.outer) {
      const stream = sideBySide(relationsNamed(words.at(-2), level));
      if (name === '*') return allFields(stream);
      const listed = stream.fields.filter((each) => sameName(each.name, name));
      if (listed.length) return listed.flatMap(({ links }) => links);
      if (stream.others) return stream.others.find(this.context.written(name));
    }
    return [];
  }
}

const relationsNamed = (wanted: string | undefined, { relations }: Scope): Stream[] =>
  relations.filter(({ name }) => wanted === undefined || sameName(name, wanted)).map(({ stream }) => stream);
