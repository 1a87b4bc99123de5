import { describe, expect, test } from 'vitest';
import { grid, ktr } from './support/files.js';
import { run } from './support/run.js';
import { script } from './support/scripts.js';

const [ID, WIDE, FINE] = ['9007199254740993', '12345678901234567890.125', '0.12345678901234567891'];
const input = grid('in', ['id:Integer', 'wide:BigNumber', 'fine:BigNumber', 's'], [[ID, WIDE, FINE, 'k']]);

describe.each([
  ['on the thread of the run', ''],
  ['on a thread of its own', 'while (false);'],
])('a script %s', (_, loop) => {
  test.each([
    ['var r = id', 'Integer', ID],
    ['var r = id', 'String', ID],
    ['var r = id', 'BigNumber', ID],
    ['var r = wide', 'BigNumber', WIDE],
    ['var r = fine', 'BigNumber', FINE],
    ['var r = fine.toFixed(2) + fine * 2', 'String', '0.120.24691357802469135'],
    ['var r = id == null ? 0 : id > 5 && id != "9007199254740992" && !isNaN(id) ? parseInt(id) : 1', 'Integer', ID],
    ['var r = s + id; r += id', 'String', `k${ID}${ID}`],
    ['var r = [lpad(id, "0", 17), num2str(id, "#"), id.toString(16)]', 'String', `0${ID},${ID},20000000000001`],
    [
      'var r = new java.math.BigDecimal(id).add(new java.math.BigDecimal(wide))',
      'BigNumber',
      '12354686100489308883.125',
    ],
    ['var r = java.lang.Long.parseLong("9007199254740995")', 'Integer', '9007199254740995'],
    ['var r = row[0]', 'Integer', ID],
    ['var r = JSON.stringify({ a: id })', 'String', `{"a":${ID}}`],
    ['var r = JSON.parse(\'{"a": 9007199254740995}\').a', 'Integer', '9007199254740995'],
    ['var r = 9223372036854775807', 'Integer', '9223372036854775807'],
    ['var r = 1e18', 'Integer', '1000000000000000000'],
  ])('keeps every digit in %s, as %s', async (source, type, expected) => {
    const { rows, log } = await run(ktr([input, script(loop + source, [`r:${type}`])]));
    expect(rows.js, log).toEqual([[ID, WIDE, FINE, 'k', expected]]);
  });

  test.each([
    ['var r = id + 1', 'Integer', 'the field "id" is past 2^53'],
    ['var r = id % 10', 'String', 'the field "id"'],
    ['var r = id', 'Number', 'the field "id"'],
    ['var r = parseFloat(id) * 1', 'String', 'the field "id"'],
    ['var r = id == 9007199254740992', 'String', 'the field "id"'],
    ['var r = row[0] * 1', 'String', 'the field "id"'],
    ['var r = 0; try { r = Math.abs(id) } catch (e) {}', 'Integer', 'the field "id"'],
    ['var r = wide * 2', 'BigNumber', 'the field "wide"'],
    ['var r = 94906267 * 94906267', 'Integer', 'value for "r", 9007199515875288, is past 2^53'],
    ['var r = wide', 'Integer', 'too large for an Integer'],
    ['var r = parseInt("9007199254740993")', 'Integer', 'value for "r"'],
  ])('fails the row in %s, as %s', async (source, type, message) => {
    const { ok, log } = await run(ktr([input, script(loop + source, [`r:${type}`])]));
    expect([ok, log]).toEqual([false, expect.stringContaining(message)]);
  });
});

test('only the row with the large Integer takes the error hop', async () => {
  const error = { source_step: 'js', target_step: 'bad', is_enabled: true };
  const steps = [
    grid('in', ['id:Integer'], [['1'], [ID], ['3']]),
    script('var r = id + 1', ['r:Integer']),
    { name: 'bad', type: 'Dummy' },
  ];
  const { rows } = await run(ktr(steps, { step_error_handling: { error } }));
  expect([rows.js.map((row) => row[1]), rows.bad]).toEqual([['2', '4'], [[ID]]]);
});

test('compatibility mode keeps the digits, or fails', async () => {
  const compatible = (source: string): ReturnType<typeof run> =>
    run(ktr([input, script(source, ['r'], { compatible: true })]));
  expect((await compatible('var r = "#" + id.getInteger(); id.setValue(id.getInteger())')).rows.js).toEqual([
    [ID, WIDE, FINE, 'k', `#${ID}`],
  ]);
  for (const source of ['var r = id.getInteger() + 1', 'var r = id.getNumber()'])
    expect((await compatible(source)).log).toContain('the field "id"');
});

test('a formula keeps the digits of a power, and fails on a result that no Integer holds', async () => {
  const formulaStep = (formula_string: string): object => ({
    name: 'f',
    type: 'Formula',
    formula: { field_name: 'r', formula_string, value_type: 'Integer' },
  });
  expect((await run(ktr([input, formulaStep('3^39')]))).rows.f[0].at(-1)).toBe('4052555153018976267');
  expect((await run(ktr([input, formulaStep('TEXT([id] + 2; "0")')]))).rows.f[0].at(-1)).toBe('9007199254740995');
  expect((await run(ktr([input, formulaStep('[id] * [id]')]))).log).toContain('too large for an Integer');
});

test('JSON and XML are written with every digit', async () => {
  const field = ['id', 'wide'].map((name) => ({ name, element: name }));
  const json = { name: 'json', type: 'JsonOutput', outputValue: 'json', nrRowsInBloc: 1, fields: { field } };
  const xml = {
    name: 'xml',
    type: 'AddXML',
    valueName: 'xml',
    xml_repeat_element: 'r',
    file: { omitXMLheader: true },
    fields: { field },
  };
  expect((await run(ktr([input, json, xml]))).rows.xml[0].slice(-2)).toEqual([
    `{"":[{"wide":${WIDE},"id":${ID}}]}`,
    '<r><id>9,007,199,254,740,993</id><wide>12,345,678,901,234,567,890.125</wide></r>',
  ]);
});
