import { parentPort } from 'node:worker_threads';
import { Catalog } from './planner/catalog.js';
import { serveSegments } from './runtime/threads/serve.js';
import { stepRegistry } from './steps/registry.js';

if (parentPort) serveSegments(parentPort, new Catalog('step', stepRegistry));
