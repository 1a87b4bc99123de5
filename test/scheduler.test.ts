import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Log } from '../src/sdk/log.js';
import { History } from '../src/service/history/history.js';
import { Runner } from '../src/service/server/runner.js';
import { Scheduler } from '../src/service/server/scheduler.js';
import { Calendar } from '../src/service/tasks/calendar.js';
import { planDay } from '../src/service/tasks/day-plan.js';
import { readTaskFile } from '../src/service/tasks/task-file.js';
import { scratch } from './support/files.js';
import { recordedRun } from './support/recorded-runs.js';
import { linesOf, scriptJob, until } from './support/tasks.js';

const yamlOf = (tasks, top = {}) => {
  const withFiles = Object.entries(tasks).map(([name, task]) => [name, { file: 'a.kjb', ...task }]);
  return JSON.stringify({ zone: 'Europe/Berlin', ...top, tasks: Object.fromEntries(withFiles) });
};
const calendarOf = (tasks) => new Calendar(readTaskFile(scratch({ 'samovar.yaml': yamlOf(tasks) })).tasks);
const inBerlin = (time) => Date.parse(`2024-01-${time}+01:00`);

describe('the calendar', () => {
  const tasks = {
    twice: { schedule: ['0 14 * * *', '0 2 * * 1-5'], deadline: '06:00' },
    evening: { schedule: '0 23 * * 1', deadline: '2:00' },
    both: { after: ['twice', 'evening', 'manual'], deadline: '23:30' },
    manual: {},
    elsewhere: { deadline: '09:00' },
  };

  // The 8th is a Monday. A run's business date is the day before.
  test.each([
    ['twice', '07', '08T02:00', '08T06:00'],
    ['twice', '06', '07T14:00', '08T06:00'],
    ['evening', '07', '08T23:00', '09T02:00'],
    ['evening', '08', undefined, undefined],
    ['both', '07', '08T23:00', '08T23:30'],
    ['both', '08', undefined, undefined],
    ['manual', '07', undefined, undefined],
    ['elsewhere', '07', '08T00:00', '08T09:00'],
  ])('has %s due for the %s. at %s, with the deadline %s', (name, day, ...times) => {
    const calendar = calendarOf(tasks);
    const asked = [calendar.tasks.get(name), `2024-01-${day}`];
    expect([calendar.dueAt(...asked), calendar.deadlineOf(...asked)]).toEqual(
      times.map((time) => time && inBerlin(time)),
    );
  });
});

describe("a backfill's plan for a day", () => {
  const tasks = {
    last: { after: ['left', 'right'] },
    left: { after: 'asked' },
    right: { after: 'asked' },
    asked: { after: 'first' },
    first: {},
    weekly: { after: 'asked', schedule: '0 5 * * 1' },
    joint: { after: ['asked', 'other'] },
    other: {},
  };
  const waits = 'joint waits for other.';

  test.each([
    ['has all that is before and after', {}, 'first asked left right last', [waits]],
    [
      'has a scheduled follower on its own dates',
      { date: '2024-01-07', done: 'first other' },
      'asked left right last weekly joint',
      [],
    ],
    ['goes on where one has ended', { done: 'first asked left' }, 'right last', [waits]],
    [
      'runs again what follows a new run',
      { done: 'first asked left right last other', reruns: true },
      'asked left right last joint',
      [],
    ],
    [
      'leaves out a paused follower',
      { done: 'first other', paused: 'left' },
      'asked right joint',
      ['left is paused.', 'last waits for left.'],
    ],
    ['can have the task alone', { isAlone: true }, 'asked', []],
  ])('%s', (_, { date = '2024-01-08', done = '', paused = '', ...options }, names, notes) => {
    const calendar = calendarOf(tasks);
    const day = { date, hasSucceeded: ({ name }) => done.includes(name), isPaused: ({ name }) => name === paused };
    const plan = planDay(calendar.tasks.get('asked'), calendar, day, options);
    expect([plan.tasks.map(({ name }) => name).join(' '), plan.notes]).toEqual([names, notes]);
  });
});

describe('the scheduler', () => {
  /** `at` gives it ticks at a time, until all that it has started has ended. */
  async function schedulerIn(folder) {
    const taskFile = readTaskFile(folder);
    const history = await History.open(taskFile.common.history);
    onTestFinished(() => history.close());
    const log = new Log('test', 'Nothing', []);
    const runner = new Runner(taskFile, history, 2, log);
    const scheduler = new Scheduler(runner, log);
    async function at(time) {
      for (await scheduler.tick(inBerlin(time)); runner.runs.length; await scheduler.tick(inBerlin(time)))
        await until(() => !runner.runs.length);
      await scheduler.close();
    }
    return { scheduler, history, at };
  }

  test('fires each schedule of a task, but not while it is paused, nor for the past of a changed one', async () => {
    const folder = scratch({
      'a.kjb': scriptJob('echo ${system.datetime} >> ran'),
      'samovar.yaml': yamlOf({ a: { schedule: ['0 2 * * *', '0 14 * * *'], 'catch-up': 'all' } }),
    });
    const first = await schedulerIn(folder);
    for (const time of ['08T00:00', '08T02:00']) await first.at(time);
    await first.scheduler.setPaused(first.scheduler.calendar.tasks.get('a'), { at: 1, by: 'ann' });

    const { scheduler, at } = await schedulerIn(folder);
    await at('09T03:00');
    await scheduler.setPaused(scheduler.calendar.tasks.get('a'));
    for (const time of ['09T04:00', '09T14:00']) await at(time);
    writeFileSync(path.join(folder, 'samovar.yaml'), yamlOf({ a: { schedule: '0 15,17 * * *', 'catch-up': 'all' } }));
    await scheduler.load(readTaskFile(folder), inBerlin('09T16:00'));
    for (const time of ['09T16:00', '09T17:00']) await at(time);
    expect(linesOf(folder, 'ran')).toEqual(['20240108020000', '20240109140000', '20240109170000']);
  });

  test('sends one alert for each missed deadline, whichever server sees it, and none for a paused task', async () => {
    const alerts = [];
    const hook = createServer(async (request, response) => response.end(void alerts.push(await json(request))));
    await once(hook.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void hook.close());
    const top = { notify: `http://127.0.0.1:${hook.address().port}/hook`, 'public-url': 'https://etl.example.com' };
    const deadline = '06:00';
    const folder = scratch({ 'samovar.yaml': yamlOf({ a: { deadline }, paused: { deadline } }, top) });
    const servers = [await schedulerIn(folder), await schedulerIn(folder)];
    const [{ scheduler, history }] = servers;
    const failed = recordedRun('a', '2024-01-09', { status: 'failed', message: 'No file came.' });
    const stopped = recordedRun('a', '2024-01-08', { status: 'stopped' });
    for (const run of [recordedRun('a', '2024-01-08'), stopped, failed]) await history.save(run);
    await scheduler.setPaused(scheduler.calendar.tasks.get('paused'), { at: 1, by: 'ann' });

    for (const time of ['07T12:00', '08T05:59', '08T06:00', '08T06:01', '09T06:00', '10T09:00'])
      for (const { at } of servers) await at(time);
    await (await schedulerIn(folder)).at('10T10:00');
    expect(alerts).toMatchObject([
      {
        status: 'late',
        text: expect.stringMatching(/2024-01-07 by 2024-01-08 06:00 Europe.Berlin. It has not started[^]*task\?name=a/),
      },
      { businessDate: '2024-01-09', text: expect.stringMatching(`It has failed. No file came.[^]*/runs/${failed.id}`) },
    ]);
  });
});
