import {
  createPostgresBackend,
  Queue,
  type BackendFactory,
  type ConnectionOptions,
  type RedisQueueBackend,
} from 'bullmq';
import { messageOf } from '../../values/errors.js';
import type { Progress } from '../../tools/run/run-file.js';

/** Parts have a queue of their own, so that runs which wait for them cannot take every slot. */
export const queueNames = { runs: 'samovar-runs', parts: 'samovar-parts' } as const;

export const POLL_MILLIS = 200;
export const BEAT_MILLIS = 1000;

/**
 * Once a worker has a job, it and the sender each count up a beat, and each gives the run up when the other's stands
 * still. No clocks are compared. Requests and outcomes are JSON text, since PostgreSQL's own JSON cannot hold a NUL.
 */
export interface SenderSide {
  /** Dropped at the first beat, secrets and all. */
  request?: string;
  beat: number;
  stops?: boolean;
}

export interface WorkerSide {
  beat: number;
  worker: string;
  leaseMillis: number;
  progress?: Progress;
}

export type RunQueue = Queue<SenderSide, string>;

/** The connection and the backend for a URL. Both backends have one interface, so they go by the types of Redis's. */
export function backendOf(
  url: string,
): [ConnectionOptions, BackendFactory<RedisQueueBackend, ConnectionOptions> | undefined] {
  if (url.startsWith('redis')) return [{ url }, undefined];
  return [{ connectionString: url, migrate: true, max: 3 }, createPostgresBackend as never];
}

/** Nothing reads the queue's events, and they hold each run's figures and result rows. */
const streams = { events: { maxLen: 100 } };

const queues = new Map<string, RunQueue>();
const troubles = new WeakMap<RunQueue, string>();

/** The last error of a queue's connection. With Redis, calls wait through such errors, and do not throw them. */
export const troubleOf = (queue: RunQueue): string | undefined => troubles.get(queue);

/** Opens a queue for the life of the process. */
export function queueAt(url: string, name: string): RunQueue {
  const key = `${name} ${url}`;
  const known = queues.get(key);
  if (known) return known;
  const [connection, backend] = backendOf(url);
  const queue: RunQueue = new Queue<SenderSide, string>(name, { connection, streams }, backend as undefined);
  queue.on('error', (error) => troubles.set(queue, messageOf(error)));
  queue.waitUntilReady().catch(() => queues.delete(key));
  queues.set(key, queue);
  return queue;
}
