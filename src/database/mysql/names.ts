/** A pattern for a name as the server writes it, under any sql_mode. */
export const NAME = '`(?:[^`]|``)+`|"(?:[^"]|"")+"|[^\\s.`"]+';

export function unquoted(name: string): string {
  const [, quote, inner] = /^([`"])(.*)\1$/s.exec(name) ?? [];
  return quote ? inner.replaceAll(quote + quote, quote) : name;
}

/** Splits a table's name into its own name and, after that, its schema if it has one. */
export const nameParts = (table: string): string[] =>
  (table.match(new RegExp(NAME, 'g')) ?? []).map(unquoted).reverse();

export const quotedName = (name: string): string => `\`${name.replaceAll('`', '``')}\``;
