import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { command } from './support/run.js';
import { samovar } from './support/tasks.js';

const source = grid('in', ['a'], [['x']]);
const write = (file, more = {}) => ({ name: 'write', type: 'TextFileOutput', file, ...more });
const make = (foldername, name = 'make') => ({ name, type: 'CREATE_FOLDER', foldername });
const runs = (filename) => ({ name: 'run', type: 'TRANS', filename });
const one = (field) => ({ fields: { field } });
const setsOut = { name: 'set', type: 'SET_VARIABLES', ...one({ variable_name: 'OUT', variable_value: 'out' }) };

/** Runs the first of some files, and gives what has come to be beside them. */
async function ran(files, ...args) {
  const cwd = scratch(files);
  const { code, stderr } = await samovar(cwd, 'run', Object.keys(files)[0], ...args);
  return { code, stderr, cwd, made: readdirSync(cwd).filter((name) => !(name in files)) };
}

describe('before the run starts', () => {
  test.each([
    ['name', write({ name: '${OUT}/a' })],
    ['extention', write({ name: 'a', extention: '%%OUT%%' })],
    ['name', { ...write({ name: '${OUT}' }), type: 'TypeExitExcelWriterStep' }],
    ['file/name', { ...write({ name: '${OUT}' }), type: 'CubeOutput' }],
    ['name', { ...write({ name: '${OUT}' }), type: 'JsonOutput', operation_type: 'writetofile' }],
  ])('the setting %s of a step is refused: %j', async (tag, step) => {
    const first = { ...write({ name: 'kept' }), name: 'first' };
    const { code, stderr, cwd, made } = await ran({ 'a.ktr': ktr([source, first, step]), kept: 'old' });
    expect(stderr).toMatch(new RegExp(`a.ktr:\\d+ \\[write]: The variable OUT is not set, and the setting "${tag}"`));
    expect([code, made, readFileSync(path.join(cwd, 'kept'), 'utf8')]).toEqual([2, [], 'old']);
  });

  test.each([
    make('${OUT}'),
    { type: 'WRITE_TO_FILE', filename: '${OUT}' },
    { type: 'COPY_FILES', ...one({ source_filefolder: 'b.ktr', destination_filefolder: '${OUT}' }) },
    { type: 'UNZIP', zipfilename: 'a.zip', targetdirectory: '${OUT}' },
    { type: 'HTTP', url: 'file:b.ktr', targetfilename: '${OUT}' },
    { type: 'JOB', filename: 'c.kjb', set_logfile: true, logfile: '${OUT}' },
    runs('b.ktr'),
  ])('an entry is refused, though a later one sets the variable: %j', async (entry) => {
    const { code, stderr, made } = await ran({
      'a.kjb': kjb([make('first', 'first'), { ...entry, name: 'entry' }, setsOut]),
      'b.ktr': ktr([source, write({ name: '${OUT}/a' })]),
      'c.kjb': kjb([]),
    });
    expect([code, made, stderr]).toEqual([2, [], expect.stringContaining('The variable OUT is not set')]);
  });

  test('a task is refused, and not tried again', async () => {
    const cwd = scratch({
      'a.kjb': kjb([make('${OUT}')]),
      'samovar.yaml': 'tasks: { a: { file: a.kjb, retries: 1 } }',
    });
    const { code, stdout, stderr } = await samovar(cwd, 'run', 'a');
    expect([code, stdout + stderr]).toEqual([2, expect.stringContaining('The variable OUT is not set')]);
    expect(readdirSync(cwd)).not.toContain('${OUT}');
  });
});

describe('where an earlier entry may set the variable', () => {
  const script = (name) => ({
    name: 'set',
    type: 'EVAL',
    script: `parent_job.setVariable("${name}".trim(), "out"); true`,
  });
  const fromFile = { name: 'set', type: 'SET_VARIABLES', filename: 'set.properties' };
  const files = (first, then) => ({
    'a.kjb': kjb([first, then]),
    'b.ktr': ktr([source, { ...write({ name: 'first' }), name: 'first' }, write({ name: '${OUT}/a' })]),
    'set.properties': 'OUT=out',
  });

  test.each([setsOut, script('OUT'), fromFile])('the run goes on if it does: %j', async (first) => {
    expect(await ran(files(first, make('${OUT}')))).toMatchObject({ code: 0, made: ['out'] });
  });

  test.each([make('${OUT}'), runs('b.ktr')])('the entry fails before it writes if it does not: %j', async (entry) => {
    const stderr = expect.stringContaining('The variable OUT is not set');
    expect(await ran(files(script('OTHER'), entry))).toMatchObject({ code: 1, made: [], stderr });
  });
});

test('an output that a condition guards, or that has no effect, is no obstacle', async () => {
  const asks = {
    name: 'asks',
    type: 'SIMPLE_EVAL',
    valuetype: 'variable',
    variablename: 'OUT',
    successwhenvarset: true,
  };
  const hops = [
    ['Start', 'asks', 'always'],
    ['asks', 'make'],
    ['asks', 'run', 'failure'],
  ];
  const byField = write({ name: '${OUT}' }, { fileNameInField: true, fileNameField: 'a' });
  const files = { 'a.kjb': kjb([asks, make('${OUT}'), runs('b.ktr')], { hops }), 'b.ktr': ktr([source, byField]) };
  expect(await ran(files)).toMatchObject({ code: 0, made: ['x'] });
});

describe('a name that comes in a row', () => {
  const names = {
    name: 'in',
    type: 'GetVariable',
    ...one([{ name: 'from', variable: 'a.ktr' }, { name: 'to', variable: '${OUT}.txt' }, { name: 'wildcard' }]),
  };
  const fields = { name: 'write', sourcefilenamefield: 'from', targetfilenamefield: 'to' };

  test.each([
    write({}, { fileNameInField: true, fileNameField: 'to' }),
    { type: 'ProcessFiles', ...fields },
    { type: 'ZipFile', ...fields },
  ])('is refused if a setting left a variable in it: %j', async (step) => {
    const stderr = expect.stringContaining(
      'The field "to" names the output "${OUT}.txt", in which the variable OUT is not set',
    );
    expect(await ran({ 'a.ktr': ktr([names, step]) })).toMatchObject({ code: 1, made: [], stderr });
  });

  test('is refused by an entry too', async () => {
    const copy = { name: 'copy', type: 'COPY_FILES', arg_from_previous: true, destination_is_a_file: true };
    const files = {
      'a.kjb': kjb([runs('a.ktr'), copy]),
      'a.ktr': ktr([names, { name: 'keep', type: 'RowsToResult' }]),
    };
    expect(await ran(files)).toMatchObject({ code: 1, made: [], stderr: expect.stringContaining('OUT is not set') });
  });

  test('passes if it is data', async () => {
    const read = { name: 'in', type: 'CsvInput', filename: 'names', separator: ';', ...one({ name: 'to' }) };
    const files = {
      'a.ktr': ktr([read, write({}, { fileNameInField: true, fileNameField: 'to' })]),
      names: '${odd}\n',
    };
    expect(await ran(files)).toMatchObject({ code: 0, made: ['${odd}'] });
  });
});

test('pan takes the name as it stands, with a warning', async () => {
  const cwd = scratch({ 'a.ktr': ktr([source, write({ name: '${OUT}' })]) });
  const { code, stdout } = await command('pan', ['-file=a.ktr'], { cwd });
  expect([code, readdirSync(cwd)]).toEqual([0, ['${OUT}', 'a.ktr']]);
  expect(stdout).toContain('Warning: The variable OUT is not set');
});
