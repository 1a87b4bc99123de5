import path from 'node:path';
import fc from 'fast-check';
import { Binary, BSON, Decimal128, Double, Long, ObjectId } from 'mongodb';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parseDocument, parseValue } from '../src/formats/bson/parse-json.js';
import { legacyJson } from '../src/formats/bson/write-json.js';
import { check } from '../src/index.js';
import { preview } from '../src/tools/preview.js';
import { grid, ktr, scratch } from './support/files.js';
import { ask } from './support/get-fields.js';
import { MONGO_LOGIN, startMongoDb } from './support/mongodb-server.js';
import { relay, stallingRelay } from './support/relay.js';
import { run } from './support/run.js';

let server;
beforeAll(async () => (server = await startMongoDb()) && undefined);
afterAll(() => server.stop());

let count = 0;
async function collectionOf(documents = []) {
  const collection = server.client.db('shop').collection(`c${++count}`);
  if (documents.length) await collection.insertMany(documents);
  return collection;
}
const contentOf = (collection, options = {}) => collection.find({}, { projection: { _id: 0 }, ...options }).toArray();

const input = ({ collectionName }, settings = {}) => ({
  name: 'read',
  type: 'MongoDbInput',
  hostname: '127.0.0.1',
  port: server.port,
  auth_database: 'admin',
  auth_user: MONGO_LOGIN.username,
  auth_password: MONGO_LOGIN.password,
  db_name: 'shop',
  collection: collectionName,
  json_field_name: 'json',
  ...settings,
});
const paths = (...fields) => ({
  output_json: false,
  mongo_fields: {
    mongo_field: fields.map(([field_path, field_type], i) => ({ field_name: `f${i}`, field_path, field_type })),
  },
});
const writer = (type, { collectionName }, fields, settings = {}) => ({
  name: 'write',
  type,
  mongo_host: '127.0.0.1',
  mongo_port: server.port,
  mongo_auth_database: 'admin',
  mongo_user: MONGO_LOGIN.username,
  mongo_password: MONGO_LOGIN.password,
  mongo_db: 'shop',
  mongo_collection: collectionName,
  write_retry_delay: 0,
  mongo_fields: { mongo_field: fields },
  ...settings,
});
const output = (collection, fields, settings = {}) => writer('MongoDbOutput', collection, fields, settings);
const named = (name, more = {}) => ({
  incoming_field_name: name,
  use_incoming_field_name_as_mongo_field_name: true,
  ...more,
});
const at = (name, mongo_doc_path, more = {}) => ({ incoming_field_name: name, mongo_doc_path, ...more });
const matched = (name) => named(name, { update_match_field: true });
const by = (modifier_update_operation, modifier_policy = 'Insert&Update') => ({
  modifier_update_operation,
  modifier_policy,
});

async function succeeds(steps, options = {}) {
  const seen = await run(ktr(steps, options));
  expect(seen.ok, seen.log).toBe(true);
  return seen;
}
const rowsOf = async (...steps) => (await succeeds(steps)).rows.read;

const id = new ObjectId('507f1f77bcf86cd799439011');
const typed = {
  _id: id,
  long: Long.fromString('9007199254740993'),
  double: new Double(2),
  exact: Decimal128.fromString('0.12345678901234567890'),
  at: new Date(86_400_000),
  bytes: new Binary(Buffer.from('hi')),
  inner: { list: [1, 'a"b', null], yes: true },
};

describe('MongoDB input', () => {
  test("writes JSON as Java's driver does, and MongoDB output reads it back with the same types", async () => {
    const [source, copy] = [await collectionOf([typed]), await collectionOf()];
    const { rows } = await succeeds([input(source), output(copy, [at('json', '', { json_field: true })])]);
    expect(rows.read).toEqual([
      [
        '{ "_id" : { "$oid" : "507f1f77bcf86cd799439011"} , "long" : 9007199254740993 , "double" : 2.0 , ' +
          '"exact" : { "$numberDecimal" : "0.12345678901234567890"} , "at" : { "$date" : "1970-01-02T00:00:00.000Z"} , ' +
          '"bytes" : { "$binary" : "aGk=" , "$type" : 0} , "inner" : { "list" : [ 1 , "a\\"b" ,  null ] , "yes" : true}}',
      ],
    ]);
    expect(await copy.findOne({}, { raw: true })).toEqual(await source.findOne({}, { raw: true }));
  });

  test('converts the values at paths', async () => {
    const fields = paths(
      ['$._id', 'String'],
      ['$.long', 'Integer'],
      ['$.double', 'String'],
      ['$.exact', 'BigNumber'],
      ['$.at', 'String'],
      ['$.inner', 'String'],
      ['$.inner.list[0]', 'Boolean'],
      ['$.inner.list[7]', 'String'],
      ['$.inner.toString', 'String'],
      ['double', 'Number'],
    );
    const [row] = await rowsOf(input(await collectionOf([typed]), fields));
    expect(row.map((value) => value && String(value))).toEqual([
      id.toHexString(),
      '9007199254740993',
      '2.0',
      '0.12345678901234567890',
      'Fri Jan 02 00:00:00 UTC 1970',
      '{"list": [1, "a\\"b", null], "yes": true}',
      'true',
      null,
      null,
      '2',
    ]);
    const { log } = await run(ktr([input(await collectionOf([typed]), paths(['$.inner.list[1]', 'Date']))]));
    expect(log).toContain('The field "f0" is of the type Date, but the document has "a"b".');
  });

  test('gives a row for each item, none for an empty array, and one for a missing array', async () => {
    const orders = await collectionOf([{ n: 'a', items: [{ p: 'x' }, { p: 'y' }] }, { n: 'b', items: [] }, { n: 'c' }]);
    expect(await rowsOf(input(orders, paths(['$.items[*].p', 'String'], ['$.n', 'String'])))).toEqual([
      ['x', 'a'],
      ['y', 'a'],
      [null, 'c'],
    ]);
  });

  test('runs a query or a pipeline that gives many documents, or none', async () => {
    const numbers = await collectionOf(Array.from({ length: 1500 }, (_, n) => ({ n, odd: n % 2 })));
    const all = await rowsOf(input(numbers, { json_query: "{n: {'$gte': 1},}", fields_name: '{n: 1, _id: 0}' }));
    expect([all.length, all.at(-1)]).toEqual([1499, ['{ "n" : 1499}']]);
    expect(await rowsOf(input(numbers, { json_query: '{n: -1}' }))).toEqual([]);
    const json_query = '{$group: {_id: "$odd", sum: {$sum: "$n"}}}, {$sort: {_id: -1}}';
    expect(await rowsOf(input(numbers, { json_query, query_is_pipeline: true, allow_disk_use: true }))).toEqual([
      ['{ "_id" : 1 , "sum" : 562500}'],
      ['{ "_id" : 0 , "sum" : 561750}'],
    ]);
  });

  test("a row's text stays text in a query", async () => {
    const people = await collectionOf([
      { name: 'O\'Neil "Jo" \\', age: 30 },
      { name: 'Ann', age: 40 },
    ]);
    const names = grid(
      'names',
      ['name', 'age:Integer'],
      [
        ['O\'Neil "Jo" \\', 20],
        ['", name: {$ne: 1}, x: "', 0],
        ['Ann', 50],
      ],
    );
    const settings = {
      execute_for_each_row: true,
      json_query: '{name: "?{name}", age: {$gt: ?{age}}}',
      ...paths(['$.age', 'String']),
    };
    expect((await rowsOf(names, input(people, settings))).map((row) => [row[0], row[2]])).toEqual([
      ['O\'Neil "Jo" \\', '30'],
    ]);
  });

  test('takes a connection string, and names a wrong login without its password', async () => {
    const things = await collectionOf([{ _id: 1 }]);
    const withUrl = (connection_string) =>
      input(things, { use_connection_string: true, connection_string, auth_user: 'unused' });
    expect(await rowsOf(withUrl(`${server.url}/?safe=true&3t.uriVersion=3`))).toEqual([['{ "_id" : 1}']]);
    for (const step of [
      withUrl(server.url.replace('sesame', 'wrongly')),
      input(things, { auth_password: 'open@wrongly' }),
    ]) {
      const { ok, log } = await run(ktr([step]));
      expect([ok, log.includes('Authentication failed'), log.includes('wrongly')]).toEqual([false, true, false]);
    }
  });

  test('fails if the connection is cut between pages, and ends at a stop', async () => {
    const numbers = await collectionOf(Array.from({ length: 2100 }, (_, n) => ({ n })));
    const { port } = await relay(server.port, ({ sent }) => sent.includes('getMore') && 'cut');
    const cut = await run(ktr([input(numbers, { port })]));
    expect([cut.ok, cut.rows.read.length]).toEqual([false, 2000]);
    expect(cut.log).toMatch(/connection \d+ to .* closed/);

    const stalled = await stallingRelay(server.port, 'getMore');
    expect((await run(ktr([input(numbers, { port: stalled.port })]), { signal: stalled.signal })).result.stopped).toBe(
      true,
    );
  });
});

describe('MongoDB output', () => {
  const people = grid(
    'in',
    ['id:Integer', 'name', 'score:Number'],
    [
      [1, 'Ann', '2'],
      [2, null, null],
      [1, 'Bob', '0.5'],
    ],
  );

  test('builds nested documents with the types of the fields, and applies indexes', async () => {
    const target = await collectionOf([{ old: true }]);
    const fields = [
      named('id'),
      named('name', { mongo_doc_path: 'who' }),
      at('score', 'scores[1]'),
      at('name', 'tags[0].text', { allow_null: true }),
    ];
    const mongo_indexes = { mongo_index: { path_to_fields: 'id,who.name:-1', unique: true } };
    const { counters } = await succeeds([
      people,
      output(target, fields, { truncate: true, batch_insert_size: 2, write_concern: 'majority', mongo_indexes }),
    ]);
    expect(counters.write).toMatchObject({ output: 3, written: 3 });
    expect((await contentOf(target, { promoteValues: false })).slice(0, 2)).toEqual([
      { id: new Long(1), who: { name: 'Ann' }, scores: [null, new Double(2)], tags: [{ text: 'Ann' }] },
      { id: new Long(2), who: {}, scores: [], tags: [{ text: null }] },
    ]);
    expect((await target.indexes())[1]).toMatchObject({ key: { id: 1, 'who.name': -1 }, unique: true });

    const drop = { truncate: false, mongo_indexes: { mongo_index: { path_to_fields: 'id,who.name:-1', drop: true } } };
    await succeeds([grid('in', ['id'], []), output(target, fields, drop)]);
    expect(await target.indexes()).toHaveLength(1);
  });

  test('a write concern that cannot be met fails the step', async () => {
    const { log } = await run(ktr([people, output(await collectionOf(), [named('id')], { write_concern: 2 })]));
    expect(log).toContain("cannot use 'w' > 1");
  });

  test('a repeated _id replaces its document if there are retries, and any other repeated key is rejected', async () => {
    const target = await collectionOf();
    await succeeds([people, output(target, [at('id', '_id'), named('name')])]);
    expect(await target.find().toArray()).toEqual([{ _id: 1, name: 'Bob' }, { _id: 2 }]);
    const once = await run(ktr([people, output(await collectionOf(), [at('id', '_id')], { write_retries: 0 })]));
    expect(once.log).toMatch(/[rR]ow 3.*E11000/);

    const unique = await collectionOf([{ id: 1 }]);
    await unique.createIndex('id', { unique: true });
    const step_error_handling = {
      error: { source_step: 'write', target_step: 'bad', is_enabled: true, codes_valuename: 'code' },
    };
    const { rows } = await succeeds([people, output(unique, [named('id')]), { name: 'bad', type: 'Dummy' }], {
      step_error_handling,
    });
    expect(rows.bad.map((row) => [row[1], row[3]])).toEqual([
      ['Ann', 'MongoDbOutput'],
      ['Bob', 'MongoDbOutput'],
    ]);
    expect(await contentOf(unique)).toEqual([{ id: 1 }, { id: 2 }]);
  });

  test.each([
    [
      'replaces',
      { update: true },
      [named('name')],
      [
        { id: 1, name: 'Bob' },
        { id: 1, n: 9 },
      ],
    ],
    ['upserts', { upsert: true }, [named('name')], [{ id: 1, name: 'Bob' }, { id: 1, n: 9 }, { id: 2 }]],
    [
      'modifies many',
      { multi: true, modifier_update: true },
      [
        at('score', 'n', by('$inc')),
        named('name', { mongo_doc_path: 'seen[]', ...by('$push') }),
        at('name', 'pair[1]', by('$set')),
      ],
      [3.5, 11.5].map((n) => ({ id: 1, n, seen: [{ name: 'Ann' }, { name: 'Bob' }], pair: [null, 'Bob'] })),
    ],
  ])('%s', async (_, settings, fields, expected) => {
    const target = await collectionOf([
      { id: 1, n: 1 },
      { id: 1, n: 9 },
    ]);
    await succeeds([people, output(target, [matched('id'), ...fields], settings)]);
    expect(await contentOf(target)).toEqual(expected);
  });

  test('applies a modifier only to a new document, or only to an old one', async () => {
    const target = await collectionOf();
    const fields = [
      matched('id'),
      at('name', 'first', by('$set', 'Insert')),
      at('name', 'later[]', by('$push', 'Update')),
    ];
    await succeeds([people, output(target, fields, { upsert: true, modifier_update: true })]);
    expect(await contentOf(target)).toEqual([{ id: 1, first: 'Ann', later: ['Bob'] }]);
  });

  test('after a lost reply, inserts are repeated without duplicates, and $inc is not repeated', async () => {
    const cutOnce = async (request) => {
      let cuts = 0;
      return (await relay(server.port, ({ sent }) => sent.includes(request) && !cuts++ && 'cut')).port;
    };
    const target = await collectionOf();
    const { log } = await succeeds([people, output(target, [named('id')], { mongo_port: await cutOnce('documents') })]);
    expect(log).toContain('is tried again');
    expect(await contentOf(target)).toEqual([{ id: 1 }, { id: 2 }, { id: 1 }]);

    const settings = { update: true, modifier_update: true, mongo_port: await cutOnce('updates') };
    expect((await run(ktr([people, output(target, [matched('id'), named('score', by('$inc'))], settings)]))).ok).toBe(
      false,
    );
    expect((await contentOf(target))[0]).toEqual({ id: 1, score: 2.5 });
  });

  test('a preview writes nothing, also by a pipeline', async () => {
    const [source, target] = [await collectionOf([{ n: 1 }]), await collectionOf()];
    const folder = scratch({
      'copy.ktr': ktr([input(source), output(target, [named('json')])]),
      'out.ktr': ktr([input(source, { query_is_pipeline: true, json_query: `{"$out": "${target.collectionName}"}` })]),
    });
    expect((await preview(path.join(folder, 'copy.ktr'), 'write', { limit: 5 })).rows).toHaveLength(1);
    await preview(path.join(folder, 'out.ktr'), 'read', { limit: 5 });
    expect(await contentOf(target)).toEqual([]);
  });
});

describe('MongoDB delete', () => {
  const limits = grid(
    'in',
    ['low:Integer', 'high:Integer'],
    [
      [1, 4],
      [null, null],
    ],
  );
  const where = (comparator, incoming_field_1 = '', incoming_field_2 = '') => ({
    mongo_doc_path: 'n',
    comparator,
    incoming_field_1,
    incoming_field_2,
  });

  test.each([
    [[where('BETWEEN', 'low', 'high')], {}, [1, 4, undefined]],
    [[where('>=', 'low'), where('<>', 'high')], {}, [4, undefined]],
    [[where('IS NULL')], {}, [1, 2, 3, 4]],
    [[], { use_json_query: true, json_query: '{n: {$lt: 3}}' }, [3, 4, undefined]],
    [
      [],
      { use_json_query: true, execute_each_incomming_row: true, json_query: '{n: "?{low}"}' },
      [1, 2, 3, 4, undefined],
    ],
  ])('%j %j', async (conditions, settings, left) => {
    const target = await collectionOf([{ n: 1 }, { n: 2 }, { n: 3 }, { n: 4 }, {}]);
    const { rows } = await succeeds([limits, writer('MongoDbDelete', target, conditions, settings)]);
    expect(rows.write).toHaveLength(2);
    expect((await contentOf(target)).map(({ n }) => n)).toEqual(left);
  });

  test("takes a row's value into its query", async () => {
    const target = await collectionOf([{ n: 1 }, { n: 2 }]);
    const settings = { use_json_query: true, execute_each_incomming_row: true, json_query: '{n: ?{n}}' };
    await succeeds([grid('in', ['n:Integer'], [[2]]), writer('MongoDbDelete', target, [], settings)]);
    expect(await contentOf(target)).toEqual([{ n: 1 }]);
  });
});

test.each([
  [{ json_query: '{a 1}' }, 'needs-setup', 'The JSON lacks a colon at character 4'],
  [{ json_query: '{a: {$date: "May 1"}}' }, 'needs-setup', '"May 1" is not a $date'],
  [paths(['$.a[*]', 'String'], ['$.b[*]', 'String']), 'needs-setup', 'Only one array'],
  [{ auth_kerberos: true }, 'unsupported', 'Kerberos'],
])('check reports %j', async (settings, status, message) => {
  const { files } = await check(scratch({ 'a.ktr': ktr([input({ collectionName: 'c' }, settings)]) }));
  expect(files[0].status).toBe(status);
  expect(files[0].findings.map((each) => each.message).join()).toContain(message);
});

test('any document comes back from its JSON with the same bytes', () => {
  const key = fc.string().map((text) => `k${text}`);
  const scalar = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.integer(),
    fc.double({ noDefaultInfinity: true, noNaN: true }).map((value) => new Double(value)),
    fc.bigInt(2n ** 31n, 2n ** 63n - 1n),
    fc.date({ min: new Date(0), max: new Date(4e12), noInvalidDate: true }),
    fc
      .uint8Array({ minLength: 16, maxLength: 16 })
      .chain((bytes) => fc.constantFrom(0, 3, 128).map((type) => new Binary(bytes, type))),
    fc.constantFrom(null, true, id),
  );
  const documents = fc.dictionary(key, fc.oneof(scalar, fc.array(scalar), fc.dictionary(key, scalar)));
  fc.assert(
    fc.property(documents, (document) => {
      const bytes = BSON.serialize(document);
      const json = legacyJson(BSON.deserialize(bytes, { promoteValues: false }));
      expect(() => JSON.parse(json)).not.toThrow();
      expect(BSON.serialize(parseDocument(json))).toEqual(bytes);
    }),
    { seed: 17 },
  );
  expect(() => parseValue('['.repeat(100_000))).toThrow('more than 200 levels');
});

test('Get fields gives the paths of the first documents, and runs no pipeline that writes', async () => {
  const collection = await collectionOf([
    { _id: 1, at: { x: 1 }, tags: ['a', 'b'] },
    { _id: 2, at: { x: 1.5 }, ok: true },
  ]);
  const asking = (settings) =>
    ask(ktr([input(collection, { name: 'it', output_json: false, ...settings })]), 'mongo_fields/mongo_field');
  const { items, rows } = await asking({});
  expect(items.map(({ field_path, field_type }) => `${field_path}:${field_type}`)).toEqual([
    '$._id:Integer',
    '$.at.x:Number',
    '$.tags[0]:String',
    '$.ok:Boolean',
  ]);
  expect(await rows()).toEqual([
    ['1', 1, 'a', null],
    ['2', 1.5, null, true],
  ]);
  await expect(asking({ query_is_pipeline: true, json_query: '{$out: "copy"}' })).rejects.toThrow(
    'A pipeline that writes',
  );
});
