import { describe, expect, test } from 'vitest';
import { check } from '../src/index.js';
import { contentOf, grid, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';
import { script } from './support/scripts.js';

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
