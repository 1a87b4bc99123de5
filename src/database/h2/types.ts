import type { Parameter } from '../encoding/parameters.js';
import { quotedText } from '../sql/script-format.js';

export function literalOf({ type, text }: Parameter): string {
  if (text === null) return 'NULL';
  switch (type) {
    case 'integer':
    case 'decimal':
      // After a minus, a negative number would start a comment.
      return `(${text})`;
    case 'double':
      return `CAST('${text}' AS DOUBLE PRECISION)`;
    case 'boolean':
      return text === '1' ? 'TRUE' : 'FALSE';
    case 'time':
      return `${text.includes(':') ? 'TIMESTAMP' : 'DATE'} '${text}'`;
    case 'binary':
      return `X'${text}'`;
    default:
      return quotedText(text);
  }
}
