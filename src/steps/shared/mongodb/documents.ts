// Makes MongoDB's documents, filters and updates of a row.
import { Double } from 'mongodb';
import { parseDocument, parseValue } from '../../../formats/bson/parse-json.js';
import { dottedPath, keysOfPart, type PathKey } from '../../../formats/bson/path.js';
import type { BsonDocument } from '../../../io/network/mongodb.js';
import { isNull } from '../../../values/convert.js';
import type { Column, Layout } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';
import { fullPath, isWholeDocument, type WrittenField } from './written-fields.js';

type Maker<T> = (row: Row) => T | undefined;

function converterFor({ field }: Column): (value: never) => unknown {
  switch (field.type) {
    case 'Integer':
      return BigInt;
    case 'Number':
      return (value: number) => new Double(value);
    case 'Date':
    case 'Timestamp':
      return (value: number) => new Date(value);
    case 'Serializable':
      throw new Error(`The field "${field.name}" is Serializable, which MongoDB cannot store.`);
    default:
      return (value) => value;
  }
}

/** Reads a field as BSON, and gives undefined for null. As in Kettle, a BigNumber is stored as its text. */
export function valueReader(column: Column, isJson = false): Maker<unknown> {
  const { type } = column.field;
  const readTypes = { BigNumber: 'String', Timestamp: 'Date' } as const;
  const read = column.readerAs(type === 'BigNumber' || type === 'Timestamp' ? readTypes[type] : type);
  const convert = isJson && type === 'String' ? parseValue : converterFor(column);
  return (row) => {
    const value = read(row);
    return isNull(value) ? undefined : convert(value as never);
  };
}

/** Gives undefined for a null that is to be left out. */
function fieldReader({ name, isJson, writesNull }: WrittenField, input: Layout): Maker<unknown> {
  const read = valueReader(input.find(name), isJson);
  return writesNull ? (row) => read(row) ?? null : read;
}

function wholeDocumentReader({ name }: WrittenField, input: Layout): Maker<BsonDocument> {
  const read = input.find(name).readerAs('String');
  return (row) => {
    const text = read(row);
    return text?.trim() ? parseDocument(text) : undefined;
  };
}

type Container = BsonDocument | unknown[];

function setIn(container: Container, key: PathKey, value: unknown): void {
  if (container instanceof Map) {
    container.set(key as string, value);
    return;
  }
  while (container.length < (key as number)) container.push(null);
  container[key as number] ??= value;
}

const containerFor = (key: PathKey): Container => (typeof key === 'number' ? [] : new Map<string, unknown>());

/** The document or array that holds the last key. What is missing on the way is made. */
function holderOf(root: Container, keys: readonly PathKey[]): Container {
  let container = root;
  for (let i = 0; i < keys.length - 1; i++) {
    const inner = container instanceof Map ? container.get(keys[i] as string) : container[keys[i] as number];
    const made = inner ?? containerFor(keys[i + 1]);
    if (!(typeof keys[i + 1] === 'number' ? Array.isArray(made) : made instanceof Map))
      throw new Error(`Two document paths disagree on what "${keys.slice(0, i + 1).join('.')}" holds.`);
    if (made !== inner) setIn(container, keys[i], made);
    container = made as Container;
  }
  return container;
}

/** Makes a document or array, or gives undefined if all its values are null. The parents of a null are made all the same. */
function containerMaker(values: { keys: PathKey[]; read: Maker<unknown> }[]): Maker<Container> {
  return (row) => {
    const root = containerFor(values[0].keys[0]);
    let hasValue = false;
    for (const { keys, read } of values) {
      const holder = holderOf(root, keys);
      const value = read(row);
      if (value === undefined) continue;
      setIn(holder, keys[keys.length - 1], value);
      hasValue = true;
    }
    return hasValue ? root : undefined;
  };
}

const keysOf = (path: string): PathKey[] => (path ? path.split('.').flatMap(keysOfPart) : []);

/** The document to insert, or to put in place of another. */
export function documentMaker(fields: readonly WrittenField[], input: Layout): Maker<BsonDocument> {
  const whole = fields.find((field) => isWholeDocument(field) && !field.isMatched);
  if (whole) return wholeDocumentReader(whole, input);
  const values = fields.map((field) => ({
    keys: [...keysOf(field.path), ...(field.usesName ? [field.name] : [])],
    read: fieldReader(field, input),
  }));
  return containerMaker(values) as Maker<BsonDocument>;
}

/** The filter of an update. It is undefined if all the fields to match are null. */
export function filterMaker(fields: readonly WrittenField[], input: Layout): Maker<BsonDocument> {
  const matched = fields.filter(({ isMatched }) => isMatched);
  const wholes = matched.filter(isWholeDocument).map((field) => wholeDocumentReader(field, input));
  const values = matched
    .filter((field) => !isWholeDocument(field))
    .map((field) => ({ keys: [dottedPath(fullPath(field))], read: fieldReader(field, input) }));
  const makers = values.length ? [...wholes, containerMaker(values) as Maker<BsonDocument>] : wholes;
  return (row) => makers.reduce<BsonDocument | undefined>((filter, make) => filter ?? make(row), undefined);
}

/** What a modifier works on, and the keys of the field's place in the array that it sets or the item that it pushes. */
function targetOf(field: WrittenField): { path: string; keys: PathKey[] } {
  const { operator } = field;
  const path = fullPath(field);
  const bracket = path.indexOf('[');
  if (bracket < 0 || path.includes('$[]') || (operator !== '$set' && operator !== '$push')) return { path, keys: [] };
  if (operator === '$set') return { path: path.slice(0, bracket), keys: keysOf(path.slice(bracket)) };
  const inItem = path.endsWith(']') ? '' : path.slice(path.indexOf(']') + 1).replace(/^\./, '');
  return { path: path.slice(0, bracket), keys: keysOf(inItem) };
}

/** An update such as `{ $set: ..., $inc: ... }`. It is undefined if all its values are null. */
export function modifierMaker(fields: readonly WrittenField[], input: Layout): Maker<BsonDocument> {
  const targets = new Map<
    string,
    { operator: string; path: string; values: { keys: PathKey[]; read: Maker<unknown> }[] }
  >();
  for (const field of fields) {
    const { path, keys } = targetOf(field);
    const id = keys.length ? `${field.operator} ${path}` : String(targets.size);
    const target = targets.get(id) ?? { operator: field.operator, path, values: [] };
    // As in Kettle, a null is never written inside an array.
    target.values.push({ keys, read: fieldReader({ ...field, writesNull: field.writesNull && !keys.length }, input) });
    targets.set(id, target);
  }
  const changes = [...targets.values()].map(({ operator, path, values }) => ({
    keys: [operator, path],
    read: values[0].keys.length ? containerMaker(values) : values[0].read,
  }));
  return (row) => {
    const update: BsonDocument = new Map();
    for (const { keys, read } of changes) {
      const value = read(row);
      if (value !== undefined) setIn(holderOf(update, keys), keys[1], value);
    }
    return update.size ? update : undefined;
  };
}
