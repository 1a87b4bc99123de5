import type { Row } from '../../values/value.js';
import type { Database } from '../database.js';
import type { Identity } from './identity.js';
import type { RunInTurn } from './lookup-queries.js';
import type { Found } from './lookup.js';
import type { Task } from './task.js';

/** The rows of the current batch, and what is known about each. */
export interface Work {
  task: Task;
  rows: readonly Row[];
  identities: Identity[];
  probes: Row[];
  /** A row's match is undefined if the row has not been looked up since its key was last written. */
  found: (Found | undefined)[];
}

export const newWork = (task: Task, rows: readonly Row[]): Work => ({
  task,
  rows,
  identities: [],
  probes: [],
  found: [],
});

/** Takes the place of the probe of a row whose match is in a cache for good. */
const CACHED: Row = [];

export function noteLookup({ task, rows, probes, found }: Work, at: number): void {
  if (probes[at] !== CACHED) task.onLookup?.(probes[at] ?? rows[at], found[at] ?? null);
}

export const inTurnOn =
  (database: Database): RunInTurn =>
  (work) =>
    database.exclusively(() => database.guarded(work));

/** Looks up those rows from `start` to `end` whose matches are not known yet. */
export async function lookUp(work: Work, start: number, end: number, runInTurn: RunInTurn): Promise<void> {
  const { task, rows, probes, found } = work;
  if (!task.lookup) return;
  const wanted: number[] = [];
  for (let at = start; at < end; at++) {
    if (found[at] !== undefined) continue;
    const probe = task.probe?.(rows[at]) ?? rows[at];
    const cached = (found[at] = task.fromCache?.(probe));
    if (cached === undefined) wanted.push(at);
    probes[at] = cached !== undefined && task.isCacheFinal ? CACHED : probe;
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
