import { isBoxedPrimitive, isDate, isRegExp } from 'node:util/types';
import { inOrder } from './key-order.js';

const escapes: Record<string, string> = { '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't', '\v': 'v' };

function quoted(text: string, quote: string): string {
  const inside = text.replace(/[^ -~]|["'\\]/g, (character) => {
    if (character === '"' || character === "'") return character === quote ? `\\${character}` : character;
    if (character === '\\' || character in escapes) return `\\${escapes[character] ?? character}`;
    const hex = character.charCodeAt(0).toString(16);
    return hex.length > 2 ? `\\u${hex.padStart(4, '0')}` : `\\x${hex.padStart(2, '0')}`;
  });
  return quote + inside + quote;
}

/** Rhino's `uneval` and `toSource`, which return code that recreates the value. `outer` holds the enclosing objects. */
export function sourceOf(value: unknown, outer: unknown[] = []): string {
  if (typeof value === 'string') return quoted(value, '"');
  if (typeof value === 'function') return `(${String(value)})`;
  if (typeof value !== 'object' || value === null || isRegExp(value))
    return Object.is(value, -0) ? '-0' : String(value);
  if (isDate(value)) return `(new Date(${value.getTime()}))`;
  if (isBoxedPrimitive(value)) return `(new ${value.constructor.name}(${sourceOf(value.valueOf())}))`;
  const inner = (item: unknown): string => sourceOf(item, [...outer, value]);
  const isCycle = outer.includes(value);
  if (Array.isArray(value)) return `[${isCycle ? '' : Array.from(value, inner).join(', ')}]`;
  const properties = (isCycle ? [] : Object.entries(inOrder(value))).map(
    ([key, item]) => `${/^(\d+|[\p{L}_$][\p{L}\d_$]*)$/u.test(key) ? key : quoted(key, "'")}:${inner(item)}`,
  );
  return outer.length ? `{${properties.join(', ')}}` : `({${properties.join(', ')}})`;
}
