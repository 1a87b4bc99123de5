import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { grid, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';
import { declared, textInput, zipOf } from './support/text.js';

async function rowsOf(step, folder, properties = {}) {
  return (await run(ktr([{ name: 'step', ...step }]), { folder, properties })).rows.step;
}

const shortNames = async (settings, folder) =>
  (await rowsOf({ type: 'GetFileNames', ...settings }, folder)).map((row) => row[1]);

test('Get file names gives as many rows as its limit', async () => {
  const folder = scratch({ 'a.txt': '', 'b.txt': '', 'C.txt': '', 'd.txt': '' });
  expect(await shortNames({ file: { name: '${DIR}', filemask: '.*txt' }, limit: 3 }, folder)).toEqual([
    'C.txt',
    'a.txt',
    'b.txt',
  ]);
});

test('Get file names looks inside a zip file, and does not follow a link round in circles', async () => {
  const folder = scratch({ 'sub/in.zip': await zipOf({ 'a.csv': '', 'deep/b.csv': '', 'c.txt': '' }) });
  symlinkSync(folder, path.join(folder, 'sub/up'));
  const deep = (name, filemask) => shortNames({ file: { name, filemask, include_subfolders: true } }, folder);
  expect(await deep('zip:${DIR}/sub/in.zip', '.*csv')).toEqual(['a.csv', 'b.csv']);
  expect(await deep('${DIR}', '.*zip')).toEqual(['in.zip']);
});

test('Get subfolder names counts the children of each folder', async () => {
  const rows = await rowsOf({ type: 'GetSubFolders', file: { name: '${DIR}' } }, scratch({ 'a/b/1': '', 'a/2': '' }));
  expect(rows.map((row) => [row[1], row[9]])).toEqual([
    ['a', '2'],
    ['b', '1'],
  ]);
});

test('Get files rows count finds a CRLF that chunks split', async () => {
  const step = {
    type: 'GetFilesRowsCount',
    file: { name: '${DIR}/in' },
    rowseparator_format: 'CRLF',
    smartCount: true,
  };
  expect(await rowsOf(step, scratch({ in: 'a\r\nb\nc\r\nd' }), { SAMOVAR_CHUNK_BYTES: '2' })).toEqual([['3']]);
});

test('Fixed file input names a line that is too short', async () => {
  const field = declared(['a', 'b']).field.map((each) => ({ ...each, width: 2 }));
  const step = { name: 'read', type: 'FixedInput', filename: '${DIR}/in', line_feed: true, fields: { field } };
  const { log } = await run(ktr([step]), { folder: scratch({ in: 'aabb\ncc\neeff\n' }) });
  expect(log).toMatch(/in:2: The line is not 4 bytes wide/);
});

test('Fixed file input and Get files rows count take a last Ctrl-Z for no row', async () => {
  const folder = scratch({ in: 'aa\r\nb\x1a\r\n\x1a' });
  const fixed = {
    type: 'FixedInput',
    filename: '${DIR}/in',
    line_feed: true,
    fields: { field: { name: 'a', type: 'String', width: 2 } },
  };
  const count = {
    type: 'GetFilesRowsCount',
    file: { name: '${DIR}/in' },
    rowseparator_format: 'CRLF',
    smartCount: true,
  };
  expect([await rowsOf(fixed, folder), await rowsOf(count, folder)]).toEqual([[['aa'], ['b\x1a']], [['2']]]);
});

const propertyInput = (settings = {}) => ({
  type: 'PropertyInput',
  file: { name: '${DIR}/file' },
  fields: { field: ['key', 'value'].map((name) => ({ name, column: name })) },
  ...settings,
});

test('properties written and read back are the same', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'a =:#!\\\n\té中😀'), maxLength: 5 }).map((each) => `${each}x`);
  const pairs = fc.uniqueArray(fc.tuple(text, text), { minLength: 1, selector: ([key]) => key });
  const output = {
    name: 'write',
    type: 'PropertyOutput',
    keyfield: 'k',
    valuefield: 'v',
    comment: 'one\ntwo',
    file: { name: '${DIR}/file' },
  };
  const property = fc.asyncProperty(pairs, async (given) => {
    const { folder } = await run(ktr([grid('in', ['k', 'v'], given), output]));
    expect(new Map(await rowsOf(propertyInput(), folder))).toEqual(new Map(given));
  });
  await fc.assert(property, { seed: 7, numRuns: 50 });
});

test("properties are read and written in the order of Java's Properties", async () => {
  const keys = 'host port user password name url driver schema pool.min pool.max timeout retries mode zone Aa BB';
  const inJava = 'schema Aa BB pool.min url timeout mode retries password driver port zone host name pool.max user';
  const folder = scratch({ file: keys.replaceAll(' ', '\n') });
  expect((await rowsOf(propertyInput(), folder)).map(([key]) => key).join(' ')).toBe(inJava);
  const output = {
    name: 'write',
    type: 'PropertyOutput',
    keyfield: 'k',
    valuefield: 'k',
    file: { name: '${DIR}/out' },
  };
  await run(
    ktr([
      grid(
        'in',
        ['k'],
        keys.split(' ').map((key) => [key]),
      ),
      output,
    ]),
    { folder },
  );
  expect(
    readFileSync(path.join(folder, 'out'), 'utf8')
      .match(/^[\w.]+/gm)
      ?.join(' '),
  ).toBe(inJava);
});

test('an INI value may refer to another', async () => {
  const folder = scratch({ file: '\uFEFF[a]\r\nhost = db\r\n; note\r\n[b]\r\nurl: ${a/host}/${other}\r\n' });
  expect(await rowsOf(propertyInput({ file_type: 'ini', section: 'b' }), folder)).toEqual([['url', 'db/${other}']]);
});

test('a cube file keeps every type, and one cut short is an error', async () => {
  const fields = [
    's',
    'i:Integer',
    'n:Number',
    'b:BigNumber',
    'd:Date:yyyy',
    't:Timestamp',
    'f:Boolean',
    'x:Binary',
    'a:Internet Address',
  ];
  const values = ['é', '9007199254740993', '1.5', '1.25', '1960', '1969-12-31 23:59:59.123456789', 'Y', 'ab', '::1'];
  const file = { name: '${DIR}/cube' };
  const { folder, rows } = await run(
    ktr([grid('in', fields, [values, values.map(() => null)]), { name: 'write', type: 'CubeOutput', file }]),
  );
  expect(await rowsOf({ type: 'CubeInput', file }, folder, { SAMOVAR_CHUNK_BYTES: '7' })).toEqual(rows.in);
  const cube = path.join(folder, 'cube');
  writeFileSync(cube, gzipSync(gunzipSync(readFileSync(cube)).subarray(0, -2)));
  expect((await run(ktr([{ name: 'read', type: 'CubeInput', file }]), { folder })).log).toMatch(
    /cube: It ends in the middle of a row/,
  );
});

const filePairs = (folder, pairs) =>
  grid(
    'in',
    ['from', 'to'],
    pairs.map((pair) => pair.map((name) => path.join(folder, name))),
  );

test('Text file input reads a zip file inside another', async () => {
  const folder = scratch({ 'outer.zip': await zipOf({ 'inner.zip': await zipOf({ 'a.txt': 'one\n' }) }) });
  const file = { name: 'zip:${DIR}/outer.zip!/inner.zip', type: 'CSV', compression: 'Zip' };
  const step = {
    name: 'in',
    type: 'TextFileInput',
    separator: ';',
    file,
    fields: { field: { name: 's', type: 'String' } },
  };
  const { rows, log } = await run(ktr([step]), { folder });
  expect(rows.in, log).toEqual([['one']]);
});

test('Zip file adds to an archive, and deletes no source that it could not add', async () => {
  const folder = scratch({ 'a.txt': '1', 'b.txt': '2', 'sub/a.txt': '3' });
  const settings = {
    sourcefilenamefield: 'from',
    targetfilenamefield: 'to',
    overwritezipentry: true,
    operation_type: 'delete',
  };
  const sources = ['a.txt', 'b.txt', 'sub/a.txt'];
  await run(
    ktr([
      filePairs(
        folder,
        sources.map((name) => [name, 'all.zip']),
      ),
      { name: 'zip', type: 'ZipFile', ...settings },
    ]),
    { folder },
  );
  expect(sources.map((name) => existsSync(path.join(folder, name)))).toEqual([false, false, true]);
  const load = { type: 'LoadFileInput', file: { name: 'zip:${DIR}/all.zip' }, fields: declared(['content']) };
  expect(await rowsOf(load, folder)).toEqual([['1'], ['2']]);
});

test('Change file encoding can write over its source', async () => {
  const folder = scratch({ file: 'aé€' });
  const step = {
    name: 'change',
    type: 'ChangeFileEncoding',
    filenamefield: 'from',
    targetfilenamefield: 'to',
    targetencoding: 'ISO-8859-1',
  };
  await run(ktr([filePairs(folder, [['file', 'file']]), step]), { folder, properties: { SAMOVAR_CHUNK_BYTES: '1' } });
  expect(readFileSync(path.join(folder, 'file'), 'latin1')).toBe('aé?');
});

test.each([
  ['ChangeFileEncoding', { filenamefield: 'from', targetencoding: 'UTF-8' }, 'from'],
  ['ProcessFiles', { sourcefilenamefield: 'from' }, null],
  ['ZipFile', { sourcefilenamefield: 'from' }, null],
])('%s names the same error field, whatever is wrong with a row', async (type, settings, blamed) => {
  const folder = scratch({ here: '' });
  const pairs = [
    [path.join(folder, 'missing'), path.join(folder, 'new')],
    [path.join(folder, 'here'), null],
  ];
  const steps = [
    grid('in', ['from', 'to'], pairs),
    { name: 'step', type, targetfilenamefield: 'to', ...settings },
    { name: 'bad', type: 'Dummy' },
  ];
  const error = { source_step: 'step', target_step: 'bad', is_enabled: true, fields_valuename: 'field' };
  const { rows } = await run(ktr(steps, { step_error_handling: { error } }), { folder });
  expect(rows.bad.map((row) => row[2])).toEqual([blamed, blamed]);
});

test('Load file content has no additional field for the size', async () => {
  const load = { type: 'LoadFileInput', file: { name: '${DIR}/a.txt' }, fields: declared(['content']) };
  const additional = { sizeFieldName: 'size', extensionFieldName: 'extension' };
  expect(await rowsOf({ ...load, ...additional }, scratch({ 'a.txt': 'x' }))).toEqual([['x', 'txt']]);
});

test('Text file input adds even a bad file that it skips to the result, as Kettle does', async () => {
  const folder = scratch({ 'a.gz': 'not gzip', 'b.gz': gzipSync('s\nx\n') });
  const file = { name: ['${DIR}/a.gz', '${DIR}/b.gz'], compression: 'GZip' };
  const { result } = await run(ktr([textInput(['s'], { file, error_ignored: true, skip_bad_files: true })]), {
    folder,
  });
  expect([...result.files.keys()].map((name) => path.basename(name))).toEqual(['a.gz', 'b.gz']);
});

test('a percent sign is not escaped in a URI field', async () => {
  const folder = scratch({ '5%.txt': '' });
  const [row] = await rowsOf({ type: 'GetFileNames', file: { name: '${DIR}/5%.txt' } }, folder);
  expect(row.at(-2)).toBe(`file://${folder}/5%.txt`);
});

test.each([
  ['copy', ['b']],
  ['move', []],
])('as in Kettle, a %s by Process files gives the result files %j', async (operation_type, names) => {
  const folder = scratch({ a: '' });
  const fields = { sourcefilenamefield: 'from', targetfilenamefield: 'to' };
  const step = { name: 'process', type: 'ProcessFiles', operation_type, addresultfilenames: true, ...fields };
  const { result } = await run(ktr([filePairs(folder, [['a', 'b']]), step]), { folder });
  expect([...result.files.keys()].map((name) => path.basename(name))).toEqual(names);
});

test.each([
  ['UTF-16LE', 'fffe6100'],
  ['UTF-16', 'feff0061'],
  ['ISO-8859-1', '61'],
])('Change file encoding to %s writes a marked file as %s', async (targetencoding, hex) => {
  const folder = scratch({ a: '\ufeffa' });
  const step = {
    name: 'change',
    type: 'ChangeFileEncoding',
    filenamefield: 'from',
    targetfilenamefield: 'to',
    targetencoding,
  };
  await run(ktr([filePairs(folder, [['a', 'b']]), step]), { folder });
  expect(readFileSync(path.join(folder, 'b'), 'hex')).toBe(hex);
});

test.each(['15', '25', '0d25', '0a'])('Fixed file input passes over the line end %s in EBCDIC', async (end) => {
  const folder = scratch({ file: Buffer.from(`c1c2${end}c3c4${end}`.repeat(9), 'hex') });
  const fields = { field: { name: 'a', type: 'String', width: 2 } };
  const step = { type: 'FixedInput', filename: '${DIR}/file', line_feed: true, encoding: 'IBM037', fields };
  expect((await rowsOf(step, folder, { SAMOVAR_CHUNK_BYTES: '1' })).join('')).toBe('ABCD'.repeat(9));
});
