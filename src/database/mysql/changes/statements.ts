import { sameName } from '../../../values/names.js';
import { NAME } from '../names.js';
import { syntax } from '../syntax.js';

export interface TableName {
  schema: string;
  name: string;
}

const TOKENS = new RegExp(`${syntax.quoted.source}|${syntax.comment.source}`, 'g');

/**
 * A statement without its comments and the content of its texts. What the server runs of a versioned comment is kept.
 */
export function bareStatement(sql: string): string {
  const bare = sql.replace(TOKENS, (token) => {
    const versioned = /^\/\*M?!\d*([^]*)\*\/$/.exec(token);
    if (versioned) return ` ${bareStatement(versioned[1])} `;
    if (/^[`"]/.test(token)) return token;
    return token.startsWith("'") ? "''" : ' ';
  });
  return bare.trim().replace(/^set\s+statement\b.*?\bfor\s+/is, '');
}

/** The clauses of an ALTER TABLE that leave its columns and rows as they are, with `x` for each quoted name. */
const HARMLESS_CLAUSE = new RegExp(
  `^(${[
    'add (constraint( \\S+)? )?(index|key|unique|fulltext|spatial|check)\\b.*',
    'add (constraint( \\S+)? )?foreign key\\b(?!.*\\b(cascade|set)\\b).*',
    '(drop|alter|rename) (index|key|foreign key|check|constraint) .*',
    'alter (column )?\\S+ (set|drop) default\\b.*',
    '(add|analyze|coalesce|optimize|rebuild|reorganize) partition\\b.*',
    '(disable|enable) keys|force',
    "((engine[ =]+innodb|(algorithm|auto_increment|comment|key_block_size|lock|row_format|stats_\\w+)[ =]*(\\w+|''|x)) ?)+",
  ].join('|')})$`,
  'i',
);

const ALTER_TABLE = new RegExp(
  `^alter\\s+(?:online\\s+)?table\\s+(?:if\\s+exists\\s+)?(?:(?:${NAME})\\s*\\.\\s*)?(?:${NAME})(.*)$`,
  'is',
);

function isHarmlessAlter(sql: string): boolean {
  let clauses = ALTER_TABLE.exec(sql)?.[1].replace(/`[^`]*`|"[^"]*"/g, ' x ');
  // These two may follow the last clause without a comma.
  if (clauses === undefined || /\b(partition\s+by|partitioning)\b/i.test(clauses)) return false;
  while (/\([^()]*\)/.test(clauses)) clauses = clauses.replace(/\([^()]*\)/g, ' ');
  return clauses.split(',').every((clause) => HARMLESS_CLAUSE.test(clause.trim().replace(/\s+/g, ' ')));
}

/** Whether a bare statement that is logged as text may have changed the table's rows or columns. */
export function mayChange({ schema, name }: TableName, sql: string, currentSchema: string): boolean {
  const word = (text: string): string => `(?<![\\w$])${text.replace(/[^\p{L}\p{N}_]/gu, '\\$&')}(?![\\w$])`;
  const has = (pattern: string): boolean => new RegExp(pattern, 'is').test(sql.replace(/[`"]/g, ' '));
  const isInSchema = sameName(currentSchema, schema);
  // These may change the table through a view, a trigger or a function.
  if (has('^(insert|update|delete|replace|load|select|do|with)\\b')) return isInSchema || has(word(schema));
  if (isHarmlessAlter(sql)) return false;
  const table = `(${word(schema)}\\s*\\.\\s*${isInSchema ? '|(?<!\\.\\s*)' : ''})${word(name)}(?!\\s*\\.)`;
  return [
    `^truncate\\s+(table\\s+)?${table}`,
    `^(alter\\b.*?|create\\s+or\\s+replace)\\s+table\\s+(if\\s+exists\\s+)?${table}`,
    `^(drop|rename)\\s+tables?\\b.*${table}`,
    `^(drop|create\\s+or\\s+replace)\\s+(database|schema)\\b.*${word(schema)}`,
  ].some(has);
}
