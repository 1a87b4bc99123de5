import { parentPort } from 'node:worker_threads';
import { Catalog } from './runtime/catalog.js';
import { serveStretches } from './runtime/threads/serve.js';
import { stepRegistry } from './steps/registry.js';

if (parentPort) serveStretches(parentPort, new Catalog('step', stepRegistry));
