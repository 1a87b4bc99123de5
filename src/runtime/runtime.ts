import type { PlanningContext } from '../planner/context.js';
import type { Definition } from '../project/workspace.js';
import type { StepDefinition } from '../sdk/define-step.js';
import type { Permission } from '../sdk/effects.js';
import type { ChildOptions, Run, RunObserver } from '../sdk/run.js';

/** What a run shares with all the runs that it starts. */
export interface Runtime extends PlanningContext {
  observers: RunObserver[];
  /** Refuses streams of differing layouts into one step. */
  safeMode?: boolean;
  /** Whether the metrics log table gets rows, as with pan's -metrics. */
  gathersMetrics?: boolean;
  /** A scheduler keeps the Start timer of the top-level job, so that job neither waits nor repeats. */
  isScheduled?: boolean;
  /** A step that runs although it could write, such as a script, changes nothing outside its rows, as in a preview. */
  isDry?: boolean;
  /** Throws if the code in a step or entry may not use the network or other programs, as in a test. */
  requirePermission?(permission: Permission, name: string): void;
  /** Jobs and transformations start each other, so both are made through this. */
  createRun(definition: Definition, options: RunOptions): Run;
}

export interface RunOptions extends ChildOptions {
  runtime: Runtime;
  signal?: AbortSignal;
  parent?: Run;
  /** Definitions to run in place of the steps with these names, by which the library gives a step's rows. */
  replacements?: ReadonlyMap<string, StepDefinition>;
}
