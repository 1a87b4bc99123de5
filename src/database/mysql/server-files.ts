import type { Database } from '../database.js';
import type { MysqlSession } from './session.js';

/** For a connection that has passed `requireDialect`. */
export const mysqlSessionOf = ({ session }: Database): MysqlSession => session as MysqlSession;

const ESCAPES: Record<string, string> = { 0: '\0', b: '\b', n: '\n', r: '\r', t: '\t', Z: '\x1a' };

/** A text with its backslash escapes read as MySQL reads them. */
export const unescaped = (text: string): string =>
  text.replace(/\\([^])/g, (_, letter: string) => ESCAPES[letter] ?? letter);

/** A clause such as FIELDS, with those of its parts that have a text; '' if none has. */
export function formatClause(session: MysqlSession, keyword: string, parts: Record<string, string>): string {
  const given = Object.entries(parts).filter(([, text]) => text);
  const clauses = given.map(([words, text]) => `${words} ${session.literal(unescaped(text))}`);
  return given.length ? `${keyword} ${clauses.join(' ')}` : '';
}

export const quotedName = (name: string): string => `\`${name.replaceAll('`', '``')}\``;

/** Names with commas between, each quoted. */
export const columnList = (names: string): string =>
  names
    .replace(/,+$/, '')
    .split(',')
    .map((name) => quotedName(name.trim()))
    .join(', ');
