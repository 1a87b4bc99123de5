import { defineStep, fromSettings } from '../../sdk/index.js';

export default defineStep({
  type: 'Dummy',
  name: 'Dummy (do nothing)',
  kind: 'map',
  summary: 'Passes rows on unchanged.',
  traits: ['has independent copies'],
  settings: {},
  flow: fromSettings,
  keepsLazy: true,
  takesAnyLayout: true,
  stateless: () => (row) => row,
});
