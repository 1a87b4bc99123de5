import { JsonParser } from '../../../formats/json/parser.js';
import { JsonNumber, type Json } from '../../../formats/json/value.js';
import { Collection } from '../collections.js';
import { JavaMap } from '../maps.js';
import { classOf, rethrowAs, StoredValue, textOf } from '../objects.js';
import { typeNamed } from '../types.js';

export function parseJson(text: string, exception: string): Json {
  const parser = Object.assign(new JsonParser(), { text, isWhole: true });
  return rethrowAs(exception, () => {
    parser.start();
    const value = parser.value(undefined);
    parser.end();
    return value;
  });
}

/** A number that is written as Java has it. */
class ExactNumber extends JsonNumber {
  override toString(): string {
    return this.source;
  }
}

/** The JSON for Java's maps, collections, arrays, numbers and Booleans. `other` converts any other object. */
export function jsonOf(object: unknown, other: (object: unknown) => Json = textOf): Json {
  const inner = (item: unknown): Json => jsonOf(item, other);
  if (object instanceof StoredValue) return inner(object.plain);
  if (object === null || typeof object === 'boolean' || typeof object === 'string') return object;
  if (typeof object === 'number' && !Number.isFinite(object)) return null;
  if (object instanceof JavaMap) return new Map(object.entries.map(({ key, value }) => [textOf(key), inner(value)]));
  if (object instanceof Collection) return object.items.map(inner);
  if (Array.isArray(object)) return object.map(inner);
  return classOf(object)?.isA(typeNamed('Number')) ? new ExactNumber(textOf(object)) : other(object);
}
