import { keyOf } from '../../io/spill/records.js';
import { RowMap } from '../../io/spill/row-map.js';
import { defineStep, expanded, fromSettings } from '../../sdk/index.js';
import { ValueError, type Row } from '../../values/value.js';
import { columnsOf, counterField } from '../shared/rows/columns.js';
import { storageOf } from '../shared/rows/storage.js';
import { reservoirPlaces } from '../shared/sampling/reservoir.js';

function wholeNumber(text: string, what: string): number {
  if (!/^[+-]?\d+$/.test(text)) throw new ValueError(`The ${what} "${text}" is not a whole number.`);
  return Number(text);
}

export default defineStep({
  type: 'ReservoirSampling',
  name: 'Reservoir sampling',
  kind: 'aggregate',
  summary: 'Keeps a random sample of a given size. The same seed picks the same rows as in Kettle.',
  settings: {
    size: expanded('reservoir_sampling/sample_size', {
      label: 'Sample size (rows)',
      about: 'With 0, every row is passed on. With a negative size, none is.',
    }),
    seed: expanded('reservoir_sampling/seed', { label: 'Random seed' }),
  },
  flow: fromSettings,
  keepsLazy: true,
  create({ settings, step }) {
    const size = wholeNumber(settings.size, 'sample size');
    const nextPlace = reservoirPlaces(size, wholeNumber(settings.seed, 'seed'));
    if (size === 0) return { row: (row) => row };
    // Kettle stops at the first row.
    if (size < 0) {
      return {
        async run() {
          if (await step.input.hasRows()) step.counters.read = 1;
        },
      };
    }

    const sample = new RowMap(storageOf(step), keyOf(columnsOf([counterField('place')])));
    let seen = 0;

    function* sampled(): Generator<Row> {
      for (let place = 0; place < Math.min(size, seen); place++) yield sample.get([place]) as Row;
    }

    return {
      row(row) {
        const place = nextPlace();
        if (place !== undefined) sample.set([place], row);
        seen++;
      },
      end: () => step.send(sampled()),
    };
  },
});
