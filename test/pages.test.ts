import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { useBrowser } from './support/browser.js';
import { grid, ktr, scratch } from './support/files.js';
import { command } from './support/run.js';

const hostile = '<script>document.title="x"</script>';
const newPage = useBrowser();

test.each([
  ['page.html', ['run', 'a.ktr', '--report'], /Bottleneck[^]*2 rows/],
  ['graph.svg', ['graph', 'a.ktr', '-o'], /Dummy/],
])('%s from %j shows a step named <script> as text', async (file, args, content) => {
  const cwd = scratch({
    'a.ktr': ktr([grid('<script>', ['id'], [['1'], ['2']]), { name: hostile, type: 'Dummy' }], {
      info: { name: hostile },
    }),
  });
  expect((await command('samovar', [...args, file], { cwd })).code).toBe(0);
  const page = await newPage();
  await page.goto(pathToFileURL(path.join(cwd, file)).href);
  expect(await page.locator('script').count()).toBe(0);
  expect(await page.getByText('<script>', { exact: true }).first().isVisible()).toBe(true);
  expect(await page.locator(':root').textContent()).toMatch(content);
});
