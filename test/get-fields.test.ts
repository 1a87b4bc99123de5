import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { settingsByTag } from '../src/document/settings/written.js';
import { proposalFor } from '../src/tools/edit/get-fields/proposal.js';
import { field } from '../src/values/field.js';
import { formatter } from '../src/values/format.js';
import { parser } from '../src/values/parse.js';
import { accessFile } from './support/access-file.js';
import { everyType } from './support/every-type.js';
import { grid, ktr } from './support/files.js';
import { ask } from './support/get-fields.js';
import { run } from './support/run.js';

const fromFile = (step, content, listTag = 'fields/field') =>
  ask(ktr([{ name: 'it', ...step }]), listTag, { data: content });
const listed = { name: '${DIR}/data' };
const csv = (content, more = {}) =>
  fromFile({ type: 'CsvInput', filename: listed.name, separator: ',', enclosure: '"', header: true, ...more }, content);
const json = (content) => fromFile({ type: 'JsonInput', file: listed, ignoreMissingPath: true }, content);
const xmlFile = (content, loopxpath, more = {}) =>
  fromFile({ type: 'getXMLData', file: listed, loopxpath, ...more }, content);

test('every declaration names parts and settings that exist', async () => {
  const { length } = (await everyType()).flatMap(({ type, settings }) =>
    [...settingsByTag(settings).values()].flatMap(({ setting: { getFields: declared, parts } }) => {
      const all =
        typeof declared === 'function'
          ? [true, false].map((updates) => declared({ updates }))
          : [declared ?? []].flat();
      for (const { of = [], except = [], sets = {}, ...facts } of all) {
        const tags = Object.entries(facts).flatMap(([fact, tag]) => (/^(from|only|typeWords)$/.test(fact) ? [] : tag));
        expect([...settingsByTag(parts).keys()], type).toEqual(expect.arrayContaining([...tags, ...Object.keys(sets)]));
        expect([...settingsByTag(settings).keys()], type).toEqual(expect.arrayContaining([of, except].flat()));
      }
      return all;
    }),
  );
  expect(length).toBeGreaterThan(100);
});

describe('a proposal', () => {
  test.each([
    [['1', '-20', ''], 'Integer #'],
    [['007', '12'], 'String'],
    [['+4930', '4931'], 'String'],
    [['12345678901234567890'], 'String'],
    [['1.50', '20.00'], 'Number 0.00'],
    [['1.234,5', '2'], 'Number #,##0.###############'],
    [['1,234', '5,678'], 'String'],
    [['1,234', '5,678,000'], 'Integer #,##0'],
    [['0.12345678901234567'], 'BigNumber 0.00000000000000000'],
    [['Y', 'n'], 'Boolean'],
    [['01/02/2024', '03/04/2024'], 'String'],
    [['01/02/2024', '13/04/2024'], 'Date dd/MM/yyyy'],
    [['1/2/2024 9:05', '4/13/2024 10:00'], 'Date M/d/yyyy H:mm'],
    [['2024-02-30'], 'String'],
    [['31/12/24'], 'String'],
    [['2024-02-29 10:00:00.123456'], 'Timestamp yyyy-MM-dd HH:mm:ss.SSSSSS'],
    [['2024-02-29T10:00:00Z', '2024-02-29T10:00:00+02:00'], "Date yyyy-MM-dd'T'HH:mm:ssXXX"],
  ])('for %j is %s', (texts, expected) => {
    const { type, mask } = proposalFor(texts);
    expect([type, mask].filter(Boolean).join(' ')).toBe(expected);
  });

  const two = (number) => String(number).padStart(2, '0');
  const day = fc.tuple(
    fc.integer({ min: 1, max: 31 }),
    fc.integer({ min: 1, max: 13 }),
    fc.integer({ min: 1500, max: 2100 }),
  );
  const kinds = [
    fc.stringMatching(/^[-+]?\d{1,20}$/),
    fc.stringMatching(/^-?\d{1,9}\.\d{1,12}$/),
    fc.stringMatching(/^-?[1-9]\d{0,2}(,\d{3}){0,2}(\.\d{1,3})?$/),
    fc.stringMatching(/^[1-9]\d{0,2}(\.\d{3}){0,2}(,\d{1,3})?$/),
    fc.stringMatching(/^[\d.,/: -]{1,10}$/),
    day.map(([d, m, y]) => `${two(d)}/${two(m)}/${y}`),
    day.map(([d, m, y]) => `${m}/${d}/${y}`),
    day.map(([d, m, y]) => `${y}-${two(m)}-${two(d)} ${two(d)}:30:00`),
  ];
  const columns = fc.oneof(
    ...[...kinds, fc.oneof(...kinds)].map((kind) => fc.array(kind, { minLength: 1, maxLength: 4 })),
  );

  test('writes every value back as it was, but for grouping and the zeros after a fraction', () => {
    const seen = new Set();
    const property = fc.property(columns, fc.boolean(), (texts, prefersPoint) => {
      const proposal = proposalFor(texts, prefersPoint);
      const { type, decimal, grouping = '' } = proposal;
      seen.add(type);
      const proposed = field('a', type, proposal);
      const essence = (text) => {
        const bare = (type === 'String' ? text : text.trim()).replaceAll(grouping, '');
        return decimal && bare.includes(decimal) ? bare.replace(/[.,]?0*$/, '') : bare;
      };
      for (const text of texts) expect(essence(formatter(proposed)(parser(proposed)(text)) ?? '')).toBe(essence(text));
    });
    fc.assert(property, { seed: 21, numRuns: 1500 });
    expect([...seen].sort()).toEqual(['BigNumber', 'Date', 'Integer', 'Number', 'String']);
  });
});

describe('a CSV file', () => {
  test('gives fields that read it', async () => {
    const { kinds, rows } = await csv(
      '\uFEFFid,zip,"a, b",,ID,day\r\n1,01067,"x\r\ny",1.250, 5,2024-02-29\r2,99084,,3.000,6,\r\n',
    );
    expect(kinds).toEqual([
      'id:Integer:#',
      'zip:String',
      'a, b:String',
      'Field_003:Number:0.000',
      'ID_1:Integer:#',
      'day:Date:yyyy-MM-dd',
    ]);
    expect(await rows()).toMatchObject([
      ['1', '01067', 'x\r\ny', 1.25, '5', expect.stringMatching(/^2024-02-29/)],
      ['2', '99084', null, 3, '6', null],
    ]);
  });

  test('may lack a header, name its separator, be UTF-16 or be compressed', async () => {
    expect((await csv('1,a\n2,b,c\n', { header: false })).kinds).toEqual([
      'Field_000:Integer:#',
      'Field_001:String',
      'Field_002:String',
    ]);
    expect((await csv('sep=;\na;b\n1,5;1.234\n', { separator: ';' })).kinds).toEqual(['a:Number:0.0', 'b:String']);
    expect((await csv(Buffer.from('\uFEFFé,b\n1,x', 'utf16le'))).kinds).toEqual(['é:Integer:#', 'b:String']);
    expect((await csv(gzipSync('a,b\n1,x\n'), { type: 'ParallelGzipCsvInput' })).kinds).toEqual([
      'a:Integer:#',
      'b:String',
    ]);
  });

  test('is sampled only at its start, and no record is cut', async () => {
    const line = `"${'x'.repeat(990)}\n",2024-01-31\n`;
    expect((await csv(`a,b\n${line.repeat(1100)}late,text\n`)).kinds).toEqual(['a:String', 'b:Date:yyyy-MM-dd']);
  });

  test.each([
    ['a;b\n1;2\n', 'seems to be separated by semicolons'],
    ['sep=;\na;b\n', 'names another delimiter'],
    ['Report\na,b\n', 'Is there a title above the header?'],
    ['a,b\n"1,2\n', 'Record 2: An enclosure that opens'],
    ['', 'The file is empty.'],
    [Buffer.from('caf\xe9,b\n', 'latin1'), 'UTF-8'],
    ['PK\x03\x04', 'a zip archive'],
  ])('%j is refused with the cause', async (content, message) => {
    await expect(csv(content)).rejects.toThrow(message);
  });

  test('must be named, and be there', async () => {
    await expect(csv('', { filename: '' })).rejects.toThrow('Name a file first.');
    await expect(csv('', { filename: '${WHERE}/a' })).rejects.toThrow('needs the variable WHERE');
    await expect(csv('', { filename: '${DIR}/none' })).rejects.toThrow(/none.*(exist|missing)/);
  });
});

describe('a text file', () => {
  const textFile = (type, content, more) =>
    fromFile({ type: 'TextFileInput', file: { ...listed, type }, header: true, ...more }, content);

  test('is read without its header, footer and filtered lines', async () => {
    const more = {
      separator: '|',
      escapechar: '\\',
      nr_headerlines: 2,
      footer: true,
      filters: { filter: { filter_string: '#' } },
    };
    const { kinds, rows } = await textFile('CSV', 'Title\nn|word\n1|a\\|b\n# note\n2|c\nEnd\n', more);
    expect(kinds).toEqual(['n:Integer:#', 'word:String']);
    expect(await rows()).toEqual([
      ['1', 'a|b'],
      ['2', 'c'],
    ]);
  });

  test('of fixed widths has its columns between blanks', async () => {
    const { kinds, rows } = await textFile('Fixed', '  id name    sum\n   1 Al Bo   1.5\n  22 Charly 10.0\n');
    expect(kinds).toEqual(['id:Integer:#', 'name:String', 'sum:Number:0.0']);
    expect(await rows()).toEqual([
      ['1', 'Al Bo', 1.5],
      ['22', 'Charly', 10],
    ]);
  });
});

test('a workbook gives its sheets, and the columns of one', async () => {
  const data = grid(
    'data',
    ['n:Number', 'code', 'ok:Boolean', 'day:Date:yyyy-MM-dd'],
    [['1', '007', 'Y', '2024-02-29']],
  );
  const file = { name: '${DIR}/book', extention: 'xlsx', sheetname: 'Orders', if_file_exists: 'new' };
  const fields = { field: [{ name: 'n' }, { name: 'code' }, { name: 'ok' }, { name: 'day', format: 'yyyy-mm-dd' }] };
  const { folder } = await run(
    ktr([data, { name: 'write', type: 'TypeExitExcelWriterStep', header: true, startingCell: 'B3', file, fields }]),
  );
  const book = (listTag, sheet) =>
    ask(
      ktr([{ name: 'it', type: 'ExcelInput', header: true, file: { name: '${DIR}/book.xlsx' }, sheets: { sheet } }]),
      listTag,
      {},
      folder,
    );

  expect((await book('sheets/sheet', [])).items).toEqual([{ name: 'Orders', startrow: 0, startcol: 0 }]);
  await expect(book('fields/field', [])).rejects.toThrow('Set its start row to 2.');
  await expect(book('fields/field', { name: 'Other' })).rejects.toThrow('It has no sheet "Other". It has: Orders.');
  const { items, rows } = await book('fields/field', { name: 'Orders', startrow: 2, startcol: 1 });
  expect(items.map(({ name, type }) => `${name}:${type}`)).toEqual([
    'n:Number',
    'code:String',
    'ok:Boolean',
    'day:Date',
  ]);
  expect(await rows()).toEqual([[1, '007', true, expect.stringMatching(/^2024-02-29/)]]);
});

describe('a JSON file', () => {
  test('gives the paths of its longest list, each of which finds a value in every record', async () => {
    const { items, kinds, rows } = await json(`{"links": [{"a": 1}], "data": {"it's": [
      {"id": 9007199254740993, "zip": "10", "at": {"x": 1.5}, "extra": {"a": 1}, "a.b": [1], "day": "2024-02-29"},
      {"id": 2, "zip": "11", "at": {"x": 2, "ok": true}}]}}`);
    expect(kinds).toEqual([
      'id:Integer',
      'zip:String',
      'at_x:Number',
      'at_ok:Boolean',
      'extra:String',
      'a.b:String',
      'day:Date:yyyy-MM-dd',
    ]);
    expect(items[2].path).toBe("$.data['it\\'s'][*].at.x");
    const [first, second] = await rows();
    expect(first.slice(0, 6).map(String)).toEqual(['9007199254740993', '10', '1.5', 'null', '{"a":1}', '[1]']);
    expect(second).toEqual(['2', '11', 2, true, null, null, null]);
  });

  test('may be one record, a list of values, or longer than the sample', async () => {
    expect(await (await json('{"a": 1, "b": {"c": "x"}}')).rows()).toEqual([['1', 'x']]);
    expect(await (await json('[1, 2]')).rows()).toEqual([['1'], ['2']]);
    const long = JSON.stringify({ rows: Array(2000).fill({ text: 'x'.repeat(600), n: 1 }) });
    expect((await json(long)).items.map(({ path }) => path)).toEqual(['$.rows[*].text', '$.rows[*].n']);
    await expect(json('{"a": 1} {"a": 2}')).rejects.toThrow('the end of the document');
  });
});

describe('an XML file', () => {
  const orders =
    '<shop><name>x</name><orders><order id="1"><sum unit="EUR">1.500</sum><tag>a</tag><tag>b</tag></order><order id="2"><to><zip>01067</zip></to></order></orders></shop>';

  test('gives the attributes and texts under its loop', async () => {
    const { kinds, rows } = await xmlFile(orders, '/shop/orders/order');
    expect(kinds).toEqual([
      'id:Integer:#',
      'sum_unit:String',
      'sum:Number:0.000',
      'tag:String',
      'tag2:String',
      'to_zip:String',
    ]);
    expect((await rows()).map((row) => row.filter(Boolean))).toEqual([
      ['1', 'EUR', 1.5, 'a', 'b'],
      ['2', '01067'],
    ]);
  });

  test('suggests a loop, also in a namespace and past the sample', async () => {
    await expect(xmlFile(orders, '')).rejects.toThrow('Give the loop XPath first. Try /shop/orders/order');
    const long = `<a xmlns="u" xmlns:p="v">${`<b p:n="1"><p:c>${'x'.repeat(600)}</p:c></b>`.repeat(2000)}</a>`;
    const loop = "/*[name()='a']/*[name()='b']";
    await expect(xmlFile(long, '/a/b')).rejects.toThrow(`Try ${loop}`);
    expect((await (await xmlFile(long, loop)).rows()).at(-1)).toEqual(['1', 'x'.repeat(600)]);
  });
});

test('a fixed file gives widths, unless its text is not ASCII', async () => {
  const fixed = (content) =>
    fromFile({ type: 'FixedInput', filename: listed.name, header: true, line_feed: true }, content);
  expect(await (await fixed('id name\n 1 Al  \n22 Bo  \n')).rows()).toEqual([
    ['1', 'Al'],
    ['22', 'Bo'],
  ]);
  await expect(fixed('a\né\n')).rejects.toThrow('not ASCII');
});

test('YAML, LDIF and Access files give their keys and columns', async () => {
  const yaml = await fromFile(
    { type: 'YamlInput', file: listed },
    '- { n: 1, x: 1, s: "01" }\n- { x: 1.5, ok: true }\n',
  );
  expect(yaml.kinds).toEqual(['x:Number', 'n:Integer', 's:String', 'ok:Boolean']);
  expect(await yaml.rows()).toEqual([
    [1, '1', '01', null],
    [1.5, null, null, true],
  ]);

  const ldif = await fromFile({ type: 'LDIFInput', file: listed }, 'dn: cn=a\nsn: A\n\ndn: cn=b\nphoto:: /wo=\n');
  expect(ldif.kinds).toEqual(['sn:String', 'photo:Binary']);
  expect((await ldif.rows())[0]).toEqual(['A', null]);

  const access = (table_name) =>
    fromFile({ type: 'AccessInput', file: listed, table_name }, accessFile('T', ['id:long', 'a:text'], [[1, 'x']]));
  expect(await (await access('T')).rows()).toEqual([['1', 'x']]);
  await expect(access('')).rejects.toThrow('It has: T.');
});

describe('a file with a schema', () => {
  const data = grid(
    'data',
    ['id:Integer', 'name', 'sum:Number', 'at:Timestamp'],
    [['1', 'a', '1.5', '2024-02-29 10:00:00.123']],
  );

  test.each([
    ['ParquetOutput', 'out.parquet', (name) => ({ type: 'ParquetInput', file: { name } })],
    ['AvroOutput', 'out.avro', (dataLocation) => ({ type: 'AvroInputNew', dataLocation })],
  ])('that %s has written is read back, with the fields that both steps get', async (type, file, reader) => {
    const filename = `\${DIR}/data/${file}`;
    const written = await ask(
      ktr([data, { name: 'it', type, filename, namespace: 'n', recordName: 'r' }]),
      'fields/field',
      { 'data/_SUCCESS': '' },
    );
    const rows = await written.rows();
    const read = await ask(ktr([{ name: 'it', ...reader('${DIR}/data') }]), 'fields/field', {}, written.folder);
    expect(read.kinds).toEqual(['id:Integer', 'name:String', 'sum:Number', 'at:Timestamp']);
    expect(await read.rows()).toEqual(rows);
  });

  test('may be an Avro schema, with records, arrays and unions', async () => {
    const inner = {
      type: 'record',
      name: 'i',
      fields: [
        { name: 'day', type: { type: 'int', logicalType: 'date' } },
        { name: 'next', type: ['null', 'i'] },
      ],
    };
    const fields = [
      { name: 'a', type: { type: 'array', items: inner } },
      { name: 'b', type: ['null', 'long', 'string'] },
    ];
    const { items } = await fromFile(
      { type: 'AvroInputNew', schemaLocation: listed.name },
      JSON.stringify({ type: 'record', name: 'r', fields }),
    );
    expect(items).toEqual([
      { name: 'a_day', path: '$.a[0].day', type: 'Date' },
      { name: 'b', path: '$.b', type: 'String' },
    ]);
  });
});

describe('the rows of other steps', () => {
  const people = grid('people', ['id:Integer', 'name', 'born:Date:yyyy-MM-dd'], []);
  const after = async (step, listTag) => (await ask(ktr([people, { name: 'it', ...step }]), listTag)).items;

  test('fill the parts that the list declares', async () => {
    expect((await after({ type: 'Update' }, 'lookup/key'))[0]).toEqual({ name: 'id', field: 'id', condition: '=' });
    expect((await after({ type: 'TextFileOutput' }, 'fields/field'))[2]).toEqual({
      name: 'born',
      type: 'Date',
      format: 'yyyy-MM-dd',
    });
    expect(await after({ type: 'StringCut' }, 'fields/field')).toEqual([{ in_stream_name: 'name' }]);
    const grouped = await after({ type: 'GroupBy', group: { field: { name: 'NAME' } } }, 'fields/field');
    expect(grouped.map(({ subject }) => subject)).toEqual(['id', 'born']);
    expect((await after({ type: 'ParquetOutput' }, 'fields/field')).map(({ type }) => type)).toEqual([
      '15',
      '21',
      '11',
    ]);
  });

  test('have their new names for the last list of Select values', async () => {
    const fields = { field: { name: 'id', rename: 'key' }, select_unspecified: true, remove: { name: 'born' } };
    expect(await after({ type: 'SelectValues', fields }, 'fields/meta')).toEqual([{ name: 'key' }, { name: 'name' }]);
  });

  test('may be those of a look-up step', async () => {
    const source = ktr(
      [people, grid('towns', ['zip:Integer'], []), { name: 'it', type: 'StreamLookup', from: 'towns' }],
      {
        hops: [
          ['people', 'it'],
          ['towns', 'it'],
        ],
      },
    );
    expect((await ask(source, 'lookup/value')).kinds).toEqual(['zip:Integer']);
    await expect(after({ type: 'StreamLookup' }, 'lookup/value')).rejects.toThrow(
      'Choose the step to read from first.',
    );
  });

  test('must come down a hop, and be known', async () => {
    const sort = { name: 'it', type: 'SortRows' };
    await expect(ask(ktr([sort]), 'fields/field')).rejects.toThrow('No enabled hop leads to "it"');
    await expect(ask(ktr([{ name: 'a', type: 'Unknown' }, sort]), 'fields/field')).rejects.toThrow('are not known yet');
  });

  test("type a script's variables", async () => {
    const jsScript_script =
      'var next = id + 1, text = name + 1, day = born, ok = id > 1; for (var i = 0; i < 1; i++) var n = Math.abs(i); function f() { var own; }';
    const items = await after({ type: 'ScriptValueMod', jsScripts: { jsScript: { jsScript_script } } }, 'fields/field');
    expect(items.map(({ name, type }) => `${name}:${type}`)).toEqual([
      'next:Number',
      'text:String',
      'day:Date',
      'ok:Boolean',
      'n:Number',
    ]);
  });
});

test("a database gives a table's columns and a query's fields", async () => {
  const connection = { name: 'db', type: 'SQLITE', database: '${DIR}/shop.db' };
  const create = {
    name: 'create',
    type: 'ExecSQL',
    connection: 'db',
    sql: 'CREATE TABLE "order" (id INTEGER, town TEXT)',
  };
  const { folder } = await run(ktr([create], { connection }));
  const asking = (steps, listTag) => ask(ktr(steps, { connection }), listTag, {}, folder);
  const lookUp = (table, more = {}) =>
    asking([{ name: 'it', type: 'DBLookup', connection: 'db', lookup: { table }, ...more }], 'lookup/value');

  expect((await lookUp('order')).kinds).toEqual(['id:Integer', 'town:String']);
  await expect(lookUp('none')).rejects.toThrow('cannot describe the table none');
  await expect(lookUp('')).rejects.toThrow('Name the table first.');
  await expect(lookUp('order', { connection: '' })).rejects.toThrow('Choose a connection first.');
  const query = { name: 'query', type: 'TableInput', connection: 'db', sql: 'SELECT town FROM "order"' };
  expect((await asking([query, { name: 'it', type: 'SelectValues' }], 'fields/field')).kinds).toEqual(['town']);
});

test('a file gives its variables and steps, and a child its parameters', async () => {
  const info = { parameters: { parameter: { name: 'DAY', default_value: 'today' } } };
  const executor = { name: 'it', type: 'TransExecutor', filename: '${Internal.Entry.Current.Directory}/child.ktr' };
  const child = { 'child.ktr': ktr([], { info }) };
  expect((await ask(ktr([executor]), 'parameters/variablemapping', child)).items).toEqual([
    { variable: 'DAY', input: 'today' },
  ]);

  const log = { name: 'log', type: 'WriteToLog', logmessage: '${WHO}' };
  const variables = await ask(ktr([{ name: 'it', type: 'GetVariable' }, log], { info }), 'fields/field');
  expect(variables.items.map(({ variable }) => variable)).toEqual(['${DAY}', '${WHO}']);

  const chain = (type) => ktr([{ name: 'a', type: 'Dummy' }, { name: 'b', type: 'Dummy' }, { name: 'it', type }, log]);
  expect((await ask(chain('BlockUntilStepsFinish'), 'steps/step')).kinds).toEqual(['a', 'b']);
  expect((await ask(chain('PrioritizeStreams'), 'steps/step')).kinds).toEqual(['b']);
  expect((await ask(chain('PropertyInput'), 'fields/field')).items).toEqual([
    { name: 'key', column: 'key' },
    { name: 'value', column: 'value' },
  ]);
});
