// Starts `samovar edit`, and works it through its page or its API.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { diffLines } from 'diff';
import { expect, onTestFinished } from 'vitest';
import { useBrowser } from './browser.js';
import { scratch } from './files.js';
import { start } from './run.js';

/** `home` is where unsaved work is kept. */
export async function startEditor(folder, { args = [], home = scratch() } = {}) {
  const { child, output, done } = start('samovar', ['edit', '--no-open', ...args], {
    cwd: folder,
    env: { HOME: home, USERPROFILE: home },
  });
  const stop = (signal = 'SIGTERM') => child.kill(signal) && done;
  onTestFinished(async () => void (await stop()));
  const links = () => output.stdout.match(/http\S+/g) ?? [];
  await expect.poll(() => links().length || output.stderr, { interval: 20 }).toBe(1);
  const read = (name) => readFileSync(path.join(folder, name), 'utf8');
  return { folder, home, output, links, origin: new URL(links()[0]).origin, stop, read };
}

/** A client of the API. Its calls reject with the server's message. */
export async function editorApi(files, options = {}) {
  const editor = await startEditor(typeof files === 'string' ? files : scratch(files), options);
  const send = (route, body, headers = {}) =>
    fetch(editor.origin + route, { method: 'POST', body: JSON.stringify(body), headers });
  const key = await (await send('/login', { token: new URL(editor.links()[0]).hash.slice(1) })).json();
  const headers = { authorization: `Bearer ${key}` };
  async function ask(route, name, request = {}) {
    const response = await send(`/api/${route}`, { path: name, ...request }, headers);
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }
  async function edit(name, change) {
    const { version } = await ask('file', name);
    return ask('edit', name, { version, edit: change });
  }
  /** Makes some edits and saves. Gives the last one's reply, with the lines that they have changed. */
  async function save(name, ...changes) {
    const before = editor.read(name);
    let reply;
    for (const change of changes) reply = await edit(name, change);
    await edit(name, { action: 'save' });
    return { ...reply, lines: changedLines(before, editor.read(name)) };
  }
  return { ...editor, send, headers, ask, edit, save };
}

export const step = (name) => `node:0:${name}`;

export const set = (part, path, value, section = 'Settings') => ({ action: 'set', part, section, path, value });

export const changedLines = (before, after) =>
  diffLines(before, after).flatMap(({ added, removed, value }) =>
    added || removed
      ? value
          .replace(/\r?\n$/, '')
          .split(/\r?\n/)
          .map((line) => `${added ? '+' : '-'}${line.trim()}`)
      : [],
  );

/** Call in a `describe`. Gives a function that serves some files, and shows the one named `file` at a laptop's size. */
export function useEditorPage() {
  const newPage = useBrowser();
  return async (files, file = undefined, options = {}) => {
    const editor = await startEditor(typeof files === 'string' ? files : scratch(files), options);
    const page = await newPage({
      viewport: { width: 1366, height: 768 },
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    page.setDefaultTimeout(20_000);
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.stack));
    page.on('request', (request) => request.url().startsWith('http://127.0.0.1:') || errors.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    const link = new URL(editor.links()[0]);
    if (file) link.searchParams.set('file', file);
    await page.goto(link.href);
    await page.locator(file ? '.panel[data-part]' : '.start-page').waitFor();
    return { ...editor, page, ...actionsOn(page) };
  };
}

function actionsOn(page) {
  const { keyboard } = page;
  const exact = true;
  const form = page.locator('.panel');
  const canvas = page.locator('.canvas');
  const tile = (name) => canvas.getByRole('group', { name, exact });
  const button = (name, within = page) => within.getByRole('button', { name, exact });
  const box = (label) => form.getByLabel(label, { exact }).and(page.locator('input, select, textarea, .cm-content'));
  const showsFormOf = (name) => expect.poll(() => form.getAttribute('data-part')).toBe(step(name));

  /** Chooses from the list that is open. */
  async function choose(name) {
    await page.getByRole('dialog').getByRole('combobox').fill(name);
    await page.getByRole('dialog').getByRole('option').first().getByText(name, { exact }).first().waitFor();
    await keyboard.press('Enter');
  }

  return {
    form,
    tile,
    button,
    box,
    choose,
    showsFormOf,
    hop: (from, to) => canvas.getByLabel(`Hop from ${from} to ${to}:`),
    tab: (name, within = form) => within.getByRole('tab', { name }).first().click(),
    message: () => page.getByRole('status').locator('.message').innerText(),
    names: () => canvas.locator('.tile .name').allTextContents(),
    rows: () =>
      page
        .locator('.dock tbody tr')
        .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))),
    async create(name, kind) {
      await button('New file').click();
      await page.getByRole('dialog').getByLabel('Name').fill(name);
      await page.getByRole('dialog').getByLabel('Kind').selectOption(kind);
      await button('Create').click();
      await page.locator('.panel[data-part]').waitFor();
    },
    async select(name) {
      await tile(name).click();
      await showsFormOf(name);
    },
    /** Adds a step or entry after the selected one. */
    async add(type, name = type) {
      await page.getByRole('button', { name: /^Add (step|entry)$/ }).click();
      await choose(type);
      await showsFormOf(name);
    },
    async fill(values) {
      for (const [label, value] of Object.entries(values)) {
        if (typeof value === 'boolean') await box(label).setChecked(value);
        else if (await box(label).evaluate((element) => element.matches('select')))
          await box(label).selectOption(value);
        else
          await box(label)
            .fill(value)
            .then(() => box(label).blur());
      }
    },
    async paste(label, text) {
      await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
      await box(label).press('ControlOrMeta+v');
    },
    async save() {
      await button('Save').click();
      await button('Saved').waitFor();
    },
  };
}
