import { parentPort, workerData } from 'node:worker_threads';
import { serveTasks } from './languages/thread/serve.js';

if (parentPort) serveTasks(parentPort, workerData as Int32Array);
