// What SQL may do, going by its words. It may be in any dialect, and need not parse.
import { splitScript, standardSyntax } from '../../database/sql/sql-text.js';
import { escapeRegExp } from '../../values/text.js';

const COMMENT_OR_TEXT = /('[^']*')|--[^\r\n]*|\/\*(?!M?!)[^]*?\*\//g;

const withoutComments = (sql: string): string => sql.replace(COMMENT_OR_TEXT, (_, text?: string) => text ?? ' ');

const statementsIn = (sql: string): string[] =>
  splitScript(withoutComments(sql), standardSyntax).map((statement) => statement.trim());

const READS = /^[(\s]*(select|with|values|show|describe|use|set|alter\s+session)\b/i;
const CHANGES = /\b(insert(?!\s*\()|update|delete|merge|into|nextval|setval|next\s+value|read\s+write|\w*read_only)\b/i;

/** Whether each statement is a query, or sets up the session. */
export const onlyReads = (sql: string): boolean =>
  statementsIn(sql).every((statement) => READS.test(statement) && !CHANGES.test(statement.replace(/'[^']*'/g, "''")));

const LEAVES_DATABASE = new RegExp(
  [
    String.raw`\binto\s+(outfile|dumpfile)\b`,
    String.raw`\bcopy\b[^;]*\b(to|program)\b`,
    String.raw`\b(dblink\w*|lo_export|pg_terminate_backend|pg_cancel_backend|load_extension)\s*\(`,
    String.raw`\b(create|drop|alter)\s+(or\s+replace\s+)?(database|user|role|system|server|tablespace|subscription)\b`,
    String.raw`\bset\s+(global|persist|password|@@global)\b`,
    String.raw`\bvacuum\b[^;]*\binto\b`,
    String.raw`^(attach|grant|revoke|kill|shutdown)\b`,
  ].join('|'),
  'i',
);

/** Why SQL may change something outside the database that it is sent to. */
export function escapeIn(sql: string): string | undefined {
  for (const statement of statementsIn(sql)) {
    if (/^(\$\{|%%)/.test(statement)) return 'Only the run knows its SQL.';
    const [words] = LEAVES_DATABASE.exec(statement.replace(/'[^']*'/g, "''")) ?? [];
    if (words) return `Its SQL has "${words.replace(/\s+/g, ' ').slice(0, 60)}", which reaches beyond the database.`;
  }
  return undefined;
}

const UNKNOWN_NAME = String.raw`\$\{[^}]*}|%%[\w.]+%%`;

/** The first of a MySQL server's databases that some SQL names, or a variable that stands where such a name could. */
export function databaseNamedIn(sql: string, databases: readonly string[]): string | undefined {
  const name = `(${[...databases.map(escapeRegExp), UNKNOWN_NAME].join('|')})`;
  const uses = new RegExp(
    `(?<![\\w.$])${name}[\`"]?\\s*\\.|\\b(?:use|schema(?:\\s+if\\s+exists)?)\\s+[\`"]?${name}(?!\\w)`,
    'i',
  );
  const [, qualifier, used] = uses.exec(withoutComments(sql)) ?? [];
  return qualifier ?? used;
}
