import type { MessagePort } from 'node:worker_threads';
import { messageOf } from '../../values/errors.js';
import { Platform, setThreadPlatform } from '../../values/platform.js';
import type { StepCatalog } from '../catalog.js';
import type { Reply, Request } from './pool.js';
import { stretchRunner, type StretchRunner } from './stretch.js';

/** The work of a worker thread: answers the pool's requests, strictly in turn. */
export function serveStretches(port: MessagePort, steps: StepCatalog): void {
  const runners = new Map<number, StretchRunner>();
  // Runs that overlap share the threads, so each request is answered under the platform of its own run.
  const platforms = new Map<number, Platform>();

  async function answer(request: Request): Promise<Reply> {
    if ('open' in request) platforms.set(request.id, new Platform(request.open.platform));
    setThreadPlatform(platforms.get(request.id) as Platform);
    if ('close' in request) platforms.delete(request.id);

    if ('piece' in request) return { shortcut: runners.get(request.id)?.(request.piece) };
    if ('close' in request) runners.delete(request.id);
    else runners.set(request.id, await stretchRunner(request.open, steps));
    return {};
  }

  let previous = Promise.resolve();
  port.on('message', (request: Request) => {
    previous = previous
      .then(async () => port.postMessage(await answer(request)))
      .catch((error: unknown) => port.postMessage({ error: messageOf(error) }));
  });
}
