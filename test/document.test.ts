import { readdirSync, readFileSync } from 'node:fs';
import { createContext, runInContext } from 'node:vm';
import { build } from 'esbuild';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SettingsEditor } from '../src/document/settings/editor.js';
import { settingsByTag } from '../src/document/settings/written.js';
import * as settings from '../src/document/settings.js';
import { addElement, insertChild, removeChild, setText, setTextAt } from '../src/document/xml-edit.js';
import { webEncodings } from '../src/document/xml-encodings.js';
import { parseDocument } from '../src/document/xml-parse.js';
import { saveDocument } from '../src/document/xml-save.js';
import { element, find, textAt } from '../src/document/xml.js';
import { entryRegistry } from '../src/entries/registry.js';
import { load, run } from '../src/index.js';
import { javaEncodings, parseXml } from '../src/io/text/xml-file.js';
import { Variables } from '../src/project/variables.js';
import { typesIn } from '../src/sdk/registry.js';
import { stepRegistry } from '../src/steps/registry.js';
import { charsetNamed } from '../src/values/charset.js';
import { attempt } from '../src/values/errors.js';
import { grid, kjb, ktr, scratch } from './support/files.js';

const parse = (content) => parseXml(Buffer.from(content), 'a.ktr');
const bytesOf = (document) => Buffer.from(saveDocument(document, javaEncodings));
const textOf = (document) => javaEncodings.read(bytesOf(document), 'a.ktr');
const elementsOf = (node) => [node, ...node.children.flatMap(elementsOf)];
const shapeOf = ({ name, text, children }) => [name, text, children.map(shapeOf)];

function edited(source, edit) {
  const document = parse(source);
  edit(document);
  return textOf(document);
}

/** The lines of `before` that are not in `after`, and the reverse, once the common start and end are cut off. */
function changedLines(before, after) {
  const [removed, added] = [before, after].map((text) => text.split(/(?<=\n)/));
  while (removed.length && removed[0] === added[0]) for (const lines of [removed, added]) lines.shift();
  while (removed.length && removed.at(-1) === added.at(-1)) for (const lines of [removed, added]) lines.pop();
  return { removed, added };
}

const anyText = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 8 }),
  fc.string({ unit: fc.constantFrom(...'<>&"\'/ \n\r\taé€日😀', ']]>', '&amp;', '${A}'), maxLength: 10 }),
);

describe('generated documents', () => {
  const content = fc
    .array(
      fc.constantFrom(
        'x',
        'é',
        ' ',
        '\n',
        '>',
        '&lt;',
        '&#47;',
        '&#x2f;',
        '&#xd;',
        '&quot;',
        '<![CDATA[<&\n]]>',
        '<!-- <c> -->',
      ),
      { maxLength: 4 },
    )
    .map((parts) => parts.join(''));
  const gap = fc.constantFrom('\n  ', '\n\t', '\n\n  ', ' <!-- c -->\n  ', '\n  <?note a?>\n  ', '', ' ');
  const tag = fc.constantFrom('a', 'B', 'c_d');
  const attributes = fc.constantFrom('', '', ' k="1>2"', " k='/' ");
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 3 },
      fc.tuple(tag, attributes, content).map(([name, more, text]) => `<${name}${more}>${text}</${name}>`),
      fc.tuple(tag, attributes).map(([name, more]) => `<${name}${more}/>`),
      fc
        .tuple(tag, fc.array(fc.tuple(gap, tie('node')), { maxLength: 4 }), gap)
        .map(([name, children, last]) => `<${name}>${children.flat().join('')}${last}</${name}>`),
    ),
  }));
  const encodings = fc.constantFrom(
    ['UTF-8', ''],
    ['UTF-8', '\uFEFF'],
    ['UTF-16LE', '\uFEFF'],
    ['UTF-16BE', '\uFEFF'],
    ['ISO-8859-1', ''],
    ['windows-1252', ''],
    ['GBK', ''],
  );
  const file = fc.tuple(node, encodings, fc.constantFrom('\n', '\r\n', '\r')).map(([inner, [name, mark], lineEnd]) => {
    const text = `${mark}<?xml version="1.0" encoding="${name}"?>\n<!-- top -->\n<root>\n  ${inner}\n</root>\n\n`;
    return charsetNamed(name).encode(text.replaceAll('\n', lineEnd));
  });

  test('are saved to the same bytes', () => {
    const isKept = (bytes) => bytesOf(parse(bytes)).equals(bytes);
    fc.assert(fc.property(file, isKept), { seed: 1, numRuns: 500 });
  });

  test('hold any series of edits once they are saved and loaded again', () => {
    const edit = fc.tuple(fc.constantFrom('set', 'add', 'insert', 'remove', 'move'), fc.nat(), fc.nat(), anyText);
    const property = fc.property(file, fc.array(edit, { minLength: 1, maxLength: 5 }), (bytes, edits) => {
      const document = parse(bytes);
      const comments = textOf(document).split('<!-- c -->').length;
      for (const [action, which, where, text] of edits) {
        const all = elementsOf(document);
        const target = all[which % all.length];
        const child = target.children[where % target.children.length];
        if (action === 'set' && !child) setText(target, text);
        if (action === 'add') setText(addElement(target, 'New/leaf'), text);
        if (action === 'insert') insertChild(target, element('e', text), where % (target.children.length + 1));
        if ((action === 'remove' || action === 'move') && child) removeChild(target, child);
        if (action === 'move' && child) insertChild(target, child, which % (target.children.length + 1));
      }
      expect(shapeOf(parse(bytesOf(document)))).toEqual(shapeOf(document));
      if (edits.every(([action]) => action === 'move'))
        expect(textOf(document).split('<!-- c -->').length).toBe(comments);
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });

  test("are read and written alike with the web's encodings", () => {
    const property = fc.property(file, fc.constantFrom('é', 'é日😀<'), (bytes, text) => {
      const saved = [webEncodings, javaEncodings].map((encodings) => {
        const document = parseDocument(bytes, 'a.ktr', encodings);
        setTextAt(document, 'new', text);
        return Buffer.from(saveDocument(document, encodings));
      });
      return saved[0].equals(saved[1]);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

describe('an edit', () => {
  const set = (path, text) => (document) => setTextAt(document, path, text);
  const remove = (path) => (document) => removeChild(document, find(document, path));

  test.each([
    [
      'keeps tabs and CRLF',
      '<r>\r\n\t<a/>\r\n</r>',
      set('a/Bc', '1\n2'),
      '<r>\r\n\t<a>\r\n\t\t<Bc>1\r\n2</Bc>\r\n\t</a>\r\n</r>',
    ],
    ['fills an empty list', '<r>\n  <a>\n  </a>\n</r>', set('a/b', 'x'), '<r>\n  <a>\n    <b>x</b>\n  </a>\n</r>'],
    ['keeps one line', '<r><a>1</a></r>\n', set('b/c', '2'), '<r><a>1</a><b><c>2</c></b></r>\n'],
    ['uses its escapes', '<r><a>&#x2f;></a><b/></r>', set('b', '/>&'), '<r><a>&#x2f;></a><b>&#x2f;>&amp;</b></r>'],
    ['keeps CDATA', '<r><a><![CDATA[x]]></a></r>', set('a', '1<2'), '<r><a><![CDATA[1<2]]></a></r>'],
    ['keeps the other lines of a text', '<r><a>&#65;\nb</a></r>', set('a', 'A\nc'), '<r><a>&#65;\nc</a></r>'],
    ['empties an element as the file does', '<r><a>x</a><b /></r>', set('a', ''), '<r><a /><b /></r>'],
    [
      'leaves a comment on its line',
      '<r>\n <a/> <!--c-->\n</r>',
      set('b', 'x'),
      '<r>\n <a/> <!--c-->\n <b>x</b>\n</r>',
    ],
    ['removes no comment', '<r>\n <!--c-->\n <a/>\n\n <b/>\n</r>', remove('a'), '<r>\n <!--c-->\n\n <b/>\n</r>'],
  ])('%s', (_, source, edit, expected) => {
    expect(edited(source, edit)).toBe(expected);
  });

  test('writes a character that the encoding lacks as a reference', () => {
    const document = parse('<?xml version="1.0" encoding="ISO-8859-1"?><r/>');
    setText(document, 'é€😀');
    expect(bytesOf(document).toString('latin1')).toContain('<r>é&#x20ac;&#x1f600;</r>');
  });

  test('keeps the bytes of a character that has two codes', () => {
    const saved = (text) => `<?xml version="1.0" encoding="windows-31j"?>\n<r>\n<a>\x87\x90</a>\n<b>${text}</b>\n</r>`;
    const document = parse(Buffer.from(saved('1'), 'latin1'));
    setTextAt(document, 'b', '2');
    expect(bytesOf(document).toString('latin1')).toBe(saved('2'));
  });
});

describe("the repository's files", () => {
  const files = ['fixtures', 'examples']
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`))
    .filter((name) => /\.(ktr|kjb)$/.test(name))
    .sort();
  // A few cases are about files that cannot be loaded.
  const documents = files.map((file) => readFileSync(file)).filter((bytes) => attempt(() => parse(bytes)));

  test('are saved to the same bytes', () => {
    expect(documents.length).toBeGreaterThan(0.98 * files.length);
    for (const bytes of documents) expect(bytesOf(parse(bytes)).equals(bytes)).toBe(true);
  });

  test('change only in the lines of the element that is set', () => {
    const property = fc.property(fc.constantFrom(...documents), fc.nat(), anyText, (bytes, which, text) => {
      const document = parse(bytes);
      const leaves = elementsOf(document).filter(({ children }) => !children.length);
      const leaf = leaves[which % leaves.length];
      const lines = document.source.text.split(/(?<=\n)/);
      const lastLine = leaf.line + leaf.markup.content.split('\n').length - 1;
      setText(leaf, text);
      const saved = textOf(document);
      expect(saved.startsWith(lines.slice(0, leaf.line - 1).join(''))).toBe(true);
      expect(saved.endsWith(lines.slice(lastLine).join(''))).toBe(true);
      expect(shapeOf(parse(bytesOf(document)))).toEqual(shapeOf(document));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe('settings', () => {
  const { custom, flag, group, list, onlyIf, parallelList, readSettings, reference, secret, text } = settings;
  const schema = {
    password: secret('password'),
    header: flag('header'),
    log: onlyIf(flag('logs'), group('log', { name: text('name') })),
    child: reference('job', { name: 'jobname', directory: 'directory' }),
    fields: list('fields/field', { name: text('name'), values: list('value', { text: text('') }) }),
    files: parallelList('file', { name: text('name'), mask: text('mask') }),
    odd: custom('odd', '', () => 0),
  };
  const scope = { variables: new Variables([['A', 'x']]), connection: () => undefined };
  const SOURCE = `<step>
  <password>Encrypted 2be98afc86aa7f2e4bb18bd63c99dbdde</password>
  <header>true</header>
  <filename>\${A}.kjb</filename>
  <fields>
    <field>
      <name>a</name>
      <unknown>of a</unknown>
    </field>
    <field>
      <name>b</name>
    </field>
  </fields>
  <file>
    <name>one</name>
    <name>two</name>
  </file>
</step>
`;
  function open(source = SOURCE) {
    const document = parse(source);
    return {
      document,
      editor: new SettingsEditor(schema, [document]),
      changes: () => changedLines(source, textOf(document)),
    };
  }

  test('give their written values by tag', () => {
    const { editor } = open();
    expect(editor.get()).toMatchObject({
      password: 'Encrypted 2be98afc86aa7f2e4bb18bd63c99dbdde',
      filename: '${A}.kjb',
      'log/name': '',
      'fields/field': [{ name: 'a', value: [] }, { name: 'b' }],
      file: [{ name: 'one', mask: '' }, { name: 'two' }],
    });
    expect(editor.get('Fields/field[1]/NAME')).toBe('b');
  });

  test('are read as they were written, also if they have been read before', () => {
    const { document, editor, changes } = open();
    expect(readSettings(schema, document, scope).header).toBe(true);
    editor.set('header', false);
    expect(changes().added).toEqual(['  <header>false</header>\n']);
    schema.log.write(document, { logs: true, 'log/name': 'n' });
    editor.add('fields/field[1]/value', { '': 7 });
    editor.set('file[1]/mask', '.*');
    expect(readSettings(schema, document, scope)).toMatchObject({
      header: false,
      log: { name: 'n' },
      fields: [{ values: [] }, { values: [{ text: '7' }] }],
      files: [{ mask: '' }, { mask: '.*' }],
    });
  });

  test('keep the unknown tags of an item that moves', () => {
    const { document, editor } = open();
    editor.set('fields/field', editor.get('fields/field').toReversed());
    expect(find(document, 'fields').children.map((item) => textAt(item, 'unknown'))).toEqual(['', 'of a']);
    editor.move('fields/field', 1, 0);
    expect(textOf(document)).toBe(SOURCE);
  });

  test.each(['fields/field', 'file'])('the list %s follows the same changes to an array', (tag) => {
    const item = fc.record(
      tag === 'file' ? { name: anyText, mask: anyText } : { name: anyText, value: fc.constant([]) },
    );
    const change = fc.tuple(fc.constantFrom('add', 'remove', 'move', 'set', 'replace'), fc.nat(), fc.nat(), item);
    const property = fc.property(fc.array(change, { maxLength: 8 }), (changes) => {
      const { document, editor } = open();
      const model = editor.get(tag);
      for (const [action, first, second, values] of changes) {
        const [from, to] = [first, second].map((index) => index % model.length);
        if (action === 'add' || !model.length) {
          editor.add(tag, values, first % (model.length + 1));
          model.splice(first % (model.length + 1), 0, values);
        } else if (action === 'remove') {
          editor.remove(tag, from);
          model.splice(from, 1);
        } else if (action === 'move') {
          editor.move(tag, from, to);
          model.splice(to, 0, ...model.splice(from, 1));
        } else if (action === 'set') {
          editor.set(`${tag}[${from}]`, values);
          model[from] = values;
        } else {
          model.reverse().splice(from, to, values);
          editor.set(tag, model);
        }
      }
      expect(open(textOf(document)).editor.get(tag)).toEqual(model);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test.each([
    [(editor) => editor.set('odd', 1), 'Changing the setting "odd" is not supported.'],
    [(editor) => editor.get('odd'), 'Reading the setting "odd" as it is written is not supported.'],
    [(editor) => editor.add('fields/field', { name: 'c', nome: 'c' }), 'There is no setting "nome"'],
    [(editor) => editor.set('fields/field[2]/name', 'c'), 'The index 2 is out of range'],
    [(editor) => editor.remove('header', 0), 'is not a list'],
    [(editor) => editor.set('header', ['Y']), 'takes a text'],
    [(editor) => editor.set('file', 'x'), 'takes an array'],
  ])('a wrong change is refused, and changes nothing (%#)', (change, message) => {
    const { document, editor } = open();
    expect(() => change(editor)).toThrow(message);
    expect(textOf(document)).toBe(SOURCE);
  });

  test('a custom setting can bring a writer', () => {
    const writer = { written: (node) => textAt(node, 'n'), write: (node, value) => setTextAt(node, 'n', `${value}`) };
    const editor = new SettingsEditor({ n: custom('n', '', () => 0, writer) }, [parse('<step/>')]);
    editor.set('n', 5);
    expect(editor.get('n')).toBe('5');
  });

  const editorOf = async (registry, type, document) =>
    new SettingsEditor((await typesIn(registry)[type]()).default.settings, [document]);

  test('a condition is changed as nested objects', async () => {
    const test = (leftvalue, operator = '-') => ({ operator, leftvalue, function: 'IS NULL' });
    const document = parse('<step>\n  <type/>\n</step>');
    const editor = await editorOf(stepRegistry, 'FilterRows', document);
    editor.set('compare/condition', { 'conditions/condition': [test('a'), test('b', 'OR')] });
    const before = Buffer.from(bytesOf(document)).toString();
    editor.set('compare/condition', { 'conditions/condition': [{}, { leftvalue: 'c' }] });
    expect(Buffer.from(bytesOf(document)).toString()).toBe(before.replace('<leftvalue>b<', '<leftvalue>c<'));
    expect(editor.get('compare/condition')['conditions/condition']).toMatchObject([test('a'), test('c', 'OR')]);
  });

  test('numbered tags are changed as an array', async () => {
    const document = parse(
      '<step><number_input>3</number_input><step0>a</step0><step1>b</step1><step2>c</step2></step>',
    );
    (await editorOf(stepRegistry, 'MultiwayMergeJoin', document)).set('number_input', ['a', 'd']);
    expect(Buffer.from(bytesOf(document)).toString()).toBe(
      '<step><number_input>2</number_input><step0>a</step0><step1>d</step1></step>',
    );
  });

  test('every built-in setting that is not custom can be written and read back', async () => {
    const pathsOf = (parts, prefix, editor) =>
      [...settingsByTag(parts)].flatMap(([tag, { setting }]) => {
        if (setting.kind === 'custom') return [];
        if (!setting.items) return [prefix + tag];
        editor.add(prefix + tag, {});
        return pathsOf(setting.parts, `${prefix}${tag}[0]/`, editor);
      });
    for (const loader of [stepRegistry, entryRegistry].flatMap((registry) => Object.values(typesIn(registry)))) {
      const { type, settings: parts } = (await loader()).default;
      const document = parse('<step>\n  <type/>\n</step>');
      const editor = new SettingsEditor(parts, [document]);
      for (const path of pathsOf(parts, '', editor)) {
        const copy = parse(bytesOf(document));
        new SettingsEditor(parts, [copy]).set(path, 'a<b');
        expect(new SettingsEditor(parts, [parse(bytesOf(copy))]).get(path), `${type}: ${path}`).toBe('a<b');
      }
    }
  });
});

describe('the library', () => {
  test('changes a step, and the saved file runs', async () => {
    const folder = scratch({ 'a.ktr': ktr([grid('in', ['id:Integer'], [[1]]), { name: 'out', type: 'Dummy' }]) });
    const file = await load(`${folder}/a.ktr`);
    const step = await file.settings('in');
    step.set('fields/field[0]/name', 'key');
    step.add('data/line', { item: [{ '': 2 }] });
    await file.save();
    const rows = [];
    await run(`${folder}/a.ktr`, { outputs: { out: (batch) => rows.push(...batch) } });
    expect(rows).toEqual([{ key: 1 }, { key: 2 }]);
    await expect(file.settings('none')).rejects.toThrow('has no step "none"');
  });

  test('changes every copy of a job entry', async () => {
    const copies = [0, 1].map((nr) => ({ name: 'say', type: 'WRITE_TO_LOG', logmessage: 'old', nr }));
    const file = await load(`${scratch({ 'a.kjb': kjb(copies) })}/a.kjb`);
    (await file.settings('say')).set('logmessage', 'new');
    expect(
      Buffer.from(file.toBytes())
        .toString()
        .match(/>(old|new)</g),
    ).toEqual(['>new<', '>new<']);
  });
});

test('a browser can load, edit and save a file', async () => {
  const modules = readdirSync('src/document', { recursive: true }).filter((name) => name.endsWith('.ts'));
  const { outputFiles, metafile } = await build({
    stdin: { contents: modules.map((name) => `export * from './${name}';`).join('\n'), resolveDir: 'src/document' },
    bundle: true,
    platform: 'browser',
    globalName: 'samovar',
    write: false,
    metafile: true,
  });
  const reached = Object.keys(metafile.inputs).filter((name) => name.startsWith('src/'));
  expect(reached.filter((name) => !/^src\/(document|values)\//.test(name))).toEqual([]);
  expect(outputFiles[0].text).not.toMatch(/\bprocess\.|\bBuffer\b/);

  const source = ktr([grid('in', ['id:Integer'], [[1]])]);
  const saved = runInContext(
    `${outputFiles[0].text}
    const document = samovar.parseDocument(new TextEncoder().encode(source), 'a.ktr');
    const [step] = samovar.transformationOf(document, 'a.ktr').steps;
    const schema = { fields: samovar.list('fields/field', { name: samovar.text('name') }) };
    new samovar.SettingsEditor(schema, [step.xml]).set('fields/field[0]/name', 'clé');
    new TextDecoder().decode(samovar.saveDocument(document));`,
    createContext({ TextDecoder, TextEncoder, source }),
  );
  expect(saved).toBe(source.replace('<name>id</name>', '<name>clé</name>'));
});
