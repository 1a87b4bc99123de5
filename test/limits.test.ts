import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Variables } from '../src/project/variables.js';
import { parseXml } from '../src/io/text/xml-file.js';
import { partsOf } from '../src/formats/excel/zip-parts.js';
import { wholeText } from '../src/formats/texts.js';
import { scratch } from './support/files.js';
import { fieldsOf, readWith } from './support/formats.js';
import { csvInput, textInput, zipOf } from './support/text.js';

const repeated = (count, each) => Array.from({ length: count }, (_, i) => each(i)).join('');
const reader = (type, more = {}) => ({
  type,
  file: { name: '${DIR}/in.txt' },
  fields: fieldsOf(['a'], () => ({ path: 'a', xpath: '.' })),
  ...more,
});
const [yaml, xml, excel] = [reader('YamlInput'), reader('getXMLData', { loopxpath: '/a' }), reader('ExcelInput')];
const events = { type: 'XMLInputStream', filename: '${DIR}/in.txt' };
const entities = (count, copies) =>
  `<!DOCTYPE a [<!ENTITY e0 "x">${repeated(count, (i) => `<!ENTITY e${i + 1} "${`&e${i};`.repeat(copies)}">`)}]><a>&e${count};</a>`;

async function workbook(kind, part, edit) {
  const entries = {};
  for (const [name, chunks] of await partsOf(`fixtures/workbooks/libreoffice.${kind}`))
    if (!name.endsWith('.png')) entries[name] = await wholeText(chunks());
  entries[part] = edit(entries[part]);
  if (!entries[part]) delete entries[part];
  return zipOf(entries);
}
async function wrongChecksum() {
  const zip = await zipOf({ 'a.txt': 'a\n1\n' });
  zip[zip.lastIndexOf('PK\x01\x02') + 16] ^= 1;
  return zip;
}
const sheet = (edit) => () => workbook('xlsx', 'xl/worksheets/sheet1.xml', edit);

test.each([
  ['columns', csvInput(['a']), () => `a\n${';'.repeat(2e6)}`, 'over 1,048,576 columns'],
  ['columns, line by line', textInput(['a'], { limit: 1 }), () => `a\n${';'.repeat(2e6)}`, 'over 1,048,576 columns'],
  ['XML nesting', xml, () => '<a>'.repeat(3000), 'depth in document: 2048'],
  ['streamed XML nesting', events, () => '<a>'.repeat(3000), 'nested over 2048 deep'],
  ['XML entities', xml, () => entities(30, 3), 'amplification'],
  ['streamed XML entities', events, () => entities(30, 3), 'out of all proportion'],
  ['a chain of streamed XML entities', events, () => entities(20_000, 1), 'out of all proportion'],
  ['YAML nesting', yaml, () => '- '.repeat(300), 'nested over 200 deep'],
  ['a YAML cycle', yaml, () => 'a: &a [*a]', 'inside its own anchor'],
  [
    'YAML aliases',
    yaml,
    () => `a0: &a0 x\n${repeated(40, (i) => `a${i + 1}: &a${i + 1} [*a${i},*a${i}]\n`)}`,
    'out of all proportion',
  ],
  [
    'YAML aliases of a long text',
    yaml,
    () => `b: &b ${'x'.repeat(1e5)}\na: [${'*b,'.repeat(1e4)}]`,
    'out of all proportion',
  ],
  [
    'YAML aliases over many items',
    yaml,
    () => `- &a [${'x,'.repeat(5000)}]\n${'- *a\n'.repeat(1e4)}`,
    'out of all proportion',
  ],
  ['a YAML item', yaml, () => `a: ${'x'.repeat(17 << 20)}`, 'over 16 MB'],
  [
    'INI references',
    reader('PropertyInput', { file_type: 'ini' }),
    () => `a0=\n${repeated(40, (i) => `a${i + 1}=\${a${i}}\${a${i}}\n`)}`,
    'out of all proportion',
  ],
  [
    'the rows of a sheet',
    excel,
    sheet((text) => text.replace('<row r="2"', '<row r="999999999999"')),
    'past the last row',
  ],
  [
    'the columns of a sheet',
    excel,
    sheet((text) => text.replace('<c r="A2"', '<c r="ZZZZZZ2"')),
    'past the last column',
  ],
  ['a lost sheet', excel, sheet(() => ''), 'is missing'],
  [
    '.ods repeats',
    excel,
    () =>
      workbook('ods', 'content.xml', (text) =>
        text.replace('<table:table-row ', '$&table:number-rows-repeated="99999999" '),
      ),
    'over 10,000,000 cells',
  ],
  ['a wrong checksum', textInput(['a'], { file: { compression: 'Zip' } }), wrongChecksum, 'a.txt fails its checksum'],
  ['a cut .xls', excel, () => readFileSync('fixtures/workbooks/libreoffice.xls').subarray(0, 1500), 'It is damaged'],
])('%s: the refusal names the cause', async (_, step, content, cause) => {
  expect(await readWith(step, scratch({ 'in.txt': await content() }))).toContain(cause);
});

test('an XML text may be longer than the 10 MB that libxml2 allows by default', async () => {
  const step = { ...xml, fields: fieldsOf(['a:Number'], () => ({ xpath: 'string-length(.)' })) };
  expect(await readWith(step, scratch({ 'in.txt': `<a>${'x'.repeat(11e6)}</a>` }))).toEqual([[11e6]]);
});

test('variables that double at every level are refused', () => {
  const variables = new Variables(Array.from({ length: 45 }, (_, i) => [`a${i + 1}`, `\${a${i}}\${a${i}}`]));
  expect(() => variables.expand('${a45}')).toThrow('out of all proportion');
});

test.each([
  [() => `<job>${'<a/>'.repeat(2e6)}</job>`, 'over 2,000,000 tags'],
  [() => '<!-- c --><!DOCTYPE job [<!ENTITY a "b">]><job>&a;</job>', 'declares entities'],
])('a Kettle file past a limit is refused: %#', (text, cause) => {
  expect(() => parseXml(Buffer.from(text()), 'a.kjb')).toThrow(cause);
});
