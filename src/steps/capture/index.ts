import type { Registry } from '../../engine/catalog.js';
import type { StepDefinition } from '../../engine/define-step.js';

export default {
  MySQLChangeInput: () => import('./mysql-change-input.js'),
  PostgreSQLChangeInput: () => import('./postgresql-change-input.js'),
} satisfies Registry<StepDefinition>;
