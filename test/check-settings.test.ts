import { readdirSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { check } from '../src/index.js';
import { grid, kjb, ktr, scratch } from './support/files.js';

const source = grid('in', ['id:Integer', 'text', 'day:Date:yyyy'], [['1', 'a', '2024']]);
const query = { name: 'in', type: 'TableInput', connection: 'db', sql: 'SELECT * FROM t' };
const connection = { name: 'db', type: 'MYSQL', server: 'nowhere.invalid', database: 'shop' };

/** The findings of the first file that keep it from being ready. */
async function faultsOf(files, options = {}) {
  const folder = scratch(files);
  const [{ findings }] = (await check(path.join(folder, Object.keys(files)[0]), options)).files;
  expect(readdirSync(folder)).toEqual(Object.keys(files).sort());
  return findings
    .filter(({ code }) => !/^(differs|unsorted|untested)/.test(code))
    .map(({ code, step, message }) => `${code} [${step}] ${message}`);
}

const after = (first, step, more = {}) => ({
  'a.ktr': ktr([first, { name: 'step', ...step }], { connection, ...more }),
});
const one = (field) => ({ fields: { field } });
const filter = (condition) => ({ type: 'FilterRows', compare: { condition } });
const same = { leftvalue: 'id', function: '=', rightvalue: 'id' };
const formula = (formula_string) => ({
  type: 'Formula',
  formula: { field_name: 'f', formula_string, value_type: 'Number' },
});
const java = (formula_string) => ({ ...formula(formula_string), type: 'Janino' });
const upsert = (lookup) => ({ type: 'InsertUpdate', connection: 'db', lookup: { table: 't', ...lookup } });
const key = { name: 'id', field: 'id', condition: '=' };

describe.each([
  ['known', source],
  ['unknown', query],
])('where the fields that come in are %s', (_, first) => {
  test.each([
    [
      filter({ ...same, function: '!=' }),
      /^misread-setting \[step] The setting "function" is "!=", .* takes it as "="/,
    ],
    [filter({ conditions: { condition: [same, same] } }), /^bad-setting .* no "operator"/],
    [filter({}), /^bad-setting .* "leftvalue"/],
    [filter({ leftvalue: 'text', function: 'REGEXP', value: { type: 'String', text: '(' } }), /^bad-setting .* "\("/],
    [
      { type: 'Constant', ...one({ name: 'b', type: 'Int', nullif: 5 }) },
      /^misread-setting .* "type" is "Int", which is not a type/,
    ],
    [
      { type: 'Constant', ...one({ name: 'b', type: 'Integer', nullif: 'five' }) },
      /^bad-setting .*five.* at its start/,
    ],
    [{ type: 'Delay', timeout: '1s' }, /^misread-setting .* "timeout" is "1s", .* takes it as 0/],
    [{ type: 'SortRows', ...one({ name: 'id', ascending: 'up' }) }, /^misread-setting .* "ascending" is "up", .* as N/],
    [{ type: 'SortRows', ...one({ name: '' }) }, /^bad-setting .* "name" names no field/],
    [
      { type: 'StringOperations', ...one({ in_stream_name: 'text', trim_type: 'all' }) },
      /^misread-setting .* "trim_type"/,
    ],
    [
      { type: 'ReplaceString', ...one({ in_stream_name: 'text', use_regex: true, replace_string: '[a' }) },
      /^bad-setting .*\[a/,
    ],
    [{ type: 'Append', head_name: 'in' }, /^bad-setting .* "tail_name" is empty/],
    [{ type: 'Sequence', valuename: 'n', use_counter: true, start_at: 'one' }, /^bad-setting .* "one"/],
    [{ type: 'Dummy', copies: 'many' }, /^bad-setting .* "many"/],
    [formula('SUMM([id])'), /^bad-setting .* SUMM/],
    [java('id +'), /^bad-setting .* does not compile/],
    [{ type: 'TextFileOutput', file: { name: '' } }, /^bad-setting .* "name" is empty/],
    [
      { type: 'TextFileOutput', file: { name: 'out', SpecifyFormat: true, date_time_format: 'qq' } },
      /^bad-setting .* "qq"/,
    ],
    [{ type: 'getXMLData', IsInFields: true, XmlField: 'text', loopxpath: '/a[' }, /^bad-setting .* not a valid XPath/],
    [upsert({}), /^bad-setting .* "lookup\/key" lists nothing/],
    [
      { type: 'DBJoin', connection: 'db', sql: "SELECT ?, ?, '?'", parameter: { field: { name: 'id' } } },
      /^bad-setting .* 2 parameters/,
    ],
  ])('%j is not ready', async (step, finding) => {
    expect(await faultsOf(after(first, step))).toEqual([expect.stringMatching(finding)]);
  });

  test.each([
    filter({ leftvalue: 'day', function: '>', value: { type: 'Date', text: '2024/01/01 00:00:00.000' } }),
    java('text.length() * id + (day == null ? 0.5 : 1.5)'),
    formula('IF(ISERROR([gone]); [id]; 0)'),
    { type: 'StringOperations', ...one({ in_stream_name: 'text', init_cap: 'no' }) },
    { type: 'UnivariateStats', univariate_stats: { source_field_name: 'id' } },
    { type: 'TextFileOutput', fileNameInField: true, fileNameField: 'text', file: { date_time_format: 'qq' } },
    upsert({ key: { ...key, name2: 'stale' }, value: { name: 'text' } }),
  ])('%j is ready', async (step) => {
    expect(await faultsOf(after(first, step))).toEqual([]);
  });
});

test.each([
  { type: 'SelectValues', ...one({ name: 'gone' }) },
  { type: 'TextFileOutput', file: { name: 'out' }, ...one({ name: 'gone' }) },
  {
    type: 'TableOutput',
    connection: 'db',
    table: 't',
    specify_fields: true,
    ...one({ column_name: 'gone', stream_name: 'gone' }),
  },
  upsert({ key, value: { name: 'gone' } }),
  formula('[gone] + 1'),
  java('gone + 1.0'),
])('a field that no step makes is missed only where the fields are known: %j', async (step) => {
  expect(await faultsOf(after(source, step))).toEqual([expect.stringMatching(/^missing-field \[step] .*"gone"/)]);
  expect(await faultsOf(after(query, step))).toEqual([]);
  expect(await faultsOf(after({ name: 'in', type: 'RowsFromResult', ...one({ name: 'id' }) }, step))).toEqual([]);
});

test.each([
  [{ type: 'CREATE_FOLDER' }, /"foldername" is empty, so the entry fails/],
  [{ type: 'DELETE_FILES', ...one({ name: 'data', filemask: '*.csv' }) }, /"filemask" is "\*\.csv"/],
  [{ type: 'DELAY', scaletime: 'seconds' }, /"scaletime" is "seconds", .* takes it as "2"/],
  [{ type: 'SIMPLE_EVAL', fieldname: 'n', fieldtype: 'number', comparevalue: 'ten' }, /"ten" is not a number/],
  [{ type: 'ZIP_FILE', sourcedirectory: 'a', zipfilename: 'b', afterzip: 2 }, /"movetodirectory" is empty/],
])('the entry %j is not ready', async (entry, finding) => {
  expect(await faultsOf({ 'a.kjb': kjb([{ name: 'entry', ...entry }]) })).toEqual([expect.stringMatching(finding)]);
});

test('a value with a variable is judged only once that is known', async () => {
  const steps = [{ name: 'rows', type: 'RowGenerator', limit: '${N}' }];
  const files = { 'a.ktr': ktr(steps) };
  expect(await faultsOf(files)).toEqual([expect.stringMatching(/^missing-variable/)]);
  expect(await faultsOf(files, { variables: { N: '3' } })).toEqual([]);
  expect(await faultsOf(files, { variables: { N: 'abc' } })).toEqual([
    expect.stringMatching(/^bad-setting \[rows] The limit is not a number of rows\. The step fails at its start/),
    expect.stringMatching(/^misread-setting \[rows] The setting "limit" is "abc"/),
  ]);
  expect(await faultsOf({ 'a.ktr': ktr(steps, { info: { parameters: { parameter: { name: 'N' } } } }) })).toEqual([]);
});

test('a default is not judged where a parent passes another value', async () => {
  const parameters = { parameter: { name: 'N', default_value: 'many', value: 3 } };
  const child = { 'b.ktr': ktr([{ name: 'rows', type: 'RowGenerator', limit: '${N}' }], { info: { parameters } }) };
  const entry = { name: 'run', type: 'TRANS', filename: '${Internal.Entry.Current.Directory}/b.ktr', parameters };
  expect(await faultsOf(child)).toHaveLength(2);
  expect(await faultsOf({ 'a.kjb': kjb([entry]), ...child })).toEqual([]);
});

test('steps that are not drawn are checked if no others run', async () => {
  const hidden = { name: 'rows', type: 'RowGenerator', limit: -1, GUI: { draw: false } };
  expect(await faultsOf({ 'a.ktr': ktr([source, hidden], { hops: [] }) })).toEqual([]);
  expect(await faultsOf({ 'a.ktr': ktr([hidden]) })).toEqual([
    expect.stringMatching(/^runs-nothing/),
    expect.stringMatching(/^bad-setting/),
  ]);
});

test('a template may lack what is injected into it', async () => {
  const template = ktr([
    { name: 'read', type: 'CsvInput' },
    { name: 'sort', type: 'SortRows', ...one({ name: 'id' }) },
  ]);
  const mapping = {
    target_step_name: 'read',
    target_attribute_key: 'FILENAME',
    source_step: 'in',
    source_field: 'text',
  };
  const inject = { type: 'MetaInject', filename: '${Internal.Entry.Current.Directory}/b.ktr', mappings: { mapping } };
  expect(await faultsOf({ ...after(source, inject), 'b.ktr': template })).toEqual([]);
  expect(await faultsOf({ 'b.ktr': template })).not.toEqual([]);
});

test('no script runs, and a source that never ends is cut short', async () => {
  const scripts = [
    { jsScript_type: 1, jsScript_script: 'throw new Error("started")' },
    { jsScript_type: 0, jsScript_script: 'throw new Error("ran")' },
  ];
  const endless = { name: 'in', type: 'RowGenerator', never_ending: true, interval_in_ms: 600_000 };
  expect(await faultsOf(after(endless, { type: 'ScriptValueMod', jsScripts: { jsScript: scripts } }))).toEqual([]);
});
