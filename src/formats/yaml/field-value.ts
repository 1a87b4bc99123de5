import { Document, isCollection, visit } from 'yaml';
import { dateFormatter, javaDateMask } from '../../values/date-format.js';
import { javaDoubleText } from '../../values/digits.js';
import type { Field } from '../../values/field.js';
import { fromJson } from '../../values/json.js';
import { trim } from '../../values/text.js';
import { isDateType, type Value } from '../../values/value.js';
import type { Yaml } from './content.js';

/** Writes a list as Kettle's library does. A collection that holds only scalars goes on one line. */
function listText(items: Yaml[]): string {
  const document = new Document(items, { compat: 'yaml-1.1' });
  visit(document, {
    Collection(_, node) {
      node.flow = node.items.every((item) => !isCollection(item) && !isCollection((item as { value?: unknown }).value));
    },
    Scalar(_, node) {
      if (typeof node.value === 'number') node.minFractionDigits = 1;
    },
  });
  return document.toString({ flowCollectionPadding: false, indentSeq: false, directives: false, lineWidth: 0 });
}

function textOf(value: Yaml): string {
  if (value instanceof Map) return `{${[...value].map(([key, item]) => `${textOf(key)}:  ${textOf(item)}`).join()}}`;
  if (Array.isArray(value)) return `[${value.map(textOf).join(', ')}]`;
  if (value instanceof Date) return dateFormatter(javaDateMask())(value.getTime());
  return typeof value === 'number' ? javaDoubleText(value) : String(value);
}

/** Converts a YAML value to the type of a field. */
export function fieldValueOf(value: Yaml | undefined, field: Field): Value {
  if (value === null || value === undefined) return null;
  if (value instanceof Uint8Array && field.type === 'Binary') return value;
  if (value instanceof Date && isDateType(field.type)) return value.getTime();
  const text = Array.isArray(value) ? listText(value) : textOf(value);
  return field.type === 'String' ? trim(text, field.trim) : fromJson(text, field.type);
}
