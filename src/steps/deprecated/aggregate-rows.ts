import { choice, defineStep, fieldName, list, text } from '../../sdk/index.js';
import { retyped } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { Measure } from '../shared/grouping/measure.js';
import { storageOf } from '../shared/rows/storage.js';

/** Maps this step's aggregate types to those of the grouping steps. */
const CODES = {
  'NONE(=first value)': 'FIRST',
  SUM: 'SUM',
  AVERAGE: 'AVERAGE',
  COUNT: 'COUNT_ALL',
  MIN: 'MIN',
  MAX: 'MAX',
  FIRST: 'FIRST',
  LAST: 'LAST',
  // Despite its name, it skips nulls in Kettle.
  'FIRST INCLUDING NULL': 'FIRST',
  'LAST INCLUDING NULL': 'LAST_INCL_NULL',
} as const;

export default defineStep({
  type: 'AggregateRows',
  name: 'Aggregate rows',
  kind: 'aggregate',
  summary: 'Outputs one row of aggregates over all rows.',
  differences: [
    'MIN gives the minimum and MAX the maximum. Kettle swaps them.',
    'An empty input gives one row, and the average of only nulls is null. Kettle fails in both cases.',
  ],
  settings: {
    lines: list(
      'fields/field',
      {
        subject: fieldName('name', { label: 'Name' }),
        name: text('rename', { label: 'New name', names: 'new field' }),
        type: choice('type', Object.keys(CODES) as (keyof typeof CODES)[], {
          label: 'Aggr Type',
          otherwise: 'NONE(=first value)',
        }),
      },
      { label: 'Fields', getFields: { from: 'input', name: ['name', 'rename'], sets: { type: 'SUM' } } },
    ),
  },
  flow: ({ lines }) => ({
    keeps: [],
    makes: lines.map(({ name, subject }) => ({ name: name || subject, from: [subject] })),
  }),
  keepsLazy: true,
  layout: ({ settings, input }) =>
    Layout.empty.add(
      ...settings.lines.map(({ subject, name, type }) => {
        const source = { ...input.find(subject).field, name: name || subject };
        const isNumber = type === 'SUM' || type === 'AVERAGE' || type === 'COUNT';
        return isNumber ? { ...retyped(source, 'Number'), length: -1, precision: -1 } : source;
      }),
    ),
  create({ settings, input, variables, step }) {
    const storage = storageOf(step);
    const parts = settings.lines.map((line) => {
      const measure = new Measure({ ...line, code: CODES[line.type], argument: '' }, input, {
        sumsNumbers: true,
        keepsLazy: true,
      });
      return { read: measure.read, aggregator: measure.createAggregator(storage, variables, true) };
    });
    return {
      row(row) {
        for (const { read, aggregator } of parts) aggregator.add(0, read(row));
      },
      end: () => step.put(parts.map(({ aggregator }) => aggregator.result(0))),
    };
  },
});
