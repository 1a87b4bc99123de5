import { parentPort } from 'node:worker_threads';
import { Catalog } from './engine/catalog.js';
import { serveStretches } from './engine/threads/serve.js';
import { stepRegistry } from './steps/index.js';

if (parentPort) serveStretches(parentPort, new Catalog('step', stepRegistry));
