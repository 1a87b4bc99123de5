import { outsideChanges } from '../../io/process/outside-changes.js';
import type { OpenedSession } from '../dialect.js';

/** An idle session keeps its database from being dropped. PostgreSQL waits five seconds for such sessions to end. */
const IDLE_MILLIS = 1000;
/** After this time a session is opened anew, so that it follows changes that others make to its user's settings. */
const MAX_AGE_MILLIS = 60_000;

const HARMLESS_WORDS =
  'select|with|values|insert|update|delete|replace|merge|truncate|analyze|vacuum|(?:un)?lock|begin|start|commit|rollback|' +
  'savepoint|release|(?:create|alter|drop)\\s+(?:(?:or\\s+replace|temp\\w*|unique|unlogged)\\s+)?(?:table|index|view|sequence)';
const HARMLESS = new RegExp(`^(?:[\\s(]|--.*\\n)*(?:${HARMLESS_WORDS})\\b[^;]*;?\\s*$`, 'i');
let lastHarmless = '';

/**
 * Ends the reuse of all open sessions, unless a statement only works on tables. Any other may change what a reset does
 * not undo, such as the current database, or what a new session would start with.
 */
export function noteStatement(sql: string): void {
  if (sql === lastHarmless) return;
  if (HARMLESS.test(sql) && !/set_config/i.test(sql)) lastHarmless = sql;
  else outsideChanges.count++;
}

/** A session that is lent out. */
export interface Lease {
  session: OpenedSession;
  /** Ends its use. Its transaction is rolled back and its locks are freed, as if it were closed. */
  release(): Promise<void>;
}

interface Pooled {
  session: OpenedSession;
  key: string;
  openedAt: number;
  changesBefore: number;
  timer?: NodeJS.Timeout;
}

const isCurrent = ({ openedAt, changesBefore }: Pooled): boolean =>
  changesBefore === outsideChanges.count && performance.now() - openedAt < MAX_AGE_MILLIS;

const succeeds = (work: Promise<unknown>): Promise<boolean> =>
  work.then(
    () => true,
    () => false,
  );

/** Keeps the sessions that a run's entries and children have finished with, since opening one takes longer than much work. */
class SessionPool {
  readonly #idle = new Set<Pooled>();
  #isClosed = false;

  async lease(key: string, open: () => Promise<OpenedSession>): Promise<Lease> {
    const changesBefore = outsideChanges.count;
    const pooled = (await this.#reuse(key)) ?? {
      session: await open(),
      key,
      openedAt: performance.now(),
      changesBefore,
    };
    return { session: pooled.session, release: () => this.#release(pooled) };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#idle].map((pooled) => this.#discard(pooled)));
  }

  async #reuse(key: string): Promise<Pooled | undefined> {
    for (const pooled of this.#idle) {
      if (pooled.key !== key) continue;
      this.#remove(pooled);
      const { reuse } = pooled.session;
      if (reuse && isCurrent(pooled) && (await succeeds(reuse.setUp()))) return pooled;
      await this.#discard(pooled);
    }
    return undefined;
  }

  async #release(pooled: Pooled): Promise<void> {
    const { session } = pooled;
    if (!session.reuse || !isCurrent(pooled)) return session.close();
    // The next entry may look for the session's locks, so they must be freed before it starts.
    if (!(await succeeds(session.reuse.reset())) || this.#isClosed) return session.close();
    pooled.timer = setTimeout(() => void this.#discard(pooled), IDLE_MILLIS);
    this.#idle.add(pooled);
  }

  #remove(pooled: Pooled): void {
    this.#idle.delete(pooled);
    clearTimeout(pooled.timer);
  }

  async #discard(pooled: Pooled): Promise<void> {
    this.#remove(pooled);
    // Nothing depends on a session that nobody uses.
    await pooled.session.close().catch(() => undefined);
  }
}

/** The part of a job or transformation that keeps a pool. */
export interface PoolOwner {
  readonly parent: PoolOwner | undefined;
  shared<T>(key: string, create: () => T): T;
  afterFinish(finisher: () => unknown): void;
}

/** The pool of the outermost run. */
function poolOf(run: PoolOwner): SessionPool {
  if (run.parent) return poolOf(run.parent);
  return run.shared('session pool', () => {
    const pool = new SessionPool();
    run.afterFinish(() => pool.close());
    return pool;
  });
}

/** `key` is the same wherever `open` would do the same. Without a `run`, the session is new and is closed after its use. */
export async function leaseSession(key: string, open: () => Promise<OpenedSession>, run?: PoolOwner): Promise<Lease> {
  if (run) return poolOf(run).lease(key, open);
  const session = await open();
  return { session, release: () => session.close() };
}
