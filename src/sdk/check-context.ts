import type { NodeDefinition } from '../document/definition.js';
import type { FileSystem } from '../io/file-system/file-system.js';
import type { Variables } from '../project/variables.js';
import type { Definition, Workspace } from '../project/workspace.js';
import type { StepDescription } from './run.js';

/** What a step's or entry's `check` gets. */
export interface CheckContext<Settings> {
  settings: Settings;
  node: NodeDefinition;
  /** The file that the step or entry is in. */
  definition: Definition;
  workspace: Workspace;
  files: FileSystem;
  variables: Variables;
  describeStep: (type: string) => Promise<StepDescription>;
  /** Reports what only the run can know, which keeps the file from being ready. `what` completes "... cannot be checked". */
  cannotVerify: (what: string) => void;
  /** Says that these values decide whether it can run, so they cannot be verified if a run sets their variables. */
  dependsOn: (...values: string[]) => void;
  /** Says that it fills in the settings of these steps of the file that it runs, so they may be incomplete there. */
  fillsIn: (...stepNames: string[]) => void;
  /** Says that it sets these variables from a file, so the files that run with its own are checked with them. */
  loadsVariables: (values: [name: string, value: string][]) => void;
  /** The local path of a file that a setting names. If the file is missing, that is reported and the path is undefined. */
  fileAt: (name: string, noun: string) => string | undefined;
}
