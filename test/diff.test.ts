import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { diff } from '../src/index.js';
import { encryptPassword } from '../src/project/secrets.js';
import { changeLines, diffMarkdown } from '../src/tools/reports/diff-text.js';
import { useBrowser } from './support/browser.js';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { command } from './support/run.js';
import { tableOutput, whereNull } from './support/table-steps.js';

const connection = {
  name: 'db',
  type: 'POSTGRESQL',
  server: 'host',
  database: 'shop',
  username: 'etl',
  password: 'first-secret',
};
const query = (sql, more = {}) => ({ name: 'read', type: 'TableInput', connection: 'db', sql, ...more });
const store = tableOutput('store', 't', ['a', 'b']);

async function compared(before, after) {
  const folder = scratch({ 'old.ktr': before, 'new.ktr': after });
  return diff(path.join(folder, 'old.ktr'), path.join(folder, 'new.ktr'));
}
const lines = async (before, after) => (await compared(before, after)).flatMap(changeLines);

test('settings are named by their labels, and SQL is compared line by line', async () => {
  const before = ktr([query('SELECT a, b\nFROM t'), store], { connection });
  const after = ktr([query('SELECT a, c\nFROM t'), tableOutput('store', 't', ['c', 'a'], { commit: 50 })], {
    connection,
  });
  expect(await lines(before, after)).toEqual([
    '~ Step "read" (Table input)',
    '    SQL:',
    '      @@ line 1 @@',
    '-     SELECT a, b',
    '+     SELECT a, c',
    '      FROM t',
    '~ Step "store" (Table output)',
    '    Commit size: 0 → 50',
    '-   Fields to insert: Table field: b, Stream field: b',
    '+   Fields to insert: Table field: c, Stream field: c',
  ]);
});

test('a rename is one change, although hops and settings follow it', async () => {
  const file = (name) =>
    ktr([grid('in', ['a'], []), whereNull('filter', 'a', { send_true_to: name }), { name, type: 'Dummy' }]);
  expect(await lines(file('old'), file('new'))).toEqual(['~ Step "new" (Dummy (do nothing)), renamed from "old"']);
});

test('added and removed steps, hops and parameters are listed', async () => {
  const info = { parameters: { parameter: { name: 'DAY', default_value: '1' } } };
  expect(
    await lines(ktr([grid('in', ['a'], []), { name: 'end', type: 'Dummy' }]), ktr([grid('in', ['a'], [])], { info })),
  ).toEqual(['- Step "end" (Dummy (do nothing))', '- Hop in → end', '+ Parameter "DAY"', '+   Default value: 1']);
});

test("a job's hop has a condition", async () => {
  const job = (when) => kjb([{ name: 'a', type: 'SUCCESS' }], { hops: [['Start', 'a', when]] });
  expect(await lines(job('success'), job('failure'))).toEqual(['~ Hop Start → a', '    Follow: success → failure']);
});

test('a step that is not supported is compared by its tags', async () => {
  const file = (more) => ktr([{ name: 's', type: 'Homemade', ...more }]);
  expect(
    await lines(file({ size: 1, api_token: 'abc' }), file({ unused: null, size: 2, api_token: 'abd', flag: false })),
  ).toEqual(['~ Step "s" (Homemade)', '    size: 1 → 2', '    api_token: changed']);
});

test('a file that another Spoon has saved is unchanged', async () => {
  const before = ktr([query('SELECT a\r\nFROM t'), { ...store, return_keys: false, return_field: 'stale' }], {
    connection,
  });
  const attributes = { attribute: [{ code: 'IS_CLUSTERED', attribute: 'N' }] };
  const after = ktr(
    [
      { commit: 0, truncate: 'false', ...store, copies: 1, description: 'new' },
      query('SELECT a\nFROM t', { limit: 0, GUI: { xloc: 7, yloc: 9, draw: true } }),
    ],
    {
      hops: [['read', 'store']],
      info: { modified_date: '2024/01/01', size_rowset: 10_000 },
      connection: [
        { name: 'unused', type: 'MYSQL' },
        { ...connection, access: 'Native', password: encryptPassword(connection.password), attributes },
      ],
    },
  );
  expect(await compared(before, after)).toEqual([]);
});

test('no secret is shown, wherever it is', async () => {
  const file = (secret) =>
    ktr(
      [
        query(`SELECT 1\n-- ${secret}-of-db\nALTER USER a PASSWORD '${secret}'`),
        { name: 'get', type: 'HTTP', url: `https://user:${secret}@host/?token=${secret}`, httpPassword: secret },
        { name: 'set', type: 'Constant', fields: { field: { name: 'api_key', type: 'String', nullif: secret } } },
      ],
      {
        connection: { ...connection, password: `${secret}-of-db` },
        info: { parameters: { parameter: { name: 'SFTP_PASSWORD', default_value: secret } } },
      },
    );
  const [{ changes }] = await compared(file('xyz1'), file('xyz2'));
  expect(changes.map(({ name }) => name)).toEqual(['SFTP_PASSWORD', 'db', 'read', 'get', 'set']);
  expect(JSON.stringify([changes, await compared(ktr([]), file('xyz1'))])).not.toContain('xyz');
});

test('text from a file cannot end its block of Markdown', async () => {
  const files = await compared(ktr([query('a')]), ktr([query('```\n# b')]));
  expect(diffMarkdown(files)).toMatch(/^````diff\n[^]*# b\n````\n$/m);
});

test('every example differs from itself once any text of a setting is changed', async () => {
  const examples = execFileSync('git', ['ls-files', 'examples/*.ktr'], { encoding: 'utf8' })
    .split('\n')
    .filter(Boolean);
  const unnoticed = [];
  let count = 0;
  for (const source of examples.map((file) => readFileSync(file, 'utf8'))) {
    for (const { 0: tag, index } of source.matchAll(/<(sql|table|separator|stream_name|calc_type|leftvalue)>(?=\w)/g)) {
      const at = index + tag.length;
      if (!(await compared(source, `${source.slice(0, at)}x${source.slice(at)}`)).length)
        unnoticed.push(source.slice(index, at + 20));
      count++;
    }
  }
  expect([unnoticed, count > 30]).toEqual([[], true]);
});

describe('the command', () => {
  const newPage = useBrowser();
  const file = (commit, name = 'store') => ktr([query('SELECT 1'), { ...store, name, commit }], { connection });

  function repository() {
    const folder = scratch({
      'etl/a.ktr': file(1),
      'etl/b.ktr': file(2),
      'etl/gone.ktr': file(3),
      '.gitattributes': '*.ktr diff=kettle',
    });
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], {
        cwd: folder,
        encoding: 'utf8',
      });
    for (const args of ['init -q', 'add .', 'commit -qm first', 'mv etl/b.ktr etl/c.ktr', 'rm -q etl/gone.ktr'])
      git(...args.split(' '));
    writeFileSync(path.join(folder, 'etl/a.ktr'), file(5));
    return { folder, git, diff: (...args) => command('samovar', ['diff', ...args], { cwd: folder }) };
  }
  const changed = '~ Step "store" (Table output)\n    Commit size: 1 → 5\n';

  test('compares a git revision with the working folder, a file or another revision', async () => {
    const { git, diff } = repository();
    const stdout = `a.ktr: changed\n${changed}\nc.ktr: moved from b.ktr\n\ngone.ktr: removed\n`;
    expect(await diff('HEAD', 'etl')).toMatchObject({ code: 1, stdout });
    expect(await diff('HEAD', 'etl/a.ktr')).toMatchObject({ code: 1, stdout: `etl/a.ktr: changed\n${changed}` });
    expect(await diff('HEAD:etl/b.ktr', 'etl/c.ktr')).toMatchObject({ code: 0, stdout: '' });
    git('commit', '-qam', 'second');
    const { files } = JSON.parse((await diff('HEAD~', 'HEAD', '--json')).stdout);
    expect(files.map(({ action }) => action)).toEqual(['changed', 'moved', 'removed']);
    expect(await diff('nowhere', '.')).toMatchObject({
      code: 2,
      stderr: 'There is no file, folder or git revision "nowhere".\n',
    });
  });

  test("works as git's diff driver", () => {
    const driver = `diff.kettle.command=${path.resolve('bin/samovar')} diff`;
    expect(repository().git('-c', driver, 'diff', 'HEAD')).toBe(
      `etl/a.ktr: changed\n${changed}etl/gone.ktr: removed\n`,
    );
  });

  test('a file that cannot be read is a difference', async () => {
    const folder = scratch({ 'a.ktr': file(1), 'b.ktr': '<transformation>' });
    const { code, stdout } = await command('samovar', ['diff', 'a.ktr', 'b.ktr'], { cwd: folder });
    expect([code, stdout]).toEqual([1, expect.stringContaining('! It cannot be compared')]);
  });

  test('the page has both diagrams, and names stay text', async () => {
    const name = '<script>document.title = "run"</script>';
    const folder = scratch({ 'a.ktr': file(1), 'b.ktr': file(1, name) });
    await command('samovar', ['diff', 'a.ktr', 'b.ktr', '--html', 'diff.html'], { cwd: folder });
    const page = await newPage();
    await page.goto(pathToFileURL(path.join(folder, 'diff.html')).href);
    expect([await page.title(), await page.locator('svg').count(), await page.locator('script').count()]).toEqual([
      'What changed',
      2,
      0,
    ]);
    expect(await page.locator('pre').textContent()).toContain(`Step "${name}" (Table output), renamed from "store"`);
    expect(await page.locator('figure').last().getByText('<script>').last().isVisible()).toBe(true);
  });

  test('the page of many files opens as a list, whose items unfold', async () => {
    const versions = [1, 2].flatMap((commit) => [...'abcdef'].map((name) => [`${commit}/${name}.ktr`, file(commit)]));
    const folder = scratch({ ...Object.fromEntries(versions), '2/new.ktr': file(3) });
    await command('samovar', ['diff', '1', '2', '--html', 'diff.html'], { cwd: folder });
    const page = await newPage();
    await page.goto(pathToFileURL(path.join(folder, 'diff.html')).href);
    expect(await page.locator('body').innerText()).toContain('6 files changed, 1 file added.');
    expect(await page.locator('svg:visible').count()).toBe(0);
    await page.getByText('c.ktr').click();
    expect(await page.locator('svg:visible').count()).toBe(2);
  });
});
