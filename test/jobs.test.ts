import { existsSync } from 'node:fs';
import path from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { nextStart } from '../src/entries/shared/control/timer.js';
import { Variables } from '../src/project/variables.js';
import { runFile } from '../src/tools/run/run-file.js';
import { zoneNamed } from '../src/values/zone.js';
import { contentOf, grid, kjb, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';

const trans = (name, more = {}) => ({ name, type: 'TRANS', filename: `\${DIR}/${name}.ktr`, ...more });
const job = (name, more = {}) => ({ name, type: 'JOB', filename: `\${DIR}/${name}.kjb`, ...more });
const note = (content, name = 'note') => ({
  name,
  type: 'WRITE_TO_FILE',
  filename: '${DIR}/notes',
  appendFile: true,
  content,
});
const shell = (script, more = {}) => ({
  name: 'shell',
  type: 'SHELL',
  insertScript: true,
  script,
  work_directory: '${DIR}',
  ...more,
});
const list = ktr([grid('rows', ['word'], [['a b'], ['$(touch x)'], ['c']]), { name: 'keep', type: 'RowsToResult' }]);

describe('child runs', () => {
  test('a job runs once for each row, with a field as its parameter', async () => {
    const folder = scratch({
      'list.ktr': list,
      'each.kjb': kjb([note('${WORD};')], { parameters: { parameter: { name: 'WORD' } } }),
    });
    const each = job('each', { exec_per_row: true, parameters: { parameter: { name: 'WORD', stream_name: 'word' } } });
    expect((await run(kjb([trans('list'), each]), { folder })).ok).toBe(true);
    expect(contentOf(folder, 'notes')).toBe('a b;$(touch x);c;');
  });

  test("a log file gets the child's lines at its own level, and joins the result files", async () => {
    const folder = scratch({
      'inner.kjb': kjb([{ name: 'say', type: 'WRITE_TO_LOG', loglevel: 'Detailed', logmessage: 'fine print' }]),
    });
    const logging = {
      set_logfile: true,
      logfile: '${DIR}/logs/inner',
      logext: 'log',
      loglevel: 'Detailed',
      create_parent_folder: true,
    };
    const { result } = await run(kjb([job('inner', logging)]), { folder });
    expect(contentOf(folder, 'logs/inner.log')).toContain('fine print');
    expect([...result.files.values()].map(({ type }) => type)).toEqual(['LOG']);
  });

  test('a job in a sub-folder keeps its own current directory from entry to entry', async () => {
    const up = (name) => ({ name, type: 'TRANS', filename: '${Internal.Entry.Current.Directory}/../list.ktr' });
    const folder = scratch({ 'list.ktr': list, 'sub/inner.kjb': kjb([up('first'), up('second')]) });
    expect((await run(kjb([job('sub/inner')]), { folder })).ok).toBe(true);
  });

  test.each([
    [job('main'), 'would run itself'],
    [trans('list', { cluster: true }), 'cluster'],
  ])('refuses %#', async (entry, message) => {
    const { ok, log } = await run(kjb([entry]), { folder: scratch({ 'list.ktr': list }) });
    expect([ok, log]).toEqual([false, expect.stringContaining(message)]);
  });
});

test('entries whose names differ only in case are told apart', async () => {
  const { folder } = await run(kjb([note('1', 'note'), note('2', 'NOTE'), note('3', 'Note')]));
  expect(contentOf(folder, 'notes')).toBe('123');
});

test('a hop to an entry that is not there is named', async () => {
  const { ok, log } = await run(kjb([], { hops: [['Start', 'gone', 'always']] }));
  expect([ok, log]).toEqual([false, expect.stringContaining('names the entry "gone"')]);
});

test('a loop turns 100,000 times in flat memory', async () => {
  setFlagsFromString('--expose-gc');
  const collectGarbage = runInNewContext('gc');
  const entry = (name) => ({ name, type: 'SUCCESS' });
  const hops = [
    ['Start', 'a', 'always'],
    ['a', 'b'],
    ['b', 'a'],
  ];
  const file = path.join(scratch({ 'loop.kjb': kjb([entry('a'), entry('b')], { hops }) }), 'loop.kjb');
  const [stop, heap] = [new AbortController(), []];
  let turns = 0;
  function entryFinished() {
    if (++turns !== 10_000 && turns !== 100_000) return;
    collectGarbage();
    if (heap.push(process.memoryUsage().heapUsed) === 2) stop.abort();
  }
  const { stopped } = await runFile(file, { signal: stop.signal, observer: { entryFinished }, onLog: () => undefined });
  expect([turns, stopped]).toEqual([100_000, true]);
  expect(heap[1] - heap[0]).toBeLessThan(2_000_000);
});

test('a loop through a parallel entry keeps nothing of its past turns', async () => {
  const entries = [{ name: 'fork', parallel: true }, { name: 'aside' }, { name: 'again' }];
  const hops = [
    ['Start', 'fork', 'always'],
    ['fork', 'aside'],
    ['fork', 'again'],
    ['again', 'fork'],
  ];
  const stop = new AbortController();
  let [turns, most] = [0, 0];
  function entryFinished({ branches }) {
    most = Math.max(most, branches);
    if (++turns === 3000) stop.abort();
  }
  const looping = kjb(
    entries.map((entry) => ({ ...entry, type: 'SUCCESS' })),
    { hops },
  );
  await run(looping, { signal: stop.signal, observers: [{ entryFinished }] });
  expect(turns).toBeGreaterThanOrEqual(3000);
  expect(most).toBeLessThan(5);
});

describe('programs', () => {
  test("a row's fields reach a script as arguments, never as code", async () => {
    const folder = scratch({ 'list.ktr': list });
    const each = shell('echo "$1" >> notes', { exec_per_row: true, arg_from_previous: true });
    await run(kjb([trans('list'), each]), { folder });
    expect(contentOf(folder, 'notes')).toBe('a b\n$(touch x)\nc\n');
    expect(existsSync(path.join(folder, 'x'))).toBe(false);
  });

  test('stopping a job ends what its script has started, even if that ignores SIGTERM', async () => {
    const [folder, stop] = [scratch(), new AbortController()];
    const script = `sh -c 'trap "" TERM; echo $$ > pid.new; mv pid.new pid; exec sleep 60' >/dev/null 2>&1 &\nwait`;
    const running = run(kjb([shell(script), note('after')]), { folder, signal: stop.signal });
    const pid = await vi.waitFor(() => Number(contentOf(folder, 'pid')), { timeout: 10_000 });
    stop.abort();
    expect((await running).result.stopped).toBe(true);
    // An ended process may linger as a zombie until something reaps it.
    const isAlive = () => existsSync(`/proc/${pid}`) && !/\) Z /.test(contentOf('/proc', `${pid}/stat`));
    await vi.waitFor(() => expect(isAlive()).toBe(false), { timeout: 10_000 });
    expect(existsSync(path.join(folder, 'notes'))).toBe(false);
  });

  test('a program that is not there gives status 1 and a reason', async () => {
    const exec = { name: 'exec', type: 'ExecProcess', processfield: 'c', errorfieldname: 'e', exitvaluefieldname: 's' };
    const { rows } = await run(ktr([grid('in', ['c'], [['./no-such-program']]), exec]));
    expect(rows.exec).toEqual([['./no-such-program', expect.stringContaining('Cannot run program'), '1']]);
  });
});

test.each([
  [{ kind: '1', intervalMinutes: 2, intervalSeconds: 5 }, '2024-03-30T12:00:00Z', '2024-03-30T12:02:05Z'],
  [{ kind: '2', hour: 13 }, '2024-03-30T12:00:00Z', '2024-03-31T11:00:00Z'],
  [{ kind: '3', hour: 8, minute: 30, weekDay: 0 }, '2024-01-01T00:00:00Z', '2024-01-07T07:30:00Z'],
  [{ kind: '4', dayOfMonth: 31 }, '2024-02-01T00:00:00Z', '2024-02-28T23:00:00Z'],
])('the timer %o, after %s, fires at %s', (timer, now, expected) => {
  const all = { intervalSeconds: 0, intervalMinutes: 0, hour: 0, minute: 0, weekDay: 0, dayOfMonth: 0, ...timer };
  expect(nextStart(all, Date.parse(now), zoneNamed('Europe/Paris'))).toBe(Date.parse(expected));
});

test('copies of variables never see later changes to each other', () => {
  const change = fc.tuple(fc.nat(), fc.nat(40), fc.option(fc.string(), { nil: undefined }), fc.nat(20));
  const property = fc.property(fc.array(change, { minLength: 100, maxLength: 200 }), (changes) => {
    const pairs = [[new Variables(), new Map()]];
    for (const [which, name, value, dice] of changes) {
      const [variables, model] = pairs[which % pairs.length];
      variables.set(`v${name}`, value);
      if (value === undefined) model.delete(`v${name}`);
      else model.set(`v${name}`, value);
      if (!dice) pairs.push([variables.copy(), new Map(model)]);
    }
    for (const [variables, model] of pairs) expect(new Map(variables.entries())).toEqual(model);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

describe('the report names the failure that ended the job', () => {
  const failing = (name) => ktr([grid('rows', ['a'], [['1']]), { name, type: 'Abort', message: `${name} broke` }]);
  const entries = [
    trans('early'),
    trans('late'),
    { name: 'mend', type: 'SUCCESS' },
    { name: 'look', type: 'FILE_EXISTS', filename: '${DIR}/absent' },
    { name: 'quit', type: 'ABORT', message: 'Giving up.' },
  ];
  const handled = [
    ['Start', 'early', 'always'],
    ['early', 'mend', 'failure'],
  ];
  const report = async (hops, parallel = '') => {
    const main = kjb(
      entries.map((entry) => ({ ...entry, parallel: entry.name === parallel })),
      { hops },
    ).replaceAll('${DIR}', '${Internal.Entry.Current.Directory}');
    const folder = scratch({ 'main.kjb': main, 'early.ktr': failing('first'), 'late.ktr': failing('second') });
    const { failure } = await runFile(path.join(folder, 'main.kjb'), { onLog: () => undefined });
    return [path.basename(failure.file), failure.step, failure.message];
  };

  test.each([
    ['late', ['late.ktr', 'second', 'second broke']],
    ['look', ['main.kjb', 'look', 'Its result was false.']],
    ['quit', ['main.kjb', 'quit', 'Giving up. Earlier, "first" failed: first broke']],
  ])('a handled one, then %s', async (last, failure) => {
    expect(await report([...handled, ['mend', last]])).toEqual(failure);
  });

  test('an Abort that directly follows a failure passes it on', async () => {
    expect(await report([handled[0], ['early', 'quit', 'failure']])).toEqual(['early.ktr', 'first', 'first broke']);
  });

  test('a failure that a parallel branch handles hides none of another branch', async () => {
    const hops = [
      ['Start', 'look', 'always'],
      ['look', 'late', 'always'],
      ['look', 'early', 'always'],
      ['early', 'mend', 'failure'],
    ];
    expect(await report(hops, 'look')).toEqual(['late.ktr', 'second', 'second broke']);
  });
});

test("a transformation keeps its entry's arguments when no row gives others", async () => {
  const argument = { name: 'word', type: 'command line argument 1' };
  const folder = scratch({
    'echo.ktr': ktr([
      { name: 'info', type: 'SystemInfo', fields: { field: argument } },
      { name: 'keep', type: 'RowsToResult' },
    ]),
  });
  const { result } = await run(kjb([trans('echo', { arg_from_previous: true, argument0: 'listed' })]), { folder });
  expect(result.rows.map(({ row }) => row)).toEqual([['listed']]);
});
