import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { describe, expect, onTestFinished, test } from 'vitest';
import { History } from '../src/service/history/history.js';
import { tryLock } from '../src/service/history/lock.js';
import { expandDates, scheduleTimeFor } from '../src/project/task-dates.js';
import { readTaskFile } from '../src/service/tasks/task-file.js';
import { useDatabases } from './support/databases.js';
import { grid, ktr, scratch } from './support/files.js';
import { command } from './support/run.js';
import { background, historyOf, linesOf, samovar, scriptJob, until, waitingJob } from './support/tasks.js';

const rows = ktr([grid('rows', ['a'], [['x'], ['y']])]);

describe('date placeholders', () => {
  test.each([
    ['$[yyyy-MM-dd-1]', '2024-03-30'],
    ['$[yyyy-MM-dd]', '2024-03-31'],
    ['$[yyyyMMdd+7*2]', '20240414'],
    ['$[yyyy-MM-dd HH:mm-90/24/60]', '2024-03-30 22:30'],
    ['$[yyyy-MM-01]', '2024-03-01'],
    ['$[add_months(yyyyMMdd,-1)]', '20240229'],
    ['$[month_first_day(yyyy-MM-dd,-1)]..$[month_last_day(yyyy-MM-dd,1)]', '2024-02-01..2024-04-30'],
    ['$[week_first_day(MMdd,0)]..$[week_last_day(MMdd,-1)]', '0325..0324'],
    ['$[41,42]$[0d]$[dd]$[dd-0]', '$[41,42]$[0d]$[dd]31'],
  ])('%s', (given, expected) => expect(expandDates(given, scheduleTimeFor('2024-03-30'))).toBe(expected));

  test('a date that does not exist is refused', () =>
    expect(() => scheduleTimeFor('2023-02-29')).toThrow('not a date'));
});

test.each([
  ['tasks: { a: { file: a.kjb, retrys: 1 } }', 'retrys'],
  ['tasks: { a: { file: a.kjb, timeout: soon } }', 'tasks.a.timeout: Write a time'],
  ['tasks: { a: { file: a.kjb, after: b } }', 'no task "b"'],
  ['tasks: { a: { file: a.kjb, after: b }, b: { file: b.kjb, after: a } }', 'a > b > a'],
  ['tasks: { a: { file: a.kjb, notify: "mailto:a@example.com" } }', 'set smtp'],
  ['tasks: { a: { file: a.kjb, deadline: "24:00" } }', 'tasks.a.deadline: Write a time of day'],
  ['zone: Mars/Olympus', 'zone: This time zone'],
  ['smtp: ${env:SAMOVAR_NEVER_SET}', 'SAMOVAR_NEVER_SET is not set'],
])('samovar.yaml refuses %s', (content, message) => {
  expect(() => readTaskFile(scratch({ 'samovar.yaml': content }))).toThrow(message);
});

describe('samovar run', () => {
  test('retries a task, gives it its dates, and records each attempt without secrets', async () => {
    const cwd = scratch({
      'a.kjb': scriptJob(
        'echo ${DAY} ${BUSINESS_DATE} ${HEX} >> seen; echo using ${DB_PASSWORD}; test $(wc -l < seen) = 2',
        ...['DAY', 'HEX', 'DB_PASSWORD'],
      ),
      'samovar.yaml': `
        retries: 5
        tasks:
          load:
            file: a.kjb
            retry-delay: 10ms
            param: { DAY: '$[yyyyMMdd-1]', HEX: '$[41,42]', DB_PASSWORD: hunter2hunter2 }`,
    });
    expect((await samovar(cwd, 'run', 'load', '--date', '2024-02-29')).code).toBe(0);
    expect(linesOf(cwd, 'seen')).toEqual(['20240229 2024-02-29 AB', '20240229 2024-02-29 AB']);
    const runs = await historyOf(cwd);
    expect(runs).toMatchObject([
      { task: 'load', attempt: 2, status: 'succeeded', businessDate: '2024-02-29' },
      { attempt: 1, status: 'failed' },
    ]);
    const { stdout } = await samovar(cwd, 'history', runs[1].id.slice(0, 8));
    for (const part of ['DAY=20240229', 'DB_PASSWORD=***', 'At "script"', 'using ***']) expect(stdout).toContain(part);
    expect(readFileSync(path.join(cwd, '.samovar/history.db'), 'latin1')).not.toContain('hunter2');
  });

  test('ends a run at its time-out, and does not retry a file that cannot be loaded', async () => {
    const cwd = scratch({ 'a.kjb': waitingJob });
    const late = await samovar(cwd, 'run', 'a.kjb', '--timeout', '1');
    expect(late).toMatchObject({ code: 1, stdout: expect.stringContaining('time-out of 1 s') });
    expect((await samovar(cwd, 'run', 'gone.kjb', '--retries', '9')).code).toBe(2);
    expect(existsSync(path.join(cwd, '.samovar'))).toBe(false);
  });

  test('holds its lock while it lives, and no longer', async () => {
    const cwd = scratch({ 'a.kjb': waitingJob });
    const first = background(cwd, ['run', 'a.kjb', '--lock']);
    await until(() => linesOf(cwd, 'started').length);
    expect((await samovar(cwd, 'run', 'a.kjb', '--lock')).code).toBe(3);
    first.child.kill('SIGKILL');
    await first.done;
    writeFileSync(path.join(cwd, 'a.kjb'), scriptJob('true'));
    expect((await samovar(cwd, 'run', 'a.kjb', '--lock')).code).toBe(0);
  });

  test('sends one notice after the last attempt, with the step and the counts', async () => {
    const [posts, mails] = [[], []];
    const web = createServer(async (request, response) =>
      response.end(void posts.push(JSON.parse(await text(request)))),
    );
    const smtp = new SMTPServer({
      disabledCommands: ['AUTH', 'STARTTLS'],
      disableReverseLookup: true,
      onData: async (stream, _, done) => done(void mails.push(await text(stream))),
    });
    await Promise.all([once(web.listen(0, '127.0.0.1'), 'listening'), once(smtp.listen(0, '127.0.0.1'), 'listening')]);
    onTestFinished(() => void (web.close(), smtp.close()));
    const cwd = scratch({
      'a.ktr': ktr([grid('rows', ['a'], [['x']]), { name: 'guard', type: 'Abort', abort_option: 'ABORT_WITH_ERROR' }]),
      'samovar.yaml': `
        smtp: smtp://127.0.0.1:${smtp.server.address().port}
        mail-from: etl@example.com
        notify: ['mailto:ops@example.com', 'http://127.0.0.1:${web.address().port}/hook']
        tasks: { load: { file: a.ktr, retries: 1, retry-delay: 0 } }`,
    });
    expect((await samovar(cwd, 'run', 'load', '--date', '2024-01-01')).code).toBe(1);
    expect(posts).toMatchObject([
      { status: 'failed', attempt: 2, failure: { step: 'guard' }, steps: [{ step: 'rows', written: 1 }, {}] },
    ]);
    expect(mails).toEqual([expect.stringMatching(/Subject: load failed for 2024-01-01[^]*at "guard"[^]*rows +1/)]);
  });
});

test('a backfill stops at a failure, and then runs only what is left, even after old runs are dropped', async () => {
  const cwd = scratch({
    'a.kjb': scriptJob('test ${BUSINESS_DATE} != 2024-02-29 -o -e mended && echo ${BUSINESS_DATE} >> days'),
    'samovar.yaml': 'tasks: { load: { file: a.kjb, keep: 1 } }',
  });
  const args = ['backfill', 'load', '--from', '2024-02-28', '--to', '2024-03-01'];
  expect((await samovar(cwd, ...args)).code).toBe(1);
  expect(linesOf(cwd, 'days')).toEqual(['2024-02-28']);
  writeFileSync(path.join(cwd, 'mended'), '');
  expect((await samovar(cwd, ...args, '--parallel', '2')).code).toBe(0);
  expect(linesOf(cwd, 'days').sort()).toEqual(['2024-02-28', '2024-02-29', '2024-03-01']);
  expect(await historyOf(cwd)).toHaveLength(1);
});

test('a backfill runs what its task waits for and what follows it, date by date, and each only once', async () => {
  const cwd = scratch({
    'a.kjb': scriptJob(
      'test "$STEP $BUSINESS_DATE" != "load 2024-01-02" -o -e mended && echo $STEP ${BUSINESS_DATE} >> days',
    ),
    'own.kjb': scriptJob('test ${OWN} = given && echo clean ${BUSINESS_DATE} >> days', 'OWN'),
    'samovar.yaml': `
      tasks:
        report: { file: a.kjb, var: { STEP: report }, after: load }
        load: { file: a.kjb, var: { STEP: load }, after: clean }
        clean: { file: own.kjb, after: extract }
        extract: { file: a.kjb, var: { STEP: extract } }`,
  });
  const args = ['backfill', 'clean', '--from', '2024-01-02', '--to', '2024-01-03', '-p', 'OWN=given'];
  // A server has left this run waiting. It must wait on after the failure, and be gone after the success.
  const history = await History.open(path.join(cwd, '.samovar/history.db'));
  onTestFinished(() => history.close());
  await history.schedules.add({ task: 'report', time: scheduleTimeFor('2024-01-02') });

  expect(await samovar(cwd, ...args)).toMatchObject({ code: 1, stdout: expect.stringContaining('failed: In load: ') });
  expect(await history.schedules.due()).toHaveLength(1);
  writeFileSync(path.join(cwd, 'mended'), '');
  expect((await samovar(cwd, ...args.with(5, '2024-01-02'))).code).toBe(0);
  expect(await history.schedules.due()).toEqual([]);
  expect((await samovar(cwd, ...args, '--alone')).code).toBe(0);
  expect(linesOf(cwd, 'days')).toEqual([
    ...['extract', 'clean', 'load', 'report'].map((task) => `${task} 2024-01-02`),
    'clean 2024-01-03',
  ]);
});

test('pan records a run when SAMOVAR_HISTORY asks', async () => {
  const cwd = scratch({ 'a.ktr': rows });
  await command('pan', ['-file=a.ktr'], { cwd, env: { SAMOVAR_HISTORY: 'runs.db' } });
  expect(await historyOf(cwd, '--history', 'runs.db')).toMatchObject([{ task: 'a.ktr', status: 'succeeded' }]);
});

describe('the history', () => {
  const postgres = useDatabases('postgresql');

  test('and its locks can be shared in PostgreSQL', async () => {
    const { url } = await postgres();
    const cwd = scratch({ 'a.ktr': rows });
    const lock = await tryLock(url, 'a.ktr');
    expect((await samovar(cwd, 'run', 'a.ktr', '--lock', '--history', url)).code).toBe(3);
    await lock.release();
    expect((await samovar(cwd, 'run', 'a.ktr', '--lock', '--history', url)).code).toBe(0);
    const history = await History.open(url);
    onTestFinished(() => history.close());
    const runs = await history.list(5);
    expect(runs.map(({ status }) => status)).toEqual(['succeeded', 'skipped']);
    expect((await history.logs.read(runs[0].id)).text).toContain('W=2');
  });
});
