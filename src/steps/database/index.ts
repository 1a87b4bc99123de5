import type { Registry } from '../../engine/catalog.js';
import type { StepDefinition } from '../../engine/define-step.js';

export default {
  ExecSQL: () => import('./exec-sql.js'),
  TableInput: () => import('./table-input.js'),
  TableOutput: () => import('./table-output.js'),
} satisfies Registry<StepDefinition>;
