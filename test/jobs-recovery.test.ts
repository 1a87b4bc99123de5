import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { run } from '../src/index.js';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { command } from './support/run.js';
import { historyOf, samovar, shell } from './support/tasks.js';

const load = { name: 'load', type: 'TRANS', filename: 'missing.ktr' };
const work = { name: 'work', type: 'TRANS', filename: 'work.ktr' };
const tell = { name: 'tell', type: 'WRITE_TO_LOG', logmessage: 'It failed.' };
const done = { name: 'done', type: 'SUCCESS' };
const absent = { name: 'absent', type: 'FILE_EXISTS', filename: 'missing.txt' };
const fork = { name: 'fork', type: 'SPECIAL', dummy: true, parallel: true };
const script = { name: 'script', type: 'EVAL', script: 'previous_result.getNrErrors() == 0' };
const column = {
  ...{ name: 'column', type: 'COLUMNS_EXIST', connection: 'db', tablename: 'sqlite_master' },
  fields: { field: { name: 'unheard' } },
};
const children = ['reports', 'notifies', 'works', 'asks'].map((name) => ({
  name,
  type: 'JOB',
  filename: `${name}.kjb`,
}));
const entries = [load, work, tell, done, absent, fork, script, column, ...children];

/** A job from hops such as `load red tell, tell green done`. It starts at the first entry named. */
function job(text) {
  const colours = { red: 'failure', green: 'success', always: 'always' };
  const hops = text.split(', ').map((hop) => hop.split(' '));
  return kjb(entries, {
    hops: [
      ['Start', hops[0][0], 'always'],
      ...hops.flatMap(([from, colour, to]) => (to ? [[from, to, colours[colour]]] : [])),
    ],
    connection: { name: 'db', type: 'SQLITE', database: ':memory:' },
  });
}

const project = (text, more = {}) =>
  scratch({
    'main.kjb': job(text),
    'work.ktr': ktr([grid('in', ['id'], [['1']])]),
    'reports.kjb': job('load red tell, tell green done'),
    'notifies.kjb': job('tell'),
    'works.kjb': job('work'),
    'asks.kjb': job('absent'),
    ...more,
  });

test.each([
  ['load red done', 'load'],
  ['load red tell, tell green done', 'load'],
  ['load red absent, absent red done', 'load'],
  ['load red notifies', 'load'],
  ['load always script, script red done', 'load'],
  ['reports green work', 'load'],
  ['fork always load, fork always work, load red done', 'load'],
  ['work green load, work green done', 'load'],
  ['load red work', undefined],
  ['load red tell, tell green work, work green done', undefined],
  ['load red done, load red work', undefined],
  ['load red works', undefined],
  ['load always done', undefined],
  ['load always absent, absent red tell', undefined],
  ['absent red tell', undefined],
  ['column red done', undefined],
  ['asks red done', undefined],
])('a job that Kettle calls a success, with the hops "%s", has not recovered from: %s', async (hops, step) => {
  const report = await run(`${project(hops)}/main.kjb`);
  expect([report.ok, report.unrecoveredFailure?.step]).toEqual([true, step]);
});

test('a failure that is only reported fails a task, and leaves the exit code of kitchen as it is', async () => {
  const tasks = 'tasks: { night: { file: main.kjb, retries: 1, retry-delay: 0 } }';
  const cwd = project('load red tell, tell green done', { 'samovar.yaml': tasks });
  expect(await samovar(cwd, 'backfill', 'night', '--from', '2024-03-01', '--to', '2024-03-01')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/2024-03-01 failed: .*missing\.ktr/),
  });
  const env = { SAMOVAR_HISTORY: '.samovar/history.db' };
  expect((await command('kitchen', ['-file=main.kjb'], { cwd, env })).code).toBe(0);
  expect((await historyOf(cwd)).map(({ status }) => status)).toEqual(['failed', 'failed', 'failed']);
  expect(await samovar(cwd, 'run', 'main.kjb')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('did not recover from a failure at "load"'),
  });
});

test('the bottleneck can be a job entry, but not one that only runs another file', async () => {
  const cwd = project('works', { 'works.kjb': kjb([work, shell('sleep 1', 'slow')], { name: 'inner' }) });
  const { stdout } = await samovar(cwd, 'run', 'main.kjb', '--report', 'run.html');
  expect(stdout).toMatch(/^inner \/ slow +1 +1\.\d+ s\n\nBottleneck: inner \/ slow,/m);
  expect(readFileSync(`${cwd}/run.html`, 'utf8')).toMatch(/Bottleneck: inner \/ slow[^]*Job entries/);
});
