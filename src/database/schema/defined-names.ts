// Which tables a script makes or changes. The script may be in any dialect and need not parse, so only its words are read.

const PART = String.raw`(?:"[^"]+"|\x60[^\x60]+\x60|\[[^\]]+\]|[\p{L}\p{N}_$#]+)`;
const NAME = String.raw`(?:${PART}\s*\.\s*)*(${PART})`;
const KINDS = 'table|view|sequence|function|procedure|synonym';

const DEFINITIONS = [
  String.raw`\bcreate\s+(?:[^\s;(]+\s+){0,8}?(?:${KINDS})\s+(?:if\s+not\s+exists\s+)?${NAME}`,
  String.raw`\balter\s+table\s+(?:if\s+exists\s+|only\s+)*${NAME}\s+(?:alter|change|modify|rename|add(?!\s+(?:constraint|index|key|primary|foreign|unique)\b))\b`,
  String.raw`\brename\b[^;]*?\bto\s+${NAME}`,
  String.raw`\bselect\b(?:(?!\binsert\b)[^;])*?\binto\s+(?:(?:temp|temporary|unlogged|table)\s+)*${NAME}`,
].map((source) => new RegExp(source, 'giu'));

/** A name without its quotes, in lower case. */
const plain = (name: string): string => name.replace(/^["`[]|["`\]]$/g, '').toLowerCase();

/** The tables, views, sequences and routines that a script creates, or whose columns it changes, without their schemas. */
export function namesDefinedBy(script: string): string[] {
  const code = script.replace(/('[^']*')|--[^\r\n]*|\/\*[^]*?\*\//g, (_, text?: string) => text ?? ' ');
  return DEFINITIONS.flatMap((pattern) => [...code.matchAll(pattern)].map(([, name]) => plain(name)));
}

/** Whether a statement, or the name of a table, has one of the names that `namesDefinedBy` gave. */
export const mentionsAny = (sql: string, names: ReadonlySet<string>): boolean =>
  names.has(sql.toLowerCase()) || (sql.match(new RegExp(PART, 'gu')) ?? []).some((word) => names.has(plain(word)));
