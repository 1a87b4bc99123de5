import type { Registry } from '../../engine/catalog.js';
import type { StepDefinition } from '../../engine/define-step.js';

export default {
  CsvInput: () => import('./csv-input.js'),
  OldTextFileInput: () => import('./old-text-file-input.js'),
  TextFileInput: () => import('./text-file-input.js'),
  TextFileOutput: () => import('./text-file-output.js'),
  TextFileOutputLegacy: () => import('./text-file-output-legacy.js'),
} satisfies Registry<StepDefinition>;
