// The part of MongoDB input that needs the driver.
import type { Document, TagSet } from 'mongodb';
import { valueConverter } from '../../../formats/bson/field-value.js';
import { parseDocument, parseDocuments } from '../../../formats/bson/parse-json.js';
import type { PathKey } from '../../../formats/bson/path.js';
import { isDocument, legacyJson } from '../../../formats/bson/write-json.js';
import { MongoCollection, type BsonDocument } from '../../../io/network/mongodb.js';
import type { Step } from '../../../sdk/index.js';
import type { Row, Value } from '../../../values/value.js';
import type { FieldPaths } from './field-paths.js';
import { addressOf, type ServerSettings } from './settings.js';

export type Query = { stages: BsonDocument[] } | { filter: BsonDocument; projection: BsonDocument | undefined };

export function parseQuery(query: string, projection: string, isPipeline: boolean): Query {
  if (!isPipeline)
    return { filter: parseDocument(query), projection: projection.trim() ? parseDocument(projection) : undefined };
  const stages = parseDocuments(query);
  if (!stages.length) throw new Error('The aggregation pipeline has no stage.');
  return { stages };
}

export function openCollection(
  settings: ServerSettings & { tagSets: string },
  step: Pick<Step, 'signal' | 'onClose'>,
): MongoCollection {
  const tagSets = parseDocuments(settings.tagSets).map((tags) => Object.fromEntries(tags) as TagSet);
  const collection = new MongoCollection(addressOf(settings, tagSets), step.signal);
  step.onClose(() => collection.close());
  return collection;
}

/** Gives undefined where the document has nothing at the path. */
function valueAt(start: unknown, keys: readonly PathKey[]): unknown {
  let value = start;
  for (const key of keys) {
    const isThere = typeof key === 'number' ? Array.isArray(value) : isDocument(value) && Object.hasOwn(value, key);
    if (!isThere) return undefined;
    value = (value as Record<PathKey, unknown>)[key];
  }
  return value;
}

/** As in Kettle, a plain item is the value of every field in the item, and no other item is a field's value as a whole. */
function valueInItem(item: unknown, keys: readonly PathKey[]): unknown {
  if (!isDocument(item) && !Array.isArray(item)) return item;
  return keys.length ? valueAt(item, keys) : undefined;
}

/** Gives `put` the rows of a document: its JSON, or else the values at the paths. */
export function documentReader(paths: FieldPaths | undefined): (document: Document, put: (row: Row) => void) => void {
  if (!paths) return (document, put) => put([legacyJson(document)]);
  const readers = paths.fields.map(({ name, type, keys, isInItem }) => {
    const convert = valueConverter(name, type);
    return (document: Document, item: unknown): Value => {
      const value = isInItem ? valueInItem(item, keys) : valueAt(document, keys);
      return value === undefined || value === null ? null : convert(value);
    };
  });
  const rowOf = (document: Document, item?: unknown): Row => readers.map((read) => read(document, item));
  return (document, put) => {
    const items = paths.array && valueAt(document, paths.array);
    if (!Array.isArray(items)) return put(rowOf(document));
    for (const item of items) put(rowOf(document, item));
  };
}
