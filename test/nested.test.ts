import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { grid, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';

const info = { size_rowset: 10 };
const step = (name, type = 'Dummy', more = {}) => ({ name, type, ...more });
const numbers = (count, more = {}) => ({
  ...grid(
    'numbers',
    ['n:Integer'],
    Array.from({ length: count }, (_, i) => [count - i]),
  ),
  ...more,
});
const endless = step('endless', 'RowGenerator', {
  limit: 1e15,
  fields: { field: { name: 'n', type: 'Integer', nullif: 1 } },
});
const sort = step('sort', 'SortRows', { fields: { field: { name: 'n', ascending: true } } });
const [input, output] = [step('in', 'MappingInput'), step('out', 'MappingOutput')];
const child = { filename: '${DIR}/child.ktr' };
const mapping = (inputs = [{}], outputs = [{}]) =>
  step('map', 'Mapping', { ...child, mappings: { input: { mapping: inputs }, output: { mapping: outputs } } });
const append = (head_name, tail_name) => step('append', 'Append', { head_name, tail_name });
const runWith = (childText, steps, hops = undefined) =>
  run(ktr(steps, { info, hops }), { folder: scratch({ 'child.ktr': childText }) });

describe('the paths of a mapping', () => {
  const marked = (name) => step(`mark ${name}`, 'Constant', { fields: { field: { name: 'side', nullif: name } } });
  const sides = ktr(
    [input, step('in 2', 'MappingInput'), marked('one'), marked('two'), append('mark one', 'mark two'), output],
    {
      info,
      hops: [
        ['in', 'mark one'],
        ['in 2', 'mark two'],
        ['mark one', 'append'],
        ['mark two', 'append'],
        ['append', 'out'],
      ],
    },
  );
  const paths = (first, second = 'numbers') =>
    mapping([
      { input_step: first, output_step: 'in' },
      { input_step: second, output_step: 'in 2' },
    ]);
  const shown = ({ rows }) => rows.map.map((row) => row.join(' '));

  test.each(['', 'numbers'])(
    'take turns at the rows of a step that deals them (the first names "%s")',
    async (first) => {
      expect(shown(await runWith(sides, [numbers(4), paths(first)]))).toEqual(['4 one', '2 one', '3 two', '1 two']);
    },
  );

  test('each get more copies than a row set holds', async () => {
    expect(shown(await runWith(sides, [numbers(500, { distribute: false }), paths('')]))).toHaveLength(1000);
  });

  test.each([
    [{ distribute: false }, ['1 one', '1 two', '9 one']],
    [{ distribute: true }, ['1 two', '9 one']],
  ])("share a named step's rows only if it copies them: %j", async (how, expected) => {
    const steps = [numbers(1, how), grid('other', ['n:Integer'], [[9]]), paths('')];
    expect(
      shown(
        await runWith(sides, steps, [
          ['other', 'map'],
          ['numbers', 'map'],
        ]),
      ).sort(),
    ).toEqual(expected);
  });

  test('take no rows from a step that none of them names', async () => {
    const steps = [numbers(4), step('aside'), grid('other', ['n:Integer'], [[9]]), paths('other', 'other')];
    const { rows } = await runWith(sides, steps, [
      ['numbers', 'map'],
      ['numbers', 'aside'],
      ['other', 'map'],
    ]);
    expect(rows.aside).toHaveLength(4);
  });

  test('both lead to the only next step, whether they name it or not', async () => {
    const inner = ktr([input, output, step('out 2', 'MappingOutput')], {
      info,
      hops: [
        ['in', 'out'],
        ['in', 'out 2'],
      ],
    });
    const map = mapping([{}], [{ input_step: 'out' }, { input_step: 'out 2', output_step: 'after' }]);
    expect((await runWith(inner, [numbers(4), map, step('after')])).rows.after).toHaveLength(4);
  });
});

describe('mappings', () => {
  test('a stream that splits before a mapping and rejoins inside it finishes', async () => {
    const inner = ktr([input, step('in 2', 'MappingInput'), append('in', 'in 2'), output], {
      info,
      hops: [
        ['in', 'append'],
        ['in 2', 'append'],
        ['append', 'out'],
      ],
    });
    const map = mapping([
      { input_step: 'a', output_step: 'in' },
      { input_step: 'b', output_step: 'in 2' },
    ]);
    const hops = [
      ['numbers', 'a'],
      ['numbers', 'b'],
      ['a', 'map'],
      ['b', 'map'],
    ];
    const { rows } = await runWith(inner, [numbers(500, { distribute: false }), step('a'), step('b'), map], hops);
    expect(rows.map).toHaveLength(1000);
  });

  test('a stream that splits inside a mapping and rejoins after it finishes', async () => {
    const inner = ktr([{ ...input, distribute: false }, output, step('out 2', 'MappingOutput')], {
      info,
      hops: [
        ['in', 'out'],
        ['in', 'out 2'],
      ],
    });
    const map = mapping(
      [{}],
      [
        { input_step: 'out', output_step: 'a' },
        { input_step: 'out 2', output_step: 'b' },
      ],
    );
    const hops = [
      ['numbers', 'map'],
      ['map', 'a'],
      ['map', 'b'],
      ['a', 'append'],
      ['b', 'append'],
    ];
    const { rows } = await runWith(inner, [numbers(500), map, step('a'), step('b'), append('a', 'b')], hops);
    expect(rows.append).toHaveLength(1000);
  });

  test('a stream that goes both through and around a blocking mapping finishes', async () => {
    const hops = [
      ['numbers', 'map'],
      ['numbers', 'append'],
      ['map', 'append'],
    ];
    const steps = [numbers(500, { distribute: false }), mapping(), append('map', 'numbers')];
    const { rows } = await runWith(ktr([input, sort, output], { info }), steps, hops);
    expect([rows.append.length, rows.append[0], rows.append[500]]).toEqual([1000, ['1'], ['500']]);
  });

  test('a slow step after a mapping holds the source back', async () => {
    const slow = step('slow', 'ExecProcess', { processfield: 'n' });
    const abort = step('abort', 'Abort', { row_threshold: 3 });
    const { counters } = await runWith(ktr([input, output], { info }), [endless, mapping(), slow, abort]);
    expect(counters.endless.written).toBeLessThan(300);
  });

  test('a failure inside stops an endless source, and names the inner step', async () => {
    const broken = step('broken', 'SelectValues', { fields: { field: { name: 'absent' } } });
    const { ok, log, counters } = await runWith(ktr([input, broken, output]), [endless, mapping()]);
    expect([ok, counters.map.errors, log]).toEqual([false, 1, expect.stringContaining('in its step "broken"')]);
  });

  test.each([
    mapping(),
    step('map', 'SimpleMapping', child),
    step('map', 'SingleThreader', { ...child, inject_step: 'in' }),
  ])('no row moves if a step inside a $type cannot start', async (map) => {
    const write = step('write', 'TextFileOutput', {
      create_parent_folder: false,
      file: { name: '${DIR}/no/such/folder' },
    });
    const { ok, rows, log } = await runWith(ktr([input, write, output]), [numbers(3), map]);
    expect([ok, rows.numbers]).toEqual([false, []]);
    expect(log).toMatch(/map\.0 - ERROR.*its step "write".*does not exist/);
  });

  test('a mapping that runs itself ends with an error', async () => {
    const { ok, log } = await runWith(ktr([input, mapping(), output]), [numbers(1), mapping()]);
    expect([ok, log]).toEqual([false, expect.stringContaining('nested more than')]);
  });
});

describe('Single threader', () => {
  const threader = step('threader', 'SingleThreader', {
    ...child,
    batch_size: 2,
    inject_step: 'in',
    retrieve_step: 'out',
  });
  const sequence = step('count', 'Sequence', {
    valuename: 'id',
    use_counter: true,
    start_at: 1,
    increment_by: 1,
    max_value: 99,
  });

  test('keeps state from batch to batch', async () => {
    const { rows } = await runWith(ktr([input, sequence, output]), [numbers(3), threader]);
    expect(rows.threader.map(([, id]) => id)).toEqual(['1', '2', '3']);
  });

  test('refuses what it cannot keep', async () => {
    const { ok, log } = await runWith(ktr([input, sort, sequence, output]), [numbers(3), threader]);
    expect([ok, log]).toEqual([false, expect.stringContaining('"count" may keep state')]);
  });

  test.each([
    ['no rows', 0, {}],
    ['an error hop', 3, { error: { source_step: 'threader', target_step: 'after', is_enabled: true } }],
  ])('fails before any row moves if its child cannot start, even with %s', async (_, count, step_error_handling) => {
    const connection = { name: 'db', type: 'SQLITE', access: 'Native', database: '${DIR}/gone/x.db' };
    const inner = ktr([input, sort, step('ask', 'DBJoin', { connection: 'db', sql: 'SELECT 1' }), output], {
      connection,
    });
    const { ok, log, rows } = await run(ktr([numbers(count), threader, step('after')], { step_error_handling }), {
      folder: scratch({ 'child.ktr': inner }),
    });
    expect([ok, rows.numbers, log]).toEqual([false, [], expect.stringContaining('failed in its step "ask"')]);
  });

  test.each([
    ['var total = (total || 0) + n;', false],
    ['var total = n * 2;', true],
  ])('refuses a script that may need what earlier batches left: %s', async (script, runs) => {
    const scripted = step('add', 'ScriptValueMod', { compatible: false, script });
    const { ok, log } = await runWith(ktr([input, sort, scripted, output]), [numbers(5), threader]);
    expect([ok, log.includes('"add" may keep state')]).toEqual([runs, !runs]);
  });
});

describe('metadata injection', () => {
  const template = ktr([step('in', 'Injector'), step('pick', 'SelectValues')]);
  const injecting = (target_attribute_key, more = {}) =>
    step('inject', 'MetaInject', {
      ...child,
      source_step: 'pick',
      stream_source_step: 'data',
      stream_target_step: 'in',
      mappings: {
        mapping: { target_step_name: 'pick', target_attribute_key, source_step: 'names', source_field: 'name' },
      },
      ...more,
    });
  const sources = [grid('data', ['a', '<b>'], [['1', '2']]), grid('names', ['name'], [['<b>'], ['a']])];
  const hops = [
    ['data', 'inject'],
    ['names', 'inject'],
  ];

  test('streams rows through the template, and saves one that runs the same', async () => {
    const { rows, folder } = await runWith(
      template,
      [...sources, injecting('FIELD_NAME', { target_file: '${DIR}/saved.ktr' })],
      hops,
    );
    expect(rows.inject).toEqual([['2', '1']]);
    const saved = readFileSync(path.join(folder, 'saved.ktr'), 'utf8');
    expect((await runWith(saved, [...sources, injecting('', { mappings: null })], hops)).rows.inject).toEqual([
      ['2', '1'],
    ]);
  });

  test("fills a Data grid's fields and lines", async () => {
    const keys = [
      ['DATA_VALUE', 'values'],
      ['NAME', 'names'],
    ].map(([target_attribute_key, source_step]) => ({
      target_step_name: 'pick',
      target_attribute_key,
      source_step,
      source_field: 'name',
    }));
    const values = grid('values', ['name'], [['1'], ['2'], ['3'], ['4']]);
    const inject = injecting('', { mappings: { mapping: keys }, stream_target_step: null });
    const { rows } = await runWith(
      ktr([grid('pick', ['old'], [['x']])]),
      [values, sources[1], inject],
      [['values', 'inject'], hops[1]],
    );
    expect(rows.inject).toEqual([
      ['1', '2'],
      ['3', '4'],
    ]);
  });

  test('refuses an unknown key by name', async () => {
    const { ok, log } = await runWith(template, [...sources, injecting('COLOUR')], hops);
    expect([ok, log]).toEqual([false, expect.stringContaining('Injecting COLOUR into the SelectValues step "pick"')]);
  });
});

describe('metadata injection of aggregates', () => {
  const data = grid('data', ['key', 'n:Integer'], [...[2, 1, 6].map((n) => ['k', n])]);
  const line = { aggregate: 'out', subject: 'n', type: 'LAST' };
  const inject = async (target, type, values, more = {}) => {
    const mapping = Object.keys(values).map((key) => ({
      target_step_name: 'target',
      target_attribute_key: key,
      source_step: 'settings',
      source_field: key,
    }));
    const fields = Object.keys(values).map((key, i) => (i ? key : `${key}:${type}`));
    return runWith(ktr([data, target]), [
      grid('settings', fields, [Object.values(values)]),
      step('inject', 'MetaInject', { ...child, source_step: 'target', mappings: { mapping }, ...more }),
    ]);
  };
  const memoryGroup = step('target', 'MemoryGroupBy', { fields: { field: line } });

  test.each(['Previous job entry nr errors ', 'TYPE_SYSTEM_INFO_COPYNR'])('System info takes "%s"', async (name) => {
    const info = step('target', 'SystemInfo', { fields: { field: { name: 'fact', type: 'Hostname' } } });
    const { rows } = await inject(info, 'String', { FIELD_TYPE: name, FIELD_NAME: 'fact' });
    expect(rows.inject[0].at(-1)).toBe('0');
  });

  test.each(['Integer', 'String'])("Memory group by takes Kettle's number as a %s", async (type) => {
    expect((await inject(memoryGroup, type, { AGGREGATETYPE: 1 })).rows.inject).toEqual([['9']]);
  });

  test.each([
    ['GroupBy', { AGG_TYPE: 'Minimum', AGG_FIELDNAME: 'out', AGG_SUBJECT: 'n' }],
    [
      'Denormaliser',
      { TARGET_AGGREGATION: 'Minimum', NAME: 'n', KEY_VALUE: 'k', TARGET_NAME: 'out', TARGET_TYPE: 'Integer' },
    ],
  ])("%s takes Spoon's label", async (type, values) => {
    expect((await inject(step('target', type, { key_field: 'key' }), 'String', values)).rows.inject).toEqual([['1']]);
  });

  test('the saved transformation is named after its file', async () => {
    const { folder } = await inject(memoryGroup, 'Integer', { AGGREGATETYPE: 1 }, { target_file: '${DIR}/sums.ktr' });
    expect(readFileSync(path.join(folder, 'sums.ktr'), 'utf8')).toMatch(/<info>\s*<name>sums</);
  });
});
