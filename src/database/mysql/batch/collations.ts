import type { ColumnFacts } from '../../batch/terms.js';

const PLAIN = /^[\w.:/@+-]+$/;
const CASELESS = /^(latin1_swedish|(ascii|latin1|utf8\w*)_(general|unicode|unicode_520|0900_ai|uca1400_ai))_ci$/;

/**
 * Most keys are ASCII letters, digits and a few marks, which the common collations compare by no rule but case. This
 * gives such a text in the one form that all equal ones have, and undefined for any other, where the server must say.
 */
export function plainForm({ type, collation = '' }: ColumnFacts): ((text: string) => string | undefined) | undefined {
  if (type !== 'text') return undefined;
  if (CASELESS.test(collation)) return (text) => (PLAIN.test(text) ? text.toLowerCase() : undefined);
  return collation.endsWith('_bin') ? (text) => (PLAIN.test(text) ? text : undefined) : undefined;
}
