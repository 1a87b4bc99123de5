import type { Database } from '../../database/database.js';
import type { Footprint, TableUse } from '../../database/footprint.js';
import type { Step } from '../../sdk/index.js';

/** A step copy that goes to a database while rows flow, so that what it finds there depends on when it goes. */
export interface TableUser {
  step: Step;
  use: TableUse;
  /** Missing where it leaves the work to others, as an executor does. */
  database?: Database;
  footprint?: Promise<Footprint>;
}

/** Those of the step's transformation, its mappings included. The list only grows. */
export const tableUsersAround = (step: Step): TableUser[] => step.run.whole.shared('table users', () => []);

/** For a step's `start`, so that the other steps keep their batches from showing to this one. */
export function declareTableUse(step: Step, use: TableUse, database?: Database): void {
  tableUsersAround(step).push({ step, use, database });
}
