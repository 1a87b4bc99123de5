import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { logFlow } from '../../io/process/log-flow.js';
import { Log } from '../../sdk/log.js';
import type { Progress } from '../../tools/run/run-file.js';
import { withoutLogins } from './logins.js';
import {
  failedOutcome,
  type Executor,
  type Outcome,
  type RunCommand,
  type RunMessage,
  type RunRequest,
} from './request.js';

/** How long a run may take to stop before it is killed. */
const GRACE_MILLIS = 6000;

/** Runs a request in a process of its own. The request goes over a pipe, so no process list shows it. */
export const runInProcess: Executor = async (request, { signal, onStart, onLog, onProgress }) => {
  const { file, timeoutMillis } = request;
  if (signal.aborted) return failedOutcome(file, 'The run was stopped.');
  const startedAt = Date.now();
  const log = new Log('samovar', request.level, [onLog]);
  const child = fork(createRequire(import.meta.url).resolve('#run-process'), {
    cwd: request.folder,
    env: withoutLogins(process.env),
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  // Sending to a dead process fails. That error is ignored, because the exit status explains it.
  const send = (message: RunRequest | RunCommand): unknown => child.send(message, () => undefined);
  let outcome: Outcome | undefined;
  let progress: Progress | undefined;
  let holding: Promise<unknown> | undefined;
  child.on('message', (message: RunMessage) => {
    if ('line' in message) onLog(message.line);
    else if ('progress' in message) {
      progress = message.progress;
      onProgress(progress);
    } else outcome = message.outcome;
    if (holding || !logFlow.isHeld) return;
    send('pause');
    holding = logFlow.room().then(() => {
      holding = undefined;
      send('resume');
    });
  });
  createInterface(child.stdout as Readable).on('line', (text) => log.basic(text));
  createInterface(child.stderr as Readable).on('line', (text) => log.error(text));

  const timers: NodeJS.Timeout[] = [];
  let timeoutMessage: string | undefined;
  const stop = (): void => {
    send('stop');
    timers.push(setTimeout(() => child.kill('SIGKILL'), GRACE_MILLIS));
  };
  const timeOut = (): void => {
    timeoutMessage = `The run passed its time-out of ${Number(timeoutMillis) / 1000} s.`;
    log.error(timeoutMessage);
    stop();
  };
  if (timeoutMillis) timers.push(setTimeout(timeOut, timeoutMillis));
  signal.addEventListener('abort', stop);
  try {
    send(request);
    onStart();
    await once(child, 'close');
  } finally {
    signal.removeEventListener('abort', stop);
    timers.forEach(clearTimeout);
  }
  if (!outcome) {
    const ending = child.signalCode ? `on ${child.signalCode}` : `with code ${child.exitCode}`;
    const message = `The run's process ended ${ending}.`;
    log.error(message);
    outcome = failedOutcome(file, message, progress, startedAt);
  }
  if (timeoutMessage && outcome.report.failure) outcome.report.failure.message = timeoutMessage;
  return outcome;
};
