import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { History } from '../src/service/history/history.js';
import { useDatabases } from './support/databases.js';
import { kjb, ktr, scratch } from './support/files.js';
import {
  accessibilityFaults,
  chineseNames,
  day,
  endOf,
  eventually,
  nestedFiles,
  runToEnd,
  useOperationsPage,
  zone,
} from './support/operations.js';
import { recordedRun } from './support/recorded-runs.js';
import { startService, viewer } from './support/service.js';
import { background, linesOf, scriptJob, shell } from './support/tasks.js';

const parameter = [
  { name: 'REGION', default_value: 'east', description: 'The sales region' },
  { name: 'DAY' },
  { name: 'API_TOKEN' },
];

const endless = ktr([
  { name: 'rows <b>', type: 'RowGenerator', never_ending: true, interval_in_ms: 20, row_time_field: 'now' },
  { name: 'sink', type: 'Dummy' },
]);

const files = {
  ...nestedFiles(),
  'note.kjb': scriptJob('echo $NOTE $BUSINESS_DATE >> notes; test $BUSINESS_DATE != "$FAILS"'),
  'ask.kjb': kjb([shell('echo ${REGION} ${DAY} ${API_TOKEN} >> asked')], { parameters: { parameter } }),
  'endless.ktr': endless,
};

const dates = { yesterday: day(-1), gap: [day(-5), day(-4)] };
const noting = (NOTE, more = {}) => ({ file: 'note.kjb', var: { NOTE }, ...more });
const tasks = {
  nightly: noting('nightly', { var: { NOTE: 'nightly', FAILS: dates.yesterday } }),
  daily: noting('daily', { schedule: '0 0 * * *' }),
  report: noting('report', { after: 'daily' }),
  overdue: noting('overdue', { schedule: '0 0 0 * * ?', deadline: '00:01' }),
  retried: noting('retried', { var: { FAILS: dates.yesterday }, retries: 2, 'retry-delay': '1h' }),
  yearly: noting('yearly', { schedule: '0 0 1 1 1 ? 2099', zone: 'Asia/Tokyo' }),
  asking: { file: 'ask.kjb', param: { DAY: '$[yyyyMMdd-1]' } },
  nested: { file: 'nested/main.kjb' },
  endless: { file: 'endless.ktr' },
};

/** Sixty days of `daily` and `report`, with a gap, and an old success of `overdue`. */
async function writePast(root) {
  const history = await History.open(path.join(root, '.samovar/history.db'));
  for (let back = 60; back > 0; back--) {
    if (dates.gap.includes(day(-back))) continue;
    const failure = back === 40 ? { status: 'failed', message: 'The disk is 100% full.' } : {};
    await history.save(recordedRun('daily', day(-back), { rows: 1000 + back, ...failure }));
    if (back < 10) await history.save(recordedRun('report', day(-back)));
  }
  await history.save(recordedRun('overdue', day(-3)));
  await history.close();
}

const open = useOperationsPage();

describe('the operations page', () => {
  let root;
  let service;
  let failedRun;
  const visit = (route, options = {}) => open(service.url + route, options);
  const api = (route, body = undefined) => service.api(route, body);
  const runsOf = async (task) => (await api(`runs?task=${task}`)).runs;
  const writeTasks = (all) => writeFileSync(path.join(root, 'samovar.yaml'), JSON.stringify({ zone, tasks: all }));

  beforeAll(async () => {
    root = realpathSync(mkdtempSync(path.join(tmpdir(), 'samovar-test-')));
    mkdirSync(path.join(root, 'nested'));
    for (const [name, content] of Object.entries(files)) writeFileSync(path.join(root, name), content);
    writeTasks(tasks);
    await writePast(root);
    service = await startService(root);
    failedRun = await runToEnd(api, { target: { task: 'nested' } });
  });
  afterAll(async () => {
    await service?.stop();
    rmSync(root, { recursive: true, force: true });
  });

  test('shows what failed, is late and is missing, and keeps a failure after an older date succeeds', async () => {
    await runToEnd(api, { target: { task: 'nightly' } });
    await runToEnd(api, { target: { task: 'nightly' }, date: day(-9) });
    const { page, region, button } = await visit('/');
    await button(`nightly, ${day(-9)}: succeeded`).waitFor();
    await button(`nightly, ${dates.yesterday}: failed`).waitFor();
    await page.getByRole('rowheader', { name: 'failed nightly' }).waitFor();
    expect(await region('Needs attention').getByRole('listitem').allTextContents()).toEqual([
      expect.stringMatching(`^failednightly${dates.yesterday}.*ended with status 1`),
      expect.stringMatching(/^failednested.*At "Convert <i>": Row 3/),
      expect.stringMatching(/^lateoverdue.*It had to succeed by .*00:01/),
      expect.stringMatching(`^missingdaily${dates.gap.join(' to ')}2 dates without a run`),
      expect.stringMatching(/^missingreport/),
      expect.stringMatching(`^missingoverdue${day(-2)} to ${dates.yesterday}`),
    ]);
    expect(await page.title()).toBe('2 failed, 1 late, 6 missing · samovar');

    await button('Earlier dates').click();
    await button(`daily, ${day(-40)}: failed`).waitFor();
  });

  test('fills a range with the keyboard alone, and runs the tasks that follow date by date', async () => {
    const { page, dialog, button, region } = await visit('/?filter=daily');
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await region('Business dates').getByRole('link', { name: 'daily' }).focus();
    await press('Tab', 'ArrowLeft', 'ArrowLeft');
    // The grid has one more date while it is already tomorrow in the zone of `yearly`.
    if ((await page.locator(':focus').getAttribute('aria-label')).includes(day(-2))) await press('ArrowLeft');
    await press('Shift+ArrowLeft', 'Shift+ArrowLeft', 'Enter');
    await dialog.getByText(`report for 2 dates: ${dates.gap.join(', ')}`).waitFor();
    expect(await dialog.getByLabel('Last date').inputValue()).toBe(day(-3));
    await press('Escape');
    expect(await page.locator(':focus').getAttribute('aria-label')).toBe(`daily, ${dates.gap[0]}: missing`);

    await press('Shift+ArrowRight', 'Enter');
    await button('Run 2 dates').waitFor();
    await press('Enter');
    await region('Backfills').getByText('2 of 2 dates done. Started by ops.').waitFor();
    await button(`daily, ${dates.gap[1]}: succeeded`).waitFor();
    expect(linesOf(root, 'notes').filter((line) => /daily|report/.test(line))).toEqual(
      dates.gap.flatMap((date) => [`daily ${date}`, `report ${date}`]),
    );
  });

  test('fills a range that is dragged over, and stops that backfill', async () => {
    const { page, dialog, button, region } = await visit('/');
    await button(`endless, ${day(-12)}: no run`).hover();
    await page.mouse.down();
    await button(`endless, ${day(-10)}: no run`).hover();
    await page.mouse.up();
    await button('Run 3 dates').click();
    await button(`endless, ${day(-10)}: waiting`).waitFor();
    await eventually(() => runsOf('endless')).toMatchObject([{ state: 'running' }]);
    await button('Stop', region('Backfills')).click();
    await button('Stop', dialog).click();
    await eventually(() => runsOf('endless')).toMatchObject([
      { businessDate: day(-12), state: 'stopped', startedBy: 'ops (backfill)', stoppedBy: 'ops' },
    ]);
    await button(`endless, ${day(-10)}: no run`).waitFor();
  });

  test('starts a task once however often its form is sent, and runs it again with the same values', async () => {
    const { page, dialog, button, state } = await visit('/');
    await button('Start asking').click();
    await dialog.getByText('The sales region The default is east').waitFor();
    expect(await dialog.getByLabel('DAY').getAttribute('placeholder')).toBe('$[yyyyMMdd-1]');
    await dialog.getByLabel('Business date').fill(day(-7));
    await dialog.getByLabel('REGION').fill('west');
    await dialog.getByLabel('API_TOKEN').fill('first-secret');
    const answers = [];
    page.on('response', (response) => response.url().endsWith('/api/start') && answers.push(response.status()));
    await dialog.locator('form').evaluate((form) => [form.requestSubmit(), form.requestSubmit()]);
    await eventually(state).toBe('succeeded');
    expect(answers).toEqual([200, 200]);
    expect(await page.title()).toBe(`asking ${day(-7)}: succeeded · samovar`);

    const first = page.url();
    await button('Run again').click();
    expect(await dialog.getByLabel('REGION').inputValue()).toBe('west');
    await dialog.getByText('The history does not keep secrets').waitFor();
    await dialog.getByLabel('API_TOKEN').fill('second-secret');
    await button('Start', dialog).dblclick();
    await page.waitForURL((url) => url.href !== first);
    await eventually(state).toBe('succeeded');
    const stamp = day(-7).replaceAll('-', '');
    expect(linesOf(root, 'asked')).toEqual([`west ${stamp} first-secret`, `west ${stamp} second-secret`]);
    expect(await runsOf('asking')).toHaveLength(2);
    expect(await page.locator('main').textContent()).toMatch(/Started byops.*API_TOKEN=\*\*\*/);
  });

  test('starts a file under the root, after an unlikely date is confirmed, and refuses an absurd one', async () => {
    const { page, dialog, button, state } = await visit('/files');
    await page.getByLabel('Filter files').fill('ask');
    await eventually(() => page.getByRole('listitem').count()).toBe(1);
    await button('Start ask.kjb').click();
    for (const [date, message] of [
      ['0202-01-01', 'Write a date from 1970'],
      ['2999-01-01', 'more than a year from now'],
      ['2001-02-03', 'more than a year ago'],
    ]) {
      await dialog.getByLabel('Business date').fill(date);
      await button('Start', dialog).click();
      await dialog.getByRole('alert').getByText(message).waitFor();
    }
    expect(await runsOf('ask.kjb')).toEqual([]);
    await dialog.getByLabel('Run it all the same').check();
    await button('Start', dialog).click();
    await eventually(state).toBe('succeeded');
    expect([linesOf(root, 'asked').at(-1), await page.title()]).toEqual([
      'east',
      expect.stringContaining('2001-02-03'),
    ]);
  });

  test('leads from a failure to its step in nested jobs, with its message, its row and its log', async () => {
    const { page, button, region } = await visit('/');
    await region('Needs attention').getByRole('link', { name: 'nested' }).click();
    await region('Failure').getByText('Finished processing').waitFor();
    expect(await page.locator('.trail').textContent()).toBe('mainfactslinesConvert <i>');
    expect(await page.locator('.failure-message').textContent()).toContain('"<b>many</b>" is not a valid Integer');
    expect(await page.locator('.failed-row dd').allTextContents()).toEqual(['3', '<b>many</b>', '***']);

    const node = (name) => page.locator(`[data-name="${name}"] text`).first();
    await button('main', region('Failure')).click();
    for (const name of ['Facts', 'Lines', 'Convert <i>']) {
      expect(await node(name).getAttribute('fill')).toBe('#c62a2f');
      await node(name).click();
    }
    await region('Log')
      .getByText(/^2 of \d+ lines match/)
      .waitFor();
    expect(await region('Log').locator('.error').textContent()).toContain('Convert <i>.0 - Row 3');
  });

  test('pages through a log, searches it and downloads it', async () => {
    const { page, button, region } = await visit(`/runs/${failedRun.id}`);
    const log = region('Log');
    await log.getByText('Job execution finished').waitFor();
    await button('First lines').click();
    await log.getByText('Start of job execution').waitFor();
    await page.getByLabel('Search the log').fill('LINE 33');
    await log.getByText(/^11 of \d+ lines match/).waitFor();
    await log.getByLabel('in the whole log').last().click();
    await log.getByText('line 340').waitFor();
    expect(await log.locator('[aria-current]').textContent()).toContain('line 339');
    await page.getByLabel('Errors only').check();
    await log.getByText(/^1 of \d+ lines match/).waitFor();

    const [download] = await Promise.all([page.waitForEvent('download'), log.getByText('Download').click()]);
    expect(download.suggestedFilename()).toBe(`nested-${dates.yesterday}.log`);
    expect(readFileSync(await download.path(), 'utf8').match(/\(stdout\) line \d+$/gm)).toHaveLength(450);
  });

  test('keeps long Chinese names apart in a diagram', async () => {
    const { page } = await visit(`/runs/${failedRun.id}?file=nested/customers.ktr`);
    // The browser may have no Chinese font, so the widths are reckoned: each such character is as wide as it is high.
    const labels = chineseNames.map((name) =>
      page.locator(`[data-name="${name}"] text`).filter({ hasText: /\p{sc=Han}/u }),
    );
    await labels[0].first().waitFor();
    const lines = await Promise.all(labels.map((label) => label.allTextContents()));
    expect(lines.map((each) => each.join(''))).toEqual(chineseNames);
    expect(Math.max(...lines.flat().map(({ length }) => 12 * length))).toBeLessThan(100);
  });

  test("searches, filters and pages through the history, and shows a task's weeks", async () => {
    const { page, button } = await visit('/runs');
    const rows = page.locator('.runs tbody tr');
    await page.getByLabel('Task', { exact: true }).selectOption('daily');
    await page.getByLabel('Last business date').fill(day(-6));
    await eventually(() => rows.first().textContent()).toContain(day(-6));
    await button('Older runs').click();
    await page.getByText('Runs 51 to 55').waitFor();
    await page.getByLabel('Search runs').fill('DISK 100%');
    await eventually(() => rows.allTextContents()).toEqual([expect.stringContaining(day(-40))]);
    await page.getByLabel('Status').selectOption('succeeded');
    await page.getByText('No run matches.').waitFor();

    await page.goto(`${service.url}/task?name=daily`);
    await page.getByRole('img', { name: /^Rows by date: median 1,03\d, most 1,060$/ }).waitFor();
    await page.getByRole('img', { name: 'Time by date: median 1 min 0 s' }).waitFor();
    expect(await page.locator('.bar.failed').count()).toBe(2);
    await page.getByLabel('Period').selectOption('4');
    await eventually(() => page.locator('.bar.failed').count()).toBe(0);
  });

  test('says which attempt is shown, and whether another will come', async () => {
    const { id } = await api('start', { target: { task: 'retried' } });
    const { page, dialog, button, state } = await visit(`/runs/${id}`);
    await page.getByText(/This is attempt 1 of at most 3. Attempt 2 starts at .*\d\d:\d\d/).waitFor();
    expect(await state()).toBe('retrying');
    await button('Stop').click();
    await button('Stop', dialog).click();
    await page.getByText('No further attempt will come, since ops stopped the run.').waitFor();
    expect(await state()).toBe('failed');
  });

  test('follows a run, loads a changed samovar.yaml without stopping it, and still updates after Back', async () => {
    const { page, dialog, button, state } = await visit('/');
    await button('Start endless').click();
    await button('Start', dialog).click();
    const rows = async () =>
      parseInt(
        await page
          .locator('svg text', { hasText: /\d rows/ })
          .first()
          .textContent(),
      );
    const before = await rows();
    const id = page.url().split('/').at(-1);

    writeTasks({ ...tasks, added: noting('added', { schedule: 'often' }) });
    await button('Load it').click();
    await page.getByText('The tasks stay as they were. The schedule of added is wrong').waitFor();
    writeTasks({ ...tasks, added: noting('added') });
    await button('Load it').click();
    await button('Load it').waitFor({ state: 'hidden' });
    await eventually(rows).toBeGreaterThan(before);
    expect(await state()).toBe('running');

    await page.goBack();
    await page.getByRole('link', { name: 'added' }).waitFor();
    await button(`endless, ${dates.yesterday}: running`).waitFor();
    await api(`runs/${id}/stop`, {});
    await button(`endless, ${dates.yesterday}: stopped`).waitFor();
  });

  test('pauses and resumes a schedule, and shows every time in the one zone that it names', async () => {
    const { page, button } = await visit('/task?name=yearly', { timezoneId: 'America/New_York' });
    await page.getByLabel('Times in').selectOption('UTC');
    await page.getByText('2098-12-31 16:00:00').waitFor();
    await page.getByLabel('Times in').selectOption('America/New_York');
    await page.getByText('2098-12-31 11:00:00').waitFor();
    await button('Pause').click();
    await page.getByText('Paused by ops').waitFor();
    expect(await page.getByText('Next run').count()).toBe(0);
    await button('Resume').click();
    await page.getByText('Next run').waitFor();

    await page.goto(`${service.url}/runs/${failedRun.id}`);
    const [first] = (await api(`runs/${failedRun.id}/log?errors=true`)).lines;
    expect(Math.abs(first.time - failedRun.startedAt)).toBeLessThan(60_000);
    const clock = new Date(first.time).toLocaleTimeString('en-GB', { timeZone: 'America/New_York' });
    await page.locator('.failure .error', { hasText: clock }).waitFor();
    await page.getByText('Started (America/New_York)').waitFor();
  });

  test('opens a run from a link on another site, whose page can start nothing', async () => {
    const html = `<a href="${service.url}/runs/${failedRun.id}">run</a>
      <a href="${service.url}/kettle/executeJob/?job=note">Carte</a>
      <form method="post" action="${service.url}/api/start" enctype="text/plain">
        <input name='{"target":{"file":"note.kjb"},"key":"' value='"}'><button>API</button>
      </form>
      <img referrerpolicy="no-referrer" src="${service.url}/kettle/executeJob/?job=note">`;
    const site = createServer((_, response) => response.setHeader('content-type', 'text/html').end(html));
    await once(site.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void site.close());
    const { page, state } = await open(`http://localhost:${site.address().port}/`);
    await page.getByText('run').click();
    expect(await state()).toBe('failed');
    for (const way of ['Carte', 'API']) {
      await page.goBack();
      await page.getByText(way).click();
      await page.getByText("other sites' pages are refused").last().waitFor();
    }
    expect(await runsOf('note.kjb')).toEqual([]);
  });

  test('offers a viewer nothing that changes something', async () => {
    const { page, region } = await visit('/', { httpCredentials: viewer });
    await page.getByText('guest (read-only)').waitFor();
    await region('Needs attention').waitFor();
    expect(await page.getByRole('button', { name: /^(Start|Fill|Pause|Run again|Stop|Dismiss)/ }).count()).toBe(0);
  });

  test.each([
    ['a laptop, in light colours', { width: 1366, height: 768 }, 'light'],
    ['a phone, in dark colours', { width: 360, height: 740 }, 'dark'],
  ])('fits %s, and has no fault that axe finds', async (_, viewport, colorScheme) => {
    const { page, dialog, button } = await visit('/?filter=ly', { viewport, colorScheme });
    async function examine(landmark) {
      await page.locator(landmark).first().waitFor();
      expect(await page.evaluate('document.documentElement.scrollWidth'), landmark).toBe(viewport.width);
      expect(await accessibilityFaults(page)).toEqual([]);
    }
    const go = (route) => page.evaluate((to) => globalThis.history.pushState(null, '', to), route);
    await examine('.grid');
    await go(`/runs/${failedRun.id}?errors=true`);
    await examine('.diagram');
    await go('/runs?status=failed');
    await examine('.runs');
    await go('/files');
    await examine('.files li');
    await go('/task?name=asking');
    await examine('.trend');
    await button('Start').click();
    await examine('.field small');
    await button('Cancel', dialog).click();
    await button('Fill').click();
    await examine('.plan');
  });

  test('says when the server has stopped, and goes on when it is back', async () => {
    const { page, region } = await visit('/');
    await region('Business dates').waitFor();
    const { startedAt, seconds } = await runToEnd(api, { target: { task: 'asking' } });
    await service.stop();
    await page.getByRole('alert').getByText('The server does not answer. This page shows the state at').waitFor();
    expect(await page.title()).toMatch(/^No answer/);
    service = await startService(root, [], new URL(service.url).port);
    await page.getByRole('alert').waitFor({ state: 'hidden' });

    const metric = /samovar_last_success_timestamp_seconds\{task="asking"} (\S+)/;
    expect(Number(metric.exec(await (await service.get('/metrics')).text())[1])).toBeCloseTo(
      startedAt / 1000 + seconds,
    );
  });
});

describe('with workers and a history in PostgreSQL, the page', () => {
  const postgres = useDatabases('postgresql');

  test('shows a run that waits, follows it on its worker, stops it, and leads to a failure in a part', async () => {
    const { url } = await postgres();
    const own = { endless: tasks.endless, nested: { ...tasks.nested, retries: 1, 'retry-delay': 0 } };
    const root = scratch({
      ...nestedFiles({ slave_server_name: 'far' }),
      'endless.ktr': endless,
      'samovar.yaml': JSON.stringify({ zone, queue: url, history: url, tasks: own }),
    });
    const service = await startService(root);
    onTestFinished(service.stop);
    const { page, dialog, button, region, state } = await open(service.url);
    await button('Start endless').click();
    await button('Start', dialog).click();
    expect(await state()).toBe('waiting');

    background(root, ['worker']);
    const { id } = await service.api('start', { target: { task: 'nested' } });
    await region('Log')
      .getByText(/Running endless.ktr on \S+:\d+/)
      .waitFor();
    await page
      .locator('svg text', { hasText: /[1-9]\d* rows/ })
      .first()
      .waitFor();
    await button('Stop').click();
    await button('Stop', dialog).click();
    await eventually(state).toBe('stopped');

    await endOf(service.api, id);
    await page.getByRole('link', { name: 'Tasks' }).click();
    await button(`nested, ${dates.yesterday}: failed`).click();
    await page.getByText('This is attempt 2 of at most 2. No further attempt will come.').waitFor();
    expect(await page.locator('.trail').textContent()).toBe('mainfactslinesConvert <i>');
    expect(await page.locator('.failed-row dd').allTextContents()).toEqual(['3', '<b>many</b>', '***']);
    await page.getByRole('link', { name: 'Attempt 1' }).click();
    await page.getByText('This is attempt 1 of at most 2.').waitFor();
  }, 120_000);
});
