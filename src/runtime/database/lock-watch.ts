import type { Database } from '../../database/database.js';
import { holdersOfLocks } from '../../database/locks.js';
import type { Transformation } from '../../sdk/run.js';
import type { StepCopy } from '../step-copy.js';

interface Connection {
  step: StepCopy;
  database: Database;
  commit: () => Promise<void>;
  /** The connections whose locks it has been seen to wait for in a deadlock. */
  knownHolders: Set<Connection>;
}

/** How long a statement may take before the server is asked whether it waits for a lock. */
const DELAY_MILLIS = 1000;
/** A deadlock that has been ended once is likely to come again and again. */
const SHORT_DELAY_MILLIS = 20;

/**
 * Ends the deadlocks that no server sees: one step waits for a lock that another holds, while that one waits for rows,
 * or for room for them. If a hop can spill to disk, it does. Otherwise the holder commits early.
 */
class LockWatch {
  readonly #connections: Connection[] = [];
  #delay = DELAY_MILLIS;
  #timer: NodeJS.Timeout | undefined;
  #isOver = false;

  constructor(private readonly run: Transformation) {
    run.onFinish(() => {
      this.#isOver = true;
      clearTimeout(this.#timer);
    });
  }

  add(step: StepCopy, database: Database): void {
    const count = this.#connections.push({ step, database, commit: () => database.commit(), knownHolders: new Set() });
    if (count === 2) this.#lookLater();
  }

  commitsWith(database: Database, commit: () => Promise<void>): void {
    for (const connection of this.#connections) if (connection.database === database) connection.commit = commit;
  }

  #lookLater(): void {
    const look = (): void => {
      void this.#look().finally(() => this.#isOver || this.#lookLater());
    };
    this.#timer = setTimeout(look, this.#delay / 2).unref();
  }

  async #look(): Promise<void> {
    const waits = new Map<Connection, Connection[]>();
    for (const connection of this.#connections) {
      const { busySince } = connection.database;
      const holders = await this.#holdersFor(connection);
      if (holders.length && connection.database.busySince === busySince) waits.set(connection, holders);
    }

    const releases = [...waits].map(([{ step }, holders]) =>
      step.waiter.waitOn(holders.map((each) => each.step.waiter)),
    );
    const stuck = [...waits.keys()].filter(({ step }) => step.waiter.breakDeadlock() === 'stuck');
    for (const release of releases) release();

    for (const [blocked, holders] of waits) {
      const holder = holders.find(({ database }) => database.isShared || !database.busySince);
      const isStuck = stuck.includes(blocked);
      if (holder?.database.isShared && (isStuck || holder.step.run === blocked.step.run))
        return this.#fail(blocked, holder);
      if (holder && isStuck) return this.#commitEarly(blocked, holder);
    }
  }

  /** The connections of this run whose locks it waits for. */
  async #holdersFor({ step, database, knownHolders }: Connection): Promise<Connection[]> {
    const waited = database.busySince && performance.now() - database.busySince;
    if (waited < this.#delay || step.waiter.isWaiting) return [];
    const suspects = this.#connections.filter(
      (other) =>
        other.database.session !== database.session &&
        other.database.dialect.name === database.dialect.name &&
        (other.database.inTransaction || other.database.busySince),
    );
    const known = suspects.filter((other) => knownHolders.has(other) && !other.database.busySince);
    if (known.length || waited < DELAY_MILLIS) return known;
    const couldBeStuck = suspects.some((other) => other.step.waiter.isWaiting || other.database.isShared);
    const ids = couldBeStuck && isTimeToAsk(waited) ? await holdersOfLocks(database, this.run.signal) : [];
    return suspects.filter((other) => ids.includes(other.database.session.id as number));
  }

  async #commitEarly(blocked: Connection, holder: Connection): Promise<void> {
    if (!blocked.knownHolders.has(holder))
      holder.step.log.basic(
        `It commits early whenever it waits for the step "${blocked.step.name}", which waits for its locks.`,
      );
    blocked.knownHolders.add(holder);
    this.#delay = SHORT_DELAY_MILLIS;
    await holder.commit().catch((error: unknown) => holder.step.run.fail(holder.step, error));
  }

  #fail({ step, database }: Connection, holder: Connection): void {
    const message =
      `The connection "${database.connection.name}" waits for a lock that "${holder.database.connection.name}" holds ` +
      'until the transformation ends. With unique connections, steps that change the same rows must name the same connection.';
    step.run.fail(step, new Error(message));
  }
}

/** Each question costs a connection, so a long statement is asked about ever more rarely: after 1, 2, 4, ... seconds. */
const isTimeToAsk = (waited: number): boolean =>
  waited - 2 ** Math.floor(Math.log2(waited / DELAY_MILLIS)) * DELAY_MILLIS < DELAY_MILLIS;

export const lockWatchOf = ({ run: { whole } }: StepCopy): LockWatch =>
  whole.shared('lock watch', () => new LockWatch(whole));
