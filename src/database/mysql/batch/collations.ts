import type { ColumnFacts } from '../../batch/terms.js';

const PLAIN = /^[\w.:/@+-]+$/;
const CASELESS = /^(latin1_swedish|(ascii|latin1|utf8\w*)_(general|unicode|unicode_520|0900_ai|uca1400_ai))_ci$/;

/**
 * Most keys hold only ASCII letters, digits and a few signs, for which the common collations differ only in letter
 * case. This makes a function that gives equal texts of that kind the same form. For any other text it gives undefined,
 * and the server must compare.
 */
export function plainForm({ type, collation = '' }: ColumnFacts): ((text: string) => string | undefined) | undefined {
  if (type !== 'text') return undefined;
  if (CASELESS.test(collation)) return (text) => (PLAIN.test(text) ? text.toLowerCase() : undefined);
  return collation.endsWith('_bin') ? (text) => (PLAIN.test(text) ? text : undefined) : undefined;
}

/** Converts a text to the collation of its column. A character that the column cannot hold gives a warning. */
export const collated = (value: string, column: ColumnFacts | undefined): string =>
  column?.collation ? `CONVERT(${value} USING ${column.charset}) COLLATE ${column.collation}` : value;
