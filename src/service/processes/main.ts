// The entry point of a run's process. It receives a request and then RunCommands, and sends back RunMessages.
import { logFlow } from '../../io/process/log-flow.js';
import { dedicateProcessToOneRun } from '../../tools/run/run-platform.js';
import { messageOf } from '../../values/errors.js';
import { guardSecrets } from './guard-secrets.js';
import { failedOutcome, type RunCommand, type RunMessage, type RunRequest } from './request.js';
import { runRequest } from './run-request.js';
import { listenForSignals } from './signals.js';
import { tuneNode } from './tune-node.js';

/** How long the run may take to stop after its parent, which holds its lock and gets its outcome, is gone. */
const ORPHAN_MILLIS = 1000;

const MAX_UNSENT = 5000;
let unsent = 0;

function send(message: RunMessage, then?: () => void): void {
  if (++unsent > MAX_UNSENT) logFlow.hold('channel');
  process.send?.(message, () => {
    if (--unsent === 0) logFlow.release('channel');
    then?.();
  });
}

guardSecrets();
tuneNode();
dedicateProcessToOneRun();
const stopping = new AbortController();
process.on('message', (command: RunCommand) => {
  if (command === 'stop') stopping.abort();
  else if (command === 'pause') logFlow.hold('reader');
  else if (command === 'resume') logFlow.release('reader');
});
listenForSignals(
  () => stopping.abort(),
  (text) => process.stdout.write(`${text}\n`),
);
process.on('disconnect', () => {
  stopping.abort();
  setTimeout(() => process.exit(1), ORPHAN_MILLIS);
});

async function serve(request: RunRequest): Promise<void> {
  const outcome = await runRequest(request, {
    signal: stopping.signal,
    onLog: (line) => send({ line }),
    onProgress: (progress) => send({ progress }),
  }).catch((error: unknown) => ({ ...failedOutcome(request.file, messageOf(error)), cannotRun: true }));
  send({ outcome }, () => process.exit());
}

process.once('message', (request: RunRequest) => void serve(request));
