import { Database } from '../../../database/database.js';
import { Stopped } from '../../../engine/execution.js';
import type { StepCopy } from '../../../engine/step-copy.js';
import type { TransformationRun } from '../../../engine/transformation-run.js';
import type { ConnectionDefinition } from '../../../model/connection.js';

/**
 * A step's connection, for its `start`. When the step ends, an open transaction is committed unless the run has failed.
 * With unique connections, the steps that name a connection share one transaction, which ends with the run.
 */
export async function connect(step: StepCopy, connection: ConnectionDefinition): Promise<Database> {
  const owner = outermostSharing(step.run);
  if (owner) return (await owner.shared(`database ${connection.name}`, () => openForRun(owner, connection))).share();
  const database = await open(step.run, connection);
  step.onClose((outcome) => finish(database, outcome !== 'failed'));
  return database;
}

/** A mapping's steps join the transaction of the transformation that runs it. */
function outermostSharing(run: TransformationRun): TransformationRun | undefined {
  if (!run.definition.uniqueConnections) return undefined;
  return (run.parent?.kind === 'transformation' && outermostSharing(run.parent)) || run;
}

async function openForRun(run: TransformationRun, connection: ConnectionDefinition): Promise<Database> {
  const database = await open(run, connection);
  run.onFinish(({ ok }) => {
    if (!ok) run.log.minimal(`The transaction on the connection "${connection.name}" is rolled back.`);
    return finish(database, ok);
  });
  await database.begin();
  return database;
}

async function open(run: TransformationRun, connection: ConnectionDefinition): Promise<Database> {
  const database = await Database.open(connection);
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
