import type { MessagePort } from 'node:worker_threads';
import { packRows } from '../../io/spill/packed-rows.js';
import type { StepCatalog } from '../../planner/catalog.js';
import { messageOf } from '../../values/errors.js';
import { Platform, setThreadPlatform } from '../../values/platform.js';
import { segmentRunner, type SegmentRunner } from './segment-runner.js';
import type { Reply, Request } from './worker-pool.js';

/** The work of a worker thread, which answers the pool's requests strictly in turn. */
export function serveSegments(port: MessagePort, catalog: StepCatalog): void {
  // Runs that overlap share the threads, so each segment keeps the platform of its own run.
  const segments = new Map<number, { platform: Platform; run: SegmentRunner }>();

  async function answer(request: Request): Promise<Reply> {
    if ('open' in request) {
      const platform = new Platform(request.open.platform);
      setThreadPlatform(platform);
      segments.set(request.id, { platform, run: await segmentRunner(request.open, catalog, packRows) });
    }
    if ('close' in request) segments.delete(request.id);

    const segment = segments.get(request.id);
    if (!segment || !('task' in request)) return {};
    setThreadPlatform(segment.platform);
    return { result: segment.run(request.task) };
  }

  let previous = Promise.resolve();
  port.on('message', (request: Request) => {
    previous = previous
      .then(async () => port.postMessage(await answer(request)))
      .catch((error: unknown) => port.postMessage({ error: messageOf(error) }));
  });
}
