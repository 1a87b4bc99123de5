import { Collection, Cursor } from '../jdk/collections.js';
import { Box, equal } from '../jdk/objects.js';
import { XmlName } from './e4x/names.js';
import { xmlItems } from './e4x/values.js';
import { JavaObject, scriptText, unwrap, wrap } from './interop.js';
import { exactOperators } from './large-numbers.js';
import { timeFor } from './rhino/dates.js';
import { inOrder, noteKey, reorder } from './rhino/key-order.js';
import { patternFor } from './rhino/patterns.js';

/** What translated code calls, as far as that needs no scope. */
export const helpers = {
  ...exactOperators,
  timeFor,
  patternFor,
  reorder,
  /** The key of the last call of `holder`. */
  key: '' as string | number,
  /** Gives the object in `object[key] = value`, and leaves the key in `key`. */
  holder(object: unknown, given: unknown): unknown {
    const key = typeof given === 'number' || typeof given === 'symbol' ? (given as number) : String(given);
    if (typeof key !== 'symbol') noteKey(object, key);
    this.key = key;
    return object;
  },
  /** What `for in` walks. */
  keysOf: (value: unknown): unknown => xmlItems(value) ?? inOrder(value),
  /** What `for each` walks. */
  valuesOf(value: unknown): unknown[] {
    const java = unwrap(value);
    if (java instanceof Collection) return java.items.map((item) => wrap(item));
    const items: unknown[] = xmlItems(value) ?? [];
    if (typeof java === 'object')
      for (const key in inOrder(value as object)) items.push(Reflect.get(value as object, key));
    return items;
  },
  /** What `for (item in Iterator(value))` walks: Java's items, or a script object's pairs of key and value. */
  Iterator(value: object, wantsKeys = false): unknown[] {
    const java = unwrap(value);
    if (java instanceof Collection) return helpers.valuesOf(value);
    if (java instanceof Cursor) return java.items.slice(java.place).map((item) => wrap(item));
    const pairs = Array.isArray(value) ? [...value.entries()] : Object.entries(inOrder(value));
    return wantsKeys ? pairs.map(([key]) => key) : pairs;
  },
  /** Rhino's `==`, which looks inside two Java strings or numbers, and takes an empty XML list for undefined. */
  equal(a: unknown, b: unknown): boolean {
    // eslint-disable-next-line eqeqeq -- this is the script's own operator
    if (a == b) return true;
    if (typeof a === 'function')
      return b === undefined ? xmlItems(a)?.length === 0 : xmlItems(a) !== undefined && scriptText(a) === scriptText(b);
    if (!(a instanceof JavaObject && b instanceof JavaObject)) return a instanceof XmlName && a.equals(b);
    const [left, right] = [unwrap(a), unwrap(b)];
    return left === right || (left instanceof Box && equal(left, right));
  },
  /** `typeof`, whose own answer comes first since the variable may not exist. */
  typeOf: (kind: string, value: () => unknown): string => (kind === 'function' && xmlItems(value()) ? 'xml' : kind),
};
