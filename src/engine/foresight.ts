import type { NodeDefinition } from '../model/definition.js';
import type { Definition } from '../model/workspace.js';
import type { Runtime } from './execution.js';

/** What `samovar check` gives a step or entry, to find what it would lack beyond its settings. */
export interface Foresight<Settings> {
  settings: Settings;
  node: NodeDefinition;
  /** The file that it is in. */
  definition: Definition;
  runtime: Runtime;
  /** Says what only the run can know, which keeps the file from being ready. `what` completes "... cannot be checked". */
  doubt: (what: string) => void;
  /** Says that these settings' values decide whether it can run, so they are in doubt if a run sets their variables. */
  dependsOn: (...values: string[]) => void;
  /** Says that it fills in the settings of these steps of the file that it runs, which may so be incomplete there. */
  fillsIn: (...stepNames: string[]) => void;
  /** The local path of a file that a setting names. If it is not there to read, it is in doubt. */
  fileAt: (name: string, noun: string) => string | undefined;
}
