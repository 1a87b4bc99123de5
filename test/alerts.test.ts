import { readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { alertTarget } from '../src/project/alert-targets.js';
import { maskSecrets } from '../src/project/secrets.js';
import { sendAlert } from '../src/service/alerts/send-alert.js';
import { alertOfLateTask } from '../src/service/alerts/task-alerts.js';
import { readTaskFile } from '../src/service/tasks/task-file.js';
import { KEY, SECRET, useChatServer } from './support/chat-server.js';
import { scratch } from './support/files.js';
import { command } from './support/run.js';
import { historyOf, samovar, scriptJob } from './support/tasks.js';

const chat = useChatServer();
const chats = ['wecom', 'dingtalk', 'feishu', 'slack', 'teams'];
const LINK = 'https://etl.example.com/runs/1';

const written = (format, key = KEY) => ({
  to: `${format}:${chat.url(format, key)}`,
  secret: /dingtalk|feishu/.test(format) ? SECRET : undefined,
});
const send = (target, message = 'It failed.', subject = 'load failed') =>
  sendAlert(
    alertTarget.parse(target),
    { subject, message, origin: 'by samovar', link: { label: 'Open the run', url: LINK }, record: {} },
    {},
  );
const projectWith = (settings, files = {}) => scratch({ 'samovar.yaml': JSON.stringify(settings), ...files });

describe.each(chats)('%s', (format) => {
  test('shows the alert and its link', async () => {
    expect(await send(written(format))).toMatchObject({ isSent: true });
    expect(chat.shown[format]).toEqual([`load failed\nIt failed.\nby samovar\n${LINK}`]);
  });

  test("gives the service's error, whatever its status", async () => {
    const { isSent, message } = await send(written(format, 'wrong'));
    expect(isSent).toBe(false);
    expect(message).toMatch(/was 200: .*(93000|300005|19001|error 403)|was 404: no_service/);
  });

  test("does not take a proxy's page for success", async () => {
    chat.answers.push({ answer: '<html>Log in</html>' });
    expect(await send(written(format))).toMatchObject({ isSent: false });
  });

  test('cuts a message of any size between characters, and keeps the link', async () => {
    const unit = fc.constantFrom('a', '订单', '😀', '"', '\u0001', 'x\n', '<a', '://');
    const long = fc.tuple(fc.array(unit, { minLength: 1, maxLength: 3 }), fc.nat(20_000));
    await fc.assert(
      fc.asyncProperty(long, async ([units, times]) => {
        const text = `a${units.join('').repeat(times)}`;
        expect(await send(written(format), text, text)).toMatchObject({ isSent: true });
        const shown = chat.shown[format].pop();
        expect(shown.isWellFormed() && shown.endsWith(`\nby samovar\n${LINK}`)).toBe(true);
      }),
      { seed: 1, numRuns: 15 },
    );
    await send(written(format), '订'.repeat(30_000));
    expect(chat.shown[format][0]).toMatch(/订{600,}…\n/);
  });

  test('shows mentions, links and markup as text', async () => {
    await send(written(format), '<@all> <!channel> <at user_id="all"></at> [a](https://b.example) {{DATE(x)}} 1 < 2');
    expect(chat.shown[format][0].split('\n')[1]).toBe(
      '＜@all> ＜!channel> ＜at user_id="all">＜/at> [a](https[:]//b.example) { {DATE(x)}} 1 < 2',
    );
  });
});

test.each(['dingtalk', 'feishu'])('%s refuses a wrong or missing secret', async (format) => {
  for (const secret of ['another secret', undefined])
    expect((await send({ ...written(format), secret })).message).toMatch(/was not sent: .*sign (not )?match/);
});

test('a Teams workflow answers with 202 and nothing', async () => {
  chat.answers.push({ status: 202, answer: '' });
  expect(await send(written('teams'))).toMatchObject({ isSent: true });
});

test('a busy service is tried twice more', async () => {
  const headers = { 'retry-after': '0.01' };
  for (const [format, busy] of [
    ['slack', { status: 429, answer: 'rate_limited' }],
    ['feishu', { answer: { code: 11232, msg: 'frequency limited' } }],
    ['teams', { answer: 'Microsoft Teams endpoint returned HTTP error 429' }],
  ]) {
    chat.answers.push({ ...busy, headers }, { ...busy, headers });
    expect(await send(written(format))).toMatchObject({ isSent: true });
  }
  chat.requests = 0;
  chat.answers = Array(5).fill({ status: 429, answer: '', headers });
  expect(await send(written('json'))).toMatchObject({ isSent: false });
  expect(chat.requests).toBe(3);
});

test('no redirect is followed, and an answer that quotes the URL is masked', async () => {
  chat.answers.push({ status: 307, headers: { location: chat.url('json') }, answer: '' });
  expect(await send(written('json'))).toMatchObject({ isSent: false });
  chat.answers.push({ status: 404, answer: `Cannot POST /json?key=${KEY}\n\u001b` });
  expect((await send(written('json'))).message).toMatch(/404: Cannot POST \/json\?key=\*\*\*\\n\\u001b$/);
});

test.each([
  ['https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=abc', 'wecom'],
  ['https://oapi.dingtalk.com/robot/send?access_token=abc', 'dingtalk'],
  ['https://open.larksuite.com/open-apis/bot/v2/hook/abc', 'feishu'],
  ['https://hooks.slack.com/services/T0/B0/abc', 'slack'],
  ['https://hooks.slack.com/triggers/T0/1/abc', 'json'],
  ['https://shop.webhook.office.com/webhookb2/a@b/IncomingWebhook/abc', 'teams'],
  ['https://prod.logic.azure.com/workflows/1/triggers/manual/paths/invoke?sv=1.0&sig=abc', 'json'],
  ['json:https://hooks.slack.com/services/T1/B1/abc', 'json'],
])('%s has the format %s, and its key is masked anywhere', (url, format) => {
  expect(maskSecrets(`Calling ${url}`)).toMatch(/^Calling .*https:\/\/[\w.]+\/.*\*\*\*$/);
  expect(alertTarget.parse(url).format).toBe(format);
});

test.each([
  [{ notify: 'telegram:https://example.com' }, 'notify.0: Write mailto:ADDRESS'],
  [{ notify: { to: 'slack:https://example.com', secret: 'not for slack' } }, 'Only the formats dingtalk and feishu'],
  [{ notify: { to: 'feishu:https://example.com', secret: '' } }, 'The secret is empty'],
  [{ 'public-url': 'https://ops:password@example.com' }, 'no login'],
])('samovar.yaml refuses %j', (settings, message) => {
  expect(() => readTaskFile(projectWith(settings))).toThrow(message);
});

test('a failed task alerts every chat with a link to its run, and its log has no webhook or secret', async () => {
  const notify = [...chats.map((format) => written(format)), '${env:HOOK}', written('wecom', 'wrong')];
  const cwd = projectWith(
    { 'public-url': 'https://etl.example.com/kettle/', notify, tasks: { load: { file: 'a.kjb' } } },
    { 'a.kjb': scriptJob('echo "posting to $HOOK"; exit 1') },
  );
  const env = { HOOK: chat.url('json') };
  const { code, stdout, stderr } = await command('samovar', ['run', 'load', '--date', '2024-01-01'], { cwd, env });
  const [{ id }] = await historyOf(scratch(), '--history', path.join(cwd, '.samovar/history.db'));
  const url = `https://etl.example.com/kettle/runs/${id}`;
  expect(code).toBe(1);
  for (const format of chats)
    expect(chat.shown[format]).toEqual([expect.stringMatching(`^load failed for 2024-01-01\n.*"script"[^]*\n${url}$`)]);
  expect(chat.shown.json).toMatchObject([{ id, url, status: 'failed', text: expect.stringContaining('Entry') }]);
  expect(stdout).toMatch(/posting to .*\*\*\*\n/);
  expect(stderr).toMatch(/The alert to 127.0.0.1:\d+ \(wecom\) was not sent: .*93000/);
  const history = readFileSync(path.join(cwd, '.samovar/history.db'), 'latin1');
  expect(stdout + stderr + history + JSON.stringify(chat.shown)).not.toContain(KEY);
});

test('a run that is in no history has no link', async () => {
  const options = ['--notify', written('slack').to, '--notify-on', 'always', '--public-url', 'https://etl.example.com'];
  await samovar(scratch({ 'a.kjb': scriptJob('true') }), 'run', 'a.kjb', ...options);
  expect(chat.shown.slack).toEqual([expect.stringMatching(/^a.kjb succeeded.*\n.*\nRun .* by samovar on \S+$/)]);
});

test('a late task counts as a failure', async () => {
  const tasks = { load: { file: 'a.kjb' }, quiet: { file: 'a.kjb', 'notify-on': 'success' } };
  const settings = { 'public-url': 'https://etl.example.com', notify: [written('feishu'), chat.url('json')], tasks };
  const lateness = { businessDate: '2024-01-01', message: 'It was due at 06:00.', page: '/tasks/load' };
  for (const task of readTaskFile(projectWith(settings)).tasks.values())
    expect(await alertOfLateTask(task, lateness)).toEqual([]);
  expect(chat.shown).toMatchObject({
    feishu: [expect.stringMatching(/^load is late for 2024-01-01\nIt was due at 06:00.\n.*\n.*\.com\/tasks\/load$/)],
    json: [{ task: 'load', status: 'late', businessDate: '2024-01-01' }],
  });
});

test('samovar notify --test tries each webhook once, and fails if one does not take the alert', async () => {
  const tasks = { load: { file: 'a.kjb' }, report: { file: 'a.kjb', notify: written('teams', 'wrong') } };
  const cwd = projectWith({ notify: written('dingtalk'), tasks });
  const all = await samovar(cwd, 'notify', '--test');
  expect(all.code).toBe(1);
  expect(all.stdout).toMatch(/^all tasks: .*\(dingtalk\) was sent.\nreport: .*\(teams\) was not sent: .*403\n$/);
  expect((await samovar(cwd, 'notify', '--test', 'load')).code).toBe(0);
  expect(chat.shown.dingtalk).toHaveLength(2);
  expect(await samovar(scratch(), 'notify', '--test')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('nobody to alert'),
  });
});
