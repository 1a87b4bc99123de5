import { chmodSync, readdirSync, readFileSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { contentOf, grid, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';
import { csvInput, textInput, textOutput, zipOf } from './support/text.js';

async function read(step, content, properties = {}) {
  const seen = await run(ktr([step]), { folder: scratch({ 'in.txt': content }), properties });
  return { ...seen, read: seen.rows.read };
}

async function written(fields, rows, settings, files = {}) {
  const { folder } = await run(ktr([grid('in', fields, rows), textOutput(settings)]), { folder: scratch(files) });
  return contentOf(folder);
}

describe('rows written and read back', () => {
  const cell = fc.string({ unit: fc.constantFrom('a', 'é', '中', '😀', ';', '"', '\n', ' ', '\\'), maxLength: 6 });
  const rows = fc.array(
    fc.tuple(
      cell.map((text) => `x${text}`),
      cell.map((text) => `${text}y`),
    ),
    { minLength: 1, maxLength: 12 },
  );
  const readers = {
    'CSV input': (encoding) => csvInput(['a', 'b'], { encoding }),
    'Text file input, by chunks': (encoding) => textInput(['a', 'b'], { encoding }),
    'Text file input, by lines': (encoding) => textInput(['a', 'b'], { encoding, noempty: false }),
  };

  test.each(Object.keys(readers))('are the same through %s, for any chunk size', async (reader) => {
    const [encodings, formats] = [fc.constantFrom('UTF-8', 'UTF-16', 'GB18030'), fc.constantFrom('UNIX', 'DOS', 'CR')];
    const property = fc.asyncProperty(
      rows,
      encodings,
      formats,
      fc.integer({ min: 1, max: 40 }),
      async (given, encoding, format, size) => {
        const output = textOutput({ encoding, format, file: { name: '${DIR}/in.txt' } });
        const { folder } = await run(ktr([grid('in', ['a', 'b'], given), output]));
        const back = await run(ktr([readers[reader](encoding)]), {
          folder,
          properties: { SAMOVAR_CHUNK_BYTES: `${size}` },
        });
        expect(back.rows.read).toEqual(given);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 60 });
  });

  test('any text reads the same by chunks as by lines', async () => {
    const text = fc
      .string({ unit: fc.constantFrom('a', ';', '"', '\n', '\r\n', ' '), maxLength: 20 })
      .map((each) => `${each}\n`);
    const property = fc.asyncProperty(text, fc.integer({ min: 1, max: 9 }), async (content, size) => {
      const properties = { SAMOVAR_CHUNK_BYTES: `${size}` };
      const byChunks = await read(textInput(['a', 'b'], { header: false }), content, properties);
      const byLines = await read(textInput(['a', 'b'], { header: false, limit: 99 }), content, properties);
      expect(byChunks.ok && byChunks.read).toEqual(byLines.ok && byLines.read);
    });
    await fc.assert(property, { seed: 7, numRuns: 200 });
  });

  test('so does text with escapes and ignored errors, with the lines of its errors', async () => {
    const text = fc.string({ unit: fc.constantFrom('a', 'é', '1', ';', '"', '\\', '\n', '\r\n', '\r'), maxLength: 24 });
    const options = fc.record({
      escapechar: fc.constantFrom('\\', ''),
      header: fc.boolean(),
      error_line_skipped: fc.boolean(),
      error_text_field: fc.constantFrom('why', ''),
    });
    const property = fc.asyncProperty(text, options, fc.integer({ min: 1, max: 30 }), async (content, chosen, size) => {
      const settings = { ...chosen, error_ignored: true, error_count_field: 'count', error_fields_field: 'names' };
      const folder = scratch({ 'in.txt': `"x\ny";z\r\n1;2\n${content}` });
      const rowsBy = async (more) => {
        const step = textInput(['a', 'b:Integer'], { ...settings, ...more });
        const { ok, rows } = await run(ktr([step]), { folder, properties: { SAMOVAR_CHUNK_BYTES: `${size}` } });
        return ok && rows.read;
      };
      expect(await rowsBy({})).toEqual(await rowsBy({ limit: 99 }));
    });
    await fc.assert(property, { seed: 7, numRuns: 200 });
  });

  test('are the same on worker threads', async () => {
    const content = `a;b\n${Array.from({ length: 200 }, (_, i) => `${i};"é;\n""${i}"\n`).join('')}`;
    const properties = { SAMOVAR_CHUNK_BYTES: '50', SAMOVAR_FORCE_THREADS: 'Y' };
    for (const reader of [csvInput, textInput]) {
      const folder = scratch({ 'in.txt': content });
      await run(ktr([reader(['a:Integer', 'b']), textOutput()]), { folder, properties, watch: false });
      expect(contentOf(folder)).toBe(content);
    }
  });
});

describe.each([
  ['CSV input', csvInput],
  ['Text file input', textInput],
])('%s', (_, input) => {
  test.each([
    ['a byte order mark', '\uFEFFa;b\n1;x\n'],
    ['UTF-16 with its mark', Buffer.from('\uFEFFa;b\r\n1;x\r\n', 'utf16le')],
    ['CR line ends', 'a;b\r1;x\r'],
    ['empty lines', '\na;b\n\n\n1;x\n\n\n'],
    ['no last line end', 'a;b\n1;x'],
    ['a Ctrl-Z after the last line', 'a;b\r\n1;x\r\n\x1a'],
    ['Ctrl-Z padding in the last line', 'a;b\n1;"x"\x1a\x1a'],
  ])('reads a file with %s', async (_, content) => {
    expect((await read(input(['a', 'b'], { format: 'DOS' }), content)).read).toEqual([['1', 'x']]);
  });

  test('takes a quote inside a field as text', async () => {
    const seen = await read(input(['a', 'b']), 'a;b\n1;5" nail\n2;"a "b" c"\n');
    expect(seen.read).toEqual([
      ['1', '5" nail'],
      ['2', 'a "b" c'],
    ]);
  });

  test.each([
    ['a bad value', 'a;b\n1;"x\ny"\n\nz;x\n', /in\.txt:5: Field "a": "z" is not a valid Integer/],
    ['an open enclosure', 'a;b\n1;x\n2;"y\n3;z\n', /in\.txt:3: An enclosure .* never closed/],
    ['another separator', 'a,b\n1,x\n', /in\.txt:1: .*separated by commas/],
    ['a title line', 'Report\na;b\n1;x\n', /in\.txt:1: .*title above the header/],
  ])('names the line and the cause of %s', async (_, content, message) => {
    const seen = await read(input(['a:Integer', 'b']), content, { SAMOVAR_CHUNK_BYTES: '4' });
    expect(seen.ok).toBe(false);
    expect(seen.log).toMatch(message);
  });
});

describe.each([
  ['CSV input', csvInput, {}],
  ['CSV input that joins lines', csvInput, { newline_possible: true }],
  ['Text file input, by chunks', textInput, {}],
  ['Text file input, by lines', textInput, { limit: 99 }],
])('%s', (_, input, settings) => {
  const conflict = '<<<<<<< HEAD\n2;y\n=======\n2;z\n>>>>>>> other\n';

  test.each([
    [`a;b\n1;x\n${conflict}`, 3],
    [conflict, 1],
  ])('names the line of a git conflict', async (content, line) => {
    const { ok, log } = await read(input(['a', 'b'], settings), content);
    expect([ok, log]).toEqual([false, expect.stringContaining(`in.txt:${line}: The file has git conflict markers`)]);
  });

  test('keeps a conflict marker or a Ctrl-Z that is data', async () => {
    const content = `a;b\n"${conflict}";\x1a\x1a\n<<<<<<< a;b\x1a\n`;
    expect((await read(input(['a', 'b'], settings), content, { SAMOVAR_CHUNK_BYTES: '1' })).read).toEqual([
      [conflict, '\x1a\x1a'],
      ['<<<<<<< a', 'b\x1a'],
    ]);
    expect((await read(input(['a'], { ...settings, header: false }), conflict)).read).toHaveLength(5);
  });
});

describe('CSV input', () => {
  test('finds columns by name, then by position', async () => {
    expect((await read(csvInput(['a', 'b', 'c']), 'c;other;a\n3;2;1\n')).read).toEqual([['1', '2', '3']]);
  });

  test('keeps a bare line break before the last column, where that is allowed', async () => {
    const seen = await read(csvInput(['a', 'b'], { newline_possible: true }), 'a;b\n1\n2;x\n');
    expect(seen.read).toEqual([['1\n2', 'x']]);
  });

  test('parallel copies read each record once, even across line breaks', async () => {
    const rows = Array.from({ length: 30 }, (_, i) => [`${i}`, 'é\n\n1;2']);
    const content = `a;b\n${rows.map(([a, b]) => `${a};"${b}"\n`).join('')}`;
    const seen = await read(csvInput(['a', 'b'], { parallel: true, copies: 4 }), content, {
      SAMOVAR_CHUNK_BYTES: '23',
    });
    expect(seen.read.sort(([a], [b]) => a - b)).toEqual(rows);
  });

  test('reads through zip: and gz: URLs', async () => {
    const zip = await zipOf({ 'sub/a.csv': 'a;b\n1;x\n' });
    expect((await read(csvInput(['a', 'b'], { filename: 'zip:file://${DIR}/in.txt!/sub/a.csv' }), zip)).read).toEqual([
      ['1', 'x'],
    ]);
    expect(
      (await read(csvInput(['a', 'b'], { filename: 'gz:${DIR}/in.txt!in' }), gzipSync('a;b\n2;y\n'))).read,
    ).toEqual([['2', 'y']]);
  });
});

describe('Text file input', () => {
  test('takes an illegal mask as a fault only of the values that meet it', async () => {
    const fields = { field: [{ name: 'a', type: 'Date', format: 'qq' }] };
    const step = textInput([], { fields, header: false, error_ignored: true, error_count_field: 'count' });
    expect((await read(step, ';\n1\n')).read).toEqual([
      [null, '0'],
      [null, '1'],
    ]);
  });

  test('reads every entry of a zip file', async () => {
    const zip = await zipOf({ 'one.csv': 'a;b\n1;x\n', 'two.csv': 'a;b\n2;y\n' });
    const seen = await read(textInput(['a', 'b'], { file: { compression: 'Zip' } }), zip);
    expect(seen.read).toEqual([
      ['1', 'x'],
      ['2', 'y'],
    ]);
  });

  test('stops an archive that expands out of all proportion', async () => {
    const bomb = Buffer.concat(Array(70).fill(gzipSync('\n'.repeat(1 << 20))));
    const seen = await read(textInput(['a'], { header: false, file: { compression: 'GZip' } }), bomb);
    expect(seen.log).toMatch(/in\.txt: It expands to over 500 times/);
  });

  test('skips a banner that has no delimiter', async () => {
    expect((await read(textInput(['a', 'b']), 'HDR20240101\n1;x\n')).read).toEqual([['1', 'x']]);
  });

  test('reads pages with headers, footers and wrapped lines', async () => {
    const paging = {
      layout_paged: true,
      nr_lines_per_page: 2,
      nr_lines_doc_header: 1,
      footer: true,
      line_wrapped: true,
    };
    const seen = await read(textInput(['a', 'b'], paging), 'Doc\na;b\n1;\nx\n2;\ny\npage 1\na;b\n3;\nz\n');
    expect(seen.read).toEqual([
      ['1', 'x'],
      ['2', 'y'],
      ['3', 'z'],
    ]);
  });

  test('a filter drops lines, or ends the file', async () => {
    const filter = [
      { filter_string: '#', filter_position: 0 },
      { filter_string: `Base64: ${btoa('END')}`, filter_is_last_line: true },
    ];
    const seen = await read(textInput(['a', 'b'], { filters: { filter } }), 'a;b\n# note\n1;#\nEND\n2;y\n');
    expect(seen.read).toEqual([['1', '#']]);
  });

  test('numbers bad lines as Kettle does: from 0, without empty ones, and once for each bad field', async () => {
    const errors = {
      error_ignored: true,
      error_line_skipped: true,
      line_number_files_destination_directory: '${DIR}/bad',
    };
    const seen = await read(textInput(['a:Integer', 'b:Integer'], errors), 'a;b\n\nz;x\n2;3\n4;"\ny"\n');
    const [name] = readdirSync(path.join(seen.folder, 'bad'));
    expect([seen.read, contentOf(seen.folder, `bad/${name}`)]).toEqual([[['2', '3']], '1\n1\n4\n']);
  });

  test('as in Kettle, a row that is copied to two hops counts twice in the row numbers', async () => {
    const step = textInput(['a'], { rownum: true, rownum_field: 'n', distribute: false });
    const targets = ['one', 'two'].map((name) => ({ name, type: 'Dummy' }));
    const source = ktr([step, ...targets], { hops: targets.map(({ name }) => ['read', name]) });
    const { rows } = await run(source, { folder: scratch({ 'in.txt': 'a\nx\ny\nz\n' }) });
    expect(rows.one.map(([, n]) => n)).toEqual(['1', '3', '5']);
  });

  test.each([{}, { limit: 9 }, { type: 'OldTextFileInput' }])(
    'with an escape, a doubled enclosure is one (%j)',
    async (more) => {
      const step = textInput(['a', 'b'], { escapechar: '\\', header: false, ...more });
      const lines = ['"a ""b""";""""""', String.raw`"\"\"x""y";"\\"""`];
      expect((await read(step, lines.join('\n'))).read).toEqual([
        ['a "b"', '""'],
        ['""x"y', '\\"'],
      ]);
    },
  );

  test('sends a bad file down the error hop, and goes on', async () => {
    const file = { name: ['${DIR}/a.gz', '${DIR}/b.gz'], compression: 'GZip' };
    const step = textInput(['a', 'b'], { file, error_ignored: true, skip_bad_files: true, file_error_field: 'file' });
    const error = { source_step: 'read', target_step: 'bad', is_enabled: true };
    const folder = scratch({ 'a.gz': 'not gzip', 'b.gz': gzipSync('a;b\n1;x\n') });
    const { rows } = await run(ktr([step, { name: 'bad', type: 'Dummy' }], { step_error_handling: { error } }), {
      folder,
    });
    expect(rows).toEqual({ read: [['1', 'x']], bad: [[path.join(folder, 'a.gz')]] });
  });
});

test.each([
  ['|', '|'],
  ['||', '|'],
  ['|', '||'],
])('the separator %s wins over the enclosure %s', async (separator, enclosure) => {
  const content = ['a,b,c', '1,,x', ',2,', '3,,y', ''].join('\n').replaceAll(',', separator);
  const dialect = { separator, enclosure };
  const names = ['a', 'b', 'c'];
  for (const step of [csvInput(names, dialect), textInput(names, dialect), textInput(names, { ...dialect, limit: 9 })])
    for (const SAMOVAR_CHUNK_BYTES of ['5', '500'])
      expect((await read(step, content, { SAMOVAR_CHUNK_BYTES })).read.map(String)).toEqual(['1,,x', ',2,', '3,,y']);
});

describe('Text file output', () => {
  test('as in Kettle, appends a header only to a file that the first row creates', async () => {
    const waiting = { file: { append: true, do_not_open_new_file_init: true } };
    expect(await written(['a'], [['1']], { file: { append: true } })).toBe('1\n');
    expect(await written(['a'], [['1']], waiting)).toBe('a\n1\n');
    expect(await written(['a'], [['2']], waiting, { 'out.txt': '' })).toBe('2\n');
  });

  test('pads a null number', async () => {
    const field = [
      { name: 'n', format: '000', length: 3 },
      { name: 's', length: 2 },
    ];
    const settings = { header: false, separator: '', file: { pad: true }, fields: { field } };
    expect(
      await written(
        ['n:Integer', 's'],
        [
          [7, 'a'],
          [null, 'b'],
        ],
        settings,
      ),
    ).toBe('007a \n   b \n');
  });

  test('does not pad text of unlimited length', async () => {
    expect(await written(['a'], [['x']], { fields: { field: { name: 'a', length: 9_999_999 } } })).toBe('a\nx\n');
    const source = {
      ...grid('in', ['a'], [['x']]),
      fields: { field: { name: 'a', type: 'String', length: 9_999_999 } },
    };
    expect(contentOf((await run(ktr([source, textOutput({ file: { pad: true } })]))).folder)).toBe('a\nx\n');
  });

  test('leaves the previous file when the run fails', async () => {
    const folder = scratch({ 'in.txt': `a;b\n${'1;x\n'.repeat(50)}z;y\n`, 'out.txt': 'before' });
    await run(ktr([csvInput(['a:Integer', 'b']), textOutput()]), { folder, properties: { SAMOVAR_CHUNK_BYTES: '16' } });
    expect([contentOf(folder), readdirSync(folder).sort()]).toEqual(['before', ['in.txt', 'main.ktr', 'out.txt']]);
  });

  test("keeps the previous file's mode, and a link to it", async () => {
    const folder = scratch({ 'real.txt': 'before' });
    chmodSync(`${folder}/real.txt`, 0o640);
    symlinkSync('real.txt', `${folder}/out.txt`);
    await run(ktr([grid('in', ['a'], [['1\n2']]), textOutput({ format: 'UNIX' })]), { folder });
    const [link, { mode }] = [readlinkSync(`${folder}/out.txt`), statSync(`${folder}/real.txt`)];
    expect([contentOf(folder), link, mode & 0o777]).toEqual(['a\n"1\n2"\n', 'real.txt', 0o640]);
  });

  test('fails where copies would overwrite one file', async () => {
    const { log } = await run(ktr([grid('in', ['a'], [['1'], ['2']]), textOutput({ copies: 2 })]));
    expect(log).toMatch(/Several copies of the step would overwrite/);
  });

  test('a step without rows does not empty the file that another wrote', async () => {
    const none = { name: 'none', type: 'SampleRows', linesrange: '9' };
    const steps = [grid('in', ['a'], [['1']]), textOutput(), none, textOutput({ name: 'again' })];
    const { ok, folder } = await run(ktr(steps));
    expect([ok, contentOf(folder)]).toEqual([true, 'a\n1\n']);
  });

  test('writes gzip and zip files', async () => {
    const source = grid('in', ['a', 'b'], [['1', 'x']]);
    const { folder } = await run(ktr([source, textOutput({ compression: 'GZip' })]));
    expect(gunzipSync(readFileSync(path.join(folder, 'out.txt.gz'))).toString()).toBe('a;b\n1;x\n');
    await run(ktr([source, textOutput({ compression: 'Zip', file: { name: '${DIR}/out', extention: 'csv' } })]), {
      folder,
    });
    const back = await run(ktr([csvInput(['a', 'b'], { filename: 'zip:${DIR}/out.zip!/out.csv' })]), { folder });
    expect(back.rows.read).toEqual([['1', 'x']]);
  });

  test('the legacy step feeds a command', async () => {
    const output = textOutput({ type: 'TextFileOutputLegacy', file: { name: 'tee ${DIR}/out.txt', is_command: true } });
    expect(contentOf((await run(ktr([grid('in', ['a'], [['1']]), output]))).folder)).toBe('1\n');
  });
});
