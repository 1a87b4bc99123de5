import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import axe from 'axe-core';
import { describe, expect, test } from 'vitest';
import { changedLines, startEditor, useEditorPage } from './support/editor.js';
import { grid, ktr } from './support/files.js';
import { command } from './support/run.js';

const people = grid(
  'People',
  ['name', 'age:Integer'],
  [
    ['Ann', '31'],
    ['Bob', '17'],
  ],
);
const sort = { name: 'Sort', type: 'SortRows', fields: { field: { name: 'age', ascending: true } } };
const dummy = (name) => ({ name, type: 'Dummy' });
const output = { name: 'Out', type: 'TextFileOutput', file: { name: 'out', extention: 'txt' } };
const script = (source) => ({
  name: 'Script',
  type: 'ScriptValueMod',
  jsScripts: { jsScript: { jsScript_type: 0, jsScript_name: 'main', jsScript_script: source } },
});

async function middleOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

async function drag({ mouse }, from, to) {
  await mouse.move(...from);
  await mouse.down();
  await mouse.move(from[0] + 2, from[1] + 2);
  await mouse.move(...to, { steps: 4 });
  await mouse.up();
}

describe("the editor's page", () => {
  const openEditor = useEditorPage();

  test('connects, inserts, disables, moves, tidies and deletes, and undoes and redoes it all', async () => {
    const original = ktr([people, sort, dummy('End'), dummy('Spare')], { hops: [['People', 'Sort']] });
    const editor = await openEditor({ 'a.ktr': original }, 'a.ktr');
    const { page, tile, hop, button } = editor;

    await editor.select('Sort');
    await drag(page, await middleOf(tile('Sort').locator('.source')), await middleOf(tile('End')));
    await hop('Sort', 'End').waitFor();
    await drag(page, await middleOf(tile('Spare')), await middleOf(hop('People', 'Sort')));
    await hop('Spare', 'Sort').waitFor();
    await editor.select('End');
    await page.keyboard.press('c');
    await editor.choose('People');
    expect(await editor.message()).toContain('would form a loop');

    await page.mouse.click(...(await middleOf(hop('Sort', 'End'))));
    await editor.fill({ Enabled: false });
    await expect.poll(() => hop('Sort', 'End').getAttribute('aria-label')).toContain('Disabled');
    await editor.add('Clone row');
    await hop('Clone row', 'End').waitFor();
    await button('Add a note').click();
    await editor.fill({ Note: 'Ask <b>Ann</b>' });
    await page.locator('.canvas').getByText('Ask <b>Ann</b>').waitFor();
    await button('Tidy the layout').click();
    await expect
      .poll(
        async () =>
          new Set(
            await Promise.all(['People', 'Spare', 'Clone row'].map(async (name) => (await tile(name).boundingBox()).y)),
          ).size,
      )
      .toBe(1);
    await editor.select('End');
    await page.keyboard.press('Delete');
    await expect.poll(editor.names).not.toContain('End');
    await editor.save();
    const edited = editor.read('a.ktr');

    async function repeat(name) {
      while (await button(name).isEnabled())
        await Promise.all([
          page.waitForResponse('**/api/edit'),
          page.keyboard.press(name === 'Undo' ? 'ControlOrMeta+z' : 'ControlOrMeta+y'),
        ]);
      await editor.save();
      return editor.read('a.ktr');
    }
    expect(await repeat('Undo')).toBe(original);
    expect(await repeat('Redo')).toBe(edited);
  });

  test('copies steps into another file', async () => {
    const editor = await openEditor({ 'a.ktr': ktr([people, sort]), 'b.ktr': ktr([dummy('Sort')]) }, 'a.ktr');
    const { page } = editor;
    await page.keyboard.press('ControlOrMeta+a');
    await editor.form.getByText('2 selected').waitFor();
    await page.keyboard.press('ControlOrMeta+c');
    await page.keyboard.press('ControlOrMeta+o');
    await editor.choose('b.ktr');
    await expect.poll(editor.names).toEqual(['Sort']);
    await page.keyboard.press('ControlOrMeta+v');
    await editor.hop('People', 'Sort 2').waitFor();
    await editor.save();
    expect((await command('samovar', ['preview', 'b.ktr', '--step', 'Sort 2'], { cwd: editor.folder })).stdout).toMatch(
      /Bob[^]*Ann/,
    );
  });

  test('shows findings on the step and the setting, completes variables, and follows a renamed field', async () => {
    const info = { parameters: { parameter: { name: 'TARGET', default_value: 'exports' } } };
    const editor = await openEditor(
      { 'a.ktr': ktr([people, sort, script('var next = age + 1;'), output], { info }) },
      'a.ktr',
    );
    const { page, box, tile, form } = editor;

    await editor.select('Sort');
    await box('Fieldname 1').fill('aeg');
    await tile('Sort').getByRole('img', { name: 'error' }).waitFor();
    await expect.poll(() => box('Fieldname 1').getAttribute('aria-invalid')).toBe('true');
    expect(await form.locator('.finding').innerText()).toContain('aeg');
    await page.keyboard.press('ControlOrMeta+z');
    await tile('Sort').getByRole('img', { name: 'error' }).waitFor({ state: 'detached' });
    expect(await box('Fieldname 1').inputValue()).toBe('age');

    await editor.select('Out');
    await box('Filename').clear();
    await box('Filename').pressSequentially('${TARG');
    await page.getByRole('option', { name: 'TARGET exports' }).waitFor();
    await page.keyboard.press('Enter');
    await page.keyboard.type('/people');
    await form.getByText('exports/people').waitFor();

    await editor.select('People');
    await editor.fill({ 'Name 2': 'years' });
    expect(await editor.message()).toMatch(/"age" is now "years" in "Sort"[^]*"Script" has "age" in its setting/);
    await editor.paste('name 3', 'Cy\t5\n"Di\t""D"""\t6\n');
    await expect.poll(() => box('name 4').inputValue()).toBe('Di\t"D"');
    await editor.save();
    expect((await command('samovar', ['preview', 'a.ktr', '--step', 'Sort'], { cwd: editor.folder })).stdout).toMatch(
      /years[^]*Cy[^]*Di[^]*Bob/,
    );
  });

  test('previews only when asked, outlives a script that never ends, and makes a test', async () => {
    const editor = await openEditor({ 'a.ktr': ktr([people, script('var n = 1;'), output]) }, 'a.ktr');
    const { page, rows } = editor;
    const routes = new Set();
    page.on('request', (request) =>
      routes.add(
        new URL(request.url()).pathname + (request.postData()?.includes('"mayConnect":true') ? ' connecting' : ''),
      ),
    );
    await editor.select('Script');
    await editor.fill({ 'Java script': 'while (true) {}' });
    await editor.select('Out');
    expect([...routes].filter((route) => /preview|run|connect/.test(route))).toEqual([]);

    await editor.select('Script');
    await Promise.all([page.waitForRequest('**/api/preview'), editor.button('Preview').click()]);
    await editor.fill({ 'Java script': 'name.length;' });
    await expect.poll(rows).toEqual([
      ['Ann', '31'],
      ['Bob', '17'],
    ]);
    await editor.select('Out');
    await page.getByRole('table', { name: 'Rows of Out' }).waitFor();
    expect(existsSync(path.join(editor.folder, 'out.txt'))).toBe(false);

    await editor.save();
    await editor.button('Make a test').click();
    expect(await editor.message()).toContain('a.test.yaml is written');
    const testCode = async () => (await command('samovar', ['test'], { cwd: editor.folder })).code;
    expect(await testCode()).toBe(0);
    writeFileSync(path.join(editor.folder, 'a.ktr'), editor.read('a.ktr').replace('Bob', 'Rob'));
    expect(await testCode()).toBe(1);
  });

  test('runs the unsaved file with parameters, shows its counts and log, and stops it', async () => {
    const info = {
      parameters: { parameter: { name: 'COUNT', default_value: '1', description: 'How many rows to make' } },
    };
    const rows = { name: 'Make', type: 'RowGenerator', limit: '${COUNT}' };
    const editor = await openEditor({ 'a.ktr': ktr([rows], { info }) }, 'a.ktr');
    const { page, tile } = editor;
    async function run(count) {
      await page.keyboard.press('F9');
      await page.getByRole('dialog').getByLabel('How many rows to make').fill(count);
      await page.keyboard.press('Enter');
    }
    await editor.select('Make');
    await editor.add('Add sequence');
    await run('1234');
    await page.getByText('Succeeded in').waitFor();
    expect(await tile('Add sequence').innerText()).toContain('1,234');
    expect(await page.getByRole('log').innerText()).toContain('W=1234');

    await run('100000000000');
    await tile('Make').getByRole('img', { name: 'running' }).waitFor();
    await editor.button('Stop').click();
    await page.getByText('Stopped after').waitFor();
  });

  test('keeps unsaved work through a reload and a killed server, and overwrites a changed file only when told to', async () => {
    const original = ktr([people, sort]);
    const editor = await openEditor({ 'a.ktr': original }, 'a.ktr');
    const { page, folder, home } = editor;
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
        cwd: folder,
        stdio: 'pipe',
      });
    git('init');
    git('add', '.');
    git('commit', '-m', 'Add a file');
    await editor.select('Sort');
    await editor.fill({ Name: 'By age' });
    await editor.showsFormOf('By age');
    await page.reload();
    await editor.tile('By age').waitFor();

    await editor.stop('SIGKILL');
    await page.getByRole('alert').getByText('The editor has stopped').waitFor();
    writeFileSync(path.join(folder, 'a.ktr'), original.replace('Bob', 'Rob'));
    const next = await startEditor(folder, { home });
    await page.goto(next.links()[0]);
    await page.getByRole('option', { name: 'a.ktr Unsaved changes' }).click();
    await editor.tile('By age').waitFor();
    await editor.button('Save').click();
    expect(await page.getByRole('dialog').locator('pre').innerText()).toContain('Rob');
    expect(editor.read('a.ktr')).toContain('Rob');
    await editor.button('Overwrite it').click();
    await editor.button('Saved').waitFor();
    expect(changedLines(original, editor.read('a.ktr'))).toEqual([
      '-<to>Sort</to>',
      '+<to>By age</to>',
      '-<name>Sort</name>',
      '+<name>By age</name>',
    ]);
    await editor.button('Changes').click();
    expect(await page.getByRole('dialog').locator('pre').innerText()).toContain('renamed from "Sort"');
  });

  test("edits an unknown step as XML, and gives a plugin's step a form", async () => {
    const library = pathToFileURL(path.resolve('dist/index.js')).href;
    const plugin = `import { defineStep, settings } from '${library}';
      export default defineStep({ type: 'Shout', name: 'Shout', summary: 'Shouts.', settings: { field: settings.changedField('field', { label: 'What to shout' }) },
        stateless: ({ settings, input }) => (row) => row.with(input.find(settings.field).index, 'HEY') });`;
    const original = ktr([people, { name: '<script>', type: 'VendorStep', depth: 3, kept: { as: 'it is' } }], {
      hops: [],
    });
    const editor = await openEditor({ 'a.ktr': original, 'shout.mjs': plugin }, 'a.ktr', {
      args: ['--plugin', 'shout.mjs'],
    });
    await editor.select('<script>');
    await editor.form.locator('.cm-line', { hasText: 'depth' }).click();
    await editor.page.keyboard.press('End');
    for (let left = '</depth>'.length; left; left--) await editor.page.keyboard.press('ArrowLeft');
    await editor.page.keyboard.type('0');
    await editor.page.keyboard.press('ControlOrMeta+s');
    await expect
      .poll(() => changedLines(original, editor.read('a.ktr')))
      .toEqual(['-<depth>3</depth>', '+<depth>30</depth>']);

    await editor.select('People');
    await editor.add('Shout');
    await editor.fill({ 'What to shout': 'name' });
    await editor.button('Preview').click();
    await expect.poll(editor.rows).toEqual([
      ['HEY', '31'],
      ['HEY', '17'],
    ]);
  });

  test('has no fault that axe finds, in light or dark', async () => {
    const filter = { name: 'Filter', type: 'FilterRows', compare: { condition: { leftvalue: 'gone', function: '=' } } };
    const editor = await openEditor({ 'a.ktr': ktr([people, script('var n = 1;'), filter]) }, 'a.ktr');
    const { page } = editor;
    await page.evaluate(axe.source);
    const faults = () =>
      page.evaluate(async () =>
        (await globalThis.axe.run()).violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
      );
    await editor.button('Preview').click();
    await editor.select('People');
    await page.getByRole('table', { name: 'Rows of People' }).waitFor();
    expect(await faults()).toEqual([]);
    await page.emulateMedia({ colorScheme: 'dark' });
    await editor.select('Script');
    await editor.box('Java script').waitFor();
    expect(await faults()).toEqual([]);
    await editor.select('Filter');
    expect(await faults()).toEqual([]);
    await editor.button('Add step').click();
    await page.getByRole('dialog').getByRole('option').first().waitFor();
    await page.getByRole('dialog').getByRole('combobox').fill('sort');
    expect(await faults()).toEqual([]);
  });
});
