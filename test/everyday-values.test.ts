// The generated reader of everyday values must give what the general way gives: the same rows, or the same error.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ktr, scratch } from './support/files.js';
import { run } from './support/run.js';
import { csvInput, textInput } from './support/text.js';

const days = ['2021-03-14', '2021-11-07', '2024-02-29', '2014-02-28', '1599-12-31', '1900-01-01'];
const times = ['00:00:00', '01:30:00', '02:30:00', '23:59:59'];
const moments = days.flatMap((day) => times.map((time) => `${day} ${time}`));
const numbers = ['0', '7', '-7', '-0', '007', '123456789', '1234567890', '-999999999', '12345678901234567890'];
const fractions = [...numbers, '1.5', '-0.0', '5.', '.5', '0.123456789', '12345.6789', '1,234.50'];
const odd = ['', ' ', '-', '.', '1x', ' 1', '"1"', '""', '2023-02-29', '2021-03-14 24:00:00', '\t', 'é'];

const columns = fc.constantFrom(
  {
    field: { type: 'String' },
    texts: ['a', 'ab cd', 'abcdefghijklmnopq', ' a ', '汉字', 'aé', '"a;b"', '"a""\nb"', 'a"b'],
  },
  { field: { type: 'String', trim_type: 'both', ifnull: 'none' }, texts: ['a', ' a', 'abcd ', '  '] },
  { field: { type: 'Integer', format: '#' }, texts: numbers },
  { field: { type: 'Integer', nullif: '7' }, texts: numbers },
  { field: { type: 'Number', format: '#,##0.00' }, texts: fractions },
  { field: { type: 'Number', decimal: ',', group: '.' }, texts: ['1,5', '-20', '3,'] },
  { field: { type: 'BigNumber', format: '#,##0.##' }, texts: fractions },
  { field: { type: 'Date', format: 'yyyy-MM-dd' }, texts: days },
  { field: { type: 'Date', format: 'yyyyMMdd' }, texts: days.map((day) => day.replaceAll('-', '')) },
  { field: { type: 'Date', format: 'yyyy-MM-dd HH:mm:ss' }, texts: moments },
  {
    field: { type: 'Timestamp', format: 'yyyy-MM-dd HH:mm:ss.SSSSSS' },
    texts: moments.flatMap((at) => [`${at}.123000`, `${at}.123456`]),
  },
  { field: { type: 'Boolean' }, texts: ['Y', 'N'] },
);

const tables = fc.array(columns, { minLength: 1, maxLength: 20, size: 'max' }).chain((chosen) => {
  const cell = ({ texts }) =>
    fc.oneof(
      { weight: 60, arbitrary: fc.constantFrom(...texts, '') },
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

test.each(Object.keys(readers))('%s reads everyday values as it reads any other', async (reader) => {
  const ends = fc.constantFrom('\n', '\r\n');
  const property = fc.asyncProperty(tables, ends, fc.boolean(), async ([chosen, lines], end, isReversed) => {
    const field = chosen.map((each, i) => ({ name: `f${i}`, ...each.field }));
    const fit = (cells, more) => (more < 0 ? cells.slice(0, -1) : [...cells, ...Array(more).fill('x')]);
    const content = [field.map(({ name }) => name), ...lines.map(([cells, more]) => fit(cells, more))];
    const folder = scratch({ 'in.txt': content.map((cells) => cells.join(';')).join(end) });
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
