// PostgreSQL's own parser reads the SQL of every database, once the commonest spellings of the others are rewritten.
import { parseSync, type Node } from 'libpg-query';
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

export function parseScript(sql: string): ParsedScript {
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
  const statements =
    parsed(plain) ?? splitScript(plain, standardSyntax).flatMap((each) => respelt(each) ?? [undefined]);
  return { statements, written: (name) => name.replace(/_var(\d+)_/g, (word, i) => variables[Number(i)] ?? word) };
}

function parsed(sql: string): Node[] | undefined {
  if (!sql.trim()) return [];
  return attempt(() => (parseSync(sql).stmts ?? []).flatMap(({ stmt }) => stmt ?? []));
}

const respelt = (sql: string): Node[] | undefined =>
  parsed(sql) ?? parsed(SPELLINGS.reduce((text, [pattern, spelling]) => text.replace(pattern, spelling), sql));

/** The words in a list of names, such as the parts of `schema.table`. */
export const wordsOf = (nodes: readonly Node[] = []): string[] =>
  nodes.map((node) => ('String' in node ? (node.String.sval ?? '') : '*'));
