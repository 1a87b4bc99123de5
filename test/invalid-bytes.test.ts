import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { charsetNamed } from '../src/values/charset.js';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { fieldsOf } from './support/formats.js';
import { command, run } from './support/run.js';
import { csvInput, declared, textInput, textOutput } from './support/text.js';

const latin1 = (text) => Buffer.from(text, 'latin1');
const file = { name: '${DIR}/in.txt' };
const names = ['id', 'name'];
const select = (fields) => ({ name: 'select', type: 'SelectValues', fields });
const dropsName = select({ remove: { name: 'name' } });
const REPLACES = { SAMOVAR_REPLACE_INVALID_BYTES: 'Y' };

async function copy(steps, content, options = {}, rest = {}) {
  const [reader, ...later] = steps;
  const source = ktr([{ name: 'read', ...reader }, ...later, textOutput({ header: false })], rest);
  const seen = await run(source, { folder: scratch({ 'in.txt': content }), ...options });
  return { ...seen, written: seen.ok ? readFileSync(path.join(seen.folder, 'out.txt'), 'utf8') : undefined };
}

function dbase(rows) {
  const header = Buffer.alloc(97);
  header.writeUInt32LE(rows.length, 4);
  header.writeUInt16LE(97, 8);
  header.writeUInt16LE(9, 10);
  for (const [i, name] of names.entries()) header.write(`${name.padEnd(11, '\0')}C\0\0\0\0\x04`, 32 + 32 * i, 'latin1');
  header[96] = 0x0d;
  return Buffer.concat([header, latin1(rows.map((row) => ` ${row.map((cell) => cell.padEnd(4)).join('')}`).join(''))]);
}

const CSV = 'id;naïme\r\n1;a\r\n2;Zoë\r\n';
const FIXED = 'ïïïïï\n1 a  \n2 Zoë\n';
const paths = fieldsOf(names, (path) => ({ path }));
const keyAndValue = fieldsOf(names, (name) => ({ column: name === 'id' ? 'key' : 'value' }));
const fixedFields = fieldsOf(names, (name) => ({
  trim_type: 'right',
  position: name === 'id' ? 0 : 2,
  length: name === 'id' ? 2 : 3,
  width: name === 'id' ? 2 : 3,
}));
const fixedText = (length) => ({
  ...textInput([], { file: { type: 'Fixed' }, encoding: 'UTF-8', length }),
  fields: fixedFields,
});

describe.each([
  ['CSV input', csvInput(names), CSV],
  ['lazy CSV input', csvInput(names, { lazy_conversion: true }), CSV],
  ['gzip CSV input', csvInput(names, { type: 'ParallelGzipCsvInput' }), gzipSync(latin1(CSV))],
  ['Text file input', textInput(names), CSV],
  ['Text file input, with an escape', textInput(names, { escapechar: '\\' }), CSV],
  ['Text file input, by lines', textInput(names, { limit: 9 }), CSV],
  ['the old Text file input', textInput(names, { type: 'OldTextFileInput' }), CSV],
  ['Text file input of widths in characters', fixedText('Characters'), FIXED],
  ['Text file input of widths in bytes', fixedText('Bytes'), FIXED],
  [
    'Fixed file input',
    { type: 'FixedInput', filename: file.name, header: true, line_feed: true, fields: fixedFields },
    FIXED,
  ],
  [
    'JSON input',
    { type: 'JsonInput', file, fields: fieldsOf(names, (name) => ({ path: `$[*].${name}` })) },
    '[{"id":1,"name":"a",\n"ï":"ï"},\n{"id":2,"name":"Zoë"}]',
  ],
  ['YAML input', { type: 'YamlInput', file, fields: paths }, '# ï\n- {id: 1, name: a}\n- {id: 2, name: Zoë}\n'],
  ['Property input', { type: 'PropertyInput', file, fields: keyAndValue }, '\xef\xbb\xbf# ï\n1=a\n2=Zoë\n'],
  [
    'Property input of INI',
    { type: 'PropertyInput', file_type: 'ini', file, fields: keyAndValue },
    '; ï\n1=a\n2=Zoë\n',
  ],
  [
    'XBase input',
    { type: 'XBaseInput', file_dbf: file.name, charset_name: 'UTF-8' },
    dbase([
      ['1', 'a'],
      ['2', 'Zoë'],
    ]),
  ],
])('%s', (kind, step, text) => {
  const content = typeof text === 'string' ? latin1(text) : text;
  const place = kind === 'XBase input' ? 'in.txt: Record 2: ' : 'in.txt:3: ';
  const ways = [{}, { watch: false }, { properties: { SAMOVAR_CHUNK_BYTES: '3' } }];

  test('fails at a kept value with invalid bytes', async () => {
    for (const options of ways)
      expect((await copy([step], content, options)).log).toMatch(
        new RegExp(`${place}.*Field "name": The text is not valid UTF-8`),
      );
  });

  test('passes those of a header, a comment or a dropped field', async () => {
    for (const options of ways)
      expect((await copy([step, dropsName], content, options)).written).toMatch(/^1 *\n2 *\n$/);
  });

  test('reads on as Kettle does if asked to', async () => {
    expect((await copy([step], content, { properties: REPLACES })).written).toMatch(/2 *;Zo\ufffd/);
  });
});

test.each([
  ['windows-1252', '81'],
  ['US-ASCII', 'e9'],
  ['Shift_JIS', '8740'],
  ['GBK', '80'],
  ['GB18030', '8431a530'],
  ['UTF-16LE', '00d8'],
  ['UTF-32BE', '00110000'],
])('%s has no character %s, and a U+FFFD that is written out is one', async (encoding, hex) => {
  const { encode } = charsetNamed(encoding);
  const holdsIt = /UTF|18030/.test(encoding);
  const good = encode(`id;name\n1;${holdsIt ? '\ufffd' : 'a'}\n2;x`);
  for (const step of [csvInput(names, { encoding }), textInput(names, { encoding, limit: 9 })]) {
    expect((await copy([step], good)).written).toBe(`1;${holdsIt ? '\ufffd' : 'a'}\n2;x\n`);
    const { log } = await copy([step], Buffer.concat([good, Buffer.from(hex, 'hex'), encode('\n')]));
    expect(log).toContain(`in.txt:3: Field "name": The text is not valid ${encoding}.`);
  }
});

const errorHop = (target) => ({
  error: { source_step: 'read', target_step: target, is_enabled: true, descriptions_valuename: 'why' },
});

test('the same rows take the error hop, with their lines, on any thread', async () => {
  const lines = Array.from(
    { length: 300 },
    (_, i) => `${i};${i % 100 === 50 ? 'é' : '\xef\xbf\xbd'};${i % 7 ? '' : 'é'}`,
  );
  const steps = [
    csvInput([...names, 'note'], { header: false, filename: 'in.txt' }),
    select({ field: names.map((name) => ({ name })) }),
    textOutput({ header: false, file: { name: 'out.txt' } }),
    textOutput({ name: 'bad', header: false, file: { name: 'bad.txt' }, fields: declared(['id', 'name', 'why']) }),
  ];
  const hops = [
    ['read', 'select'],
    ['select', 'write'],
    ['read', 'bad'],
  ];
  const source = ktr(steps, { hops, step_error_handling: errorHop('bad') });
  const cwd = scratch({ 'in.txt': latin1(lines.join('\r\n')), 'main.ktr': source });
  for (const env of [{}, { SAMOVAR_FORCE_THREADS: 'Y', SAMOVAR_CHUNK_BYTES: '33' }]) {
    expect((await command('pan', ['-file=main.ktr'], { cwd, env })).code).toBe(0);
    expect(readFileSync(path.join(cwd, 'out.txt'), 'utf8').match(/^\d+;\ufffd$/gm)).toHaveLength(297);
    const rejected = readFileSync(path.join(cwd, 'bad.txt'), 'utf8').matchAll(/^(\d+);;.*in\.txt:(\d+): /gm);
    expect([...rejected].map(([, id, line]) => `${id} at ${line}`)).toEqual(['50 at 51', '150 at 151', '250 at 251']);
  }
});

test('Text file input treats invalid bytes as it does other errors, and a filtered line has none', async () => {
  const content = latin1('id;name\n1;a\n2;é\n');
  const ignores = { error_ignored: true, error_fields_field: 'bad' };
  expect((await copy([textInput(names, ignores)], content)).written).toBe('1;a;\n2;;name\n');
  const filters = { filter: { filter_string: '2;', filter_position: 0 } };
  expect((await copy([textInput(names, { filters })], content)).written).toBe('1;a\n');
  expect((await copy([textInput(['id'])], content)).written).toBe('1\n2\n');
});

test('a width in bytes that cuts a character fails the row', async () => {
  expect((await copy([fixedText('Bytes')], 'head\n1 Zo€\n')).log).toContain('in.txt:2: Field "name"');
});

test.each([
  [
    'is renamed and then removed',
    [select({ field: [{ name: 'id' }, { name: 'name', rename: 'x' }], remove: { name: 'x' } })],
    true,
  ],
  ['is dropped after a sort', [{ name: 'sort', type: 'SortRows', fields: { field: { name: 'id' } } }, dropsName], true],
  [
    'is dropped after it is sorted by',
    [{ name: 'sort', type: 'SortRows', fields: { field: { name: 'name' } } }, dropsName],
    false,
  ],
  ['is renamed', [select({ meta: { name: 'name', rename: 'x' } })], false],
  [
    'loses its name to a field that is removed',
    [select({ field: { name: 'id', rename: 'name' }, select_unspecified: true, remove: { name: 'name' } })],
    false,
  ],
])('a field that %s', async (_, steps, passes) => {
  expect((await copy([csvInput(names), ...steps], latin1(CSV))).ok).toBe(passes);
});

test('where nothing is written, the rows at the end are kept', async () => {
  const folder = scratch({ 'in.txt': latin1(CSV) });
  for (const watch of [true, false]) expect((await run(ktr([csvInput(names)]), { folder, watch })).ok).toBe(false);
});

test('a whole file that is loaded or converted must be valid', async () => {
  const folder = scratch({ 'in.txt': latin1(CSV.replace('ï', '')) });
  const load = { name: 'load', type: 'LoadFileInput', file, fields: declared(['text']) };
  const change = {
    name: 'change',
    type: 'ChangeFileEncoding',
    filenamefield: 'a',
    targetfilenamefield: 'b',
    targetencoding: 'UTF-8',
  };
  const files = grid('in', ['a', 'b'], [[`${folder}/in.txt`, `${folder}/out.txt`]]);
  for (const source of [ktr([load]), ktr([files, change])]) {
    expect((await run(source, { folder })).log).toMatch(/in\.txt:3: .*not valid UTF-8/);
    expect((await run(source, { folder, properties: REPLACES })).ok).toBe(true);
  }
  expect(readFileSync(path.join(folder, 'out.txt'))).toEqual(Buffer.from('id;name\r\n1;a\r\n2;Zo\ufffd\r\n'));
});

test.each([
  ['SQL', { connection: 'db', sqlfromfile: true, sqlfilename: file.name }, "-- é\nSELECT /* é */ 1;\nSELECT '-- x';"],
  ['SET_VARIABLES', { filename: file.name, file_variable_type: 'CURRENT_JOB' }, '# é\na=1\nb=x'],
])('the file of the %s entry may have invalid bytes only in comments', async (type, settings, text) => {
  const folder = scratch({ 'in.txt': latin1(text) });
  const connection = { name: 'db', type: 'SQLITE', database: `${folder}/db.sqlite` };
  const source = kjb([{ name: 'entry', type, ...settings }], { connection });
  expect((await run(source, { folder })).ok).toBe(true);
  writeFileSync(path.join(folder, 'in.txt'), latin1(text.replace('x', 'é')));
  expect((await run(source, { folder })).log).toContain('in.txt:3: The text is not valid UTF-8');
  expect((await run(source, { folder, properties: REPLACES })).ok).toBe(true);
});
