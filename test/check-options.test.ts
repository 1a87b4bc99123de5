import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { check } from '../src/index.js';
import { useBrowser } from './support/browser.js';
import { contentOf, grid, kjb, ktr, scratch } from './support/files.js';
import { command } from './support/run.js';

const newPage = useBrowser();
const source = grid('in', ['id'], [['1']]);
const output = (name, step = 'write') => ({ name: step, type: 'TextFileOutput', file: { name, extention: 'txt' } });
const here = '${Internal.Entry.Current.Directory}';
const loads = (name) => ({ name, type: 'SET_VARIABLES', filename: `${here}/${name}`, replacevars: true });
const summaryOf = ({ files }) => files.map((file) => `${path.basename(file.path)} ${file.status}`).sort();

test('--strict fails on a file that needs setup, which --sarif places at its line', async () => {
  const text = ktr([source, output('${OUT}/a')]);
  const cwd = scratch({ 'a #1.ktr': text });
  const lenient = await command('samovar', ['check', '.', '--sarif'], { cwd });
  const strict = await command('samovar', ['check', '.', '--strict', '--sarif', 'out.sarif'], { cwd });
  expect([lenient.code, strict.code]).toEqual([0, 1]);
  expect(readFileSync(path.join(cwd, 'out.sarif'), 'utf8')).toBe(lenient.stdout);

  const [{ tool, results }] = JSON.parse(lenient.stdout).runs;
  const { level, locations } = results.find(({ ruleId }) => ruleId === 'missing-variable');
  const { artifactLocation, region } = locations[0].physicalLocation;
  expect([level, artifactLocation.uri]).toEqual(['warning', 'a%20%231.ktr']);
  expect(text.split('\n')[region.startLine - 1]).toContain('<step>');
  expect(tool.driver.rules.map(({ id }) => id)).toContain('missing-variable');
});

test("the properties file of a Set variables entry supplies variables, and leads to the job's children", async () => {
  const folder = scratch({
    'main.kjb': kjb([loads('etl.properties'), { name: 'load', type: 'TRANS', filename: `${here}/\${CHILD}` }]),
    'etl.properties': 'CHILD=load.ktr\nBASE=out\nOUT=${BASE}/today\n',
    'load.ktr': ktr([source, output('${OUT}/a')]),
  });
  expect(summaryOf(await check(path.join(folder, 'main.kjb')))).toEqual(['load.ktr ready', 'main.kjb ready']);
  expect(summaryOf(await check(path.join(folder, 'load.ktr')))).toEqual(['load.ktr needs-setup']);
});

test('a variable on which two properties files disagree is set, but has no known value', async () => {
  const { files } = await check(
    scratch({
      'main.kjb': kjb([
        loads('a.properties'),
        loads('b.properties'),
        { name: 'load', type: 'TRANS', filename: `${here}/load.ktr` },
      ]),
      'a.properties': 'OUT=C:/a',
      'b.properties': 'OUT=C:/b',
      'load.ktr': ktr([source, output('${OUT}/a')]),
    }),
  );
  expect(summaryOf({ files })).toEqual(['load.ktr ready', 'main.kjb ready']);
});

test('a folder, or a link to one, is not listed as a file', async () => {
  const folder = scratch({ 'old.ktr/a.ktr': ktr([source]) });
  symlinkSync(path.join(folder, 'old.ktr'), path.join(folder, 'link.kjb'));
  expect(summaryOf(await check(folder))).toEqual(['a.ktr ready']);
});

test.each(['D:\\data=.', 'file:///D:/data=.'])('--map-path %s fits a file: URL with a drive', async (mapping) => {
  const cwd = scratch({ 'a.ktr': ktr([source, output('file:///D:/data/out')]) });
  expect((await command('samovar', ['run', 'a.ktr', '--map-path', mapping], { cwd })).code).toBe(0);
  expect(contentOf(cwd)).toContain('1');
});

test('the page says what to do first, filters, and leads from a finding to its step', async () => {
  const hostile = '"><img src=x onerror=alert(1)></script>';
  const cwd = scratch({
    'a.ktr': ktr([source, output('${OUT}/a', '<script>'), { name: hostile, type: 'Dummy' }]),
    'b.ktr': ktr([source, output('${OUT}/b'), { name: hostile, type: 'Unheard' }]),
    'c.ktr': ktr([source]),
  });
  await command('samovar', ['check', '.', '--html', 'page.html'], { cwd });
  const page = await newPage();
  const events = [];
  page.on('request', (request) => events.push(new URL(request.url()).protocol));
  page.on('pageerror', (error) => events.push(error.message)).on('console', (line) => events.push(line.text()));
  await page.goto(pathToFileURL(path.join(cwd, 'page.html')).href);
  const visible = (selector) => page.locator(`${selector}:visible`).allTextContents();

  expect(await visible('.first li > a')).toEqual(['Replace the steps that samovar lacks', 'Supply the variables']);
  expect(await visible('.finding')).toEqual([]);
  await page.locator('.chips').getByText('OUT').click();
  await expect.poll(() => visible('.finding a')).toEqual(['a.ktr', '<script>', 'b.ktr', 'write']);

  await page.fill('#search', '<SCRIPT> out is not set');
  expect(await visible('.finding a')).toEqual(['a.ktr', '<script>']);
  await page.locator('.finding:visible').getByText('<script>').click();
  await expect.poll(() => visible('g:target')).toEqual([expect.stringContaining('<script> (TextFileOutput)')]);

  await page.fill('#search', '');
  await page.selectOption('#level', 'unsupported');
  expect(await visible('.file .name')).toEqual(['b.ktr']);
  expect([await page.locator('script').count(), await page.locator('img').count()]).toEqual([1, 0]);
  expect(events).toEqual(['file:']);
});
