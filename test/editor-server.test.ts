import { readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fragmentText, giveContent, parseFragment } from '../src/document/xml-fragment.js';
import { editorApi, set, step } from './support/editor.js';
import { grid, kjb, ktr, rejecting, scratch, xml } from './support/files.js';

const people = grid('People', ['id:Integer', 'name'], [['1', 'Ann']]);
const dummy = (name) => ({ name, type: 'Dummy' });
const sort = (name, field) => ({ name, type: 'SortRows', fields: { field: { name: field } } });
const filter = (field, rest = {}) => ({
  name: 'Filter',
  type: 'FilterRows',
  compare: { condition: { leftvalue: field, function: 'IS NULL' } },
  ...rest,
});
const place = { x: 300, y: 300 };

describe('access', () => {
  test('a link works once, and the API needs the key that it gives', async () => {
    const editor = await editorApi({ 'a.ktr': ktr([people]) });
    const logIn = async (link) => (await editor.send('/login', { token: new URL(link).hash.slice(1) })).status;
    expect(await logIn(editor.links()[0])).toBe(401);
    expect((await editor.send('/api/file', { path: 'a.ktr' })).status).toBe(401);
    expect((await editor.send('/api/file', { path: 'a.ktr' }, { authorization: 'Bearer other' })).status).toBe(401);
    await expect.poll(() => editor.links().length).toBe(2);
    expect(await logIn(editor.links()[1])).toBe(200);
  });

  test('only the Kettle files inside the folder can be opened or made', async () => {
    const outer = scratch({
      'outside.ktr': ktr([people]),
      'project/notes.txt': 'text',
      'project/a.ktr': ktr([people]),
    });
    const folder = path.join(outer, 'project');
    symlinkSync(path.join(outer, 'outside.ktr'), path.join(folder, 'link.ktr'));
    symlinkSync(path.join(outer, 'missing.ktr'), path.join(folder, 'dangling.ktr'));
    symlinkSync(outer, path.join(folder, 'up'));
    const editor = await editorApi(folder);
    for (const name of ['../outside.ktr', path.join(outer, 'outside.ktr'), 'link.ktr', 'up/outside.ktr'])
      await expect(editor.ask('file', name)).rejects.toThrow('outside the root folder');
    for (const name of ['../new.ktr', 'up/new.ktr', 'dangling.ktr'])
      await expect(editor.ask('new', name)).rejects.toThrow('outside the root folder');
    await expect(editor.ask('file', 'notes.txt')).rejects.toThrow('not a .ktr or .kjb');
    await expect(editor.ask('new', 'a.ktr')).rejects.toThrow('there already');
    expect(readdirSync(outer).toSorted()).toEqual(['outside.ktr', 'project']);
  });

  test('passwords do not reach the page, and survive edits around them', async () => {
    const attribute = [
      { code: 'CUSTOM_URL', attribute: 'jdbc:mysql://h/db?password=in-a-url' },
      { code: 'EXTRA_OPTION_MYSQL.sslPassword', attribute: 'an-option' },
    ];
    const connection = { name: 'db', type: 'GENERIC', password: '12', attributes: { attribute } };
    const steps = [
      { name: 'Call', type: 'Rest', httpPassword: 'of-a-step' },
      { name: 'Other', type: 'Unknown', secret_key: 'of-a-plugin' },
    ];
    const info = {
      parameters: {
        parameter: [
          { name: 'DB_PASSWORD', default_value: 'a-default' },
          { name: 'DAY', default_value: 'Monday' },
        ],
      },
    };
    const editor = await editorApi({ 'a.ktr': ktr(steps, { connection, info }) });
    const secrets = ['in-a-url', 'an-option', '>12<', '"12"', 'of-a-step', 'of-a-plugin', 'a-default'];
    const replies = [await editor.ask('file', 'a.ktr'), await editor.ask('analysis', 'a.ktr')];
    for (const part of ['file', 'connection:0', step('Call'), step('Other')])
      replies.push(await editor.ask('form', 'a.ktr', { part }), await editor.ask('xml', 'a.ktr', { part }));
    expect(secrets.filter((secret) => JSON.stringify(replies).includes(secret))).toEqual([]);

    const text = await editor.ask('xml', 'a.ktr', { part: 'file' });
    expect(
      (await editor.save('a.ktr', { action: 'set XML', part: 'file', xml: text.replace('Monday', 'Friday') })).lines,
    ).toEqual(['-<default_value>Monday</default_value>', '+<default_value>Friday</default_value>']);
    const [{ values }] = (await editor.ask('form', 'a.ktr', { part: 'file' })).sections;
    await editor.save('a.ktr', set('file', 'parameters/parameter', values['parameters/parameter'].toReversed()));
    expect(editor.read('a.ktr')).toMatch(/Friday[^]*a-default/);
  });
});

describe('files', () => {
  test('an edit of an older version is refused, and a change on disk is taken up while nothing is unsaved', async () => {
    const editor = await editorApi({ 'a.ktr': ktr([people]) });
    const { version } = await editor.ask('file', 'a.ktr');
    writeFileSync(path.join(editor.folder, 'a.ktr'), ktr([dummy('Theirs')]));
    expect(await editor.ask('file', 'a.ktr')).toMatchObject({
      nodes: [{ name: 'Theirs' }],
      isChangedOnDisk: false,
      canUndo: false,
    });
    await expect(editor.ask('edit', 'a.ktr', { version, edit: { action: 'add note', place } })).rejects.toThrow(
      'has changed',
    );

    await editor.edit('a.ktr', { action: 'add note', place });
    rmSync(path.join(editor.folder, 'a.ktr'));
    await expect(editor.edit('a.ktr', { action: 'save' })).rejects.toThrow('changed on disk');
    await editor.edit('a.ktr', { action: 'save', overwrites: true });
    expect(editor.read('a.ktr')).toContain('<notepad>');
    expect(readdirSync(path.join(editor.home, '.samovar/drafts'))).toEqual([]);
  });

  test("a file's encoding, mark and line ends stay, also those within its SQL", async () => {
    const text = ktr([{ name: 'Query', type: 'TableInput', sql: 'SELECT a\r\nFROM t\r\n' }]).replaceAll('\n', '\r\n');
    const latin = Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>\r\n${text}`, 'latin1');
    const editor = await editorApi({ 'a.ktr': `\uFEFF${text}`, 'b.ktr': latin });
    const change = set(step('Query'), 'sql', 'SELECT a\nFROM t\nWHERE é = 订\n');
    expect((await editor.save('a.ktr', change)).lines).toEqual(['+WHERE é = 订&#13;']);
    expect(editor.read('a.ktr')).toMatch(/^\uFEFF(.*\r\n)+$/);
    expect((await editor.save('b.ktr', change)).lines).toEqual(['+WHERE \uFFFD = &#x8ba2;&#13;']);
  });

  test('a refused edit changes nothing', async () => {
    const editor = await editorApi({ 'a.ktr': ktr([people, dummy('End')]) });
    const refusals = [
      [{ action: 'rename', part: step('End'), name: 'people' }, 'is taken'],
      [{ action: 'connect', from: step('End'), to: step('People') }, 'loop'],
      [{ action: 'set XML', part: step('End'), xml: '<step><name>End</step>' }, 'XML:1'],
      [set(step('End'), 'description', 'a\u0001', 'Options'), 'character'],
      [set(step('End'), 'nothing', 'x'), 'no setting "nothing"'],
      [{ action: 'paste', place }, 'Nothing has been copied'],
    ];
    for (const [edit, message] of refusals) await expect(editor.edit('a.ktr', edit)).rejects.toThrow(message);
    expect(await editor.ask('file', 'a.ktr')).toMatchObject({ isUnsaved: false, canUndo: false });
  });

  test('every type of the palette can be added, and has a form', async () => {
    const editor = await editorApi({});
    for (const name of ['a.ktr', 'a.kjb']) {
      await editor.ask('new', name);
      const types = (await editor.ask('palette', name)).filter(({ type }) => type !== 'SPECIAL');
      expect(types.length).toBeGreaterThan(60);
      for (const { type } of types) {
        const { selection, file } = await editor.edit(name, { action: 'add', type, place });
        expect(file.nodes.at(-1).type.type).toBe(type);
        const { sections } = await editor.ask('form', name, { part: selection[0] });
        expect(
          sections[0].settings.filter(({ control }) => control === 'XML').map(({ label }) => `${type}: ${label}`),
        ).toEqual([]);
        await editor.edit(name, { action: 'undo' });
      }
    }
  });
});

describe('what refers to a part', () => {
  const hops = [
    ['People', 'Filter'],
    ['Filter', 'Yes'],
    ['Filter', 'bad'],
  ];
  const branching = ktr([people, filter('id', { send_true_to: 'Yes' }), dummy('Yes'), dummy('bad')], {
    hops,
    ...rejecting('Filter'),
  });
  const labels = ({ file }) => file.hops.map(({ from, to, kind }) => `${from.slice(7)} ${kind} ${to.slice(7)}`);

  test('follows a step that is renamed, put on a hop or removed', async () => {
    const editor = await editorApi({ 'a.ktr': branching, 'a.test.yaml': 'file: a.ktr\nexpect: { rows: { Yes: [] } }' });
    const renamed = await editor.edit('a.ktr', { action: 'rename', part: step('Yes'), name: 'Empty' });
    expect(renamed.warnings).toEqual(['a.test.yaml has the name "Yes" too.']);
    await editor.edit('a.ktr', { action: 'rename', part: step('Filter'), name: 'Test' });
    await editor.edit('a.ktr', { action: 'add', type: 'SortRows', place, at: 'hop:2' });
    expect(labels(await editor.edit('a.ktr', { action: 'add', type: 'CloneRow', place, at: 'hop:1' }))).toEqual([
      'People rows Test',
      'Test target Clone row',
      'Clone row rows Empty',
      'Test error Sort rows',
      'Sort rows rows bad',
    ]);
    await editor.save('a.ktr', { action: 'remove', parts: [step('Clone row'), step('Sort rows')] });
    expect(editor.read('a.ktr')).not.toMatch(/Clone row|Sort rows/);
  });

  test("a hop's preview has only the rows that go down it", async () => {
    const steps = [
      grid('People', ['id:Integer'], [['1'], [null]]),
      filter('id', { send_true_to: 'Yes', send_false_to: 'bad' }),
      dummy('Yes'),
      dummy('bad'),
    ];
    const editor = await editorApi({ 'a.ktr': ktr(steps, { hops }) });
    const rowsOf = async (part) => (await editor.ask('preview', 'a.ktr', { part, limit: 10 })).rows;
    expect([await rowsOf('hop:1'), await rowsOf('hop:2')]).toEqual([[[null]], [['1']]]);
    expect(await editor.ask('file', 'a.ktr')).toMatchObject({ isUnsaved: false });
  });

  test("a hop's form says what it carries", async () => {
    const editor = await editorApi({ 'a.ktr': ktr([people, filter('id'), dummy('Yes'), dummy('bad')], { hops }) });
    async function choose(part, label) {
      const [{ options }] = (await editor.ask('form', 'a.ktr', { part })).sections[0].settings;
      return labels(await editor.edit('a.ktr', set(part, 'role', options.find((each) => each.label === label).value)));
    }
    await choose('hop:1', "Send 'false' data to step");
    expect(await choose('hop:2', 'Rejected rows')).toEqual([
      'People rows Filter',
      'Filter target Yes',
      'Filter error bad',
    ]);
    expect(await choose('hop:2', 'The main rows')).toContain('Filter rows bad');
  });

  test('follows a renamed connection, which also goes along with copied steps', async () => {
    const query = { name: 'Query', type: 'TableInput', connection: 'db' };
    const connection = [
      { name: 'db', type: 'SQLITE', password: 'kept' },
      { name: 'unused', type: 'SQLITE' },
    ];
    const editor = await editorApi({ 'a.ktr': ktr([query], { connection }), 'b.ktr': ktr([people]), 'c.kjb': kjb([]) });
    expect((await editor.save('a.ktr', { action: 'rename', part: 'connection:0', name: 'shop' })).lines).toContain(
      '+<connection>shop</connection>',
    );
    await editor.edit('a.ktr', { action: 'copy', parts: [step('Query')] });
    expect((await editor.save('b.ktr', { action: 'paste', place })).file.connections).toMatchObject([{ name: 'shop' }]);
    expect(editor.read('b.ktr')).toContain('<password>kept</password>');
    await expect(editor.edit('c.kjb', { action: 'paste', place })).rejects.toThrow('cannot go into a job');
  });

  test('the copies of a job entry share their settings, and one of them stays the first', async () => {
    const log = (nr) => ({ name: 'Log', type: 'WRITE_TO_LOG', logmessage: 'old', nr, xloc: nr });
    const hop = { from: 'Start', to: 'Log', to_nr: 1 };
    const entry = [{ name: 'Start', type: 'SPECIAL', start: true }, log(0), log(1)];
    const editor = await editorApi({ 'a.kjb': xml({ job: { entries: { entry }, hops: { hop } } }) });
    await editor.save('a.kjb', set(step('Log'), 'logmessage', 'new'));
    expect(editor.read('a.kjb')).not.toContain('old');
    const { file } = await editor.edit('a.kjb', { action: 'remove', parts: [step('Log')] });
    expect(file.hops).toMatchObject([{ to: step('Log') }]);
  });

  test('follows a renamed field as far as it surely goes', async () => {
    const select = {
      name: 'Select',
      type: 'SelectValues',
      fields: { field: [{ name: 'id', rename: 'key' }, { name: 'name' }] },
    };
    const lookup = {
      name: 'Look up',
      type: 'StreamLookup',
      from: 'Others',
      lookup: { key: { name: 'id', field: 'id' } },
    };
    const join = { name: 'Join', type: 'JoinRows' };
    const steps = [
      people,
      { ...people, name: 'Others' },
      lookup,
      filter('id'),
      select,
      sort('By key', 'key'),
      join,
      sort('After join', 'id'),
    ];
    const pairs = [
      'People>Look up',
      'Others>Look up',
      'Look up>Filter',
      'Filter>Select',
      'Select>By key',
      'People>Join',
      'Others>Join',
      'Join>After join',
    ];
    const editor = await editorApi({ 'a.ktr': ktr(steps, { hops: pairs.map((pair) => pair.split('>')) }) });

    const first = await editor.save('a.ktr', set(step('People'), 'fields/field[0]/name', 'nr'));
    expect(first.notice).toBe('"id" is now "nr" in "Look up", "Filter", "Select".');
    expect(first.warnings).toEqual([
      '"Join" may also get a field "id" from "Others", so the name is not followed past it.',
    ]);
    expect(first.lines.filter((line) => line.startsWith('+'))).toHaveLength(4);
    expect(editor.read('a.ktr')).toContain('<field>id</field>');

    const second = await editor.save('a.ktr', set(step('Select'), 'fields/field[0]/rename', ''));
    expect(second.notice).toBe('"key" is now "nr" in "By key".');
  });
});

test('an element that is given the content of another becomes equal to it', () => {
  const { tree } = fc.letrec((tie) => ({
    tree: fc.record({
      tag: fc.constantFrom('a', 'b', 'a x="1"'),
      content: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom('', 'x', 'y &amp; z'),
        fc.array(tie('tree'), { maxLength: 5 }),
      ),
    }),
  }));
  const textOf = ({ tag, content }) =>
    `<${tag}>${Array.isArray(content) ? content.map(textOf).join('') : content}</${tag[0]}>`;
  fc.assert(
    fc.property(tree, tree, (old, wanted) => {
      const [node, other] = [old, wanted].map((each) => parseFragment(textOf({ ...each, tag: 'r' })));
      const expected = fragmentText(other);
      giveContent(node, other);
      expect(fragmentText(node)).toBe(expected);
    }),
    { seed: 1, numRuns: 500 },
  );
});
