// The process of one run. It takes a request and then Orders, and sends back RunMessages.
import { once } from 'node:events';
import { logFlow } from '../../io/process/log-flow.js';
import { dedicateProcessToOneRun } from '../../tools/run/run-platform.js';
import { messageOf } from '../../values/errors.js';
import { guardSecrets } from './guard-secrets.js';
import { failedOutcome, type Order, type RunMessage, type RunRequest } from './request.js';
import { runRequest } from './run-request.js';
import { heedSignals } from './signals.js';
import { tuneNode } from './tune-node.js';

/** How long the run may wind up once nobody is left to hold its lock or hear its outcome. */
const ORPHAN_MILLIS = 1000;

const MOST_UNSENT = 5000;
let unsent = 0;

function send(message: RunMessage, then?: () => void): void {
  if (++unsent > MOST_UNSENT) logFlow.hold('channel');
  process.send?.(message, () => {
    if (--unsent === 0) logFlow.release('channel');
    then?.();
  });
}

guardSecrets();
tuneNode();
dedicateProcessToOneRun();
const stopping = new AbortController();
process.on('message', (order: Order) => {
  if (order === 'stop') stopping.abort();
  else if (order === 'hold') logFlow.hold('reader');
  else if (order === 'go on') logFlow.release('reader');
});
heedSignals(
  () => stopping.abort(),
  (text) => process.stdout.write(`${text}\n`),
);
process.on('disconnect', () => {
  stopping.abort();
  setTimeout(() => process.exit(1), ORPHAN_MILLIS);
});

const [request] = (await once(process, 'message')) as [RunRequest];
const outcome = await runRequest(request, {
  signal: stopping.signal,
  onLog: (line) => send({ line }),
  onProgress: (progress) => send({ progress }),
}).catch((error: unknown) => ({ ...failedOutcome(request.file, messageOf(error)), cannotRun: true }));
send({ outcome }, () => process.exit());
