import { Database } from '../../database/database.js';
import type { ConnectionDefinition } from '../../document/connection.js';
import type { Log } from '../../sdk/log.js';
import type { Transformation } from '../../sdk/run.js';
import { Stopped } from '../../sdk/stopping.js';
import type { StepCopy } from '../step-copy.js';

/** A step's connection. With unique connections, it shares one transaction with the other steps that name it. */
export async function connect(step: StepCopy, connection: ConnectionDefinition): Promise<Database> {
  const owner = outermostSharing(step.run);
  if (owner) {
    const shared = await owner.shared(`database ${connection.name}`, () => openForRun(owner, connection));
    return shared.share(step.log);
  }
  const database = await open(step.run, connection, step.log);
  step.closers.unshift((outcome) => finish(database, outcome !== 'failed'));
  return database;
}

/** A mapping's steps join the transaction of the transformation that runs it. */
function outermostSharing(run: Transformation): Transformation | undefined {
  if (!run.definition.uniqueConnections) return undefined;
  return (run.parent?.kind === 'transformation' && outermostSharing(run.parent)) || run;
}

async function openForRun(run: Transformation, connection: ConnectionDefinition): Promise<Database> {
  const database = await open(run, connection, run.log);
  run.onFinish(({ ok }) => {
    if (!ok) run.log.minimal(`The transaction on the connection "${connection.name}" is rolled back.`);
    return finish(database, ok);
  });
  await database.begin();
  return database;
}

async function open(run: Transformation, connection: ConnectionDefinition, log: Log): Promise<Database> {
  const database = await Database.open(connection, log, run.parent);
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
