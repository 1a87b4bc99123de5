// Whatever a parallel segment does must be what one thread does: the same files, counters and failure.
import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { threadsFor } from '../src/io/tuning.js';
import { contentOf, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';
import { csvInput, textInput, textOutput } from './support/text.js';

const ALONE = { SAMOVAR_THREADS: '1' };
const threaded = (bytes) => ({ SAMOVAR_FORCE_THREADS: 'Y', SAMOVAR_CHUNK_BYTES: String(bytes) });

const writer = (name, more = {}) => textOutput({ name, file: { name: `\${DIR}/${name}.out` }, ...more });
const sequence = (valuename, more = {}) => ({
  type: 'Sequence',
  valuename,
  use_counter: true,
  start_at: 5,
  increment_by: 3,
  max_value: 50,
  ...more,
});
const filter = {
  type: 'FilterRows',
  compare: { condition: { leftvalue: 'word', function: '<>', value: { type: 'String', text: 'b' } } },
};
const unique = { type: 'Unique', fields: { field: { name: 'word' } } };
const upper = { type: 'StringOperations', fields: { field: { in_stream_name: 'word', lower_upper: 'upper' } } };
const convert = { type: 'SelectValues', fields: { meta: { name: 'amount', type: 'BigNumber' } } };
const json = (repeat) => ({
  type: 'JsonInput',
  IsInFields: true,
  valueField: 'json',
  ignoreMissingPath: true,
  includeNulls: true,
  fields: { field: { name: 'v', path: '$.list[*].v', type: 'Integer', repeat } },
});

const child = (...steps) =>
  ktr([
    { name: 'in', type: 'MappingInput' },
    ...steps.map((step, i) => ({ name: `s${i}`, ...step })),
    { name: 'out', type: 'MappingOutput' },
  ]);
const mapping = (type, file, connector = []) => ({
  type,
  specification_method: 'filename',
  filename: `\${DIR}/${file}.ktr`,
  mappings: {
    input: { mapping: { main_path: true, rename_on_output: true, connector } },
    output: { mapping: { main_path: true } },
    parameters: { inherit_all_vars: true },
  },
});
const children = {
  'plain.ktr': child(upper, filter),
  'renamed.ktr': child({
    type: 'StringOperations',
    fields: { field: { in_stream_name: 'inner', out_stream_name: 'made' } },
  }),
  'stateful.ktr': child(sequence('inside'), unique, upper),
  'nested.ktr': child(mapping('SimpleMapping', 'plain')),
};

const middles = [
  sequence('n'),
  sequence('m', { increment_by: -2, max_value: -9 }),
  filter,
  unique,
  upper,
  json(true),
  json(false),
  { type: 'SplitFieldToRows3', splitfield: 'word', delimiter: ' ', newfield: 'part' },
  { type: 'SortRows', fields: { field: { name: 'word', ascending: true } } },
  mapping('SimpleMapping', 'plain'),
  mapping('Mapping', 'plain'),
  mapping('SimpleMapping', 'renamed', [{ parent: 'word', child: 'inner' }]),
  mapping('SimpleMapping', 'stateful'),
  mapping('Mapping', 'nested'),
];

const fields = ['id:Integer', 'word', 'amount', 'json'];
const readers = [
  csvInput(fields, { filename: '${DIR}/in0.txt' }),
  csvInput(fields, { filename: '${DIR}/in0.txt', rownum_field: 'line', lazy_conversion: true }),
  textInput(fields, {
    noempty: true,
    include: true,
    include_field: 'file',
    shortFileFieldName: 'short',
    file: { name: '${DIR}', filemask: 'in.*' },
  }),
];

const rarely = (odd, usual) => fc.oneof({ weight: 1, arbitrary: odd }, { weight: 25, arbitrary: usual });
const line = fc
  .tuple(
    rarely(fc.constant('"two\nlines"'), fc.constantFrom('a', 'b', 'c d', '汉')),
    rarely(fc.constant('n/a'), fc.constantFrom('1.5', '', '20')),
    fc.array(
      rarely(
        fc.constant('{}'),
        fc.nat(9).map((v) => `{v:${v}}`),
      ),
      { maxLength: 2 },
    ),
    rarely(fc.constant('\n'), fc.constant('')),
  )
  .map(([word, amount, list, gap]) => `${word};${amount};{list:[${list.join()}]}${gap}`);
const fileOf = (lines) => ['id;word;amount;json', ...lines.map((each, i) => `${i};${each}`)].join('\n');
const inputs = fc.array(fc.array(line, { maxLength: 90, size: 'max' }).map(fileOf), { minLength: 1, maxLength: 5 });

/** What a run has left, and the names of the steps that have worked in a segment. */
async function outcomeOf(source, files, properties) {
  const folder = scratch(files);
  const steps = [];
  const observers = [{ runStarted: (started) => steps.push(...started.steps) }];
  const { ok, log } = await run(source, { folder, properties, watch: false, observers });
  const written = readdirSync(folder).filter((name) => name.endsWith('.out'));
  const neutral = (text) => text?.replaceAll(folder, '');
  return {
    seen: {
      failure: neutral(/ERROR.*?: (.*)/.exec(log)?.[1]),
      files: written.map((name) => neutral(contentOf(folder, name))),
      counters: ok && steps.map(({ name, counters }) => `${name} ${JSON.stringify(counters)}`).sort(),
    },
    inSegments: steps.filter(({ segmentMillis }) => segmentMillis > 0).map(({ name }) => name),
  };
}

async function expectSame(source, files, chunkBytes) {
  const alone = await outcomeOf(source, files, ALONE);
  const together = await outcomeOf(source, files, threaded(chunkBytes));
  expect(together.seen).toEqual(alone.seen);
  return { ...together.seen, inSegments: together.inSegments };
}

function transformation(reader, middle, limits, columns) {
  const main = [reader, ...middle.map((step, i) => ({ name: `m${i}`, ...step }))];
  const last = writer('write', columns ? { fields: { field: columns.map((name) => ({ name })) } } : {});
  if (!limits) return ktr([...main, last]);
  const steps = [...main, { name: 'convert', ...convert }, last];
  const error = {
    source_step: 'convert',
    target_step: 'bad',
    is_enabled: true,
    descriptions_valuename: 'why',
    ...limits,
  };
  return ktr([...steps, writer('bad')], {
    hops: [...steps.slice(1).map((step, i) => [steps[i].name, step.name]), ['convert', 'bad']],
    step_error_handling: { error },
  });
}

test('any chain of steps gives the same with threads as without', async () => {
  const property = fc.asyncProperty(
    fc.constantFrom(...readers),
    fc.uniqueArray(fc.constantFrom(...middles), { maxLength: 3 }),
    fc.constantFrom(undefined, {}, { max_errors: 3 }, { max_pct_errors: 4, min_pct_rows: 30 }),
    fc.constantFrom(undefined, ['id'], ['word']),
    inputs,
    fc.integer({ min: 40, max: 2000 }),
    async (reader, middle, limits, columns, texts, chunkBytes) => {
      const files = { ...children, ...Object.fromEntries(texts.map((text, i) => [`in${i}.txt`, text])) };
      await expectSame(transformation(reader, middle, limits, columns), files, chunkBytes);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 120 });
});

const manyLines = fileOf(Array.from({ length: 600 }, (_, i) => `a;${i % 7 ? i : 'n/a'};{list:[{v:${i}}]}`));

test.each([
  ['a counter', sequence('n'), ['read', 'm0', 'convert', 'write']],
  ['JSON that repeats values', json(true), ['read', 'm0', 'convert', 'write']],
  ['a mapping', mapping('Mapping', 'nested'), ['read', 'm0', 'in', 's0', 's1', 'out', 'convert', 'write']],
  ['a step with state', unique, ['read']],
])('a segment goes as far as it can with %s and rejected rows', async (_, step, names) => {
  const files = { ...children, 'in0.txt': manyLines };
  const { failure, inSegments } = await expectSame(transformation(readers[0], [step], {}), files, 200);
  expect(failure).toBeUndefined();
  expect(new Set(inSegments.filter((name) => !name.includes('(')))).toEqual(new Set(names));
});

test('an error in one of many small files names that file, and comes before that of a later one', async () => {
  const good = fileOf(['a;1;{}']);
  const files = { 'in0.txt': good, 'in1.txt': `${good}\nx;a;1;{}`, 'in2.txt': good, 'in3.txt': 'PK\x03\x04' };
  const { failure } = await expectSame(transformation(readers[2], []), files, 5000);
  expect(failure).toMatch(/^\/in1.txt:3: .*"x"/);
});

test('the pieces of an XML file give the events of the whole', async () => {
  const { element } = fc.letrec((tie) => ({
    element: fc
      .tuple(
        fc.constantFrom('a', 'b', 'p:c', 'é'),
        fc.constantFrom('', ' x="1"', ' x="1" xmlns:p="u"', " y='>'", ' z="&amp;\n"', ' '),
        fc.array(fc.oneof({ maxDepth: 4 }, tie('text'), tie('element'), tie('element')), { maxLength: 6 }),
      )
      .map(([name, more, parts]) =>
        parts.length ? `<${name}${more}>${parts.join('')}</${name}>` : `<${name}${more}/>`,
      ),
    text: fc.constantFrom('t', ' ', '\r\n  ', '\n', '汉😀', '&lt;', '<!-- <a> -->', '<![CDATA[</a>]]>', '<?pi >?>'),
  }));
  const flags = ['DataTypeDescription', 'XmlElementID', 'XmlParentElementID', 'XmlPath', 'XmlDataName', 'XmlDataValue'];
  const source = (more) =>
    ktr([
      {
        name: 'read',
        type: 'XMLInputStream',
        filename: '${DIR}/in.xml',
        dataTypeDescriptionField: 'kind',
        xmlLocationLineField: 'line',
        xmlLocationColumnField: 'column',
        ...Object.fromEntries(flags.map((name) => [`include${name}Field`, true])),
        ...more,
      },
      writer('write'),
    ]);
  const places = { includeXmlLocationLineField: true, includeXmlLocationColumnField: true };
  const property = fc.asyncProperty(
    fc.array(element, { minLength: 8, maxLength: 20 }),
    fc.record({ enableTrim: fc.boolean(), enableNamespaces: fc.boolean() }),
    rarely(fc.constantFrom('<a x="1" x="2"/>', '</b>', '\x01'), fc.constant('')),
    async (elements, options, fault) => {
      const body = `<r>${elements.toSpliced(6, 0, fault).join('\n')}</r>\n`;
      const files = { 'in.xml': `<?xml version="1.0"?>\n${body}` };
      const { inSegments } = await expectSame(source(options), files, 50);
      expect(inSegments.length > 0 || fault !== '').toBe(true);

      // With an entity, the parser reads every element itself.
      const outcomes = [];
      for (const prolog of ['<!DOCTYPE r [<!ENTITY ee "">]>', '<!DOCTYPE r [<!-- nothing-->]>'])
        outcomes.push(
          (await outcomeOf(source({ ...options, ...places }), { 'in.xml': `${prolog}\n${body}` }, ALONE)).seen,
        );
      expect(outcomes[1]).toEqual(outcomes[0]);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 12 });
});

test('the default number of threads follows the cores, as far as the memory allows', () => {
  const gigabytes = (count) => count * 2 ** 30;
  expect([1, 2, 8, 64].map((cores) => threadsFor(cores, gigabytes(32)))).toEqual([1, 2, 8, 16]);
  expect([0.25, 1].map((size) => threadsFor(8, gigabytes(size)))).toEqual([2, 4]);
});

test('more workers are taken on while all are busy, and the rows keep their order', async () => {
  const files = { 'in0.txt': manyLines };
  const source = transformation(readers[1], [sequence('n')], {});
  const together = await outcomeOf(source, files, { ...threaded(60), SAMOVAR_THREADS: '5' });
  expect(together.seen).toEqual((await outcomeOf(source, files, ALONE)).seen);
});

test('the parts of an XML file give the rows, rejections and errors of the whole', async () => {
  const amounts = fc.array(rarely(fc.constant('n/a'), fc.constantFrom('1', '2.5', '')), {
    minLength: 5,
    maxLength: 40,
    size: 'max',
  });
  const field = [
    { name: 'amount', xpath: 'amount', type: 'Number' },
    { name: 'group', xpath: '../@id', type: 'String' },
    { name: 'title', xpath: '/r/title', type: 'String' },
  ].map((each) => ({ ...each, repeat: false }));
  const reader = {
    name: 'read',
    type: 'getXMLData',
    file: { name: '${DIR}/in.xml' },
    loopxpath: '/r/g/a',
    shortFileFieldName: 'file',
    fields: { field },
  };
  const rejecting = ktr([reader, writer('write'), writer('bad')], {
    hops: [
      ['read', 'write'],
      ['read', 'bad'],
    ],
    step_error_handling: {
      error: { source_step: 'read', target_step: 'bad', is_enabled: true, descriptions_valuename: 'why' },
    },
  });
  const sources = fc.constantFrom(rejecting, ktr([reader, writer('write')]));
  const property = fc.asyncProperty(
    fc.array(amounts, { minLength: 1, maxLength: 3 }),
    sources,
    async (groups, source) => {
      const itemsOf = (group) => group.map((amount) => `<a><amount>${amount}</amount></a>\n`).join('');
      const files = {
        'in.xml': `<r>${groups.map((group, i) => `<g id="${i}">${itemsOf(group)}</g>`).join('')}<title>t</title></r>`,
      };
      const together = await outcomeOf(source, files, { ...threaded(100), SAMOVAR_MEMORY_MB: '0' });
      expect(together.seen).toEqual((await outcomeOf(source, files, ALONE)).seen);
      expect(together.inSegments.includes('read') || together.seen.failure !== undefined).toBe(true);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 25 });
});
