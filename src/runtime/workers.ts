import { UnsupportedError } from '../values/errors.js';
import type { Definition } from '../project/workspace.js';
import type { ChildOptions } from './child-run.js';
import type { Run } from './execution.js';
import type { JobRun } from './job-run.js';
import type { Result } from '../sdk/result.js';
import type { TransformationRun } from './transformation-run.js';

/** What a parent takes from a run that has ended. */
export interface RunEnd {
  result: Result;
  setsResultRows: boolean;
  failure: Run['failure'];
}

/** Other machines that can take parts of this process's run. */
export interface Workers {
  /** Whether they take the children of entries that name a server, are on a parallel branch, or run for each row. */
  takes(part: 'servers' | 'branches' | 'rows'): boolean;
  /** It has read `options` by the time it returns. A worker's failure is the child's. */
  runChild(parent: JobRun, definition: Definition, options: ChildOptions): Promise<RunEnd>;
  /** Runs each partition on its own, or gives undefined if the transformation is to run here. */
  runPartitions(run: TransformationRun): Promise<RunEnd> | undefined;
}

/** Set only in the process of a run that came from a queue. */
export const cluster: { workers?: Workers } = {};

/** The refusal of something that runs once there is a queue. */
export class NeedsQueueError extends UnsupportedError {}
