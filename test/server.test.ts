import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { XMLParser } from 'fast-xml-parser';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Log } from '../src/sdk/log.js';
import { History } from '../src/service/history/history.js';
import { loginsIn, withoutLogins } from '../src/service/processes/logins.js';
import { cronSchedule } from '../src/service/tasks/schedule.js';
import { readTaskFile } from '../src/service/tasks/task-file.js';
import { Runner } from '../src/service/server/runner.js';
import { Scheduler } from '../src/service/server/scheduler.js';
import { zoneNamed } from '../src/values/zone.js';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { runToEnd } from './support/operations.js';
import { command } from './support/run.js';
import { authorizationOf, startService, viewer } from './support/service.js';
import { linesOf, samovar, scriptJob, shell, until, waitingJob } from './support/tasks.js';

async function serve(root, ...args) {
  const { url, get, api, stop } = await startService(root, args);
  onTestFinished(stop);
  const parsed = async (response) => ({
    status: response.status,
    ...new XMLParser({ parseTagValue: false, htmlEntities: true }).parse(await response.text()),
  });
  const carte = async (name, query) => parsed(await get(`/kettle/${name}/?${new URLSearchParams(query)}`));
  const poll = async (name, form) =>
    parsed(await get(`/kettle/${name}/`, { method: 'POST', body: new URLSearchParams({ xml: 'Y', ...form }) }));
  const jobIn = (pattern, id) =>
    until(async () => {
      const { jobstatus } = await poll('jobStatus', { id });
      return pattern.test(jobstatus.status_desc) && jobstatus;
    });
  return { url, get, api, carte, poll, jobIn };
}

const logOf = ({ logging_string }) =>
  gunzipSync(Buffer.from(logging_string.replace(/^<!\[CDATA\[|]]>$/g, ''), 'base64')).toString();

describe('schedules', () => {
  test.each([
    ['30 2 * * *', '2024-03-30T12:00', ['03-31T01:30', '04-01T00:30']],
    ['30 2 * * *', '2024-10-26T12:00', ['10-27T00:30', '10-28T01:30']],
    ['30 * * * *', '2024-10-27T00:00', ['10-27T00:30', '10-27T01:30', '10-27T02:30']],
    ['30 * * * *', '2024-03-31T00:00', ['03-31T00:30', '03-31T01:30', '03-31T02:30']],
    ['0 0,30 2,3 * * ?', '2024-03-31T00:00', ['03-31T01:00', '03-31T01:30', '04-01T00:00']],
    ['0 9 * * 1', '2024-01-01T12:00', ['01-08T08:00']],
    ['0 0 9 ? * 1', '2024-01-01T12:00', ['01-07T08:00']],
    ['0 0/20 9 L * ? 2024', '2024-02-01T00:00', ['02-29T08:00', '02-29T08:20']],
  ])('%s in Berlin, after %s UTC', (pattern, start, expected) => {
    const schedule = cronSchedule(pattern, zoneNamed('Europe/Berlin'));
    let instant = Date.parse(`${start}Z`);
    expect(expected.map(() => new Date((instant = schedule(instant))).toISOString().slice(5, 16))).toEqual(expected);
  });

  /** A server's life, with one tick at each of the given times and more until nothing is left to do. */
  async function live(folder, ...times) {
    const taskFile = readTaskFile(folder);
    const history = await History.open(taskFile.common.history);
    const log = new Log('test', 'Nothing', []);
    const runner = new Runner(taskFile, history, 2, log);
    const scheduler = new Scheduler(runner, log);
    for (const time of times) {
      do {
        await until(() => !runner.runs.length);
        await scheduler.tick(Date.parse(time));
      } while (runner.runs.length);
    }
    await history.close();
  }

  test('fire once across restarts, catch up as told, and hold back what follows a failure', async () => {
    const note = (name) => `echo \${BUSINESS_DATE} >> ${name}`;
    const timer = { schedulerType: 2, hour: 1, minutes: 0, repeat: true };
    const folder = scratch({
      'extract.kjb': scriptJob(`${note('extract')}; test \${BUSINESS_DATE} != 2024-01-02`),
      'report.kjb': scriptJob(note('report')),
      'timed.kjb': kjb([shell(note('timed'))]).replace(
        '<start>Y</start>',
        `$&${Object.entries(timer)
          .map(([tag, value]) => `<${tag}>${value === true ? 'Y' : value}</${tag}>`)
          .join('')}`,
      ),
      'samovar.yaml': `
        zone: Asia/Shanghai
        tasks:
          extract: { file: extract.kjb, schedule: 0 0 1 * * ?, catch-up: all }
          report: { file: report.kjb, after: extract }
          timed: { file: timed.kjb, schedule: start }
          punctual: { file: report.kjb, schedule: 0 1 * * *, catch-up: none }`,
    });
    await live(folder, '2024-01-02T00:00+08:00');
    await live(folder, '2024-01-03T08:00+08:00');
    await live(folder, '2024-01-03T09:00+08:00');
    expect(linesOf(folder, 'extract')).toEqual(['2024-01-01', '2024-01-02']);
    expect(linesOf(folder, 'report')).toEqual(['2024-01-01']);
    expect(linesOf(folder, 'timed')).toEqual(['2024-01-02']);
  });
});

describe('logins', () => {
  const environment = {
    ...{ SAMOVAR_USER_ANN: 'ann', SAMOVAR_PASSWORD_ANN: 'a', SAMOVAR_HISTORY: 'h.db' },
    ...{ SAMOVAR_VIEWER_USER_2: 'bob', SAMOVAR_VIEWER_PASSWORD_2: 'b' },
  };

  test('are pairs of variables, which no run sees', () => {
    expect(loginsIn(environment)).toEqual([
      { username: 'ann', password: 'a', isViewer: false },
      { username: 'bob', password: 'b', isViewer: true },
    ]);
    expect(withoutLogins(environment)).toEqual({ SAMOVAR_HISTORY: 'h.db' });
  });

  test.each([
    [{ SAMOVAR_PASSWORD_ANN: '' }, 'Set both SAMOVAR_USER_ANN and SAMOVAR_PASSWORD_ANN'],
    [{ SAMOVAR_VIEWER_USER_2: 'ann' }, 'Two logins have the name "ann"'],
    [{ SAMOVAR_USER_ANN: 'a:b' }, 'may not hold a colon'],
  ])('refuse %o', (change, message) => expect(() => loginsIn({ ...environment, ...change })).toThrow(message));
});

describe('samovar serve', () => {
  test('refuses wrong requests by their cause, and asks before it runs again what had other connections', async () => {
    const root = scratch({
      'a.kjb': scriptJob('echo ${P} $V >> ran', 'P'),
      'wait.kjb': waitingJob,
      'samovar.yaml': 'tasks: { wait: { file: wait.kjb, lock: true }, a: { file: a.kjb } }',
    });
    await samovar(root, 'run', 'a', '-p', 'P=p', '--var', 'V=v');
    const { api } = await serve(root);
    const target = { run: (await api('runs')).runs[0].id };
    await api('start', { target: { task: 'wait' } });
    const range = { task: 'wait', from: '2024-01-01', to: '2024-01-02' };
    for (const [route, body, message] of [
      ['start', { target }, '409 Without the options of its command line'],
      ['start', { target, date: '2024-01-01' }, '400 A past run keeps its business date'],
      ['start', { target: { task: 'wait' } }, '409 wait is already under way'],
      ['start', { target: { task: 'b' } }, '404 There is no task "b"'],
      ['start', { target: { file: 'samovar.yaml' } }, '404 There is no job or transformation'],
      ['start', { target: { task: 'a' }, values: { Q: '' } }, '400 a.kjb has no parameter "Q"'],
      ['start', { target: { task: 'a' }, date: '2023-02-29' }, '400 date: Write a date'],
      ['backfills', { ...range, to: '2023-01-01' }, '400 The first date is after the last'],
      ['backfills', { ...range, from: '2014-01-01' }, 'at most 1000 dates'],
      ['backfills', { ...range, parallel: 2 }, '400 wait has a lock'],
      ['backfills', range, '409 2024-01-02 is more than a year ago'],
    ])
      await expect(api(route, body)).rejects.toThrow(message);
    expect((await api(`form?run=${target.run}`)).warnings).toEqual([expect.stringContaining('was given --var')]);
    await runToEnd(api, { target, isConfirmed: true });
    expect(linesOf(root, 'ran')).toEqual(['p v', 'p']);
  });

  test('does not start without a login', async () => {
    const env = { SAMOVAR_USER: 'ops', SAMOVAR_PASSWORD: '' };
    const { code, stderr } = await command('samovar', ['serve', '--port', '0'], { cwd: scratch(), env });
    expect([code, stderr]).toEqual([2, expect.stringContaining('SAMOVAR_PASSWORD')]);
  });

  test("leaves an unset variable in an output's name for Carte's callers", async () => {
    const root = scratch({
      'a.ktr': ktr([grid('rows', ['a'], [['x']]), { name: 'write', type: 'TextFileOutput', file: { name: '${OUT}' } }]),
    });
    const { carte } = await serve(root);
    expect((await carte('executeTrans', { trans: 'a.ktr' })).status).toBe(200);
    expect(linesOf(root, '${OUT}')).toEqual(['x']);
  });

  test('answers with what steps pass to the servlet, as pan prints it', async () => {
    const write = { name: 'write', type: 'TextFileOutput', file: { servlet_output: true } };
    const root = scratch({ 'a.ktr': ktr([grid('rows', ['a'], [['x']]), write]) });
    const { get } = await serve(root);
    expect(await (await get('/kettle/executeTrans/?trans=a.ktr&SAMOVAR_SERVLET_OUTPUT=other')).text()).toBe('x\n');
    expect((await command('pan', ['-file=a.ktr', '-level=Nothing'], { cwd: root })).stdout).toBe('x\n');
  });

  test("answers the calls of Airflow's Pentaho plugin", async () => {
    const root = scratch({
      'etl/load.kjb': scriptJob('echo "got ${DAY} ${EXTRA} [$SAMOVAR_PASSWORD$SAMOVAR_VIEWER_PASSWORD] <&>"', 'DAY'),
      'etl/rows.ktr': ktr([grid('rows', ['a'], [['x'], ['y']])]),
      'etl/bad.ktr': ktr([{ name: 'x', type: 'Unheard' }]),
    });
    const { carte, poll, jobIn, get } = await serve(root);
    const account = { rep: 'Default', user: 'admin', pass: 'password', level: 'Basic' };

    const { webresult } = await carte('executeJob', { ...account, job: '/etl/load', DAY: 'monday', EXTRA: 'more' });
    const job = await jobIn(/Finished/, webresult.id);
    expect(job).toMatchObject({ status_desc: 'Finished', error_desc: '' });
    expect(logOf(job)).toContain('got monday more [] <&>');
    const rest = await poll('jobStatus', { name: 'load', id: job.id, from: job.last_log_line_nr });
    expect(logOf(rest.jobstatus)).toBe('');

    expect((await carte('executeTrans', { trans: path.join(root, 'etl/rows.ktr') })).status).toBe(200);
    for (const name of ['rows', 'test']) {
      expect((await poll('transStatus', { name })).transstatus).toMatchObject({
        status_desc: 'Finished',
        stepstatuslist: { stepstatus: { stepname: 'rows', linesWritten: '2' } },
      });
    }
    expect(await carte('executeTrans', { trans: 'etl/bad' })).toMatchObject({
      status: 500,
      webresult: { result: 'ERROR', message: expect.stringContaining('Unheard') },
    });
    expect(await carte('executeJob', { job: 'gone' })).toMatchObject({ status: 404, webresult: { result: 'ERROR' } });
    expect((await carte('status', {})).serverstatus.jobstatuslist.jobstatus.id).toBe(job.id);
    expect(await (await get('/metrics')).text()).toContain(
      'samovar_runs_total{task="etl/load.kjb",status="succeeded"} 1',
    );
  });

  test("shows a caller's secrets in no answer or page", async () => {
    const root = scratch({ 'a.kjb': scriptJob('echo $A_TOKEN $COPY $SAMOVAR_PASSWORD; exit 1', 'A_TOKEN') });
    const { get, carte, jobIn } = await serve(root);
    const given = { job: 'a.kjb', level: 'Rowlevel', pass: 'hush 1', A_TOKEN: 'hush 2', COPY: 'of hush 2' };
    const { id } = (await carte('executeJob', given)).webresult;
    const status = await jobIn(/Finished/, id);
    const views = ['overview', 'runs', `runs/${id}`, `runs/${id}/log`, `form?run=${id}`].map((view) => `/api/${view}`);
    const pages = [...views, `/runs/${id}/log`, '/metrics'].map(async (route) => (await get(route)).text());
    const said = [JSON.stringify(status), logOf(status), ...(await Promise.all(pages))].join();
    expect(said).toContain('(stdout) *** of ***');
    expect(said).not.toMatch(/hush|horse/);
  });

  test('makes runs wait their turn, outlives one that is killed, and stops another', async () => {
    const root = scratch({ 'wait.kjb': waitingJob });
    const { api, carte, jobIn } = await serve(root, '--concurrency', '1');
    const first = (await carte('executeJob', { job: 'wait' })).webresult.id;
    const second = (await carte('executeJob', { job: 'wait' })).webresult.id;
    const pid = await until(() => linesOf(root, 'started')[0]);
    await jobIn(/Waiting/, second);
    process.kill(Number(pid), 'SIGKILL');
    expect((await jobIn(/with errors/, first)).error_desc).toContain('SIGKILL');
    await jobIn(/Running/, second);
    await carte('stopJob', { id: second });
    await jobIn(/^Stopped$/, second);
    expect(await api(`runs/${second}`)).toMatchObject({ startedBy: 'ops (Carte)', stoppedBy: 'ops (Carte)' });
  });

  test('refuses strangers, other sites, large requests and files outside its root', async () => {
    const outside = scratch({ 'a.kjb': scriptJob('echo ran >> ran') });
    const root = scratch({
      'own.kjb': scriptJob('echo ran >> ran'),
      'caller.kjb': kjb([{ name: 'call', type: 'JOB', filename: '${OTHER}' }]),
    });
    symlinkSync(outside, path.join(root, 'link'));
    const { url, get, api, carte, jobIn } = await serve(root);
    const own = '/kettle/executeJob/?job=own';

    for (const route of ['/', '/api/overview', '/metrics', own]) expect((await fetch(url + route)).status).toBe(401);
    expect((await get(own, { headers: { authorization: `Basic ${btoa('ops:wrong')}` } })).status).toBe(401);
    for (const headers of [
      { 'sec-fetch-site': 'same-site' },
      { origin: 'null' },
      { referer: 'http://other.example/' },
      { 'user-agent': 'Mozilla/5.0 Gecko/20100101 Firefox/128.0' },
    ])
      expect((await get(own, { headers })).status).toBe(403);
    expect((await get(own, { method: 'POST', body: 'x'.repeat(70_000) })).status).toBe(413);

    expect(await (await fetch(`${url}/health`)).text()).toBe('ok');

    const asViewer = async (route, method) =>
      (await get(route, { method, headers: { authorization: authorizationOf(viewer) } })).status;
    for (const route of ['start', 'backfills', 'pause', 'reload', 'runs/1234/stop'])
      expect(await asViewer(`/api/${route}`, 'POST')).toBe(403);
    for (const route of [own, '/kettle/stopJob?id=1234', '/kettle/%65xecuteJob?job=own'])
      expect([await asViewer(route, 'GET'), await asViewer(route, 'HEAD')]).toEqual([403, 403]);
    expect([await asViewer('/kettle/status', 'POST'), await asViewer('/metrics', 'GET')]).toEqual([200, 200]);

    const other = path.join(outside, 'a.kjb');
    for (const file of [other, 'link/a.kjb']) await expect(api('start', { target: { file } })).rejects.toThrow('403');
    expect(await api('files')).toEqual(['caller.kjb', 'own.kjb']);
    for (const job of [other, path.relative(root, other), 'link/a.kjb', 'link/gone.kjb'])
      expect((await carte('executeJob', { job })).status).toBe(403);
    const { webresult } = await carte('executeJob', { job: 'caller', OTHER: other });
    expect((await jobIn(/with errors/, webresult.id)).error_desc).toContain('outside the root');
    expect(linesOf(root, 'ran')).toEqual([]);
  });
});
