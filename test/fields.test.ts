import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { periodBounds } from '../src/steps/shared/system-info/periods.js';
import { passesLuhn } from '../src/values/luhn.js';
import { platform } from '../src/values/platform.js';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';

/** Runs one step on a grid's rows. */
const attempt = (fields, rows, step, options = {}) =>
  run(ktr([grid('in', fields, rows), { name: 'it', ...step }]), options);

/** The values that a step adds to each row. */
async function added(fields, rows, step, options = {}) {
  const { ok, log, rows: seen } = await attempt(fields, rows, step, options);
  expect(ok, log).toBe(true);
  return seen.it.map((row) => row.slice(fields.length));
}

const listing = (type, field, rest = {}) => ({ type, fields: { field }, ...rest });

const calculator = (...lines) => ({
  type: 'Calculator',
  calculation: lines.map(([calc_type, value_type, conversion_mask = ''], i) => ({
    ...{ field_name: `r${i}`, calc_type, field_a: 'a', field_b: 'b' },
    ...{ value_type, conversion_mask },
  })),
});

describe('Calculator', () => {
  test('a null date or amount gives null', async () => {
    const step = calculator(
      ['ADD_DAYS', 'Date'],
      ['ADD_HOURS', 'Date'],
      ['ADD_MONTHS', 'Date'],
      ['ADD_SECONDS', 'Date'],
    );
    const rows = await added(
      ['a:Date:yyyy', 'b:Integer'],
      [
        [null, 1],
        [2024, null],
      ],
      step,
    );
    expect(rows.flat()).toEqual(Array(8).fill(null));
  });

  test('a day without a midnight starts at one', async () => {
    const step = calculator(['REMOVE_TIME_FROM_DATE', 'String', 'yyyy-MM-dd HH:mm']);
    const properties = { 'user.timezone': 'America/Sao_Paulo' };
    expect(await added(['a:Date:yyyy-MM-dd HH'], [['2018-11-04 15']], step, { properties })).toEqual([
      ['2018-11-04 01:00'],
    ]);
  });

  test('large numbers stay exact', async () => {
    const step = calculator(['FLOOR', 'String', '0'], ['ROUND_1', 'String', '0']);
    expect(await added(['a:BigNumber'], [['12345678901234567890.5']], step)).toEqual([
      ['12345678901234567890', '12345678901234567891'],
    ]);
    expect(await added(['a:Integer'], [['-9007199254740993']], calculator(['ABS', 'Integer']))).toEqual([
      ['9007199254740993'],
    ]);
  });

  test('a missing file is named', async () => {
    const { ok, log } = await attempt(['a'], [['${DIR}/gone.txt']], {
      ...calculator(['MD5', 'String']),
      failIfNoFile: true,
    });
    expect([ok, log]).toEqual([false, expect.stringContaining('gone.txt" does not exist')]);
  });
});

test('each constant is read with its own symbols', async () => {
  const step = listing('Constant', [
    { name: 'x', type: 'Number', decimal: ',', group: '.', nullif: '1,5' },
    { name: 'y', type: 'Number', nullif: '3.14159' },
  ]);
  expect(await added(['a'], [['-']], step)).toEqual([[1.5, 3.14159]]);
});

test('a null adds nothing to a checksum', async () => {
  const step = listing('CheckSum', [], {
    checksumtype: 'MD5',
    resultfieldName: 'sum',
    resultType: 'hexadecimal',
    compatibilityMode: false,
  });
  expect(await added(['a', 'b:Integer'], [['x', null]], step)).toEqual([[createHash('md5').update('x').digest('hex')]]);
});

test.each(['$', 'US$5', '\\'])('the plain replacement %s is text', async (replacement) => {
  const edit = { in_stream_name: 'a', out_stream_name: 'b', replace_string: '.', replace_by_string: replacement };
  expect(await added(['a'], [['1.2']], listing('ReplaceString', edit))).toEqual([[`1${replacement}2`]]);
});

test('splitting undoes joining', async () => {
  const part = fc.string({ unit: fc.constantFrom('a', ';', '|', 'é'), minLength: 1 });
  const rows = fc.sample(fc.tuple(part, part), { seed: 6, numRuns: 300 });
  const marks = { enclosure: '"', enclosure_forced: true };
  const seen = await run(
    ktr([
      grid('in', ['a', 'b'], rows),
      {
        name: 'join',
        type: 'ConcatFields',
        separator: ';|',
        ...marks,
        ConcatFields: { targetFieldName: 'line', removeSelectedFields: true },
      },
      listing('FieldSplitter', [{ name: 'a' }, { name: 'b' }], {
        name: 'split',
        splitfield: 'line',
        delimiter: ';|',
        ...marks,
      }),
    ]),
    { properties: { KETTLE_SPLIT_FIELDS_REMOVE_ENCLOSURE: 'true' } },
  );
  expect(seen.rows.split).toEqual(rows);
});

test('Concat fields adds a header, a footer and an ending line', async () => {
  const step = {
    type: 'ConcatFields',
    separator: ';',
    header: true,
    footer: true,
    endedLine: 'end',
    ConcatFields: { targetFieldName: 'line' },
  };
  expect((await added(['a', 'b'], [['x', 'y']], step)).flat()).toEqual(['a;b', 'x;y', 'a;b', 'end']);
});

test('steps that write to lazy fields convert them once', async () => {
  const folder = scratch({ 'in.csv': 'n;s\n1,5; a\n;b\n' });
  const columns = [
    { name: 'n', type: 'Number', decimal: ',', group: '.' },
    { name: 's', type: 'String' },
  ];
  const source = { name: 'in', filename: '${DIR}/in.csv', separator: ';', header: true, lazy_conversion: true };
  const { rows } = await run(
    ktr([
      listing('CsvInput', columns, source),
      listing('IfNull', { name: 'n', value: '2,5' }, { name: 'fill', selectFields: true }),
      listing('StringOperations', { in_stream_name: 's', trim_type: 'both', lower_upper: 'upper' }, { name: 'tidy' }),
    ]),
    { folder },
  );
  expect(rows.tidy).toEqual([
    [1.5, 'A'],
    [2.5, 'B'],
  ]);
});

describe('Filter rows', () => {
  const filter = (compare) => ({ type: 'FilterRows', compare });

  test('reads the keys of the oldest files', async () => {
    const key = ['x', 'z'].map((value) => ({ name: 'a', condition: '=', value }));
    expect((await attempt(['a'], [['x'], ['y'], ['z']], filter({ key }))).rows.it).toEqual([['x'], ['z']]);
  });

  test('refuses a constant that is not of its type', async () => {
    const condition = { leftvalue: 'a', function: '>', value: { type: 'Integer', text: 'ten' } };
    const { ok, log } = await attempt(['a:Integer'], [[1]], filter({ condition }));
    expect([ok, log]).toEqual([false, expect.stringContaining('"ten" is not a valid Integer')]);
  });
});

test('Validator refuses a length that is not a number', async () => {
  const { ok, log } = await attempt(['a'], [['x']], {
    type: 'Validator',
    validator_field: { name: 'a', max_length: '${UNSET}' },
  });
  expect([ok, log]).toEqual([false, expect.stringContaining('is not a whole number')]);
});

test('Mail validator refuses to ask a server', async () => {
  const step = { type: 'MailValidator', emailfield: 'a', resultfieldname: 'ok', smtpCheck: true };
  const outcome = await attempt(['a'], [['x']], step).then(({ log }) => log, String);
  expect(outcome).toContain('smtpCheck');
});

test.each([
  ['levenshtein', true, ['Marta', '1']],
  ['levenshtein', false, ['Marta+Bertha']],
  ['jarowinkler', true, ['Marta', expect.closeTo(0.967)]],
  ['soundex', true, ['Marta', 'M630']],
])('Fuzzy match by %s, closest only: %s', async (algorithm, closervalue, expected) => {
  const step = {
    ...{
      name: 'it',
      type: 'FuzzyMatch',
      from: 'names',
      lookupfield: 'name',
      mainstreamfield: 'a',
      algorithm,
      closervalue,
    },
    ...{ maximalValue: 2, separator: '+', outputmatchfield: 'match', outputvaluefield: 'score' },
  };
  const steps = [grid('in', ['a'], [['martha']]), grid('names', ['name'], [['Zoe'], ['Marta'], ['Bertha']]), step];
  const { rows } = await run(
    ktr(steps, {
      hops: [
        ['in', 'it'],
        ['names', 'it'],
      ],
    }),
  );
  expect(rows.it).toEqual([['martha', ...expected]]);
});

describe('random values', () => {
  test('have their forms', async () => {
    const kinds = ['uuid', 'uuid4', 'string', 'machmacsha1'].map((kind) => ({ name: kind, type: `random ${kind}` }));
    const rows = await added(['a'], Array(50).fill(['-']), listing('RandomValue', kinds));
    const uuid = (version) => `[\\da-f]{8}-[\\da-f]{4}-${version}[\\da-f]{3}-[89ab][\\da-f]{3}-[\\da-f]{12}`;
    for (const row of rows)
      expect(row.join(' ')).toMatch(new RegExp(`^${uuid(1)} ${uuid(4)} [\\da-v]{1,13} [\\da-f]{40}$`));
    expect(new Set(rows.flat()).size).toBe(200);
  });

  test('repeat under a seed alone', () => {
    const draw = (seed) => (platform.configure({ properties: {}, seed }), [platform.random(), platform.random()]);
    expect(draw(7)).toEqual(draw(7));
    expect(draw(7)).not.toEqual(draw(8));
    expect(draw(undefined)).not.toEqual(draw(undefined));
  });

  test('make valid card numbers', async () => {
    const step = listing(
      'RandomCCNumberGenerator',
      { cctype: 'Visa', cclen: 13, ccsize: 20 },
      { name: 'it', cardNumberFieldName: 'n' },
    );
    const numbers = (await run(ktr([step]))).rows.it.flat();
    expect(numbers.filter((number) => /^4\d{12}$/.test(number) && passesLuhn(number))).toHaveLength(20);
  });
});

describe('System info', () => {
  test.each([
    ['last month end', '2024-02-29T23:59:59.999Z'],
    ['prev quarter start', '2023-10-01T00:00:00.000Z'],
    ['next year end', '2025-12-31T23:59:59.999Z'],
    ['this week start', '2024-03-25T00:00:00.000Z'],
    ['this week start us', '2024-03-31T00:00:00.000Z'],
    ['last week open end', '2024-03-29T23:59:59.999Z'],
  ])('%s, on a French Sunday', (code, expected) => {
    const properties = { 'user.timezone': 'UTC', 'user.language': 'fr', 'user.country': 'FR' };
    platform.configure({ properties, frozenAt: Date.parse('2024-03-31T12:00Z') });
    expect(new Date(new Map(periodBounds).get(code)()()).toISOString()).toBe(expected);
  });

  test('tells of the entry before', async () => {
    const facts = ['previous result log text', 'previous result entry nr'].map((type, i) => ({ name: `f${i}`, type }));
    const child = ktr([
      listing('SystemInfo', facts, { name: 'info' }),
      { name: 'log', type: 'WriteToLog', displayHeader: true },
    ]);
    const { log } = await run(
      kjb([
        { name: 'say', type: 'WRITE_TO_LOG', loglevel: 'Basic', logmessage: 'hello' },
        { name: 'ask', type: 'TRANS', filename: '${DIR}/child.ktr' },
      ]),
      { folder: scratch({ 'child.ktr': child }) },
    );
    expect(log).toMatch(/f0 = .*hello[^]*f1 = 2/);
  });
});

const huge = 2e9;
const formula = (type, formula_string) => ({
  type,
  formula: { field_name: 'r', value_type: 'String', formula_string },
});
const js = (script) => ({ type: 'ScriptValueMod', compatible: false, script });
const padding = (padding_type) =>
  listing('StringOperations', { in_stream_name: 'a', padding_type, pad_char: '-', pad_len: huge });

test.each([
  ['Calculator', calculator(['MULTIPLY', 'String']), /it\b.*row 2.*"r0" would be "a" 2000000000 times/i],
  ['left padding', padding('left'), /it\b/],
  ['right padding', padding('right'), /it\b.*row 1/i],
  [
    'Concat fields',
    listing('ConcatFields', { name: 'a', length: huge }, { ConcatFields: { targetFieldName: 'r' } }),
    /it\b.*row 1/i,
  ],
  ['Java', formula('Janino', 'a.repeat(b.intValue())'), /it\b.*row 2/i],
  ['a script', js('var r = lpad(a, "-", b)'), /it\b.*row 2.*line 1/i],
  ["a script's own method", js('var r = new Array(b / 1e6 | 0).join(fillString("-", 1e6))'), /it\b.*row 2.*line 1/i],
])('%s says when a text would be too long', async (_, step, place) => {
  const { ok, log } = await attempt(
    ['a', 'b:Integer'],
    [
      ['x', 2],
      ['x', huge],
    ],
    step,
  );
  expect([ok, log]).toEqual([false, expect.stringContaining('A text cannot be longer than')]);
  expect(log).toMatch(place);
});

test('adding an empty text leaves a number as it is', async () => {
  const rows = [
    [1, ' '],
    [1, null],
    [1, '2'],
  ];
  expect(await added(['a:Number', 'b'], rows, calculator(['ADD', 'Number']))).toEqual([[1], [null], [3]]);
});

test("a field's comments are the calculation that made it", async () => {
  const steps = [
    { name: 'sum', ...calculator(['ADD', 'String']) },
    { name: 'meta', type: 'StepMetastructure' },
  ];
  const { rows } = await run(ktr([grid('in', ['a', 'b'], [['x', 'y']]), ...steps]));
  expect(rows.meta.map((row) => row[2])).toEqual([null, null, 'ADD']);
});

const stale = { send_true_to: 'gone', send_false_to: 'gone too' };
test.each([
  { type: 'FilterRows', ...stale, compare: { condition: { leftvalue: 'a', function: 'IS NOT NULL' } } },
  { type: 'JavaFilter', ...stale, condition: 'a != null' },
  {
    type: 'SwitchCase',
    fieldname: 'a',
    default_target_step: 'gone',
    cases: { case: { value: 'x', target_step: 'out' } },
  },
])('$type takes the name of a deleted step for no target', async (step) => {
  const { rows, log } = await run(
    ktr([grid('in', ['a'], [['x'], [null]]), { name: 'it', ...step }, { name: 'out', type: 'Dummy' }]),
  );
  expect(rows.out, log).toEqual([['x']]);
});

test('a limit on a distance that is not a whole number counts as unset', async () => {
  const match = {
    name: 'it',
    type: 'FuzzyMatch',
    from: 'known',
    lookupfield: 'k',
    mainstreamfield: 'a',
    outputmatchfield: 'm',
    minimalValue: '0.8',
  };
  const steps = [grid('in', ['a'], [['ann']]), grid('known', ['k'], [['ann']]), match];
  const { rows } = await run(
    ktr(steps, {
      hops: [
        ['in', 'it'],
        ['known', 'it'],
      ],
    }),
  );
  expect(rows.it).toEqual([['ann', 'ann']]);
});
