// The process of one run. It takes a request and then perhaps 'stop', and sends back RunMessages.
import { once } from 'node:events';
import { messageOf } from '../../model/errors.js';
import { platformSettings } from '../project.js';
import { failedOutcome, type RunMessage, type RunRequest } from './request.js';
import { runRequest } from './run-request.js';

/** How long the run may wind up once nobody is left to hold its lock or hear its outcome. */
const ORPHAN_MILLIS = 1000;

const send = (message: RunMessage, then = (): void => undefined): unknown => process.send?.(message, then);
const stopping = new AbortController();
process.on('message', (message) => message === 'stop' && stopping.abort());
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => stopping.abort());
process.on('disconnect', () => {
  stopping.abort();
  setTimeout(() => process.exit(1), ORPHAN_MILLIS);
});

const [request] = (await once(process, 'message')) as [RunRequest];
const zone = platformSettings(request.project).properties['user.timezone'];
if (zone) process.env.TZ = zone;
const outcome = await runRequest(request, {
  signal: stopping.signal,
  onLog: (line) => send({ line }),
  onProgress: (progress) => send({ progress }),
}).catch((error: unknown) => ({ ...failedOutcome(request.file, messageOf(error)), cannotRun: true }));
send({ outcome }, () => process.exit());
