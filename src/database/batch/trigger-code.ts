/** After one of these, a value is certainly only read, unless a statement such as SELECT INTO names it. */
const READS = /^["`]?\s*(?:[,);<>!|]|::|(?:is|in|then)\b)/i;
const NAMES_TARGETS = /(?<!\b(?:insert|ignore|replace)\s+)\binto\b|\b(?:call|for|foreach)\b/i;
const WHOLE_ROW = /\b(?:new|old)\b(?!\s*\.)/i;
const RETURNS_ROW = /\breturn\s+(?:new|old|null)\s*;/gi;

/**
 * Whether the code of a BEFORE trigger may change what is stored in a column. It says yes unless the text shows that
 * the column is only read.
 */
export function mayAssign(code: string, column: string): boolean {
  const rest = code.replace(RETURNS_ROW, ';');
  if (!code || WHOLE_ROW.test(rest) || /\breturn\b/i.test(rest) || !/^\w+$/.test(column)) return true;
  const afterMentions = rest.split(new RegExp(`\\b${column}\\b`, 'i')).slice(1);
  return afterMentions.length > 0 && (NAMES_TARGETS.test(rest) || !afterMentions.every((text) => READS.test(text)));
}
