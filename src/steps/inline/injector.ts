import { defineStep } from '../../sdk/index.js';
import { injectedRows } from '../shared/injected-rows.js';

export default defineStep({
  type: 'Injector',
  name: 'Injector',
  summary: 'Passes on the rows that a Single threader or a Metadata injection step streams in.',
  ...injectedRows,
});
