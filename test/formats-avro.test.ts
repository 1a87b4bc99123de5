// Apache's own avro-js is the independent reader and writer.
import fs from 'node:fs';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import apache from 'avro-js';
import fc from 'fast-check';
import { snappyUncompress } from 'hyparquet';
import { describe, expect, test } from 'vitest';
import { avroRecords, parseSchema } from '../src/formats/avro/avro-reader.js';
import { grid, ktr, scratch } from './support/files.js';
import { failure, passed } from './support/remote-runs.js';
import { run } from './support/run.js';

/** Another Snappy than the one that samovar uses. */
function snappy(block, done) {
  const packed = block.subarray(0, -4);
  const sizeBytes = packed.subarray(0, packed.findIndex((byte) => byte < 128) + 1);
  const bytes = Buffer.alloc(sizeBytes.reduceRight((size, byte) => size * 128 + (byte & 127), 0));
  snappyUncompress(packed, bytes);
  done(crc32(bytes) === block.readUInt32BE(packed.length) ? null : new Error('Wrong checksum'), bytes);
}

async function recordsIn(file) {
  const decoder = apache.createFileDecoder(file, {
    codecs: { ...apache.streams.BlockDecoder.getDefaultCodecs(), snappy },
  });
  return JSON.parse(JSON.stringify(await decoder.toArray()));
}

const container = (schema, records, options = {}) =>
  buffer(Readable.from(records).pipe(new apache.streams.BlockEncoder(schema, options)));

const record = (name, fields) => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([field, type]) => ({ name: field, type })),
});

/** A field is [path, type, mask]. */
const input = (fields, settings = {}) => ({
  name: 'in',
  type: 'AvroInputNew',
  dataLocation: '${DIR}/a.avro',
  fields: { field: fields.map(([path, type = 'String', format], i) => ({ path, name: `f${i}`, type, format })) },
  ...settings,
});

const running = (steps, files = {}) => run(ktr([steps].flat()), { folder: scratch(files) });
const rowsIn = async (steps, files = {}) => (await passed(running(steps, files))).rows.in;

describe('Avro output', () => {
  const output = (field, settings = {}) => ({
    name: 'out',
    type: 'AvroOutput',
    filename: '${DIR}/a.avro',
    namespace: 'shop',
    recordName: 'order',
    fields: { field: field.map((each) => ({ path: each.name, nullable: false, ...each })) },
    ...settings,
  });

  test.each(['None', 'Deflate', 'Snappy'])('writes every type, with the compression %s', async (compression) => {
    const fields = ['b:Boolean', 'i:Integer', 'l:Integer', 'f:Number', 'd:Number', 'y:Binary', 's', 'n:BigNumber'];
    const row = ['Y', '-5', '12345678901', '0.5', '0.1', 'a', 'é', '-1.285', '1970-01-03', '1970-01-02', 'x'];
    const types = { b: 1, i: 2, l: 3, f: 4, d: 5, y: 6, s: 7, n: 13, day: 14, t: 17 };
    const columns = Object.entries(types).map(([name, type]) => ({ name, type, ...(name === 'n' && { scale: 2 }) }));
    const steps = [
      grid('rows', [...fields, 'day:Date:yyyy-MM-dd', 't:Date:yyyy-MM-dd', 'unused'], Array(2500).fill(row)),
      output(columns, { compression, schemaFilename: '${DIR}/a.avsc' }),
    ];
    const { folder, rows } = await passed(running(steps));
    const bytes = (...data) => ({ type: 'Buffer', data });
    const expected = {
      b: true,
      i: -5,
      l: 12345678901,
      f: 0.5,
      d: 0.1,
      y: bytes(97),
      s: 'é',
      n: bytes(255, 127),
      day: 2,
      t: 864e5,
    };
    expect(await recordsIn(`${folder}/a.avro`)).toEqual(Array(2500).fill(expected));
    expect(rows.out[0]).toHaveLength(10);
    const schema = JSON.parse(fs.readFileSync(`${folder}/a.avsc`, 'utf8'));
    expect(schema.fields[7].type).toEqual({ type: 'bytes', logicalType: 'decimal', precision: 10, scale: 2 });
    const again = await rowsIn(
      input(
        [
          ['n', 'BigNumber'],
          ['day', 'Date'],
        ],
        { dataLocation: `${folder}/a.avro` },
      ),
    );
    expect(again).toEqual(Array(2500).fill(['-1.29', '1970-01-03T00:00:00.000Z']));
  });

  test('writes nulls, defaults and longs of 64 bits', async () => {
    const columns = [
      { name: 's', type: 7, nullable: true },
      { name: 'i', type: 2, default: '7' },
      { name: 'l', type: 3, nullable: true },
    ];
    const rows = [
      [null, null, '-9223372036854775807'],
      ['a', 1, null],
    ];
    const { folder } = await passed(running([grid('rows', ['s', 'i:Integer', 'l:Integer'], rows), output(columns)]));
    const longs = Buffer.from([2, 0xfd, ...Array(8).fill(0xff), 1]);
    expect(fs.readFileSync(`${folder}/a.avro`).includes(longs)).toBe(true);
    const fields = [['s'], ['i', 'Integer'], ['l', 'Integer']];
    expect(await rowsIn(input(fields, { dataLocation: `${folder}/a.avro` }))).toEqual([
      rows[0].with(1, '7'),
      ['a', '1', null],
    ]);
  });

  test('puts the time before .avro, writes a file without rows, and refuses an invalid name', async () => {
    const rows = grid('rows', ['s', 'a b'], []);
    const { folder } = await passed(running([rows, output([{ name: 's', type: 7 }], { dateTimeFormat: "'-at'" })]));
    expect(await recordsIn(`${folder}/a-at.avro`)).toEqual([]);
    expect(await failure(running([rows, output([{ name: 'a b', type: 7 }])]))).toContain(
      'The Avro schema is not valid',
    );
  });
});

describe('Avro input', () => {
  const schema = record('order', {
    id: 'long',
    state: { type: 'enum', name: 'state', symbols: ['NEW', 'PAID'] },
    at: { type: 'long', logicalType: 'timestamp-micros' },
    weight: 'float',
    customer: ['null', record('customer', { name: 'string' })],
    tags: { type: 'map', values: ['string', 'int'] },
    lines: { type: 'array', items: record('line', { item: 'string', count: 'int' }) },
  });
  const orders = [
    {
      ...{ id: 1, state: 'PAID', at: 1_000_001, weight: 0.1, customer: { customer: { name: 'Ann' } } },
      tags: { 'a.b': { string: 'red' }, size: { int: 9 } },
      lines: [
        { item: 'tea', count: 2 },
        { item: 'cup', count: 1 },
      ],
    },
    { id: 2, state: 'NEW', at: 0, weight: 2, customer: null, tags: {}, lines: [{ item: 'pot', count: 3 }] },
  ];
  const type = apache.parse(schema);
  const files = async () => ({
    'a.avro': await container(schema, orders, { codec: 'deflate' }),
    'a.avsc': JSON.stringify(schema),
  });

  test('follows paths into records, unions, maps and arrays', async () => {
    const fields = [
      ['$.id', 'Integer'],
      ['state'],
      ['at', 'Timestamp'],
      ['weight'],
      ['customer.name'],
      ['tags[a.b]'],
      ['tags[size]'],
      ['lines[1].item'],
    ];
    expect(await rowsIn(input(fields), await files())).toEqual([
      ['1', 'PAID', '1970-01-01T00:00:01.000001000Z', '0.1', 'Ann', 'red', '9', 'cup'],
      ['2', 'NEW', '1970-01-01T00:00:00.000000000Z', '2.0', null, null, null, null],
    ]);
  });

  test('gives a row for each item of [*], from every file of a folder', async () => {
    const { 'a.avro': bytes } = await files();
    const step = input([['id'], ['lines[*].item']], { dataLocation: '${DIR}/d' });
    const rows = [
      ['1', 'tea'],
      ['1', 'cup'],
      ['2', 'pot'],
    ];
    expect(await rowsIn(step, { 'd/1.avro': bytes, 'd/2.avro': bytes, 'd/notes.txt': 'x' })).toEqual([
      ...rows,
      ...rows,
    ]);
  });

  test('fits the records to an alternate schema', async () => {
    const reader = record('order', { id: 'long', lines: schema.fields[6].type, tags: schema.fields[5].type });
    reader.fields.push({ name: 'shop', type: 'string', default: 'main' });
    const step = input([['id'], ['shop']], { sourceFormat: 3, schemaLocation: '${DIR}/r.avsc' });
    expect(await rowsIn(step, { ...(await files()), 'r.avsc': JSON.stringify(reader) })).toEqual([
      ['1', 'main'],
      ['2', 'main'],
    ]);
  });

  test.each([
    [1, () => orders.map((order) => type.toString(order)).join('\n')],
    [2, () => Buffer.concat(orders.map((order) => type.toBuffer(order)))],
  ])('reads a file of datums in the format %s', async (sourceFormat, content) => {
    const step = input([['id'], ['customer.name']], { sourceFormat, schemaLocation: '${DIR}/a.avsc' });
    expect(await rowsIn(step, { ...(await files()), 'a.avro': content() })).toEqual([
      ['1', 'Ann'],
      ['2', null],
    ]);
  });

  test('reads a datum and its schema from fields, and looks up a part of a path', async () => {
    const data = type.toString(orders[0]);
    const rows = grid(
      'rows',
      ['data', 'schema', 'tag'],
      ['size', null].map((tag) => [data, JSON.stringify(schema), tag]),
    );
    const step = input([['tags[${my.tag}]']], {
      ...{
        sourceFormat: 1,
        dataLocationType: 1,
        dataLocation: 'data',
        schemaLocationType: 1,
        schemaLocation: 'schema',
      },
      passing_through_fields: true,
      lookupFields: { lookupField: { fieldName: 'tag', variableName: 'my.tag', defaultValue: 'a.b' } },
    });
    expect((await rowsIn([rows, step])).map((row) => row.slice(2))).toEqual([
      ['size', '9'],
      [null, 'red'],
    ]);
  });

  test('names the file and the cause of what it cannot read', async () => {
    const { 'a.avro': bytes } = await files();
    const errorOf = (path, content = bytes) => failure(running(input([[path]]), { 'a.avro': content }));
    expect(await errorOf('nothing')).toContain(
      'a.avro: The path nothing cannot be followed. The record has no field "nothing".',
    );
    expect(await errorOf('lines')).toContain('leads to a whole array');
    expect(await errorOf('id', bytes.subarray(0, -1))).toContain('It is damaged, or its end is missing.');
    expect(await errorOf('id', 'id\n1\n')).toContain('It is not an Avro container file.');
    const lenient = input([['nothing']], { allowNullForMissingFields: true });
    expect(await rowsIn(lenient, { 'a.avro': bytes })).toEqual([[null], [null]]);
  });

  test.each([
    { type: 'array', items: 'string' },
    { type: 'map', values: 'int' },
  ])('fails at once where a wrong schema takes a large number for the count of $type', async (items) => {
    const step = input([['items[0]']], { sourceFormat: 2, schemaLocation: '${DIR}/a.avsc' });
    const given = { 'a.avsc': JSON.stringify(record('r', { items })), 'a.avro': apache.parse('int').toBuffer(2e9) };
    expect(await failure(running(step, given))).toContain('It is damaged, or its end is missing.');
  });

  test('the older step reads a file, and sends a bad datum down its error hop', async () => {
    const older = {
      name: 'in',
      type: 'AvroInput',
      avro_fields: { avro_field: { field_name: 'weight', field_path: '$.weight', field_type: 'String' } },
    };
    const fromFile = await rowsIn({ ...older, avro_filename: '${DIR}/a.avro' }, await files());
    expect(fromFile).toEqual([['0.10000000149011612'], ['2.0']]);

    const inField = {
      avro_in_field: true,
      avro_field_name: 'data',
      json_encoded: true,
      schema_filename: '${DIR}/a.avsc',
    };
    const steps = [
      grid('rows', ['data'], [['{"id":'], [type.toString(orders[1])], [null]]),
      { ...older, ...inField },
      { name: 'bad', type: 'Dummy' },
    ];
    const error = { source_step: 'in', target_step: 'bad', is_enabled: true, codes_valuename: 'code' };
    const { rows } = await passed(
      run(ktr(steps, { step_error_handling: { error } }), { folder: scratch(await files()) }),
    );
    expect([rows.in.map((row) => row[1]), rows.bad]).toEqual([['2.0', null], [['{"id":', 'AvroInput001']]]);
  });

  test('gives the same records wherever its input is cut', async () => {
    const texts = record('text', { s: 'string' });
    const textType = apache.parse(texts);
    const encoders = {
      container: (values) => container(texts, values, { blockSize: 20 }),
      binary: (values) => Buffer.concat(values.map((value) => textType.toBuffer(value))),
      json: (values) => Buffer.from(values.map((value) => textType.toString(value)).join(' ')),
    };
    const values = fc.array(fc.stringMatching(/^[a"\\{}[\]é]{0,9}$/), { minLength: 1 });
    const encodings = fc.constantFrom('container', 'binary', 'json');
    const property = fc.asyncProperty(
      values,
      encodings,
      fc.integer({ min: 1, max: 40 }),
      async (given, encoding, size) => {
        const bytes = await encoders[encoding](given.map((s) => ({ s })));
        const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) =>
          bytes.subarray(i * size, (i + 1) * size),
        );
        const read = [];
        for await (const group of avroRecords(chunks, encoding, parseSchema(JSON.stringify(texts))))
          read.push(...group.values.map(({ s }) => s));
        expect(read).toEqual(given);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
