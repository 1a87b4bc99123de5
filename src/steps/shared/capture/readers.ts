import { setTimeout as sleep } from 'node:timers/promises';
import type { ChangeLog } from '../../../database/change-log.js';
import { Database } from '../../../database/database.js';
import type { ConnectionDefinition } from '../../../document/connection.js';
import {
  cluster,
  outermost,
  type Result,
  type Run,
  type RunObserver,
  type Step,
  type Transformation,
} from '../../../sdk/index.js';
import { UnsupportedError } from '../../../values/errors.js';

/** One run of a capture step, whose position is not saved yet. */
export interface Reader {
  /** Set once every change has been put out. It gets the connection that holds the reader's lock. */
  save?: (holder: Database, signal: AbortSignal) => Promise<void>;
}

interface OpenReader extends Reader {
  step: Step;
  name: string;
  holder?: Database;
  /** The transformations around the step that have not ended. */
  running: number;
  /** Whether anything has failed since it started. */
  hasSeenFailure: boolean;
}

/** The server takes a moment to notice that a killed run has gone. */
const LOCK_TRIES = 50;
const LOCK_MILLIS = 100;

const runsAround = (run: Run): Run[] => [run, ...(run.parent ? runsAround(run.parent) : [])];

/**
 * The captures of an outermost run. Their changes may be handed on in result rows, variables, files or tables, so their
 * positions are saved only when that run has succeeded.
 */
class Readers {
  readonly #open = new Map<string, OpenReader>();
  /** One connection to each source holds the locks of all its captures. */
  readonly #holders = new Map<string, Promise<Database>>();

  constructor(root: Run) {
    const noteErrors = (run: Run, { ok, counters }: Result): void => {
      if (ok || !counters.errors || outermost(run) !== root) return;
      for (const reader of this.#open.values()) reader.hasSeenFailure = true;
    };
    // A red hop may lead on to a job that ends well, with the changes still not applied.
    const observer: RunObserver = {
      runFinished: noteErrors,
      entryFinished: (job, _, result) => noteErrors(job, result),
    };
    const stopObserving = root.observe(observer);
    root.afterFinish((result) => {
      stopObserving();
      const isWhole = result.ok && !result.stopped && !(root.kind === 'transformation' && root.sourcesStopped);
      return this.#finish(root, isWhole);
    });
  }

  async start(step: Step, connection: ConnectionDefinition, name: string, log: ChangeLog): Promise<Reader> {
    const { url, host, port, database, user } = connection;
    const source = JSON.stringify([url, host, port, database, user]);
    const earlier = this.#open.get(source + name);
    const isTaken = new Error(`Another run is reading the changes of "${name}".`);
    if (earlier?.running) throw isTaken;
    const reader: OpenReader = { step, name, running: 0, hasSeenFailure: false };
    this.#open.set(source + name, reader);
    for (const run of runsAround(step.run)) if (run.kind === 'transformation') followRun(run, reader);
    // A job that loops or repeats may never end, so one turn is over when the next reads again.
    if (earlier) await savePosition(earlier, step.signal);

    for (let tries = 1; !(reader.holder = await this.#lock(source, connection, log)); tries++) {
      if (tries === LOCK_TRIES) throw isTaken;
      await sleep(LOCK_MILLIS, undefined, { signal: step.signal });
    }
    return reader;
  }

  /** Gives the lock's holder, or undefined if another has it. A holder that was lost meanwhile is replaced. */
  async #lock(source: string, connection: ConnectionDefinition, log: ChangeLog): Promise<Database | undefined> {
    const known = this.#holders.get(source);
    const opening = known ?? Database.open(connection);
    this.#holders.set(source, opening);
    try {
      const holder = (await opening).share();
      return (await log.lock(holder)) ? holder : undefined;
    } catch (error) {
      if (this.#holders.get(source) === opening) this.#holders.delete(source);
      await close(opening);
      if (!known) throw error;
      return this.#lock(source, connection, log);
    }
  }

  async #finish(root: Run, isWhole: boolean): Promise<void> {
    try {
      for (const reader of this.#open.values()) {
        reader.hasSeenFailure ||= !isWhole;
        await savePosition(reader, root.signal);
      }
    } finally {
      await Promise.all([...this.#holders.values()].map(close));
    }
  }
}

const close = (opening: Promise<Database>): Promise<void> =>
  opening.then(
    (database) => database.close(),
    () => undefined,
  );

function followRun(run: Transformation, reader: OpenReader): void {
  reader.running++;
  run.afterFinish(({ ok, stopped }) => {
    reader.running--;
    reader.hasSeenFailure ||= !ok || stopped || run.sourcesStopped;
  });
}

async function savePosition(
  { step, name, save, holder, hasSeenFailure }: OpenReader,
  signal: AbortSignal,
): Promise<void> {
  if (!save || !holder) return;
  if (!hasSeenFailure) return save(holder, signal);
  step.log.minimal(`The position of "${name}" stays as it was, so the next run puts these changes out again.`);
}

/** Keeps other readers of this name out until the outermost run has ended. */
export function startReader(
  step: Step,
  connection: ConnectionDefinition,
  name: string,
  log: ChangeLog,
): Promise<Reader> {
  const root = outermost(step.run);
  // A worker hands no part on, and never learns how the job that sent it ends.
  if (root.kind === 'job' && cluster.workers && !cluster.workers.takes('servers'))
    throw new UnsupportedError('Change capture in a part of a job that is sent to a worker', 'Run it with its job.');
  return root.shared('change readers', () => new Readers(root)).start(step, connection, name, log);
}
