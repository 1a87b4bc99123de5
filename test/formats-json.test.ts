import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { DocumentReader } from '../src/formats/json/document-reader.js';
import { readingPlan } from '../src/formats/json/items.js';
import { parsePath } from '../src/formats/json/path.js';
import { jsonText } from '../src/formats/json/value.js';
import { grid, ktr, scratch } from './support/files.js';
import { fieldsOf, readWith } from './support/formats.js';
import { run } from './support/run.js';

const jsonInput = (paths, settings = {}) => ({
  type: 'JsonInput',
  file: { name: '${DIR}/in.json' },
  ignoreMissingPath: true,
  fields: fieldsOf(Object.keys(paths), (name) => ({
    path: Object.entries(paths).find(([key]) => key.split(':')[0] === name)[1],
  })),
  ...settings,
});
const read = (json, paths, settings = {}) => readWith(jsonInput(paths, settings), scratch({ 'in.json': json }));

describe('JSON input', () => {
  it('reads the same items however the text is cut', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(fc.jsonValue()),
        fc.jsonValue(),
        fc.integer({ min: 1, max: 30 }),
        async (list, other, size) => {
          const text = JSON.stringify({ before: other, a: { list }, after: other }, null, size % 2);
          const items = [];
          const reader = new DocumentReader(readingPlan([parsePath('$.a.list[*]')]), (item) => items.push(item));
          const reading = reader.readParts(Readable.from(text.match(new RegExp(`[^]{1,${size}}`, 'g'))));
          while (!(await reading.next()).done);
          expect(JSON.stringify(JSON.parse(jsonText(items)))).toBe(JSON.stringify(list));
        },
      ),
      { seed: 1 },
    ));

  it('keeps all digits, whatever the decimal symbol', async () => {
    const json = '[{"a":9007199254740993,"b":12345678901234567890.123456789,"c":0.12345678901234567}]';
    expect(await read(json, { 'a:Integer': '$[0].a', 'b:BigNumber': '$[*].b', c: '$.[*].c' })).toEqual([
      ['9007199254740993', '12345678901234567890.123456789', '0.12345678901234567'],
    ]);
  });

  it.each([
    ['$.b[?(@.n > 1 && @.t != "y")].t', ['z']],
    ['$.b[?(@.t =~ /X|Y/i)].t', ['x', 'y']],
    ["$.b[?(@.t in ['x','z'])].t", ['x', 'z']],
    ['$.b[?(@.n == $.pick)].t', ['y']],
    ['$..t', ['x', 'y', 'z']],
    ['$.b[-1:].t', ['z']],
    ["$['b'][0,2].t", ['x', 'z']],
    ['b.length()', [null]],
    ['$[?(@.b.length() == 3)].pick', ['2']],
    ['$..[0].t', ['x', 'y', 'z']],
    ['$.b[-1:2].t', ['z', 'x', 'y']],
    ['$.b[?(@.n > "1")].t', [null]],
    ['$.b[?(@.n == "1.0")].t', ['x']],
    ["$.b[?(@.t == '\\u0079')]['\\u006e']", ['2']],
    ['$.b[?(@.missing == null)].t', ['x', 'y', 'z']],
    ['$.b[?(@.missing.deeper == null)].t', [null]],
  ])('finds %s', async (path, found) => {
    const json = '{"pick":2,"b":[{"n":1,"t":"x"},{"n":2,"t":"y"},{"n":3,"t":"z"}]}';
    expect(await read(json, { v: path })).toEqual(found.map((value) => [value]));
  });

  it('streams a long list, and still sees paths that do not agree', async () => {
    const items = Array.from({ length: 20_000 }, (_, id) => ({ id, in: { name: `中${id}` } }));
    const paths = { 'id:Integer': '$[*].id', name: '$[*].in.name' };
    expect(await read(JSON.stringify(items), paths)).toEqual(items.map((item) => [String(item.id), item.in.name]));
    expect(await read(JSON.stringify([...items, { id: 0 }]), paths)).toContain('finds 20000 values');
  });

  it('gives no row for an ignored empty file', async () => {
    expect(await read('', { a: '$.a' }, { IsIgnoreEmptyFile: true })).toEqual([]);
  });

  it('names the file and line of a fault, and takes no second document', async () => {
    expect(await read('{"a":1}\n{"a":2}', { a: '$.a' })).toMatch(/in\.json: Line 2 is not valid JSON/);
  });

  it('reads the loose forms that Kettle does, and loses nothing in them', async () => {
    const json = String.raw`{a: two words , b c:'\x41\data',, c:[1,,2,], d:2024-01-05, e:7 };`;
    const paths = { a: '$.a', b: "$['b c']", c: '$.c', d: '$.d', 'e:Integer': '$.e' };
    expect(await read(json, paths)).toEqual([['two words', 'A\\data', '[1,2]', '2024-01-05', '7']]);
  });

  it.each(['{"b":1 "a":2}', '<html>', '[1],2]'])('refuses %s', async (json) => {
    expect(await read(json, { a: '$.a' })).toContain('is not valid JSON');
  });

  it('refuses a whole number that an Integer cannot hold', async () => {
    expect(await read('{"a":12345678901234567890}', { 'a:Integer': '$.a' })).toContain('Field "a"');
  });

  it('reads a URL', async () => {
    const server = createServer((_, response) => response.end('{"a":"é"}')).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
    const step = jsonInput(
      { a: '$.a' },
      { name: 'read', IsInFields: true, readurl: true, valueField: 'url', removeSourceField: true },
    );
    expect((await run(ktr([grid('in', ['url'], [[url]]), step]))).rows['read']).toEqual([['é']]);
  });
});

it('writes a file for each block of JSON', async () => {
  const { folder } = await run(
    ktr([
      grid(
        'in',
        ['n:Number', 't'],
        [
          [1, 'a/"'],
          [2, null],
          [3, 'c'],
        ],
      ),
      {
        name: 'out',
        type: 'JsonOutput',
        operation_type: 'writetofile',
        jsonBloc: 'rows',
        nrRowsInBloc: 2,
        file: { name: '${DIR}/out', extention: 'json' },
        fields: fieldsOf(['n', 't'], (element) => ({ element })),
      },
    ]),
  );
  expect(readFileSync(`${folder}/out_0.json`, 'utf8')).toBe('{"rows":[{"t":"a\\/\\"","n":1.0},{"t":null,"n":2.0}]}');
  expect(readFileSync(`${folder}/out_1.json`, 'utf8')).toBe('{"rows":[{"t":"c","n":3.0}]}');
});

it('reads a YAML list of maps as rows', async () => {
  const step = {
    type: 'YamlInput',
    file: { name: '${DIR}/in.yaml' },
    fields: fieldsOf(['id:Integer', 'y'], (path) => ({ path })),
  };
  expect(await readWith(step, scratch({ 'in.yaml': '- {id: 9007199254740993, y: n}\n- {id: 2}\n' }))).toEqual([
    ['9007199254740993', 'n'],
    ['2', null],
  ]);
});

it('reads dBase records, and sees a file that is cut short', async () => {
  const file = Buffer.concat([Buffer.alloc(64), Buffer.from('\r é  *no  ok ', 'latin1')]);
  file.set([3, 0, 0, 0, 3, 0, 0, 0, 65, 0, 4]);
  file.write('NAME', 32);
  file.set([67, 0, 0, 0, 0, 3], 43);
  const step = { type: 'XBaseInput', file_dbf: '${DIR}/in.dbf' };
  expect(await readWith(step, scratch({ 'in.dbf': file }))).toEqual([['é'], ['ok']]);
  expect(await readWith(step, scratch({ 'in.dbf': file.subarray(0, -1) }))).toContain('1 of its 3 records');
});
