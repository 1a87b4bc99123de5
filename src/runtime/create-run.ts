import type { Definition } from '../project/workspace.js';
import type { Run } from '../sdk/run.js';
import { JobRun } from './job-run.js';
import type { RunOptions } from './runtime.js';
import { TransformationRun } from './transformation-run.js';

export const createRun = (definition: Definition, options: RunOptions): Run =>
  definition.kind === 'job' ? new JobRun(definition, options) : new TransformationRun(definition, options);
