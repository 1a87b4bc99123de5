import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Row } from '../../values/value.js';
import type { Database } from '../database.js';
import { DatabaseError, isFatal } from '../errors.js';
import type { Identity } from './identity.js';
import { inTurnOn, type RunInTurn } from './lookup-queries.js';
import type { Found } from './lookup.js';
import type { Task } from './task.js';

/** The rows of the current batch, and what is known about each. */
export interface Work {
  task: Task;
  rows: readonly Row[];
  /** If not, the rows must be done one by one, and have no identities. */
  mayBatch: boolean;
  identities: Identity[];
  probes: Row[];
  /** A row's match is undefined if the row has not been looked up since its key was last written. */
  found: (Found | undefined)[];
}

/**
 * The identity of all rows if any write may change any lookup. The rows between two writes are still looked up
 * together.
 */
const SHARED_IDENTITY = 0;

/** Most keys come only once in a batch. Their rows then need no identity, which spares the planning a search for each. */
function withoutSingles(identities: Identity[]): Identity[] {
  const repeated = new Array<Identity>(identities.length).fill(null);
  const firsts = new Map<Identity, number>();
  identities.forEach((identity, at) => {
    const first = identity === undefined ? at : firsts.get(identity);
    if (first === undefined) firsts.set(identity, at);
    else repeated[first] = repeated[at] = identity;
  });
  return repeated;
}

async function identitiesOf({ identify, lookup }: Task, rows: readonly Row[]): Promise<Identity[] | undefined> {
  if (rows.length < 2 || (lookup && !lookup.many)) return undefined;
  if (!identify) return lookup && new Array<Identity>(rows.length).fill(SHARED_IDENTITY);
  if (identify === 'unrelated') return new Array<Identity>(rows.length).fill(null);
  return identify(rows).then(withoutSingles, (error: unknown) => {
    if (isFatal(error)) throw error;
    return undefined;
  });
}

export async function newWork(task: Task, rows: readonly Row[], allowsBatches: boolean): Promise<Work> {
  const identities = allowsBatches ? await identitiesOf(task, rows) : undefined;
  const probes = new Array<Row>(rows.length);
  const found = new Array<Found | undefined>(rows.length);
  return { task, rows, mayBatch: !!identities, identities: identities ?? [], probes, found };
}

/** The next batch, which is begun while the current one is still being handled. */
export interface WorkAhead {
  task: Task;
  rows: readonly Row[];
  /** Says that the batches before are done. After a failure it gives undefined, so that the error is met at its row. */
  take(): Promise<Work | undefined>;
}

/**
 * A task that writes nothing looks the rows up at once. One that writes only makes its queries, and sends them when it is
 * taken. It does not even make them if it has a cache, which the writes may change.
 */
export function workAhead(task: Task, rows: readonly Row[], database: Database): WorkAhead {
  const onlyReads = !task.writes.length;
  let allow = (): void => undefined;
  const allowed = new Promise<void>((resolve) => (allow = resolve));
  const afterWrites: RunInTurn = (query) => allowed.then(() => inTurnOn(database)(query));
  const inTurn = inTurnOn(database.share());
  // Waiting for the event loop lets the next batch's query be sent before this result is decoded.
  const atOnce: RunInTurn = async (query) => nextTurn(await inTurn(query));

  async function begin(): Promise<Work> {
    const work = await newWork(task, rows, true);
    if (work.mayBatch && (onlyReads || !task.fromCache))
      await lookUp(work, 0, rows.length, onlyReads ? atOnce : afterWrites);
    return work;
  }
  const work = begin().catch((error: unknown) => {
    const mayTryAgain = error instanceof DatabaseError && error.kind === 'deadlock' && !database.inTransaction;
    if (isFatal(error) && !mayTryAgain) throw error;
    return undefined;
  });
  // Until it is taken, its failure must not count as unhandled.
  work.catch(() => undefined);
  function take(): Promise<Work | undefined> {
    allow();
    return work;
  }
  return { task, rows, take };
}

/** Takes the place of the probe of a row whose match is in a cache for good. */
const CACHED: Row = [];

export function noteLookup({ task, rows, probes, found }: Work, at: number): void {
  if (probes[at] !== CACHED) task.onLookup?.(probes[at] ?? rows[at], found[at] ?? null);
}

/** Looks up those rows from `start` to `end` whose matches are not known yet. */
export async function lookUp(work: Work, start: number, end: number, runInTurn: RunInTurn): Promise<void> {
  const { task, rows, probes, found } = work;
  if (!task.lookup) return;
  const places: number[] = [];
  const asked: Row[] = [];
  for (let at = start; at < end; at++) {
    if (found[at] !== undefined) continue;
    places.push(at);
    asked.push(task.probe?.(rows[at]) ?? rows[at]);
  }
  const allCached = task.allFromCache?.(asked);
  const wanted: number[] = [];
  for (let i = 0; i < places.length; i++) {
    const at = places[i];
    const cached = (found[at] = allCached ? allCached[i] : task.fromCache?.(asked[i]));
    if (cached === undefined) wanted.push(at);
    probes[at] = cached !== undefined && task.isCacheFinal ? CACHED : asked[i];
  }
  await find(work, wanted, runInTurn);
}

export async function find({ task, probes, found }: Work, wanted: number[], runInTurn: RunInTurn): Promise<void> {
  if (!wanted.length) return;
  const values = wanted.map((at) => probes[at]);
  const matches = await task.lookup?.many?.(values, runInTurn);
  matches?.forEach((match, i) => (found[wanted[i]] = match));
}

/** Forgets the matches of later rows whose keys have just been written. */
export function forget({ identities, found }: Work, from: number, written: Set<Identity>): void {
  if (written.has(undefined)) found.length = 0;
  written.delete(null);
  if (written.size) for (let at = from; at < found.length; at++) if (written.has(identities[at])) found[at] = undefined;
}
