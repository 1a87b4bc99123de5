import { Database } from '../../../database/database.js';
import type { TableUse } from '../../../database/footprint.js';
import { Stopped, type Log, type Step, type TransformationRun } from '../../../sdk/index.js';
import type { ConnectionDefinition } from '../../../document/connection.js';
import { declareTableUse } from '../table-users.js';
import { lockWatchOf } from './lock-watch.js';

/**
 * A step's connection, for its `start`. When the step ends, an open transaction is committed unless the run has failed.
 * With unique connections, the steps that name a connection share one transaction, which ends with the run.
 * `use` is what it does while rows flow. A step that runs one query or script sees no more of other steps than in Kettle.
 */
export async function connect(
  step: Step,
  connection: ConnectionDefinition,
  use: TableUse | 'none while rows flow' = 'any table',
): Promise<Database> {
  const owner = outermostSharing(step.run);
  const database = owner
    ? (await owner.shared(`database ${connection.name}`, () => openForRun(owner, connection))).share(step.log)
    : await open(step.run, connection, step.log);
  if (!owner) step.onClose((outcome) => finish(database, outcome !== 'failed'));
  if (use !== 'none while rows flow') declareTableUse(step, use, database);
  lockWatchOf(step).add(step, database);
  return database;
}

/** A mapping's steps join the transaction of the transformation that runs it. */
function outermostSharing(run: TransformationRun): TransformationRun | undefined {
  if (!run.definition.uniqueConnections) return undefined;
  return (run.parent?.kind === 'transformation' && outermostSharing(run.parent)) || run;
}

async function openForRun(run: TransformationRun, connection: ConnectionDefinition): Promise<Database> {
  const database = await open(run, connection, run.log);
  run.onFinish(({ ok }) => {
    if (!ok) run.log.minimal(`The transaction on the connection "${connection.name}" is rolled back.`);
    return finish(database, ok);
  });
  await database.begin();
  return database;
}

async function open(run: TransformationRun, connection: ConnectionDefinition, log: Log): Promise<Database> {
  const database = await Database.open(connection, log);
  const cancel = (): unknown => run.state === 'failed' && database.cancel(new Stopped());
  if (run.signal.aborted) cancel();
  run.signal.addEventListener('abort', cancel);
  return database;
}

async function finish(database: Database, keepsWork: boolean): Promise<void> {
  try {
    if (keepsWork) await database.commit();
  } finally {
    await database.close();
  }
}
