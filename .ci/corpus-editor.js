// Opens every Kettle file of the corpus in the editor, shows each form, and fails unless saving gives the same bytes.
// With --browser it does that through the page, which takes much longer than through the API. Run it after a build.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import process from 'node:process';
import { chromium } from 'playwright-core';
import { findProgram } from '../test/support/programs.js';

const corpus = '../shared/corpus';
const scratch = mkdtempSync(path.join(tmpdir(), 'samovar-corpus-'));
const folder = path.join(scratch, 'corpus');
cpSync(corpus, folder, { recursive: true, dereference: true });
const editor = spawn(process.execPath, ['dist/samovar.js', 'edit', folder, '--no-open'], {
  env: { ...process.env, HOME: scratch },
  stdio: ['ignore', 'pipe', 'inherit'],
});
process.on('exit', () => {
  editor.kill();
  rmSync(scratch, { recursive: true });
});
const nextLink = async () => new URL(/http\S+/.exec(await once(editor.stdout, 'data'))[0]);
const { origin, hash } = await nextLink();
const browserLink = nextLink();

const headers = {};
async function ask(route, request) {
  const response = await fetch(`${origin}/${route}`, {
    method: request ? 'POST' : 'GET',
    headers,
    body: JSON.stringify(request),
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
headers.authorization = `Bearer ${await ask('login', { token: hash.slice(1) })}`;

const browser =
  process.argv.includes('--browser') && (await chromium.launch({ executablePath: findProgram('chromium').file }));
const page = browser && (await browser.newPage());
const pageErrors = [];
if (page) {
  page.on('pageerror', (error) => pageErrors.push(error));
  await page.goto((await browserLink).href);
  await page.locator('.start-page').waitFor();
}

/** Runs in the page: selects a step, and shows each tab of its form. */
async function showForm(id) {
  const until = async (selector) => {
    for (
      const deadline = Date.now() + 20_000;
      !document.querySelector(selector);
      await new Promise((resolve) => setTimeout(resolve))
    )
      if (Date.now() > deadline) throw new Error(`The page has no ${selector}.`);
    return document.querySelector(selector);
  };
  (await until(`.canvas [data-id="${CSS.escape(id)}"]`)).click();
  for (const tab of (await until(`.panel[data-part="${CSS.escape(id)}"]`)).querySelectorAll('[role=tab]')) {
    tab.click();
    await new Promise((resolve) => setTimeout(resolve));
  }
  await until('.xml-page .cm-line');
  if (document.querySelector('.message.bad')) throw new Error(document.querySelector('.message.bad').textContent);
}

async function visit(name) {
  const file = await ask('api/file', { path: name });
  await ask('api/analysis', { path: name });
  if (page) await page.goto(`${origin}/?${new URLSearchParams({ file: name })}`);
  for (const { id } of file.nodes)
    await (page ? page.evaluate(showForm, id) : ask('api/form', { path: name, part: id }));
  if (pageErrors.length) throw pageErrors.splice(0)[0];

  // An unchanged file is not written at all, so this writes its XML back over itself.
  const edit = (version, change) => ask('api/edit', { path: name, version, edit: change });
  const xml = await ask('api/xml', { path: name, part: 'file' });
  await edit((await edit(file.version, { action: 'set XML', part: 'file', xml })).file.version, { action: 'save' });
  if (!readFileSync(path.join(folder, name)).equals(readFileSync(path.join(corpus, name))))
    throw new Error('It changes when it is saved.');
  return file.nodes.length;
}

const { files } = await ask('api/folder');
let same = 0;
let forms = 0;
for (const { path: name } of files) {
  try {
    forms += await visit(name);
    same++;
  } catch (error) {
    process.stderr.write(`${name}: ${error.message}\n`);
  }
}
process.stdout.write(`${same} of ${files.length} files, with ${forms} forms, are shown and saved to the same bytes.\n`);
await (browser && browser.close());
process.exit(files.length && same === files.length ? 0 : 1);
