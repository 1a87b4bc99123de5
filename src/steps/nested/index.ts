import type { Registry } from '../../engine/catalog.js';
import type { StepDefinition } from '../../engine/define-step.js';

export default {
  Injector: () => import('./injector.js'),
  JobExecutor: () => import('./job-executor.js'),
  Mapping: () => import('./mapping.js'),
  MappingInput: () => import('./mapping-input.js'),
  MappingOutput: () => import('./mapping-output.js'),
  MetaInject: () => import('./meta-inject.js'),
  SimpleMapping: () => import('./simple-mapping.js'),
  SingleThreader: () => import('./single-threader.js'),
  StepsMetrics: () => import('./steps-metrics.js'),
  TransExecutor: () => import('./transformation-executor.js'),
} satisfies Registry<StepDefinition>;
