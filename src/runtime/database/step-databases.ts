import type { Database } from '../../database/database.js';
import type { ConnectionDefinition } from '../../document/connection.js';
import { tableUsesOf } from '../../planner/pace.js';
import type { BatchRules, Pace, PacedBatches } from '../../sdk/streams.js';
import type { StepCopy } from '../step-copy.js';
import { connect } from './connect.js';
import { lockWatchOf } from './lock-watch.js';
import { BatchReader } from './paced-batches.js';
import { connectedUsers, Pacer } from './pacer.js';

/** A step copy's connections, and what keeps its batches from showing to other steps. */
export class StepDatabases {
  readonly #pacer: Pacer;

  constructor(private readonly step: StepCopy) {
    this.#pacer = new Pacer(step);
  }

  async connect(connection: ConnectionDefinition): Promise<Database> {
    const { step } = this;
    const database = await connect(step, connection);
    for (const use of tableUsesOf(step.planned, connection))
      connectedUsers(step.run).push({ step: step.planned, use, database });
    step.waiter.databases.push(database);
    lockWatchOf(step).add(step, database);
    return database;
  }

  pace(): Promise<Pace> {
    return this.#pacer.pace();
  }

  pacedBatches(rules: BatchRules): PacedBatches {
    return new BatchReader(this.step, rules, this.#pacer);
  }

  commitsWith(database: Database, commit: () => Promise<void>): void {
    lockWatchOf(this.step).commitsWith(database, commit);
  }
}
