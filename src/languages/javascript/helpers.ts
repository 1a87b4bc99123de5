import { Collection, JavaIterator } from '../jdk/collections.js';
import { Box, equal } from '../jdk/objects.js';
import { XmlName } from './e4x/names.js';
import { xmlItems } from './e4x/values.js';
import { JavaObject, scriptText, unwrap } from './interop/java-object.js';
import { wrap } from './interop/wrap.js';
import { exactOperators } from './large-numbers.js';
import { timeFor } from './rhino/dates.js';
import { inOrder, noteKey, reorder } from './rhino/key-order.js';
import { patternFor } from './rhino/patterns.js';

/** The helpers that translated code calls, except those that need a realm. */
export const helpers = {
  ...exactOperators,
  timeFor,
  patternFor,
  reorder,
  /** The key from the last call of `holder`. */
  key: '' as string | number,
  /**
   * Comes before `object[key] = value`. It records the key's order, stores the key in `key`, and returns the object.
   */
  holder(object: unknown, given: unknown): unknown {
    const key = typeof given === 'number' || typeof given === 'symbol' ? (given as number) : String(given);
    if (typeof key !== 'symbol') noteKey(object, key);
    this.key = key;
    return object;
  },
  /** Returns the object that `for in` iterates over. */
  keysOf: (value: unknown): unknown => xmlItems(value) ?? inOrder(value),
  /** Returns the values that `for each` iterates over. */
  valuesOf(value: unknown): unknown[] {
    const java = unwrap(value);
    if (java instanceof Collection) return java.items.map((item) => wrap(item));
    const items: unknown[] = xmlItems(value) ?? [];
    if (typeof java === 'object')
      for (const key in inOrder(value as object)) items.push(Reflect.get(value as object, key));
    return items;
  },
  /** Implements `Iterator(value)`. It returns a Java collection's items, or a script object's key-value pairs. */
  Iterator(value: object, wantsKeys = false): unknown[] {
    const java = unwrap(value);
    if (java instanceof Collection) return helpers.valuesOf(value);
    if (java instanceof JavaIterator) return java.items.slice(java.position).map((item) => wrap(item));
    const pairs = Array.isArray(value) ? [...value.entries()] : Object.entries(inOrder(value));
    return wantsKeys ? pairs.map(([key]) => key) : pairs;
  },
  /** Rhino's `==`. It compares two Java strings or numbers by value, and treats an empty XML list as undefined. */
  equal(a: unknown, b: unknown): boolean {
    // eslint-disable-next-line eqeqeq -- this is the script's own operator
    if (a == b) return true;
    if (typeof a === 'function')
      return b === undefined ? xmlItems(a)?.length === 0 : xmlItems(a) !== undefined && scriptText(a) === scriptText(b);
    if (!(a instanceof JavaObject && b instanceof JavaObject)) return a instanceof XmlName && a.equals(b);
    const left = unwrap(a);
    const right = unwrap(b);
    return left === right || (left instanceof Box && equal(left, right));
  },
  /** Rhino's `typeof`. `kind` is the standard result. `value` is a function because the variable may not exist. */
  typeOf: (kind: string, value: () => unknown): string => (kind === 'function' && xmlItems(value()) ? 'xml' : kind),
};
