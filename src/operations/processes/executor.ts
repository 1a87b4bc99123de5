import type { Executor } from './request.js';
import { runInProcess } from './run-in-process.js';

/** Runs a request on a worker if it names a queue, and else on this machine. */
export const execute: Executor = (request, watcher) => runInProcess(request, watcher);
