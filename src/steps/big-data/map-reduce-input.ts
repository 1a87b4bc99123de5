import { defineStep } from '../../sdk/index.js';
import { injectedRows } from '../shared/injected-rows.js';

export default defineStep({
  type: 'HadoopEnterPlugin',
  name: 'MapReduce input',
  summary:
    'Passes on the keys and values that a test or a parent streams in, so that a mapper or reducer runs without Hadoop.',
  ...injectedRows,
});
