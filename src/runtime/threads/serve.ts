import type { MessagePort } from 'node:worker_threads';
import { messageOf } from '../../values/errors.js';
import { platform } from '../../values/platform.js';
import type { StepCatalog } from '../catalog.js';
import type { Reply, Request } from './pool.js';
import { stretchRunner, type StretchRunner } from './stretch.js';

/** The work of a worker thread: answers the pool's requests, strictly in turn. */
export function serveStretches(port: MessagePort, steps: StepCatalog): void {
  const runners = new Map<number, StretchRunner>();

  async function answer(request: Request): Promise<Reply> {
    if ('piece' in request) return { shortcut: runners.get(request.id)?.(request.piece) };
    if ('close' in request) runners.delete(request.id);
    else {
      platform.configure(request.open.platform);
      runners.set(request.id, await stretchRunner(request.open, steps));
    }
    return {};
  }

  let previous = Promise.resolve();
  port.on('message', (request: Request) => {
    previous = previous
      .then(async () => port.postMessage(await answer(request)))
      .catch((error: unknown) => port.postMessage({ error: messageOf(error) }));
  });
}
