import { defineStep } from '../../sdk/index.js';
import { nullRow } from '../../values/layout.js';

export default defineStep({
  type: 'DetectEmptyStream',
  name: 'Detect empty stream',
  kind: 'aggregate',
  summary: 'Outputs one row of nulls if its input is empty, and otherwise no rows.',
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
