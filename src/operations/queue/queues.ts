import {
  createPostgresBackend,
  Queue,
  type BackendFactory,
  type ConnectionOptions,
  type RedisQueueBackend,
} from 'bullmq';
import type { Progress } from '../run-file.js';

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

const queues = new Map<string, RunQueue>();

/** Opens a queue for the life of the process. */
export function queueAt(url: string, name: string): RunQueue {
  const key = `${name} ${url}`;
  let queue = queues.get(key);
  if (queue) return queue;
  const [connection, backend] = backendOf(url);
  queue = new Queue<SenderSide, string>(name, { connection }, backend as undefined);
  // Each call reports its own failure.
  queue.on('error', () => undefined);
  queue.waitUntilReady().catch(() => queues.delete(key));
  queues.set(key, queue);
  return queue;
}
