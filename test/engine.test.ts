import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';

const dummy = (name, more = {}) => ({ name, type: 'Dummy', ...more });
const numbers = (count) => [
  { name: 'rows', type: 'RowGenerator', limit: count },
  { name: 'number', type: 'Sequence', valuename: 'n', use_counter: true, start_at: 1, increment_by: 1, max_value: 1e9 },
];
const toInteger = (name) => ({ name: 'convert', type: 'SelectValues', fields: { meta: { name, type: 'Integer' } } });
const textOutput = (name) => ({
  name,
  type: 'TextFileOutput',
  separator: ';',
  header: true,
  format: 'UNIX',
  file: { name: `\${DIR}/${name}`, extention: 'csv' },
});

describe('routing', () => {
  const fork = (distribute) =>
    ktr([{ ...grid('in', ['n:Integer'], [[1], [2], [3]]), distribute }, dummy('a'), dummy('b')], {
      hops: [
        ['in', 'a'],
        ['in', 'b'],
      ],
    });

  test('rows are dealt in turn, or copied', async () => {
    expect((await run(fork(true))).rows).toMatchObject({ a: [['1'], ['3']], b: [['2']] });
    expect((await run(fork(false))).counters).toMatchObject({ in: { written: 6 }, a: { read: 3 }, b: { read: 3 } });
  });

  test('a split stream that rejoins finishes, in order, with tiny row sets', async () => {
    const [rows, number] = numbers(5000);
    const append = { name: 'append', type: 'Append', head_name: 'a', tail_name: 'b' };
    const hops = [
      ['rows', 'number'],
      ['number', 'a'],
      ['number', 'b'],
      ['a', 'append'],
      ['b', 'append'],
    ];
    const seen = await run(
      ktr([rows, { ...number, distribute: false }, dummy('a'), dummy('b'), append], {
        hops,
        info: { size_rowset: 10 },
      }),
    );
    expect(seen.rows.append.flat()).toEqual(Array.from({ length: 10_000 }, (_, i) => String((i % 5000) + 1)));
  });

  test('a loop of hops, and a hop to nowhere, are named', async () => {
    expect(
      (
        await run(
          ktr([dummy('a'), dummy('b')], {
            hops: [
              ['a', 'b'],
              ['b', 'a'],
            ],
          }),
        )
      ).log,
    ).toMatch(/form a loop/);
    expect((await run(ktr([dummy('a')], { hops: [['a', 'gone']] }))).log).toMatch(/names the step "gone"/);
  });

  test('SerialSingleThreaded runs as Normal', async () => {
    const seen = await run(ktr(numbers(3), { info: { trans_type: 'SerialSingleThreaded' } }));
    expect(seen.rows.number).toEqual([['1'], ['2'], ['3']]);
  });

  test('mirrored partitions each keep their own values', async () => {
    const partitioning = { method: 'Mirror', schema_name: 'parts' };
    const mark = {
      name: 'mark',
      type: 'GetVariable',
      partitioning,
      fields: { field: { name: 'part', variable: '${Internal.Step.Partition.ID}' } },
    };
    const info = { partitionschemas: { partitionschema: { name: 'parts', partition: [{ id: 'A' }, { id: 'B' }] } } };
    const { rows } = await run(ktr([grid('in', ['n'], [[1]]), mark, dummy('all')], { info }));
    expect(rows.all.sort()).toEqual([
      ['1', 'A'],
      ['1', 'B'],
    ]);
  });
});

describe('errors', () => {
  const cells = [['1'], ['x'], ['3'], ['y']];
  const withErrorHop = (limits = {}) =>
    ktr([grid('in', ['s'], cells), toInteger('s'), dummy('bad')], {
      step_error_handling: {
        error: { source_step: 'convert', target_step: 'bad', is_enabled: true, codes_valuename: 'code', ...limits },
      },
    });

  test('a bad row fails the run with its step, row, field and value', async () => {
    const { ok, log } = await run(ktr([grid('in', ['s'], cells), toInteger('s')]));
    expect(ok).toBe(false);
    expect(log).toMatch(/convert\.0 - ERROR.*Row 2: Field "s": "x" is not a valid Integer.*main\.ktr:\d+/);
  });

  test('an error hop takes bad rows, up to its limit', async () => {
    expect((await run(withErrorHop())).rows).toMatchObject({
      convert: [['1'], ['3']],
      bad: [
        ['x', 'SELECT001'],
        ['y', 'SELECT001'],
      ],
    });
    expect((await run(withErrorHop({ max_errors: 1 }))).ok).toBe(false);
  });

  test('a missing field is an error only if a row comes', async () => {
    expect((await run(ktr([grid('in', ['s'], []), toInteger('other')]))).ok).toBe(true);
    expect((await run(ktr([grid('in', ['s'], [['1']]), toInteger('other')]))).log).toMatch(
      /"other" is not in the stream/,
    );
  });

  test('a run that is stopped fails and leaves no partial file', async () => {
    const { ok, folder } = await run(ktr([...numbers(1e12), textOutput('out')]), {
      watch: false,
      signal: AbortSignal.timeout(100),
    });
    expect(ok).toBe(false);
    expect(readdirSync(folder)).toEqual(['main.ktr']);
  });
});

describe('threads', () => {
  const lines = Array.from({ length: 3000 }, (_, i) => `${i},"multi\nline ""${i}"" 汉字",${i / 8}`);
  const field = [
    { name: 'id', type: 'String' },
    { name: 'note', type: 'String' },
    { name: 'amount', type: 'Number' },
  ];
  const read = {
    name: 'read',
    type: 'CsvInput',
    filename: '${DIR}/in.csv',
    separator: ',',
    enclosure: '"',
    newline_possible: true,
    fields: { field },
  };
  const threaded = { SAMOVAR_FORCE_THREADS: 'Y', SAMOVAR_CHUNK_BYTES: '333' };
  const runOn = (input, properties, more = {}) =>
    run(ktr([read, toInteger('id'), textOutput('out')], more), {
      folder: scratch({ 'in.csv': input.join('\n') }),
      properties,
      watch: false,
    });
  const outputOf = ({ folder }) => readFileSync(path.join(folder, 'out.csv'), 'utf8');

  test('give the same bytes and counters as one thread', async () => {
    const alone = await runOn(lines, { SAMOVAR_THREADS: '1' });
    const together = await runOn(lines, threaded);
    expect(together.counters.out.read).toBe(3000);
    expect(together.counters).toEqual(alone.counters);
    expect(outputOf(together)).toBe(outputOf(alone));
  });

  test.each([
    ['a step', { copies: 1 }, 3, true],
    ['a parallel reader and a step', { copies: 2, parallel: true }, 2, true],
    ['a step that gets every row in each', { distribute: false }, 2, false],
  ])('give the same rows through copies of %s', async (_, reading, copies, isThreaded) => {
    const source = ktr([{ ...read, ...reading }, { ...toInteger('id'), copies }, textOutput('out')]);
    const outputs = [];
    for (const properties of [{ SAMOVAR_THREADS: '1' }, threaded]) {
      let steps;
      const folder = scratch({ 'in.csv': lines.join('\n') });
      const observers = [{ runStarted: (started) => (steps = started.steps) }];
      const seen = await run(source, { folder, properties, watch: false, observers });
      outputs.push([seen.counters.out, outputOf(seen).split('\n').sort()]);
      expect(steps.every((step) => step.segmentMillis > 0)).toBe(isThreaded && properties === threaded);
    }
    expect(outputs[1]).toEqual(outputs[0]);
  });

  test('report the first bad row', async () => {
    const { log } = await runOn(lines.with(1500, 'first,a,1').with(1520, 'second,b,2'), threaded);
    expect(log).toMatch(/Row 1501: .*"first"/);
    expect(log).not.toMatch(/second/);
  });
});

describe('file names', () => {
  const readers = {
    FileExists: { filenamefield: 'name', resultfieldname: 'found' },
    CsvInput: { filename_field: 'name', separator: ',', fields: { field: { name: 'a', type: 'String' } } },
    GetFileNames: { filefield: true, filename_Field: 'name' },
    TextFileOutput: { fileNameInField: true, fileNameField: 'name', create_parent_folder: true },
  };

  test.each(Object.keys(readers))('%s refuses one from a row that is on another file system', async (type) => {
    for (const name of ['hdfs://cluster/a', 'hdfs:/cluster/a', 'bz2:file:///a.bz2!/a']) {
      const { ok, log } = await run(ktr([grid('in', ['name'], [[name]]), { name: 'it', type, ...readers[type] }]));
      const refusal = `The file system "${name.split(':')[0]}:" is not supported. Map "${name}`;
      expect([ok, log]).toEqual([false, expect.stringContaining(refusal)]);
    }
  });

  test('an unset variable stays in one, with a warning that is given once', async () => {
    const writer = { ...textOutput('out'), create_parent_folder: true, file: { name: '${DIR}/${OUT}/a' } };
    const folder = scratch({ 'write.ktr': ktr([grid('in', ['n'], [[1]]), writer]) });
    const write = (name) => ({ name, type: 'TRANS', filename: '${DIR}/write.ktr' });
    const make = { name: 'make', type: 'CREATE_FOLDER', foldername: '${DIR}/%%LOGS%%' };
    const { ok, log } = await run(kjb([write('first'), write('second'), make]), { folder });
    expect([ok, readdirSync(path.join(folder, '${OUT}'))]).toEqual([true, ['a']]);
    expect(log.match(/\S+ - Warning: .* is not set/g)).toEqual([
      'out.0 - Warning: The variable OUT is not set',
      'make - Warning: The variable LOGS is not set',
    ]);
  });
});

test("a value that meets a String field of another hop shows as Java's own text, as in Kettle", async () => {
  const steps = [grid('texts', ['v'], [['a']]), grid('flags', ['v:Boolean'], [['Y']]), dummy('both'), dummy('end')];
  const hops = [
    ['texts', 'both'],
    ['flags', 'both'],
    ['both', 'end'],
  ];
  expect((await run(ktr(steps, { hops }))).rows.both).toEqual([['a'], ['true']]);
});
