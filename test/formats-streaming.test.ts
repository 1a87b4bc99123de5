import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { requireRoomForTree, withXml } from '../src/formats/xml/document.js';
import { textsOf } from '../src/formats/texts.js';
import { documentParts } from '../src/formats/xml/document-parts.js';
import { fromRoot, loopUnit } from '../src/formats/xml/path-scope.js';
import { CompoundFile } from '../src/formats/excel/compound-file.js';
import { Anchors, contentOf, flatMapOf } from '../src/formats/yaml/content.js';
import { yamlRecords } from '../src/formats/yaml/records.js';
import { ktr, scratch } from './support/files.js';
import { fieldsOf, readWith } from './support/formats.js';
import { soup } from './support/fuzz.js';
import { run } from './support/run.js';

const sizes = fc.integer({ min: 1, max: 40 });
const slices = (whole, size) =>
  Array.from({ length: Math.ceil(whole.length / size) }, (_, i) => whole.slice(i * size, (i + 1) * size));

test('bytes give the same text wherever they are cut', async () => {
  const parts = fc.array(fc.constantFrom(...['a', 'é', '中', '😀'].map((each) => Buffer.from(each))));
  const property = fc.asyncProperty(parts, sizes, async (given, size) => {
    const bytes = Buffer.concat([Buffer.alloc(30, 'a'), ...given]);
    let text = '';
    for await (const part of textsOf(slices(bytes, size))) text += part;
    expect(text).toBe(bytes.toString());
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

describe('YAML', () => {
  async function recordsOf(text, size = 1000) {
    const all = [];
    for await (const records of yamlRecords(slices(text, size))) all.push(...records);
    return all;
  }
  const whole = (text) =>
    parseAllDocuments(text, { version: '1.1', intAsBigInt: true }).flatMap((document) => {
      const content = document.toJS({ mapAsMap: true });
      if (Array.isArray(content)) return content.map((record) => ({ record, isItem: content.length > 1 }));
      return content === null ? [] : [{ record: content, isItem: false }];
    });

  test('gives in parts what the library gives whole', async () => {
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.oneof(soup('a - --- ... \n # % : 1 é', 5), fc.integer(), fc.constant(null)),
        fc.array(tie('value'), { maxLength: 3 }),
        fc.dictionary(fc.constantFrom('a', 'b', '- c'), tie('value')),
      ),
    }));
    const between = fc.constantFrom('---\n', '...\n---\n# c\n\n', '...\n%YAML 1.1\n--- # c\n');
    await fc.assert(
      fc.asyncProperty(
        fc.array(value, { maxLength: 3 }),
        between,
        fc.constantFrom('\n', '\r\n'),
        sizes,
        async (values, mark, end, size) => {
          const text = values.map((each) => stringify(each, { version: '1.1', directives: false })).join(mark);
          expect(await recordsOf(text.replaceAll('\n', end), size)).toEqual(whole(text));
        },
      ),
      { seed: 1, numRuns: 400 },
    );
  });

  test('reads a flat record as the library does', () => {
    const scalars = soup('a 1 0 0x . - : # _ e " \' y no null ~ 2024-02-29 , [ & é \t', 4);
    const line = fc.tuple(fc.constantFrom('', '', '', '  ', '- '), fc.constantFrom('a', 'b', '1', 'on', 'n'), scalars);
    let flat = 0;
    fc.assert(
      fc.property(fc.array(line, { minLength: 1, maxLength: 2 }), (parts) => {
        const lines = parts.map(([start, key, scalar]) => `${start}${key}: ${scalar}`);
        const map = flatMapOf(lines);
        if (map && ++flat) expect([map]).toEqual([contentOf(lines.join('\n'), 1, new Anchors())].flat());
      }),
      { seed: 1, numRuns: 5000 },
    );
    expect(flat).toBeGreaterThan(300);
  });

  test('an anchor serves any number of later items, until another takes its name', async () => {
    const records = await recordsOf(
      `  - &a {k: old}\n${'  - <<: *a\n'.repeat(150)}  - &b [*a]\n  - &a {k: new}\n  - *b\n  - *a\n`,
    );
    expect([records[150].record.get('k'), records.at(-1).record.get('k')]).toEqual(['old', 'new']);
  });

  test('a fault names its line in the file', async () => {
    await expect(recordsOf('a: 1\n---\n# c\n- a: 1\n- a: 2\n  b: c: d\n')).rejects.toThrow('Line 6 of the YAML');
  });
});

describe('XML', () => {
  const found = (source, options, [path, field]) =>
    withXml(source, options, (tree) =>
      tree
        .find(path)
        .map((node) => [node.content, node.eval(`string(${field})`), node.line + (options.linesBefore ?? 0)]),
    );
  async function foundInParts(text, size, paths) {
    const all = [];
    for await (const part of documentParts(slices(Buffer.from(text), size), [loopUnit(paths[0], [paths[1]])]))
      all.push(...found(part.source, part, paths));
    return all;
  }

  test('gives in parts what it gives whole, and fails if it is cut short', async () => {
    const attributes = fc.constantFrom('', ' k="é>"', "\n k='/>\"'");
    const { node } = fc.letrec((tie) => ({
      node: fc.oneof(
        { maxDepth: 4, depthSize: 'xlarge' },
        fc.constantFrom('à', '\n', '<a/>', '<b k="1" />', '<!-- </a> -->', '<![CDATA[</a>]]>', '<?p <a>?>', '&e;'),
        fc
          .tuple(fc.constantFrom('a', 'a', 'à'), attributes, fc.array(tie('node'), { maxLength: 4 }))
          .map(([name, more, children]) => `<${name}${more}>${children.join('')}</${name}>`),
      ),
    }));
    const prolog = '<?xml version="1.0"?>\n<!DOCTYPE r [\n<!ENTITY e "<c>x</c>"><!-- \' -->]>\n';
    await fc.assert(
      fc.asyncProperty(
        fc.array(node),
        sizes,
        fc.constantFrom(
          ...['/r/a', '/r/a/a', '/r/*/a/a', '//a', '//à', '//r/a', '/r//à/a'].map((loop) => [loop, '../@k']),
          ['/r/a/a', 'count(../*)'],
          ['//à/a', '..'],
          ['/r/a/*/a', '../../b/@k'],
        ),
        async (nodes, size, path) => {
          const text = `${prolog}<r k="r">${nodes.join('')}</r>\n`;
          expect(await foundInParts(text, size, path)).toEqual(found(text, {}, path));
          await expect(foundInParts(text.slice(0, -5), size, path)).rejects.toThrow('of the XML');
        },
      ),
      { seed: 1, numRuns: 900 },
    );
  });

  test('is cut only where no path could tell', () => {
    const inside = ['.', 'a/b', '@k', '../../@k', './/a[@k="/.."]', 'count(author/*/a)', 'p:a/text()'];
    expect(loopUnit('/r/p:a/*', inside)).toEqual({ level: 3, name: '*' });
    expect(loopUnit('//p:a/b', ['../c'])).toEqual({ level: 1, name: 'a' });
    for (const path of ['..', '../a', '/r', '//a', 'count(/r/a)', 'a|/r', '1 div/r', '2*/r', 'ancestor::r', 'id("a")'])
      expect([path, loopUnit('/r/a', [path])]).toEqual([path, undefined]);
    for (const loop of ['/r', '//*', '/r/a[1]', '/r/@k', '/r/..']) expect(loopUnit(loop, ['.'])).toBeUndefined();
    for (const loop of ['//a', '/r/b//a']) expect(loopUnit(loop, ['../c'])).toBeUndefined();
    for (const path of ['t', '../t', '../../../t', '../../t[2]', '/r', '../../.'])
      expect([path, fromRoot('/r/b/a', path)]).toEqual([path, undefined]);
  });

  test("a streamed file's fields find what is before and after its loop", async () => {
    const pad = `<a><n>1</n><pad>${'x'.repeat(1000)}</pad></a>\n`.repeat(4200);
    const paths = ['n', '../head/t', '/r/head/@k', '../foot', '/r/none', '//t'];
    const read = (text, fields) =>
      readWith(
        {
          type: 'getXMLData',
          file: { name: '${DIR}/in.xml' },
          loopxpath: '/r/a',
          limit: 1,
          fields: fieldsOf(fields, (xpath) => ({ xpath })),
        },
        scratch({ 'in.xml': `<r><head k="v"><t>one</t><t>two</t></head>${text}` }),
      );
    expect(await read(`${pad}<foot>e<i>n</i>d</foot></r>`, paths)).toEqual([['1', 'one', 'v', 'end', '', 'one']]);
    // Only a stream gives a row of a file that is cut short.
    expect(await read(pad, paths.slice(0, 3))).toEqual([['1', 'one', 'v']]);
  });

  test('a field finds the same in an ancestor that is cut into parts as in a whole one', async () => {
    const child = fc
      .nat(99)
      .chain((n) =>
        fc.constantFrom(
          `<a>${n}</a>`,
          `<a>${n}</a>`,
          `<a>${n}</a>`,
          `<t k="${n}">${n}<i>x</i></t>`,
          '<a><t>no</t></a>',
        ),
      );
    const parentOf = (name, part) =>
      fc.array(part, { maxLength: 12, size: 'max' }).map((parts) => `<${name}>${parts.join('')}</${name}>`);
    const middle = parentOf('m', fc.oneof(parentOf('p', child), parentOf('other', child), fc.constant('<t>top</t>')));
    const step = {
      type: 'getXMLData',
      file: { name: '${DIR}/in.xml' },
      loopxpath: '/r/m/p/a',
      fields: fieldsOf(['.', '../t', '../t/@k', '../../t', '../none'], (xpath) => ({ xpath })),
    };
    const property = fc.asyncProperty(
      fc.array(middle, { maxLength: 3 }),
      fc.integer({ min: 20, max: 300 }),
      async (parts, size) => {
        const folder = scratch({ 'in.xml': `<r>${parts.join('')}</r>` });
        const properties = { SAMOVAR_MEMORY_MB: '0', SAMOVAR_CHUNK_BYTES: String(size) };
        const { rows } = await run(ktr([{ name: 'read', ...step }]), { folder, properties });
        expect(rows['read']).toEqual(await readWith(step, folder));
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 40 });

    // Only a stream gives a row of a file that is cut short.
    const folder = scratch({ 'in.xml': `<r><m><t>top</t><p><t k="v">t</t><none/>${'<a>1</a>'.repeat(1_000_000)}` });
    expect(await readWith({ ...step, limit: 1 }, folder)).toEqual([['1', 't', 'v', 'top', '']]);
  });

  test.each([false, true])("a child's name finds what its XPath does, with namespaces %s", async (namespaceaware) => {
    const text = '<r xmlns:p="p"><a><p:n>p</p:n><n xmlns="d">d</n><!--n--><n>1<i>2</i></n><n>3</n><m/></a><a/></r>';
    const step = { type: 'getXMLData', file: { name: '${DIR}/in.xml' }, loopxpath: '/r/a', namespaceaware };
    const read = (end) =>
      readWith(
        { ...step, fields: fieldsOf([...'nmoi'], (name) => ({ xpath: name + end })) },
        scratch({ 'in.xml': text }),
      );
    expect((await read(''))[0][0]).toBe(namespaceaware ? 'd' : '12');
    expect(await read('')).toEqual(await read('[1]'));
  });

  test('a tree that cannot fit is refused by its nodes, not by markup in its texts', () => {
    const fits = (content) => () => requireRoomForTree(Buffer.from(`<r>${content}</r>`), 100_000);
    expect(fits('<a>1</a>'.repeat(1000))).toThrow('too large');
    expect(fits('<a k="1"/>'.repeat(1000))).toThrow('too large');
    expect(fits(`<![CDATA[${'<a>1</a>'.repeat(1000)}]]>${'k="1"'.repeat(1000)}`)).not.toThrow();
  });

  test('a large file is streamed, and a bad value in it keeps its line', async () => {
    const rows = `<a><n>1</n><pad>${'x'.repeat(1000)}</pad></a>\n`.repeat(5000);
    const step = {
      type: 'getXMLData',
      file: { name: '${DIR}/in.xml' },
      loopxpath: '/r/a',
      fields: fieldsOf(['n:Integer'], (xpath) => ({ xpath })),
    };
    const folder = scratch({ 'in.xml': `<r>\n${rows}<a><n>x</n></a></r>` });
    expect(await readWith(step, folder)).toContain('Line 5002: Field "n"');
    expect(await readWith({ ...step, limit: 1 }, scratch({ 'in.xml': `<r>\n${rows}` }))).toEqual([['1']]);
  });
});

// The larger sizes need one, and then two, sectors that list those of the allocation table.
test.each([4_200_000, 7_100_001, 16_000_000])(
  'a compound file takes a stream of %i bytes that is not in memory',
  (length) => {
    const file = new CompoundFile();
    file.setStream('Small', Buffer.from('small'));
    file.setStream('Large', Buffer.alloc(9000, 'large'));
    const content = Buffer.alloc(length, 'a text of odd length.');
    const chunks = () => [content.subarray(0, 1000), content.subarray(1000)];
    const back = new CompoundFile(Buffer.concat([...file.chunksWith('Workbook', { length, chunks })]));
    expect(back.stream('Workbook').equals(content)).toBe(true);
    expect([back.stream('Small'), back.stream('Large')]).toEqual([Buffer.from('small'), Buffer.alloc(9000, 'large')]);
  },
);
