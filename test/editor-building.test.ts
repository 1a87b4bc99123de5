// Files are built and changed through the page alone, and then run with pan and kitchen.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { useDatabases } from './support/databases.js';
import { changedLines, useEditorPage } from './support/editor.js';
import { grid, ktr } from './support/files.js';
import { command } from './support/run.js';

const HERE = '${Internal.Entry.Current.Directory}';

describe('building in the editor', () => {
  const openEditor = useEditorPage();
  const newDatabase = useDatabases('postgresql');

  test('a transformation from nothing, with a preview of each step', async () => {
    const orders =
      'id,customer,amount,placed\n1,Ann,10.50,2024-03-01\n2,Bob,99.00,2024-03-02\n3,Cy,250.25,2024-03-15\n';
    const editor = await openEditor({ 'orders.csv': orders });
    const { page, add, box, button, fill, rows, tab, form } = editor;
    await editor.create('big-orders', 'Transformation');

    await add('CSV file input');
    await box('Filename').click();
    await page.getByRole('option', { name: './orders.csv' }).click();
    await tab('Fields');
    await button('Get fields').click();
    await expect.poll(() => box('Type 4').inputValue()).toBe('Date');
    await button('Start previewing').click();
    await expect.poll(async () => (await rows()).length).toBe(3);

    await add('Filter rows');
    await box('Field').click();
    await page.getByRole('option', { name: 'amount' }).click();
    await fill({ Function: '>', Value: '50' });
    await expect.poll(async () => (await rows()).map(([, name]) => name)).toEqual(['Bob', 'Cy']);
    await button('Add a condition').click();
    await box('Field').nth(1).fill('customer');
    await box('Function').nth(1).selectOption('STARTS WITH');
    await box('Value').nth(1).fill('C');
    await expect.poll(async () => (await rows()).map(([, name]) => name)).toEqual(['Cy']);
    await box('Operator').selectOption('AND NOT');
    await expect.poll(async () => (await rows()).map(([, name]) => name)).toEqual(['Bob']);
    await button('Remove the condition').nth(1).click();

    await add('Formula');
    await button('Add to Fields').click();
    await fill({ 'New field': 'label', Formula: 'UPPER([customer])', 'Value type': 'String' });
    await expect.poll(async () => (await rows()).map((row) => row.at(-1))).toEqual(['BOB', 'CY']);

    await add('Text file output');
    await fill({ Filename: `${HERE}/out`, Separator: ',' });
    await tab('Fields');
    await editor.paste('Name 1', 'label\tString\r\namount\tnumber\t0.0\r\n');
    await expect.poll(() => box('Format 2').inputValue()).toBe('0.0');
    await expect.poll(() => form.locator('.finding').count()).toBe(0);
    await editor.save();

    expect(existsSync(path.join(editor.folder, 'out.txt'))).toBe(false);
    expect(await command('pan', ['-file=big-orders.ktr'], { cwd: editor.folder })).toMatchObject({ code: 0 });
    expect(editor.read('out.txt').split(/\r?\n/)).toEqual(['label,amount', 'BOB,99.0', 'CY,250.25', '']);
  });

  test('a job from nothing, with the keyboard alone', async () => {
    const child = ktr([
      grid('Rows', ['a'], [['one']]),
      { name: 'Out', type: 'TextFileOutput', file: { name: `${HERE}/out`, extention: 'txt' } },
    ]);
    const editor = await openEditor({ 'child.ktr': child }, 'child.ktr');
    const { page, choose, showsFormOf, tile } = editor;
    const { keyboard } = page;
    const isFocused = (locator) =>
      expect.poll(() => locator.evaluate((element) => element === document.activeElement)).toBe(true);
    async function tabTo(locator) {
      while (!(await locator.evaluate((element) => element === document.activeElement))) await keyboard.press('Tab');
    }
    async function add(type) {
      await keyboard.press('a');
      await choose(type);
      await showsFormOf(type);
      await isFocused(tile(type));
    }

    await tabTo(editor.button('New file'));
    await keyboard.press('Enter');
    await keyboard.type('nightly.kjb\n');
    await tile('Start').waitFor();
    await tabTo(tile('Start'));
    await keyboard.press('Enter');
    await add('Transformation');
    await keyboard.press('e');
    await isFocused(editor.box('Transformation'));
    await keyboard.type('child');
    await page.getByRole('option', { name: './child.ktr' }).waitFor();
    await keyboard.press('ArrowDown');
    await keyboard.press('Enter');
    await keyboard.press('Escape');
    await isFocused(tile('Transformation'));
    await add('Success');
    await keyboard.press('/');
    await choose('Transformation');
    await isFocused(tile('Transformation'));
    await add('Abort job');
    await keyboard.press('ArrowDown');
    await keyboard.press('F2');
    await isFocused(editor.box('Name'));
    await keyboard.type('Give up');
    await keyboard.press('ControlOrMeta+s');
    await expect.poll(() => editor.read('nightly.kjb')).toContain('<to>Give up</to>');
    expect(await editor.hop('Transformation', 'Give up').getAttribute('aria-label')).toContain('On failure');

    expect(await command('kitchen', ['-file=nightly.kjb'], { cwd: editor.folder })).toMatchObject({ code: 0 });
    expect(editor.read('out.txt')).toContain('one');

    await keyboard.press('Escape');
    await keyboard.press('/');
    await choose('Transformation');
    await editor.button('Open the file that it runs').waitFor();
    await keyboard.press('o');
    await tile('Rows').waitFor();
    expect(await page.title()).toBe('child.ktr · samovar');
  });

  test('a connection and a sync between tables, and then one more column', async () => {
    const database = await newDatabase(`
      CREATE TABLE orders (id int PRIMARY KEY, customer varchar(20), note varchar(30));
      INSERT INTO orders VALUES (1, 'Ann', 'rush'), (2, 'Bob', NULL);
      CREATE TABLE copies (id int PRIMARY KEY, customer varchar(20))`);
    const { username, password } = database.connection();
    const editor = await openEditor({});
    const { page, add, box, button, fill, form } = editor;
    const replies = [];
    page.on('response', (response) => replies.push(response.text().catch(() => '')));
    await editor.create('sync', 'Transformation');

    await button('Add a connection').click();
    await box('Connection type').waitFor();
    await fill({ Name: 'shop' });
    await fill({ 'Connection type': 'PostgreSQL', 'Host name': '127.0.0.1', 'Port number': String(database.port) });
    await fill({ 'Database name': database.name, 'User name': username, Password: 'not the one' });
    await button('Test').click();
    await form.getByText(/password authentication failed/).waitFor();
    await fill({ Password: password });
    await button('Test').click();
    await form.getByText('Connected. It has 2 tables.').waitFor();

    await add('Table input');
    await fill({ Connection: 'shop', SQL: 'SELECT id, customer\nFROM orders' });
    await add('Insert / update');
    await fill({ Connection: 'shop' });
    await box('Target table').click();
    await page.getByRole('option', { name: 'Ask the database' }).click();
    await page.getByRole('option', { name: 'copies' }).click();
    const [keys, values] = [/^The key/, /^Update fields/].map((name) => form.getByRole('group', { name }));
    await keys.getByLabel('Table field 1').click();
    await page.getByRole('option', { name: /^id/ }).click();
    await keys.getByLabel('Stream field1 1').fill('id');
    await button('Get fields', values).click();
    await values.getByLabel('Table field 3').waitFor();
    await editor.save();
    const pan = () => command('pan', ['-file=sync.ktr'], { cwd: editor.folder });
    expect(await pan()).toMatchObject({ code: 0 });
    const before = editor.read('sync.ktr');

    await editor.select('Table input');
    await fill({ SQL: 'SELECT id, customer, note\nFROM orders' });
    await editor.select('Insert / update');
    await button('Get fields', values).click();
    await values.getByLabel('Table field 4').waitFor();
    await button('SQL').click();
    await database.sql(await page.getByRole('dialog').locator('pre').innerText());
    await button('Close').click();
    await button('Changes').click();
    expect(await page.getByRole('dialog').locator('pre').innerText()).toMatch(/\+ +SELECT id, customer, note/);
    await button('Close').click();
    await editor.save();

    expect(changedLines(before, editor.read('sync.ktr')).toSorted()).toEqual(
      [
        '-<sql>SELECT id, customer',
        '+<sql>SELECT id, customer, note',
        '+<value>',
        '+<name>note</name>',
        '+<rename>note</rename>',
        '+<update>Y</update>',
        '+</value>',
      ].toSorted(),
    );
    expect(await pan()).toMatchObject({ code: 0 });
    expect(await database.sql('SELECT * FROM copies ORDER BY id')).toEqual([
      ['1', 'Ann', 'rush'],
      ['2', 'Bob', null],
    ]);
    const [stored] = /Encrypted \w+/.exec(before);
    const sent = (await Promise.all(replies)).join();
    expect([stored, password, 'not the one'].filter((secret) => sent.includes(secret))).toEqual([]);
  });
});
