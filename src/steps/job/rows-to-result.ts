import { defineStep, type ResultRow } from '../../sdk/index.js';

export default defineStep({
  type: 'RowsToResult',
  name: 'Copy rows to result',
  kind: 'transform',
  summary: 'Keeps its rows, in memory, for the next job entry or for the step that runs this transformation.',
  traits: ['has independent copies'],
  settings: {},
  flow: () => ({ gives: 'result rows', decides: [], reads: 'all' }),
  keepsLazy: true,
  create({ input: layout, step: { run } }) {
    const kept: ResultRow[] = [];
    return {
      row(row) {
        kept.push({ layout, row: row.slice() });
        return row;
      },
      end() {
        run.result.rows = run.result.rows.concat(kept);
        run.setsResultRows = true;
      },
    };
  },
});
