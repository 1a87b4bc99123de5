import { defineStep, readsParentRows } from '../../sdk/index.js';
import { layoutOfPassed, passedFields, rowsAs } from '../shared/result-rows.js';

export default defineStep({
  type: 'RowsFromResult',
  name: 'Get rows from result',
  kind: 'source',
  summary: 'Outputs the result rows that the transformation was started with.',
  settings: {
    fields: {
      ...passedFields,
      about: 'These fields are used only if there are no result rows. Otherwise the rows keep their own fields.',
    },
  },
  flow: () => ({ keeps: [] }),
  effects: () => [readsParentRows],
  start({ step }) {
    const [first, ...others] = new Set(step.run.previous.rows.map(({ layout }) => layout));
    if (first) step.announce(others.every((other) => other.matches(first)) ? first : first.materialized());
  },
  layout: ({ settings: { fields } }) => (fields.length ? layoutOfPassed(fields) : undefined),
  create: ({ output, step }) => ({
    run() {
      const { rows } = step.run.previous;
      step.announce(output);
      step.counters.read += rows.length;
      return step.send(rowsAs(output, rows));
    },
  }),
});
