import { defineEntry, integer } from '../../sdk/index.js';
import { countRows, rowCountEffects, rowCountSettings, verifyRowCount } from '../shared/database/row-count.js';

export default defineEntry({
  type: 'EVAL_TABLE_CONTENT',
  name: 'Evaluate rows number in a table',
  role: 'condition',
  summary: 'Tests the number of rows in a table or in the result of a query.',
  settings: {
    ...rowCountSettings,
    limit: integer('limit', {
      label: 'Limit',
      default: 0,
      about: 'The number that the count of rows is compared with.',
    }),
  },
  effects: rowCountEffects,
  verify: verifyRowCount,
  async run(context) {
    const { result, variables } = context;
    const { count, isMet, rows } = await countRows(context);
    result.rows = [...result.rows, ...rows];
    result.counters.read = count;
    if (!isMet && variables.get('KETTLE_COMPATIBILITY_SET_ERROR_ON_SPECIFIC_JOB_ENTRIES')?.toUpperCase() === 'Y')
      result.counters.errors = 1;
    return isMet;
  },
});
