import type { Dialect } from '../dialect.js';

function quotedPattern(quotes: Dialect['quotes']): string {
  const [open, close] = quotes.map((quote) => quote.replace(/[[\]]/, '\\$&'));
  return `${open}(?:[^${close}]|${close}${close})+${close}`;
}

const wordSets = new Map<string, Set<string>>();

function wordsIn(list = ''): Set<string> {
  if (!wordSets.has(list)) wordSets.set(list, new Set(list.match(/\S+/g)));
  return wordSets.get(list) as Set<string>;
}

/** Writes the names of tables and columns as Kettle does for a connection. */
export class Names {
  readonly #reserved: Set<string>;
  readonly #reservedLater: Set<string>;
  readonly #plain: RegExp;
  readonly #quotedAlready: RegExp;

  constructor(
    private readonly dialect: Dialect,
    private readonly attributes: Record<string, string>,
  ) {
    this.#reserved = wordsIn(dialect.reservedWords);
    this.#reservedLater = wordsIn(dialect.laterReservedWords);
    const letter = `[\\p{L}\\p{N}_$${dialect.allowsHash ? '#' : ''}]`;
    const quoted = [dialect.quotes, dialect.otherQuotes ?? dialect.quotes].map(quotedPattern).join('|');
    const part = `(?:${quoted}|${letter}+)`;
    this.#plain = new RegExp(`^[\\p{L}_]${letter}*$`, 'u');
    this.#quotedAlready = new RegExp(`^(?=.*(?:${quoted}))${part}(?:\\.${part})*$`, 'su');
  }

  /**
   * Quotes a name only if it must be, since quotes make letter case count. The result can never be read as other SQL.
   */
  quote(written: string): string {
    const is = (code: string, otherwise = 'N'): boolean => (this.attributes[code] ?? otherwise).toUpperCase() === 'Y';
    let name = written;
    if (is('FORCE_IDENTIFIERS_TO_LOWERCASE')) name = name.toLowerCase();
    else if (is('FORCE_IDENTIFIERS_TO_UPPERCASE')) name = name.toUpperCase();
    if (this.dialect.escapesInNames) name = name.replaceAll('\\', '\\\\');
    if (this.#quotedAlready.test(name)) return name;
    const isReserved = this.#reserved.has(name.toUpperCase());
    const isKeyword = isReserved || this.#reservedLater.has(name.toUpperCase());
    if (!isKeyword && !is('QUOTE_ALL_FIELDS') && this.#plain.test(name)) return name;
    if (isReserved && !is('PRESERVE_RESERVED_WORD_CASE', 'Y'))
      name = this.dialect.defaultsToUpperCase ? name.toUpperCase() : name.toLowerCase();
    const [open, close] = this.dialect.quotes;
    return open + name.replaceAll(close, close + close) + close;
  }

  /** The name of a table or sequence with its schema. The default is the connection's preferred schema. */
  table(schema: string, table: string): string {
    if (!table) throw new Error('No table is named.');
    const owner = schema || this.attributes.PREFERRED_SCHEMA_NAME;
    return owner && !this.dialect.ignoresSchemas ? `${this.quote(owner)}.${this.quote(table)}` : this.quote(table);
  }
}
