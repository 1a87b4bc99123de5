import { defineStep } from '../../sdk/index.js';
import { nullRow } from '../../values/layout.js';

export default defineStep({
  type: 'DetectEmptyStream',
  name: 'Detect empty stream',
  kind: 'aggregate',
  summary: 'Puts out one row of nulls if no row comes, and otherwise nothing.',
  settings: {},
  // Its row has the input's fields, but none of their values.
  flow: () => ({ keeps: [] }),
  keepsLazy: true,
  create: ({ input, step }) => ({
    batch: () => undefined,
    end() {
      if (!step.counters.read) step.put(nullRow(input.size));
    },
  }),
});
