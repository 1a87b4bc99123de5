import type { Executor } from './request.js';
import { runInProcess } from './run-in-process.js';

/** Runs a request on a worker if it names a queue, and otherwise on this machine. */
export const execute: Executor = async (request, watcher) => {
  if (!request.queue || watcher.signal.aborted) return runInProcess(request, watcher);
  return (await import('../queue/run-on-queue.js')).runOnQueue(request.queue, request, watcher);
};
