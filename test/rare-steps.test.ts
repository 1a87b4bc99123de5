import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ldifRecords } from '../src/formats/ldif.js';
import { check } from '../src/index.js';
import { contentOf, grid, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';
import { script } from './support/scripts.js';
import { rowsOf } from './support/steps.js';

const pairs = grid('in', ['a', 'b'], [['x', 'é']]);

describe('without Hadoop', () => {
  test('a mapper passes on its rows as a key and a value', async () => {
    const input = { name: 'enter', type: 'HadoopEnterPlugin' };
    const output = { name: 'exit', type: 'HadoopExitPlugin', outkeyfieldname: 'b', outvaluefieldname: 'a' };
    const file = {
      name: 'write',
      type: 'HadoopFileOutputPlugin',
      separator: ';',
      header: true,
      file: { name: '${DIR}/out.txt' },
    };
    const { folder } = await run(ktr([pairs, input, output, file]));
    expect(contentOf(folder)).toBe('outKey;outValue\né;x\n');
  });

  test('a plain path is read only if it is on no cluster', async () => {
    const reading = (source_configuration_name) => ({
      name: 'read',
      type: 'HadoopFileInputPlugin',
      separator: ';',
      file: { name: '${DIR}/in.txt', source_configuration_name, type: 'CSV' },
      fields: { field: { name: 'a', type: 'String' } },
    });
    const folder = scratch({ 'in.txt': 'x\n' });
    expect((await run(ktr([reading('LOCAL-SOURCE-FILE-0')]), { folder })).rows.read).toEqual([['x']]);
    expect((await run(ktr([reading('lake')]), { folder })).log).toContain('A path on the Hadoop cluster "lake"');
  });
});

describe('cryptography', () => {
  const crypt = (operation_type, messageField, more) => ({
    name: operation_type,
    type: 'SymmetricCryptoTrans',
    operation_type,
    messageField,
    resultfieldname: operation_type,
    ...more,
  });

  test("AES gives FIPS 197's example", async () => {
    const secretKey = '000102030405060708090a0b0c0d0e0f';
    const step = crypt('decrypt', 'a', {
      algorithm: 'AES',
      schema: 'AES/ECB/NoPadding',
      secretKey,
      outputResultAsBinary: true,
    });
    const shown = script('var out = javax.xml.bind.DatatypeConverter.printHexBinary(decrypt)', ['out']);
    const { rows } = await run(ktr([grid('in', ['a'], [['69c4e0d86a7b0430d8cdb78070b4c55a']]), step, shown]));
    expect(rows.js[0][2]).toBe('00112233445566778899AABBCCDDEEFF');
  });

  test.each([
    ['DES', 56, 16],
    ['DESede', 112, 48],
    ['AES', 256, 64],
  ])('a generated %s key of %i bits encrypts and decrypts', async (algorithm, secretKeyLen, digits) => {
    const fields = { field: { algorithm, secretKeyLen, secretKeyCount: 2 } };
    const keys = { name: 'keys', type: 'SecretKeyGenerator', secretKeyFieldName: 'key', fields };
    const keyed = { algorithm, secretKeyInField: true, secretKeyField: 'key' };
    const { rows } = await run(ktr([pairs, keys, crypt('encrypt', 'b', keyed), crypt('decrypt', 'encrypt', keyed)]));
    expect(rows.decrypt.map(([, , key, , plain]) => [key.length, plain])).toEqual(Array(2).fill([digits, 'é']));
    expect(rows.decrypt[0][3]).not.toBe(rows.decrypt[1][3]);
  });
});

test.each([
  [{ type: 'TextFileOutput', separator: ';', header: true }, 'x;é\n'],
  [
    {
      type: 'JsonOutput',
      operation_type: 'writetofile',
      jsonBloc: 'data',
      fields: { field: { name: 'b', element: 'b' } },
    },
    '{"data":[{"b":"é"}]}',
  ],
  [{ type: 'XMLOutput', xml_main_element: 'Rows', xml_repeat_element: 'Row' }, '<b>é</b>'],
])('%j needs no file name to write to a servlet', async (step, text) => {
  const folder = scratch({ 'out.txt': 'before|' });
  const file = ktr([pairs, { name: 'out', file: { servlet_output: true }, ...step }]);
  await run(file, { folder, properties: { SAMOVAR_SERVLET_OUTPUT: `${folder}/out.txt` } });
  expect(contentOf(folder)).toMatch(/^before\|(?!a;b)/);
  expect(contentOf(folder)).toContain(text);
  expect(
    (await check(`${folder}/main.ktr`)).files[0].findings.filter(({ code }) => code !== 'differs-from-kettle'),
  ).toEqual([]);
});

test.each([
  [{ name: 'crm', type: 'SalesforceInput' }, "REST client with the vendor's API"],
  [{ name: 'own', type: 'AcmeScorer' }, "It comes from a plugin's .jar"],
  [script('new org.joda.time.DateTime()'), 'Use java.time'],
  [script('new Packages.com.acme.Scorer()'), 'samovar loads no .jar'],
])('check says what to do in place of %#', async (step, advice) => {
  const { files } = await check(scratch({ 'main.ktr': ktr([pairs, step]) }));
  expect(files[0].findings.map(({ message }) => message).join()).toContain(advice);
});

describe('XML input', () => {
  const at = (name, positions, more) => ({ name, repeat: false, positions: { position: positions }, ...more });
  const reading = (location, field, more) => ({
    name: 'read',
    type: 'XMLInput',
    file: { name: '${DIR}/in.xml' },
    positions: { position: location },
    fields: { field },
    ...more,
  });
  const xml = '<r v="9"><I n="1">a<t>x</t><t> y </t></I><other/><i n="2"><t>z</t></i><i n="3"/></r>';
  const rowsOf = async (step) => (await run(ktr([step]), { folder: scratch({ 'in.xml': xml }) })).rows.read;
  const number = at('n', ['A=n/1'], { type: 'Integer' });

  test('reads elements, attributes and own text, whatever the case of the names', async () => {
    const second = at('second', ['E=t/2'], { trim_type: 'both', repeat: true });
    expect(await rowsOf(reading(['r', 'i'], [number, at('own', ['R=/1']), at('first', ['E=t']), second]))).toEqual([
      ['1', 'a', 'x', 'y'],
      ['2', null, 'z', 'y'],
      ['3', null, null, 'y'],
    ]);
  });

  test('a location of one name starts above the root', async () => {
    expect(await rowsOf(reading(['r'], [at('v', ['E=r/1', 'A=v/1'])]))).toEqual([['9']]);
  });

  test('skips rows, and stops one row short of its limit', async () => {
    const more = { skip: 1, limit: 2, rownum: true, rownum_field: 'row' };
    expect(await rowsOf(reading(['r', 'i'], [number], more))).toEqual([['2', '1']]);
  });
});

describe('LDIF input', () => {
  const field = ['cn', 'mail'].map((name) => ({ name, attribut: name.toUpperCase(), repeat: false }));
  const step = {
    name: 'read',
    type: 'LDIFInput',
    file: { name: '${DIR}/in.ldif' },
    fields: { field },
    multiValuedSeparator: '|',
    dn: true,
    dn_field: 'dn',
    contenttype: true,
    contenttype_field: 'content',
  };
  const read = (ldif) => run(ktr([step]), { folder: scratch({ 'in.ldif': ldif }) });

  test('unfolds lines, decodes base64 and joins values', async () => {
    const first = 'version: 1\r\n# a\r\n b\r\ndn: cn=a,\r\n dc=x\r\ncn:: Wm/Dqw==\r\nmail: 1\r\nMail: 2\r\n\r\n\r\n';
    expect((await read(`${first}dn: cn=b\nchangetype: add\ncn: b`)).rows.read).toEqual([
      ['Zoë', '1|2', 'ATTRIBUTE_CONTENT', 'cn=a,dc=x'],
      ['b', null, 'ADD_CONTENT', 'cn=b'],
    ]);
  });

  test('a value is the same wherever its line is folded and its text is cut', async () => {
    const anywhere = fc.integer({ min: 1, max: 30 });
    const property = fc.asyncProperty(fc.string({ unit: 'grapheme' }), anywhere, anywhere, async (value, fold, cut) => {
      const line = `cn:: ${Buffer.from(value).toString('base64')}`;
      const text = `dn: a\r\n${line.slice(0, fold)}\r\n ${line.slice(fold)}\r\n`;
      const values = [];
      for await (const { attributes } of ldifRecords([text.slice(0, cut), text.slice(cut)], 'in.ldif'))
        values.push(attributes.get('cn'));
      expect(values).toEqual([[value]]);
    });
    await fc.assert(property, { seed: 1 });
  });

  test.each([
    ['dn: a\n\ncn: b\n', /ldif:3: .*must start with "dn:"/i],
    ['dn: a\nnothing\n', /ldif:2: .*no colon/i],
    ['dn: a\ncn:: /w==\n', /ldif:1: .*"CN" is not text/i],
    [Buffer.from('dn: a\ncn: \xff\n', 'latin1'), /Field "cn".*UTF-8/],
  ])('fails on %j', async (ldif, message) => expect((await read(ldif)).log).toMatch(message));
});

describe('EDI to XML', () => {
  const convert = (message) =>
    run(ktr([grid('in', ['m'], [[message]]), { name: 'edi', type: 'TypeExitEdi2XmlStep', inputfield: 'm' }]));

  test('writes segments, indexes, elements and released characters', async () => {
    const [[xml]] = (await convert("UNA:+.? 'NAD:2+O?'Neil?:&:+'\nUNZ'\n")).rows.edi;
    expect(xml.replace(/[\t\n]/g, '')).toBe(
      '<?xml version="1.0" encoding="UTF-8"?><edifact><NAD><index>2</index>' +
        '<element><value>O&apos;Neil:&amp;</value><value></value></element><element><value></value></element>' +
        '</NAD><UNZ></UNZ></edifact>',
    );
  });

  test('a segment without an end fails the row', async () => {
    expect((await convert("A'\nB+1+2")).log).toContain('Line 2 of the EDIFACT message');
  });
});

test.each([
  ['', '', 'a1 '],
  ['Remove anything outside ASCII code 0 to 255', '', 'a-1 _'],
  ['Keep Unicode Block, remove the rest', '', 'é'],
  ['Keep A-Z,a-z,0-9 and ADD Exceptions', '[_é]', 'a1é_'],
  ['Custom Regular Expression', '\\p{Alpha}', '-1 é_'],
])('Special character remover with "%s"', async (algoBoxItemsSelected, customCode, cleaned) => {
  const step = { type: 'SpChR', inputDropDataIndex: 1, outputfield: 'clean', algoBoxItemsSelected, customCode };
  const rows = await rowsOf(
    [
      grid(
        'in',
        ['id', 'text'],
        [
          ['1', 'a-1 é_'],
          ['2', null],
        ],
      ),
    ],
    step,
  );
  expect(rows.map((row) => row[2])).toEqual([cleaned, null]);
});
