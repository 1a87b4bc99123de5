import { Queue, type BackendFactory, type ConnectionOptions, type RedisQueueBackend } from 'bullmq';
import type { Progress } from '../../tools/run/run-file.js';
import { messageOf } from '../../values/errors.js';
import { postgresBackend } from './postgres-backend.js';

/** Parts have their own queue, so that the runs that wait for them cannot take every slot. */
export const queueNames = { runs: 'samovar-runs', parts: 'samovar-parts' } as const;

export const POLL_MILLIS = 200;
export const BEAT_MILLIS = 1000;

/**
 * Once a worker has a job, the worker and the sender each increment a heartbeat counter. Each abandons the run when
 * the other's counter stops, so no clocks are compared. Requests and outcomes are stored as JSON text, because
 * PostgreSQL's JSON types cannot hold a NUL.
 */
export interface SenderState {
  /** The request may hold secrets, so it is removed at the first heartbeat. */
  request?: string;
  beat: number;
  stops?: boolean;
}

export interface WorkerState {
  beat: number;
  worker: string;
  leaseMillis: number;
  progress?: Progress;
}

export type RunQueue = Queue<SenderState, string>;

/** The connection and the backend for a URL. Both backends have the same interface, so Redis's types serve for both. */
export function backendOf(
  url: string,
): [ConnectionOptions, BackendFactory<RedisQueueBackend, ConnectionOptions> | undefined] {
  if (url.startsWith('redis')) return [{ url }, undefined];
  return [{ connectionString: url, max: 3 }, postgresBackend as never];
}

/** Few events are kept, because nothing reads them and they hold each run's statistics and result rows. */
const streams = { events: { maxLen: 100 } };

const queues = new Map<string, RunQueue>();
const lastErrors = new WeakMap<RunQueue, string>();

/** The last error of a queue's connection. With Redis, calls do not throw such errors, but keep waiting. */
export const lastErrorOf = (queue: RunQueue): string | undefined => lastErrors.get(queue);

/** Opens a queue for the life of the process. */
export function queueAt(url: string, name: string): RunQueue {
  const key = `${name} ${url}`;
  const known = queues.get(key);
  if (known) return known;
  const [connection, backend] = backendOf(url);
  const queue: RunQueue = new Queue<SenderState, string>(name, { connection, streams }, backend as undefined);
  queue.on('error', (error) => lastErrors.set(queue, messageOf(error)));
  queue.waitUntilReady().catch(() => queues.delete(key));
  queues.set(key, queue);
  return queue;
}
