// PostgreSQL's own parser reads the SQL of every database, once the commonest spellings of the others are rewritten.
import { parseSync, type Node, type SelectStmt } from 'libpg-query';
import { splitScript, standardSyntax } from '../../database/sql/sql-text.js';
import { attempt } from '../../values/errors.js';

export { loadModule as loadSqlParser } from 'libpg-query';

const VARIABLE = /\$\{[^}]*}|%%[\w.]+%%/g;
const TOKEN = /'[^']*'|"[^"]*"|--[^\r\n]*|\/\*[^]*?\*\/|`[^`]*`|(?<![\w\])])\[[^\]]*]|\?/g;

const SPELLINGS: [RegExp, string][] = [
  [/\b(interval\s+)(\d+)\s+\w+/gi, "$1'$2'"],
  [/\b(select\s+(?:distinct\s+)?)top\s*(\d+|\(\d+\))/gi, '$1'],
  [/\b(limit\s+\d+)\s*,\s*\d+/gi, '$1'],
  [/\bwith\s*\(nolock\)|\(\+\)/gi, ''],
  [/\b(?:insert\s+ignore|replace)\s+into\b/gi, 'insert into'],
  [/\b(time|timestamp)\((?!\d)/gi, '"$1"('],
  [/\bminus(\s+select)\b/gi, 'except$1'],
];

export interface ParsedScript {
  /** A statement that does not parse is undefined. */
  statements: (Node | undefined)[];
  /** A name from the statements, with its variables back in it. */
  written: (name: string) => string;
}

export function parseScript(sql: string, namesByText = false): ParsedScript {
  const variables: string[] = [];
  let parameters = 0;
  // A variable becomes a word, which can stand for a name, a part of one, or a value.
  const plain = sql
    .replace(VARIABLE, (variable) => {
      if (!variables.includes(variable)) variables.push(variable);
      return `_var${variables.indexOf(variable)}_`;
    })
    .replace(TOKEN, (token) => {
      if (token === '?') return `$${++parameters}`;
      return /^[`[]/.test(token) ? `"${token.slice(1, -1)}"` : token;
    });
  const parse = (text: string): Node[] | undefined => parsed(text, namesByText);
  const statements =
    parse(plain) ??
    splitScript(plain, standardSyntax).flatMap((each) => parse(each) ?? parse(respelt(each)) ?? [undefined]);
  return { statements, written: (name) => name.replace(/_var(\d+)_/g, (word, i) => variables[Number(i)] ?? word) };
}

function parsed(sql: string, namesByText: boolean): Node[] | undefined {
  if (!sql.trim()) return [];
  const statements = attempt(() => (parseSync(sql).stmts ?? []).flatMap(({ stmt }) => stmt ?? []));
  for (const node of namesByText ? (statements ?? []) : []) if ('SelectStmt' in node) nameByText(node.SelectStmt, sql);
  return statements;
}

const respelt = (sql: string): string =>
  SPELLINGS.reduce((text, [pattern, spelling]) => text.replace(pattern, spelling), sql);

/** Gives each expression of a query's result that has no alias its own text as its name. */
function nameByText({ larg, targetList = [] }: SelectStmt, sql: string): void {
  if (larg) nameByText(larg, sql);
  for (const target of targetList.flatMap((node) => ('ResTarget' in node ? node.ResTarget : []))) {
    if (target.name || !target.val || 'ColumnRef' in target.val) continue;
    // The parser counts bytes.
    target.name = firstExpression(Buffer.from(sql).toString('utf8', target.location));
  }
}

function firstExpression(sql: string): string {
  let depth = 0;
  for (const { 0: token, index } of sql.matchAll(/'[^']*'|"[^"]*"|[(),;]|\b(?:from|union)\b/gi)) {
    if (token === '(') depth++;
    else if (token === ')' && depth) depth--;
    else if (!depth && !/^['"]/.test(token)) return sql.slice(0, index).trim();
  }
  return sql.trim();
}

/** The words in a list of names, such as the parts of `schema.table`. */
export const wordsOf = (nodes: readonly Node[] = []): string[] =>
  nodes.map((node) => ('String' in node ? (node.String.sval ?? '') : '*'));
