// Runs the SQL that sets up a test's database, which may be the output of pg_dump or mariadb-dump.
import { isUtf8 } from 'node:buffer';
import type { Database } from '../../database/database.js';
import { syntax as mysqlSyntax, unescaped } from '../../database/mysql/syntax.js';
import type { PostgresSession } from '../../database/postgresql/session.js';
import { withoutLeadingComments, type SqlSyntax } from '../../database/sql/sql-text.js';
import { decodeText } from '../../io/text/text-file.js';
import { messageOf } from '../../values/errors.js';
import { escapeRegExp } from '../../values/text.js';

export type DatabaseType = 'sqlite' | 'postgresql' | 'mysql';

interface ScriptStatement {
  sql: string;
  /** Where it ends in the script. */
  end: number;
  /** The lines of a COPY block. */
  data?: string;
}

/** The lines that psql or the mariadb client handle themselves. */
const clientLines: Record<DatabaseType, RegExp | undefined> = {
  postgresql: /^\\\w.*/,
  mysql: /^[ \t]*DELIMITER[ \t]+\S+/,
  sqlite: undefined,
};

const HAS_BLOCKS = /^CREATE\s+(OR\s+REPLACE\s+|TEMP\w*\s+)?(FUNCTION|PROCEDURE|TRIGGER)\b/i;
const COPIES_IN = /^COPY\b[^]*\bFROM\s+stdin\b/i;

/** Splits a script as the database's own client does. Unlike Kettle, that keeps the body of a routine or trigger whole. */
function* statementsIn(script: string, type: DatabaseType, syntax: SqlSyntax): Generator<ScriptStatement> {
  function tokensUpTo(delimiter: string): RegExp {
    const groups = {
      client: clientLines[type],
      hidden: new RegExp([syntax.quoted, syntax.comment, syntax.body].flatMap((each) => each?.source ?? []).join('|')),
      delimiter: new RegExp(escapeRegExp(delimiter)),
      nesting: type === 'mysql' ? undefined : /[()]|\b(?:BEGIN|CASE|END)\b/,
    };
    const parts = Object.entries(groups).flatMap(([name, pattern]) => (pattern ? `(?<${name}>${pattern.source})` : []));
    return new RegExp(parts.join('|'), 'gim');
  }

  let tokens = tokensUpTo(';');
  let start = 0;
  let depth = 0;
  const textUpTo = (end: number): string => withoutLeadingComments(script.slice(start, end), syntax);
  for (let match = tokens.exec(script); match; match = tokens.exec(script)) {
    const { client, delimiter, nesting } = match.groups as Partial<Record<string, string>>;
    const end = tokens.lastIndex;
    if (nesting && (nesting.length === 1 || HAS_BLOCKS.test(textUpTo(match.index)))) {
      depth = Math.max(0, depth + (/^(\)|END)$/i.test(nesting) ? -1 : 1));
    } else if (client && !textUpTo(match.index)) {
      if (type === 'mysql') tokens = tokensUpTo(client.trim().split(/\s+/)[1]);
      else yield { sql: client.trim(), end };
      start = tokens.lastIndex = end;
    } else if (delimiter && !depth) {
      const sql = textUpTo(match.index);
      const block = type === 'postgresql' && COPIES_IN.test(sql) ? copyBlockAfter(script, end) : undefined;
      if (sql) yield { sql, end, data: block?.data };
      start = tokens.lastIndex = block?.end ?? end;
    }
  }
  const last = textUpTo(script.length);
  if (last) yield { sql: last, end: script.length };
}

function copyBlockAfter(script: string, index: number): { data: string; end: number } {
  const lineEnd = script.indexOf('\n', index);
  const endMark = Object.assign(/\n\\\.\r?(?=\n|$)/g, { lastIndex: lineEnd });
  const match = lineEnd < 0 ? null : endMark.exec(script);
  if (!match) throw new Error('The set-up SQL ends inside the data of a COPY statement.');
  return { data: script.slice(lineEnd + 1, match.index + 1), end: endMark.lastIndex };
}

/** mariadb-dump writes binary values as raw bytes between quotes. Those that are not text become hexadecimal literals. */
export function scriptText(bytes: Buffer, type: DatabaseType): string {
  if (type !== 'mysql' || isUtf8(bytes)) return decodeText(bytes, 'UTF-8');
  const tokens = new RegExp(`${mysqlSyntax.comment.source}|${mysqlSyntax.quoted.source}`, 'g');
  const text = bytes.toString('latin1').replace(tokens, (token) => {
    if (!token.startsWith("'") || isUtf8(Buffer.from(token, 'latin1'))) return token;
    return `X'${Buffer.from(unescaped(token.slice(1, -1)), 'latin1').toString('hex')}'`;
  });
  return decodeText(Buffer.from(text, 'latin1'), 'UTF-8');
}

const SWITCHES_DATABASE = /^(?:USE|\\c(?:onnect)?)\s+(.*)/i;
const ON_WHOLE_DATABASE = /^(\/\*!\d+ )?(CREATE|DROP|ALTER|COMMENT ON) DATABASE\b/i;
/** The roles of the dumped server are not on the test's. */
const SETS_RIGHTS =
  /^(ALTER\b[^]*\bOWNER TO\b|ALTER DEFAULT PRIVILEGES\b|SET SESSION AUTHORIZATION\b|GRANT\b|REVOKE\b)/;
const IS_PG_DUMP = /^-- PostgreSQL database dump\b/m;
const HARMLESS_CLIENT_LINE = /^\\((un)?restrict|encoding)\b/;

const DUMPED_DATABASE = /^(?:-- Host: .* Database: (.+)|USE `(.+)`;)/m;

/** A view, routine or trigger in a MariaDB dump names its owner and may name its database. The test has others. */
function definitionMover(script: string): (sql: string) => string {
  const [, inHeading, name = inHeading] = DUMPED_DATABASE.exec(script) ?? [];
  const qualifier = name && new RegExp(`(?<!\`\\.)\`${escapeRegExp(name)}\`\\.`, 'g');
  return (sql) => {
    if (!/^(CREATE|\/\*!)/i.test(sql)) return sql;
    const owned = sql.replace(/\bDEFINER=`[^`]*`(@`[^`]*`)?/, 'DEFINER=CURRENT_USER');
    return qualifier ? owned.replace(qualifier, '') : owned;
  };
}

/** Runs a script in `database`, and in no other, even if it is a dump that names its own. */
export async function runSetUpScript(database: Database, type: DatabaseType, script: string): Promise<void> {
  const statements = [...statementsIn(script, type, database.dialect.syntax)];
  const named = new Set(statements.flatMap(({ sql }) => SWITCHES_DATABASE.exec(sql)?.[1] ?? []));
  if (named.size > 1) throw new Error('The set-up SQL is for several databases. Dump each to a file of its own.');
  const skipped = [
    HARMLESS_CLIENT_LINE,
    ...(named.size ? [SWITCHES_DATABASE, ON_WHOLE_DATABASE] : []),
    ...(IS_PG_DUMP.test(script) ? [SETS_RIGHTS] : []),
  ];

  const moved = definitionMover(script);
  for (const { sql, end, data } of statements) {
    if (skipped.some((pattern) => pattern.test(sql))) continue;
    try {
      if (data !== undefined) await (database.session as PostgresSession).copy(sql, [Buffer.from(data)]);
      else await database.execute(moved(sql));
    } catch (error) {
      const line = script.slice(0, end).split('\n').length;
      throw new Error(`The set-up SQL failed in the statement that ends on line ${line}: ${messageOf(error)}`, {
        cause: error,
      });
    }
  }
}
