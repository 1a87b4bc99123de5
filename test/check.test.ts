import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { check } from '../src/index.js';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { command } from './support/run.js';

const output = (name) => ({ name: 'write', type: 'TextFileOutput', file: { name } });
const runs = (name) => ({ name, type: 'TRANS', filename: `\${Internal.Entry.Current.Directory}/${name}` });
const query = (name, sql = 'SELECT 1') => ({ name, type: 'TableInput', connection: 'db', sql, variables_active: true });
const db = {
  name: 'db',
  type: 'POSTGRESQL',
  server: 'nowhere.invalid',
  database: 'shop',
  password: 'Encrypted 2be98afc86aa7f2e4bb18bd63c99dbdde',
};
const source = grid('in', ['id'], [['1']]);

async function checked(files, options = {}) {
  const report = await check(scratch(files), options);
  return Object.fromEntries(report.files.map((file) => [path.basename(file.path), file]));
}

const codesOf = ({ findings }) => findings.map(({ code }) => code).filter((code) => code !== 'differs-from-kettle');

test.each([
  ['ready', [], ktr([source, output('out')])],
  ['invalid', ['invalid-file'], '<transformation>'],
  ['unsupported', ['unsupported-type'], ktr([{ name: 'x', type: 'Unheard' }])],
  ['unsupported', ['unsupported-setting'], ktr([source, output('hdfs://cluster/out')])],
  ['unsupported', ['unsupported-setting'], ktr([query('q')], { connection: { name: 'db', type: 'PALO' } })],
  ['ready', [], ktr([{ name: 'in', type: 'GetFileNames', file: { name: 'zip:file:///a.zip!/a.csv' } }])],
  ['unsupported', ['unsupported-setting'], ktr([source, output('zip:/a.zip!/out')])],
  ['needs-setup', ['missing-variable'], ktr([source, output('${OUT}/a')])],
  ['needs-setup', ['windows-path'], ktr([source, output('C:\\data\\out')])],
  [
    'needs-setup',
    ['windows-path'],
    kjb([
      { name: 'copy', type: 'COPY_FILES', fields: { field: { source_filefolder: 'EMPTY_SOURCE_URL-0-C:\\data' } } },
    ]),
  ],
  ['needs-setup', ['missing-connection'], ktr([query('q')])],
  ['needs-setup', ['broken-hop'], ktr([source], { hops: [['in', 'gone']] })],
  ['needs-setup', ['missing-variable', 'stored-password'], ktr([query('q', "SELECT '${DAY}'")], { connection: db })],
  [
    'needs-setup',
    ['missing-field'],
    ktr([source, { name: 'pick', type: 'SelectValues', fields: { field: { name: 'other' } } }]),
  ],
])('a file is %s with %j', async (status, codes, text) => {
  const file = (await checked({ 'a.ktr': text }))['a.ktr'];
  expect([file.status, codesOf(file)]).toEqual([status, codes]);
  expect(JSON.stringify(file)).not.toMatch(/2be98afc/);
});

const stylesheet = (body) =>
  `<xsl:stylesheet version="2.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"><xsl:template match="never">${body}</xsl:template></xsl:stylesheet>`;
const beside = (name) => `\${Internal.Entry.Current.Directory}/${name}`;
const xslt = { type: 'XSLT', fieldname: 'id', resultfieldname: 'out', xslfilename: beside('x') };
const js = (script) => ({ type: 'ScriptValueMod', compatible: false, script });
const workbook = (extention) => ({
  type: 'TypeExitExcelWriterStep',
  file: { name: 'out', extention, sheetname: 'Sheet1' },
  template: { enabled: true, filename: beside('x') },
});
const inject = (key) => ({
  type: 'MetaInject',
  filename: beside('x.ktr'),
  mappings: {
    mapping: { target_step_name: 'write', target_attribute_key: key, source_step: 'in', source_field: 'id' },
  },
});
const [REFUSED, UNKNOWN] = ['unsupported-setting', 'known-only-at-run-time'];

test.each([
  ['a stylesheet of XSLT 1.0', [], xslt, stylesheet('<a b="{name()}"><xsl:value-of select="key(1, 2)"/></a>')],
  ['a later instruction', [REFUSED], xslt, stylesheet('<a><xsl:for-each-group select="."/></a>')],
  ['a later function', [REFUSED], xslt, stylesheet('<a b="{upper-case(.)}"/>')],
  ['later syntax', [REFUSED], xslt, stylesheet('<xsl:if test="if (a) then b else c"/>')],
  ['a stylesheet that is not there', [UNKNOWN], xslt],
  ['a stylesheet from a field', [UNKNOWN], { ...xslt, xslfilefielduse: true, xslfilefield: 'id' }, stylesheet('')],
  ['a template that is not there', [UNKNOWN], workbook('xlsx')],
  ['a template that is no workbook', ['bad-setting'], workbook('xls'), 'text'],
  ['an XPath function', [REFUSED], { type: 'getXMLData', loopxpath: '/a[document("(")]' }],
  ['a Unicode block', [REFUSED], js('id.match("\\\\p{InOgham}")')],
  [
    "a script's own methods",
    [],
    js('var o = { f: function () {} }; o.g = o.f; o.f(); o.g(id.trim().concat([].sort()))'),
  ],
  ['eval', [UNKNOWN], js('eval(id)')],
  ['an unheard-of method', [UNKNOWN], js('row[0].toInstantly()')],
  ['a known method with other arguments', [UNKNOWN], js('row[0].getTimeZone(1, 2)')],
  ['a computed class', [UNKNOWN], js('new Packages.java.util[id]()')],
  ['a loaded script', [REFUSED], js('LoadScriptFile("DIR/x")'), 'new java.net.Socket()'],
  ['a script that is loaded by a field', [UNKNOWN], js('LoadScriptFile(id)')],
  ['a method of a field in Java', [REFUSED], { type: 'JavaFilter', condition: 'id.isDirectory()' }],
  ['an injected name', [], inject('FILENAME')],
  ['an injected option', [UNKNOWN], inject('ENCODING')],
  ['an unknown injection key', [REFUSED], inject('UNHEARD')],
])('check foresees %s', async (_, codes, step, content = undefined) => {
  const folder = scratch({ 'x.ktr': ktr([source, output('out')]), ...(content && { x: content }) });
  const file = path.join(folder, 'a.ktr');
  writeFileSync(file, ktr([source, { name: 'step', ...step }]).replace('DIR', folder));
  expect([...new Set(codesOf((await check(file)).files[0]))]).toEqual(codes);
});

test('an option that a job sets is in doubt, and a slave server needs a queue', async () => {
  const set = { name: 'set', type: 'SET_VARIABLES', fields: { field: { variable_name: 'CODE', variable_value: 'x' } } };
  const files = await checked({
    'a.kjb': kjb([set, { ...runs('a.ktr'), slave_server_name: 'far' }]),
    'a.ktr': ktr([source, { name: 'keep', type: 'JavaFilter', condition: '${CODE}' }]),
  });
  expect(codesOf(files['a.ktr'])).toEqual([UNKNOWN]);
  expect([files['a.kjb'].status, codesOf(files['a.kjb'])]).toEqual([
    'needs-setup',
    ['needs-queue', 'child-needs-setup'],
  ]);
});

test('a merge of unsorted rows is noted', async () => {
  const join = {
    name: 'join',
    type: 'MergeJoin',
    join_type: 'INNER',
    step1: 'a',
    step2: 'b',
    keys_1: { key: 'id' },
    keys_2: { key: 'id' },
  };
  const steps = [query('a', 'SELECT id FROM t ORDER BY id'), query('b'), join];
  const { findings } = (
    await checked({
      'a.ktr': ktr(steps, {
        hops: [
          ['a', 'join'],
          ['b', 'join'],
        ],
        connection: db,
      }),
    })
  )['a.ktr'];
  expect(findings.filter(({ code }) => code === 'unsorted-input')).toMatchObject([
    { step: 'join', message: expect.stringContaining('"b"') },
  ]);
});

test('a job is no readier than its children, and supplies their variables', async () => {
  const set = {
    name: 'set',
    type: 'SET_VARIABLES',
    fields: { field: { variable_name: 'OUT', variable_value: 'x', variable_type: 'CURRENT_JOB' } },
  };
  const files = await checked({
    'good.kjb': kjb([set, runs('a.ktr')]),
    'bad.kjb': kjb([runs('b.ktr'), runs('gone.ktr')]),
    'a.ktr': ktr([source, output('${OUT}/a')]),
    'b.ktr': ktr([{ name: 'x', type: 'Unheard' }]),
  });
  expect(files).toMatchObject({
    'good.kjb': { status: 'ready' },
    'a.ktr': { status: 'ready' },
    'bad.kjb': { status: 'unsupported' },
  });
  expect(codesOf(files['bad.kjb'])).toEqual(['unsupported-child', 'missing-child']);
});

test('the command lists what to supply, and supplying it makes the file ready', async () => {
  const cwd = scratch({ 'a.ktr': ktr([query('q'), output('C:\\data\\${NAME}')]) });
  const first = await command('samovar', ['check', '.', '--starter-env', 'starter.env'], { cwd });
  expect(first.code).toBe(0);
  expect(first.stdout).toMatch(/Variables to supply:\n +1 file +NAME[^]*1 file, 0% ready/);
  expect(readFileSync(path.join(cwd, 'starter.env'), 'utf8')).toMatch(/# NAME=\n.*C:\\data=/);
  const supplied = ['--var', 'NAME=x', '--map-path', 'C:\\data=.', '--connection', 'db=sqlite:x.db', '--json'];
  expect(JSON.parse((await command('samovar', ['check', '.', ...supplied], { cwd })).stdout).files).toMatchObject([
    { path: 'a.ktr', status: 'ready' },
  ]);
  expect((await command('samovar', ['check', '.', '--connection', 'db=jdbc:palo://x'], { cwd })).code).toBe(1);
});

test('a cube file is read as far as its layout', async () => {
  // One field, a String with indexed storage.
  const folder = scratch({ indexed: gzipSync(Buffer.from([0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 2])) });
  const reading = (name) => ktr([{ name: 'read', type: 'CubeInput', file: { name: path.join(folder, name) } }]);
  const files = await checked({ 'a.ktr': reading('indexed'), 'b.ktr': reading('missing') });
  expect([files['a.ktr'].status, files['b.ktr'].status]).toEqual(['unsupported', 'needs-setup']);
});

test('check warns of hops that bring different fields, unless the step takes any', async () => {
  const warnings = async (fields, step) => {
    const hops = ['in', 'other'].map((from) => [from, step.name]);
    const { findings } = (await checked({ 'a.ktr': ktr([source, grid('other', fields, []), step], { hops }) }))[
      'a.ktr'
    ];
    return findings.filter(({ subject }) => subject === 'Hops with different fields').map((each) => each.step);
  };
  expect(await warnings(['id:Integer'], output('out'))).toEqual(['write']);
  expect(await warnings(['id'], output('out'))).toEqual([]);
  expect(await warnings(['id:Integer'], { name: 'end', type: 'Dummy' })).toEqual([]);
});
