// The paths of the first documents that a MongoDB query gives.
import { Binary, Decimal128, Double, Int32, Long, Timestamp, type Document } from 'mongodb';
import { isDocument } from '../../../formats/bson/write-json.js';
import { openCollection, parseQuery } from '../../../steps/shared/mongodb/reader.js';
import { verifyServer } from '../../../steps/shared/mongodb/settings.js';
import type { ValueType } from '../../../values/value.js';
import { firstItems, withLifetime } from './sample.js';
import { columnsOf, withUniqueNames, type FoundField, type SourceRequest } from './source.js';

type MongoSettings = Parameters<typeof openCollection>[0] & { query: string; projection: string; isPipeline: boolean };

const DOCUMENTS = 1000;

function typeOf(value: unknown): ValueType {
  if (value instanceof Int32 || (value instanceof Long && !(value instanceof Timestamp))) return 'Integer';
  if (value instanceof Double) return 'Number';
  if (value instanceof Decimal128) return 'BigNumber';
  if (value instanceof Date) return 'Date';
  if (value instanceof Binary && value.sub_type !== Binary.SUBTYPE_UUID) return 'Binary';
  return typeof value === 'boolean' ? 'Boolean' : 'String';
}

/** Each holds the values of those before it. */
const numberTypes: ValueType[] = ['Integer', 'Number', 'BigNumber'];

function commonType(values: unknown[]): ValueType {
  const types = [...new Set(values.map(typeOf))];
  if (types.length === 1) return types[0];
  const areNumbers = types.every((type) => numberTypes.includes(type));
  return (areNumbers && numberTypes.findLast((type) => types.includes(type))) || 'String';
}

/** An array gives its first item, so that a document stays one row. */
function fieldsAt(all: unknown[], path: string, keys: string[]): FoundField[] {
  const values = all.filter((value) => value !== null && value !== undefined);
  if (values.length && values.every(Array.isArray))
    return fieldsAt(
      values.map(([first]) => first as unknown),
      `${path}[0]`,
      keys,
    );
  if (!values.length || !values.every(isDocument)) return [{ name: keys.join('_'), path, type: commonType(values) }];
  const members = columnsOf(values.map((document) => Object.entries<unknown>(document)));
  return [...members].flatMap(([key, inner]) => fieldsAt(inner, `${path}.${key}`, [...keys, key]));
}

export function mongoFields({ settings }: SourceRequest<MongoSettings>): Promise<FoundField[]> {
  verifyServer(settings);
  const query = parseQuery(settings.query, settings.projection, settings.isPipeline);
  if ('stages' in query && query.stages.some((stage) => stage.has('$out') || stage.has('$merge')))
    throw new Error('A pipeline that writes is not run to get its fields.');
  return withLifetime(async (lifetime) => {
    const collection = openCollection(settings, lifetime);
    const pages =
      'stages' in query ? collection.aggregate(query.stages, false) : collection.find(query.filter, query.projection);
    const documents: Document[] = await firstItems(pages, DOCUMENTS);
    if (!documents.length) throw new Error('The query finds no document.');
    return withUniqueNames(fieldsAt(documents, '$', []));
  });
}
