import type { Definition } from '../project/workspace.js';
import { UnsupportedError } from '../values/errors.js';
import type { Failure, Result } from './result.js';
import type { ChildOptions, Job, Transformation } from './run.js';

/** What a parent takes from a run that has ended. */
export interface RunEnd {
  result: Result;
  setsResultRows: boolean;
  failure: Failure | undefined;
}

/** Other machines that can take parts of this process's run. */
export interface Workers {
  /** Whether they take the children of entries that name a server, are on a parallel branch, or run for each row. */
  takes(part: 'servers' | 'branches' | 'rows'): boolean;
  /** It has read `options` by the time it returns. A worker's failure is the child's. */
  runChild(parent: Job, definition: Definition, options: ChildOptions): Promise<RunEnd>;
  /** Runs each partition on its own, or gives undefined if the transformation is to run here. */
  runPartitions(run: Transformation): Promise<RunEnd | undefined>;
}

/** `workers` is set only in the process of a run that came from a queue. */
export const cluster: { workers?: Workers } = {};

/** Refuses something that would run if there were a queue. */
export class NeedsQueueError extends UnsupportedError {}
