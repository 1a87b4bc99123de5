import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';
import { column, feed, named, rowsOf } from './support/steps.js';

const one = grid('in', ['n:Integer'], [[1]]);
const UTC = { 'user.timezone': 'UTC' };

/** What Step metastructure says of each field after some steps: its name, type, length and origin. */
async function structureAfter(...steps) {
  const { rows } = await run(ktr([...steps, { name: 'structure', type: 'StepMetastructure' }]));
  return rows.structure.map(([, name, , type, length, , origin]) => `${name} ${type} ${length} ${origin}`);
}

describe('Add constants', () => {
  const valuesOf = async (type, ...constants) => {
    const field = constants.map((each, i) => ({ name: `c${i}`, type, ...each }));
    return (await rowsOf([one], { type: 'Constant', fields: { field } }, UTC))[0].slice(1);
  };

  test('a Number takes the symbols before it, unless it is right without them', async () => {
    const later = ['2,5', '3.14159', '1.234,5', '1,234.5', '1.250'].map((nullif) => ({ nullif }));
    const values = await valuesOf('Number', { nullif: '0,5', decimal: ',', group: '.' }, ...later);
    expect(values).toEqual([0.5, 2.5, 3.14159, 1234.5, 1234.5, 1.25]);
  });

  test('a Number takes the mask before it', async () => {
    expect(await valuesOf('Number', { nullif: '10%', format: '#%' }, { nullif: '25%' }, { nullif: '3' })).toEqual([
      0.1, 0.25, 3,
    ]);
  });

  test("a Date takes the mask before it, or else the locale's short one, unless it has the default form", async () => {
    const texts = [
      { nullif: '1/2/24 3:04 PM' },
      { nullif: '05/03/2021', format: 'dd/MM/yyyy' },
      { nullif: '01/02/2022' },
    ];
    const dates = await valuesOf('Date', ...texts, { nullif: '2024/01/31 10:00:00.000' });
    expect(dates.map((date) => date.slice(0, 16))).toEqual([
      '2024-01-02T15:04',
      '2021-03-05T00:00',
      '2022-02-01T00:00',
      '2024-01-31T10:00',
    ]);
  });
});

test('Concat fields writes its header and text into a field that has the name, unless that is removed', async () => {
  const input = grid('in', ['a', 'b:Integer'], [['x', 7]]);
  const concat = (removeSelectedFields) => ({
    ...{ type: 'ConcatFields', separator: '-', header: true, fields: named('a', 'b') },
    ConcatFields: { targetFieldName: 'B', removeSelectedFields },
  });
  expect(await rowsOf([input], concat(false))).toEqual([
    [null, 'a-b', null],
    ['x', 'x-7', null],
  ]);
  expect(await rowsOf([input], concat(true))).toEqual([['a-b'], ['x-7']]);
});

describe('Select values', () => {
  const input = grid('in', ['a', 'b'], [['1', '2']]);
  const changing = (...meta) => ({ name: 'select', type: 'SelectValues', fields: { meta } });

  test('numbers the field that it renames to a name in use, wherever that stands, and leaves its length', async () => {
    expect(await structureAfter(input, changing({ name: 'a', rename: 'b', length: 5 }))).toEqual([
      'b_1 String -1 select',
      'b String -1 in',
    ]);
    expect(await structureAfter(input, changing({ name: 'a', rename: 'b', type: 'Integer' }))).toEqual([
      'b_2 Integer -1 select',
      'b String -1 in',
    ]);
  });

  test('renames in the order of its lines', async () => {
    const swap = changing({ name: 'a', rename: 'b' }, { name: 'b', rename: 'a' });
    expect(await structureAfter(input, swap)).toEqual(['b_1 String -1 select', 'a String -1 select']);
  });

  test('is the origin of a field that it formats, and not of one that it only retypes', async () => {
    const select = changing({ name: 'a', type: 'Integer' }, { name: 'b', conversion_mask: '#' });
    expect(await structureAfter(input, select)).toEqual(['a Integer -1 in', 'b String -1 select']);
  });
});

test('Regex evaluation gives canonically equal groups as they were spelt', async () => {
  const step = {
    type: 'RegexEval',
    matcher: 's',
    script: '(?>x)(é+)-(.)',
    canoneq: true,
    allowcapturegroups: true,
    fields: named('a', 'b'),
  };
  const [[, ...groups]] = await rowsOf([grid('in', ['s'], [['xe\u0301é-o\u0308']])], step);
  expect(groups).toEqual(['e\u0301é', 'o\u0308']);
});

test('Fuzzy match gives the Needleman-Wunsch distance as text', async () => {
  const match = {
    type: 'FuzzyMatch',
    from: 'words',
    lookupfield: 'w',
    mainstreamfield: 's',
    algorithm: 'needlemanwunsch',
  };
  const steps = [
    ...[grid('in', ['s'], [['cat']]), grid('words', ['w'], [['cart']])],
    { name: 'match', ...match, closervalue: true, outputmatchfield: 'm', outputvaluefield: 'd' },
    { name: 'structure', type: 'StepMetastructure' },
  ];
  const { rows } = await run(
    ktr(steps, {
      hops: [
        ['in', 'match'],
        ['words', 'match'],
        ['match', 'structure'],
      ],
    }),
  );
  expect([rows.match, rows.structure[2][3]]).toEqual([[['cat', 'cart', '1']], 'String']);
});

test("Denormaliser lists a null that follows a value as Kettle's word for it", async () => {
  const field = { field_name: 'v', key_value: 'a', target_name: 't', target_aggregation_type: 'CONCAT_COMMA' };
  const input = grid(
    'in',
    ['k', 'v'],
    [null, 'x', null, 'y'].map((value) => ['a', value]),
  );
  expect(await rowsOf([input], { type: 'Denormaliser', key_field: 'k', fields: { field } })).toEqual([['x,null,y']]);
});

describe('Normaliser', () => {
  const input = grid('in', ['s', 'x:Number:0.000', 'u', 'v'], [['a', '1.5', 'b', 'c']]);
  const normalising = (...lines) => ({
    type: 'Normaliser',
    typefield: 't',
    fields: { field: lines.map(([name, value, norm]) => ({ name, value, norm })) },
  });

  test("gives Java's own text for a number in a String field", async () => {
    expect((await rowsOf([input], normalising(['s', 'S', 'n'], ['x', 'X', 'n']))).map((row) => row.at(-1))).toEqual([
      'a',
      '1.5',
    ]);
  });

  test('drops no value where two lines of a type name the same field', async () => {
    const [first, second] = [
      ['u', 'B', 'n'],
      ['v', 'B', 'n'],
    ];
    expect((await rowsOf([input], normalising(first, second, ['s', 'A', 'm'])))[0].slice(1)).toEqual(['B', 'b', 'c']);
    expect((await feed([input], normalising(first, second))).log).toContain('The type "B" has 2 lines');
  });
});

test("Stream lookup reads a Date default as Kettle does, and gives Java's own text for another in a String field", async () => {
  const value = [
    { name: 'd', rename: 'd', type: 'Date', default: '1/2/24 3:04 PM' },
    { name: 's', rename: 's', type: 'Boolean', default: 'Y' },
  ];
  const table = grid('table', ['n:Integer', 'd:Date:yyyy/MM/dd', 's'], [[2, null, null]]);
  const step = { type: 'StreamLookup', from: 'table', lookup: { key: { name: 'n', field: 'n' }, value } };
  expect(await rowsOf([one, table], step, UTC)).toEqual([['1', '2024-01-02T15:04:00.000Z', 'true']]);
});

describe('a lazy field keeps its spelling', () => {
  const files = { 'in.csv': '0012.250\n9.50\n' };
  const reader = {
    name: 'read',
    type: 'CsvInput',
    filename: '${DIR}/in.csv',
    separator: ';',
    lazy_conversion: true,
    header: false,
    fields: { field: { name: 'x', type: 'Number', format: '#.#', decimal: '.', group: ',' } },
  };
  const writer = {
    name: 'write',
    type: 'TextFileOutput',
    separator: ';',
    format: 'UNIX',
    file: { name: '${DIR}/out' },
  };
  const written = ({ folder }) => readFileSync(`${folder}/out`, 'utf8');
  const picks = ['MIN', 'MAX', 'FIRST', 'LAST'];

  test.each([
    ['GroupBy', picks.map((type) => ({ aggregate: type, subject: 'x', type }))],
    ['AggregateRows', picks.map((type) => ({ rename: type, name: 'x', type }))],
  ])('through %s', async (type, field) => {
    const ran = await run(ktr([reader, { name: 'it', type, fields: { field } }, writer]), { folder: scratch(files) });
    expect(written(ran)).toBe('9.50;0012.250;0012.250;9.50\n');
  });

  test('through result rows, in which a script sees its value', async () => {
    const folder = scratch({
      ...files,
      'a.ktr': ktr([reader, { name: 'keep', type: 'RowsToResult' }]),
      'b.ktr': ktr([{ name: 'take', type: 'RowsFromResult' }, writer]),
    });
    const [first, second] = ['a', 'b'].map((name) => ({ name, type: 'TRANS', filename: `\${DIR}/${name}.ktr` }));
    const script = { name: 'look', type: 'EVAL', script: 'rows[0].getNumber("x", 0) == 12.25' };
    const ran = await run(kjb([first, second, script]), { folder });
    expect([ran.ok, written(ran)]).toEqual([true, files['in.csv']]);
  });
});

test('Execute a process fails the row whose output is not valid in the default encoding', async () => {
  const input = grid('in', ['command'], column('printf \\na\\r\\n\\nb\\n', 'printf \\351'));
  const step = { type: 'ExecProcess', processfield: 'command', resultfieldname: 'out', outputlinedelimiter: '|' };
  expect((await feed([input], step)).log).toContain('Row 2: Field "out": The text is not valid UTF-8');
  const rows = await rowsOf([input], step, { 'file.encoding': 'ISO-8859-1' });
  expect(rows.map(([, out]) => out)).toEqual(['a||b', 'é']);
});
