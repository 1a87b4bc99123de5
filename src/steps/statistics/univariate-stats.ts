import type { Storage } from '../../io/spill/budget.js';
import { defineStep, fieldName, flag, list, text, type SettingsOf } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { formatter } from '../../values/format.js';
import { Layout } from '../../values/layout.js';
import { isNumericType, ValueError } from '../../values/value.js';
import type { Aggregator } from '../shared/grouping/accumulators.js';
import { ranked } from '../shared/grouping/aggregators.js';
import { storageOf } from '../shared/rows/storage.js';

const lineSettings = {
  source: fieldName('source_field_name', { label: 'Input field' }),
  N: flag('N', { label: 'N', about: 'Counts the values that are not null.', default: true }),
  mean: flag('mean', { label: 'Mean', default: true }),
  stdDev: flag('stdDev', { label: 'Std dev', default: true }),
  min: flag('min', { label: 'Min', default: true }),
  max: flag('max', { label: 'Max', default: true }),
  median: flag('median', { label: 'Median', default: true }),
  percentile: text('percentile', {
    label: 'Percentile',
    about: 'A fraction from 0 to 1. A negative one asks for no percentile.',
    expects: { form: /^[+-]?\d*\.?\d+(e-?\d+)?$/i, what: 'a number', otherwise: 'empty' },
  }),
  interpolates: flag('interpolate', { label: 'Interpolate percentile', default: true }),
};
type Line = SettingsOf<typeof lineSettings>;

const basicsOf = (line: Line): ('N' | 'mean' | 'stdDev' | 'min' | 'max')[] =>
  (['N', 'mean', 'stdDev', 'min', 'max'] as const).filter((name) => line[name]);

function percentilesOf({ median, percentile }: Line): { label: string; share: number }[] {
  const share = Number(percentile || -1);
  const percent = formatter(field('percent', 'Number', { mask: '#,##0.##' }))(100 * share);
  return [
    ...(median ? [{ label: 'median', share: 0.5 }] : []),
    ...(share >= 0 ? [{ label: `${percent}th percentile`, share }] : []),
  ];
}

const resultNames = (line: Line): string[] =>
  [...basicsOf(line), ...percentilesOf(line).map(({ label }) => label)].map((label) => `${line.source}(${label})`);

/** The rank of a percentile among the sorted values. Without interpolation, one that falls exactly between two values gives their mean. */
function rank(share: number, count: number, interpolates: boolean): number {
  if (interpolates) return share * (count + 1);
  return Number.isInteger(share * count) ? share * count + 0.5 : Math.ceil(share * count);
}

class Statistics {
  N = 0;
  min = NaN;
  max = NaN;
  #sum = 0;
  #squares = 0;
  readonly #percentiles: Aggregator[];

  constructor(
    private readonly line: Line,
    storage: Storage,
  ) {
    this.#percentiles = percentilesOf(line).map(({ share }) =>
      ranked((count) => rank(share, count, line.interpolates), storage, NaN),
    );
  }

  get mean(): number {
    return this.#sum / this.N;
  }

  get stdDev(): number {
    if (this.N === 1) return Infinity;
    return Math.sqrt(Math.max(0, (this.#squares - this.#sum ** 2 / this.N) / (this.N - 1)));
  }

  add(value: number | null): void {
    if (value === null) return;
    if (this.N === 0) {
      this.min = value;
      this.max = value;
    }
    this.N++;
    if (value < this.min) this.min = value;
    if (value > this.max) this.max = value;
    this.#sum += value;
    this.#squares += value * value;
    for (const percentile of this.#percentiles) percentile.add(0, value);
  }

  results(): number[] {
    return [
      ...basicsOf(this.line).map((name) => this[name]),
      ...this.#percentiles.map((each) => each.result(0) as number),
    ];
  }
}

export default defineStep({
  type: 'UnivariateStats',
  name: 'Univariate statistics',
  kind: 'aggregate',
  summary: 'Outputs one row of statistics of numeric fields.',
  differences: [
    'The maximum is correct when no value is positive. Kettle then gives 4.9E-324.',
    'The minimum, maximum and percentiles of no values are NaN. Kettle gives 1.8E308 or 4.9E-324, or fails.',
  ],
  settings: { lines: list('univariate_stats', lineSettings, { label: 'Input fields and derived stats' }) },
  flow: ({ lines }) => ({
    keeps: [],
    makes: lines.flatMap((line) => resultNames(line).map((name) => ({ name, from: [line.source] }))),
  }),
  layout: ({ settings }) =>
    Layout.empty.add(...settings.lines.flatMap(resultNames).map((name) => field(name, 'Number'))),
  create({ settings, input, step }) {
    const storage = storageOf(step);
    const parts = settings.lines.map((line) => {
      const column = input.find(line.source);
      if (!isNumericType(column.field.type)) throw new ValueError(`The field "${line.source}" is not numeric.`);
      return { read: column.readerAs('Number'), statistics: new Statistics(line, storage) };
    });
    return {
      row(row) {
        for (const { read, statistics } of parts) statistics.add(read(row));
      },
      end: () => step.put(parts.flatMap(({ statistics }) => statistics.results())),
    };
  },
});
