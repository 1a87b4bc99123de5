// The write that each row stands for.
import { ObjectId } from 'mongodb';
import { parseDocument } from '../../../formats/bson/parse-json.js';
import { dottedPath } from '../../../formats/bson/path.js';
import type { BsonDocument, MongoCollection } from '../../../io/network/mongodb.js';
import type { Layout } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';
import { documentMaker, filterMaker, modifierMaker, valueReader } from './documents.js';
import type { RowWrite } from './writer.js';
import { isModifier, type WrittenField } from './written-fields.js';

export { MongoWriter } from './writer.js';

type WriteOf = (row: Row) => RowWrite | undefined;

/** As in Kettle, an insert that has failed is repeated as a replacement of the document with its `_id`. */
export function inserter(fields: readonly WrittenField[], input: Layout): WriteOf {
  const documentOf = documentMaker(fields, input);
  return (row) => {
    const document = documentOf(row);
    if (!document) return undefined;
    const _id = (document.get('_id') ?? new ObjectId()) as ObjectId;
    document.set('_id', _id);
    const repeat = { replaceOne: { filter: { _id: { $eq: _id } }, replacement: document, upsert: true } };
    return { row, write: { insertOne: { document } }, repeat };
  };
}

interface UpdateRules {
  fields: readonly WrittenField[];
  upserts: boolean;
  updatesMany: boolean;
}

const REPEATABLE_OPERATORS = ['$set', '$setOnInsert', '$unset', '$addToSet', '$min', '$max'];

function updateOf(
  row: Row,
  filter: BsonDocument,
  change: BsonDocument,
  { upserts: upsert, updatesMany }: UpdateRules,
): RowWrite {
  const keys = [...change.keys()];
  if (!keys[0]?.startsWith('$')) {
    if (updatesMany) throw new Error('A multi-update must be a modifier update.');
    const write = { replaceOne: { filter, replacement: change, upsert } };
    return { row, write, repeat: write };
  }
  const update = { filter, update: Object.fromEntries(change), upsert };
  const write = updatesMany ? { updateMany: update } : { updateOne: update };
  return { row, write, repeat: keys.every((key) => REPEATABLE_OPERATORS.includes(key)) ? write : undefined };
}

export function updater(rules: UpdateRules, input: Layout, isModifierUpdate: boolean): WriteOf {
  const { fields } = rules;
  const filterOf = filterMaker(fields, input);
  const changeOf = isModifierUpdate ? modifierMaker(fields.filter(isModifier), input) : documentMaker(fields, input);
  return (row) => {
    const filter = filterOf(row);
    const change = filter && changeOf(row);
    return change && updateOf(row, filter, change, rules);
  };
}

/** For modifiers that apply only to a new document or only to an old one. Each row's write must be sent before the next is made. */
export function updaterByPolicy(
  rules: UpdateRules,
  input: Layout,
  collection: MongoCollection,
): (row: Row) => Promise<RowWrite | undefined> {
  const filterOf = filterMaker(rules.fields, input);
  const updaterWithout = (policy: WrittenField['policy']): WriteOf =>
    updater(
      { ...rules, fields: rules.fields.filter((field) => field.isMatched || field.policy !== policy) },
      input,
      true,
    );
  const updateOld = updaterWithout('Insert');
  const updateNew = updaterWithout('Update');
  return async (row) => {
    const filter = filterOf(row);
    return filter && ((await collection.has(filter)) ? updateOld : updateNew)(row);
  };
}

/** Deletes the documents that a filter or its JSON matches. */
export function deletion(row: Row, filter: object | string): RowWrite {
  const write = { deleteMany: { filter: typeof filter === 'string' ? parseDocument(filter) : filter } };
  return { row, write, repeat: write };
}

/** Each operator with the field that holds its value, or with the value itself. */
export interface Condition {
  path: string;
  operands: Record<string, string | boolean>;
}

/** Leaves out a comparison with null, as Kettle does. A row that has no other deletes nothing. */
export function deleter(conditions: readonly Condition[], input: Layout): WriteOf {
  const comparisons = conditions.flatMap(({ path, operands }) =>
    Object.entries(operands).map(([operator, operand]) => ({
      path: dottedPath(path),
      operator,
      read: typeof operand === 'string' ? valueReader(input.find(operand)) : () => operand,
    })),
  );
  return (row) => {
    const $and = comparisons.flatMap(({ path, operator, read }) => {
      const value = read(row);
      return value === undefined ? [] : { [path]: { [operator]: value } };
    });
    return $and.length ? deletion(row, { $and }) : undefined;
  };
}
