// Times the editor in Chromium: opening FILE, dragging one of its steps, and previewing a change. Run it after a build.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { findProgram } from '../../test/support/programs.js';

const [file] = process.argv.slice(2);
if (!file) throw new Error('Usage: node bench/editor/time-editor.js FILE');
const folder = mkdtempSync(path.join(tmpdir(), 'samovar-bench-'));
const name = `opened${path.extname(file)}`;
copyFileSync(file, path.join(folder, name));
writeFileSync(
  path.join(folder, 'rows.csv'),
  `id,text\n${Array.from({ length: 1e6 }, (_, i) => `${i},row ${i}\n`).join('')}`,
);
const fields = ['id', 'text'].map((each) => `<field><name>${each}</name><type>String</type></field>`).join('');
writeFileSync(
  path.join(folder, 'preview.ktr'),
  `<transformation><order><hop><from>Read</from><to>Add</to></hop></order>
  <step><name>Read</name><type>CsvInput</type><filename>rows.csv</filename><separator>,</separator><header>Y</header><fields>${fields}</fields></step>
  <step><name>Add</name><type>Constant</type><GUI><xloc>200</xloc></GUI><fields><field><name>tag</name><type>String</type></field></fields></step>
  </transformation>`,
);

const browser = await chromium.launch({ executablePath: findProgram('chromium').file });
const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
const report = (what, millis) => console.log(`${what}: ${Math.round(millis)} ms`);
const share = (values, part) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * part)];

const startedAt = performance.now();
const editor = spawn(process.execPath, [path.resolve('dist/samovar.js'), 'edit', name, '--no-open'], {
  cwd: folder,
  env: { ...process.env, HOME: folder },
});
try {
  const [link] = /http\S+/.exec(await once(editor.stdout, 'data'));
  report('From the command to the link', performance.now() - startedAt);
  await page.goto(link, { waitUntil: 'commit' });
  const drawn = await page.waitForFunction(() => document.querySelector('.hop') && performance.now());
  report('From the link to the drawn canvas', await drawn.jsonValue());
  await page.waitForLoadState('networkidle');

  const { x, y } = await page.locator('.tile').first().boundingBox();
  await page.mouse.move(x + 8, y + 8);
  await page.mouse.down();
  await page.mouse.move(x + 30, y + 30, { steps: 3 });
  await page.waitForLoadState('networkidle');
  const frames = await page.evaluateHandle(() => {
    const times = [];
    requestAnimationFrame(function note(time) {
      if (times.push(time) < 1000) requestAnimationFrame(note);
    });
    return times;
  });
  for (let turn = 0; turn < 4; turn++)
    await page.mouse.move(turn % 2 ? x + 30 : x + 600, y + 30 + 60 * turn, { steps: 30 });
  const gaps = (await frames.jsonValue()).map((time, i, all) => time - all[i - 1]).slice(1);
  await page.mouse.up();
  report('A frame while dragging, median', share(gaps, 0.5));
  report('A frame while dragging, 95th percentile', share(gaps, 0.95));

  await page.goto(`${new URL(link).origin}/?file=preview.ktr`);
  await page.getByRole('group', { name: 'Add', exact: true }).click();
  await page.getByRole('button', { name: 'Preview', exact: true }).click();
  await page.locator('.dock td').first().waitFor();
  await page.evaluate(() => addEventListener('input', () => (window.typedAt = performance.now()), true));
  const waits = [];
  for (let turn = 0; turn < 20; turn++) {
    await page.getByLabel('Value 1').fill(`tag ${turn}`);
    const isShown = (text) =>
      document.querySelector('.dock td:last-child').textContent === text && performance.now() - window.typedAt;
    waits.push(await (await page.waitForFunction(isShown, `tag ${turn}`)).jsonValue());
    await page.waitForTimeout(300);
  }
  report('From a change to its rows, median', share(waits, 0.5));
  report('From a change to its rows, worst', share(waits, 1));
} finally {
  await browser.close();
  editor.kill();
  await once(editor, 'exit');
  rmSync(folder, { recursive: true });
}
