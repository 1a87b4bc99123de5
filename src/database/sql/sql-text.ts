import { DatabaseError } from '../errors.js';

/** Patterns for a dialect's quoted text and comments, in which a semicolon or a question mark has no meaning. */
export interface SqlSyntax {
  quoted: RegExp;
  comment: RegExp;
  /** Text in which a question mark has no meaning. As in Kettle, a semicolon in it still ends the statement. */
  body?: RegExp;
}

export const standardSyntax: SqlSyntax = { quoted: /'[^']*'|"[^"]*"/, comment: /--[^\r\n]*|\/\*[^]*?\*\// };

function splitAt(sql: string, separator: string, hiding: (RegExp | undefined)[]): string[] {
  if (!sql.includes(separator)) return [sql];
  const pattern = new RegExp([...hiding.flatMap((each) => each?.source ?? []), `[${separator}]`].join('|'), 'g');
  const parts: string[] = [];
  let start = 0;
  for (const { 0: token, index } of sql.matchAll(pattern)) {
    if (token !== separator) continue;
    parts.push(sql.slice(start, index));
    start = index + 1;
  }
  return [...parts, sql.slice(start)];
}

/** Gives a statement from its first word on, or '' if it has only comments. */
export const withoutLeadingComments = (sql: string, { comment }: SqlSyntax): string =>
  (/^\w/.test(sql) ? sql : sql.replace(new RegExp(`^\\s*(?:(?:${comment.source})\\s*)*`), '')).trimEnd();

export const splitScript = (script: string, syntax: SqlSyntax): string[] =>
  splitAt(script, ';', [syntax.quoted, syntax.comment])
    .map((sql) => withoutLeadingComments(sql, syntax))
    .filter(Boolean);

/** Splits a statement at its `?` placeholders. As in JDBC, `??` stands for a literal question mark. */
const splitAtPlaceholders = (sql: string, { quoted, comment, body }: SqlSyntax): string[] =>
  splitAt(sql, '?', [quoted, comment, body, /\?\?/]);

export const countPlaceholders = (sql: string, syntax: SqlSyntax): number =>
  splitAtPlaceholders(sql, syntax).length - 1;

/** Makes a function that replaces a statement's placeholders. It remembers where they are in recent statements. */
export function placeholderFiller(
  syntax: SqlSyntax,
): (sql: string, count: number, fill: (index: number) => string) => string {
  const known = new Map<string, string[]>();
  return (sql, count, fill) => {
    let parts = known.get(sql);
    if (!parts) {
      if (known.size > 64) known.clear();
      const unescape = new RegExp(`(${syntax.quoted.source})|\\?\\?`, 'g');
      parts = splitAtPlaceholders(sql, syntax).map((part) =>
        part.replace(unescape, (_, quoted?: string) => quoted ?? '?'),
      );
      known.set(sql, parts);
    }
    if (parts.length - 1 !== count)
      throw new DatabaseError(`The statement has ${parts.length - 1} parameters (?), but ${count} values are given.`);
    let filled = parts[0];
    for (let i = 0; i < count; i++) filled += fill(i) + parts[i + 1];
    return filled;
  };
}
