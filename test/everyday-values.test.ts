// The generated reader of everyday values must give what the general way gives: the same rows and files, or the same error.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { contentOf, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';
import { csvInput, textInput, textOutput } from './support/text.js';

const days = ['2021-03-14', '2021-11-07', '2024-02-29', '2014-02-28', '1599-12-31', '1900-01-01'];
const times = ['00:00:00', '01:30:00', '02:30:00', '23:59:59'];
const moments = days.flatMap((day) => times.map((time) => `${day} ${time}`));
const numbers = ['0', '7', '-7', '-0', '007', '123456789', '1234567890', '-999999999', '12345678901234567890'];
const fractions = [
  ...numbers,
  '1.5',
  '1.50',
  '0.50',
  '0.00',
  '1234.25',
  '-0.0',
  '5.',
  '.5',
  '0.123456789',
  '12345.6789',
  '1,234.50',
];
const odd = ['', ' ', '-', '.', '1x', ' 1', '"1"', '""', '2023-02-29', '2021-03-14 24:00:00', '\t', 'é'];

const columns = fc.constantFrom(
  {
    field: { type: 'String' },
    texts: ['a', 'ab cd', 'abcdefghijklmnopq', ' a ', '汉字', 'aé', '"a;b"', '"a""\nb"', 'a"b', 'a,b', '😀'],
  },
  {
    field: { type: 'String', trim_type: 'both', ifnull: 'none' },
    texts: ['a', ' a', 'abcd ', '  ', '\u3000汉', 'é\u2003', '\u3000'],
  },
  { field: { type: 'String', length: 3 }, texts: ['a', 'abc', 'abcde'] },
  { field: { type: 'Integer', format: '#' }, texts: numbers },
  { field: { type: 'Integer', nullif: '7' }, texts: numbers },
  { field: { type: 'Number', format: '#,##0.00' }, texts: fractions },
  { field: { type: 'Number', format: '0.00' }, texts: fractions },
  { field: { type: 'Number', format: '#.0#' }, texts: fractions },
  { field: { type: 'Number', decimal: ',', group: '.' }, texts: ['1,5', '-20', '3,'] },
  { field: { type: 'BigNumber', format: '#,##0.##' }, texts: fractions },
  { field: { type: 'Date', format: 'yyyy-MM-dd' }, texts: days },
  { field: { type: 'Date', format: 'yyyyMMdd' }, texts: days.map((day) => day.replaceAll('-', '')) },
  { field: { type: 'Date', format: 'yyyy-MM-dd HH:mm:ss' }, texts: moments },
  {
    field: { type: 'Timestamp', format: 'yyyy-MM-dd HH:mm:ss.SSSSSS' },
    texts: moments.flatMap((at) => [`${at}.123000`, `${at}.123456`]),
  },
  {
    field: { type: 'Date', format: 'dd/MM/yyyy HH:mm' },
    texts: ['14/03/2021 02:30', '31/12/2020 23:59', '31/12/2020 23:60', '31/12/2020 23-59', '31/12/2020 2a:00'],
  },
  { field: { type: 'Boolean' }, texts: ['Y', 'N'] },
);

const tables = fc.array(columns, { minLength: 1, maxLength: 20, size: 'max' }).chain((chosen) => {
  const cell = ({ texts }) =>
    fc.oneof(
      { weight: 60, arbitrary: fc.constantFrom(...texts, '') },
      {
        weight: 10,
        arbitrary: fc.constantFrom(...texts.filter((text) => !text.includes('"')), '').map((text) => `"${text}"`),
      },
      { weight: 1, arbitrary: fc.constantFrom(...odd) },
    );
  const line = fc.tuple(fc.tuple(...chosen.map(cell)), fc.constantFrom(0, 0, 0, 0, 0, -1, 1));
  return fc.tuple(fc.constant(chosen), fc.array(line, { minLength: 10, maxLength: 30 }));
});

const readers = {
  'CSV input': (more) => csvInput([], more),
  'CSV input that joins lines': (more) => csvInput([], { ...more, newline_possible: true }),
  'Text file input': (more) =>
    textInput([], {
      ...more,
      noempty: true,
      rownum: true,
      rownum_field: 'n',
      error_ignored: true,
      error_count_field: 'bad',
    }),
};

const fieldsOf = (chosen) => chosen.map((each, i) => ({ name: `f${i}`, ...each.field }));

function fileOf(fields, lines, end = '\n') {
  const fit = (cells, more) => (more < 0 ? cells.slice(0, -1) : [...cells, ...Array(more).fill('x')]);
  const content = [fields.map(({ name }) => name), ...lines.map(([cells, more]) => fit(cells, more))];
  return content.map((cells) => cells.join(';')).join(end);
}

test.each(Object.keys(readers))('%s reads everyday values as it reads any other', async (reader) => {
  const ends = fc.constantFrom('\n', '\r\n');
  const property = fc.asyncProperty(tables, ends, fc.boolean(), async ([chosen, lines], end, isReversed) => {
    const field = fieldsOf(chosen);
    const folder = scratch({ 'in.txt': fileOf(field, lines, end) });
    const fields = { field: isReversed && reader !== 'Text file input' ? field.toReversed() : field };
    const source = ktr([readers[reader]({ fields }), { name: 'bad', type: 'Dummy' }], {
      step_error_handling: { error: { source_step: 'read', target_step: 'bad', is_enabled: true } },
    });

    // The code is generated after as many records as a batch has, up to some hundreds.
    const outcomes = [];
    for (const batchRows of ['1', '1000']) {
      const properties = { SAMOVAR_BATCH_ROWS: batchRows, 'user.timezone': 'America/New_York' };
      const { ok, rows, rejected, counters } = await run(source, { folder, properties });
      outcomes.push({ ok, rows, rejected, counters });
    }
    expect(outcomes[0]).toEqual(outcomes[1]);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

const middles = [
  { type: 'Dummy' },
  { type: 'SortRows', fields: { field: { name: 'f0', ascending: true } } },
  { type: 'BlockingStep', pass_all_rows: true },
  { type: 'SelectValues', fields: { field: { name: 'f0', rename: 'F0', length: 2 }, select_unspecified: true } },
  { type: 'Constant', fields: { field: { name: 'f0', type: 'String', nullif: 'same' } } },
  { type: 'Unique', fields: { field: { name: 'f0' } } },
  { type: 'NullIf', fields: { field: { name: 'f0', value: '7' } } },
];

const dialects = fc.record({
  separator: fc.constantFrom(';', ',', '||'),
  enclosure: fc.constantFrom('"', ''),
  enclosure_forced: fc.boolean(),
  enclosure_fix_disabled: fc.boolean(),
  file: fc.record({ fast_dump: fc.constantFrom(false, false, true) }),
});

const otherMasks = {
  Integer: ['0', '00', '#,##0', '0.0'],
  Number: ['0.00', '#.##', '#.00', '#,##0.0#', '#', '0.0E0', '0.', '0.00%'],
  BigNumber: ['0.00', '#.0#'],
  Date: ['yyyy-MM-dd', 'yyyy/MM/dd'],
};

test.each(['CSV input', 'Text file input'])(
  'the texts that %s leaves to a writer are those of their values',
  async (reader) => {
    const chains = fc.array(fc.constantFrom(...middles), { maxLength: 2 });
    const masks = fc.option(fc.infiniteStream(fc.nat(9)));
    const property = fc.asyncProperty(
      tables,
      fc.boolean(),
      chains,
      dialects,
      masks,
      async ([chosen, lines], isLazy, between, dialect, choices) => {
        const field = fieldsOf(chosen);
        const listed =
          choices && field.map(({ name, type }) => ({ name, format: otherMasks[type]?.[choices.next().value] }));
        const steps = [
          readers[reader]({ fields: { field }, lazy_conversion: isLazy }),
          ...between.map((step, i) => ({ name: `step ${i}`, ...step })),
          textOutput({ ...dialect, fields: { field: listed ?? [] } }),
        ];
        const source = ktr([...steps, { name: 'bad', type: 'Dummy' }], {
          hops: [...steps.slice(1).map(({ name }, i) => [steps[i].name, name]), ['read', 'bad']],
          step_error_handling: { error: { source_step: 'read', target_step: 'bad', is_enabled: true } },
        });

        // Only the reader of a parallel segment leaves any.
        const outcomes = [];
        for (const threads of [{ SAMOVAR_THREADS: '1' }, { SAMOVAR_FORCE_THREADS: 'Y' }]) {
          const properties = { ...threads, SAMOVAR_BATCH_ROWS: '1', 'user.timezone': 'America/New_York' };
          const folder = scratch({ 'in.txt': fileOf(field, lines) });
          const { ok } = await run(source, { folder, properties, watch: false });
          outcomes.push(ok && contentOf(folder, 'out.txt'));
        }
        expect(outcomes[1]).toBe(outcomes[0]);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
  },
);
