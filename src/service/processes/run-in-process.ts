import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { logFlow } from '../../io/process/log-flow.js';
import { Log } from '../../sdk/log.js';
import type { Progress } from '../../tools/run/run-file.js';
import { failedOutcome, type Executor, type Order, type Outcome, type RunMessage, type RunRequest } from './request.js';

/** How long a run that is told to stop may take over it. */
const GRACE_MILLIS = 6000;

/** Runs a request in a process of its own. The request goes over a pipe, so no process list shows it. */
export const runInProcess: Executor = async (request, { signal, onStart, onLog, onProgress }) => {
  const { file, timeoutMillis } = request;
  if (signal.aborted) return failedOutcome(file, 'The run was stopped.');
  const startedAt = Date.now();
  const log = new Log('samovar', request.level, [onLog]);
  const child = fork(createRequire(import.meta.url).resolve('#run-process'), {
    cwd: request.folder,
    env: { ...process.env, SAMOVAR_USER: undefined, SAMOVAR_PASSWORD: undefined },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  // A process that has died takes no message, and how it ended says why.
  const send = (message: RunRequest | Order): unknown => child.send(message, () => undefined);
  let outcome: Outcome | undefined;
  let progress: Progress | undefined;
  let holding: Promise<unknown> | undefined;
  child.on('message', (message: RunMessage) => {
    if ('line' in message) onLog(message.line);
    else if ('progress' in message) onProgress((progress = message.progress));
    else outcome = message.outcome;
    if (holding || !logFlow.isHeld) return;
    send('hold');
    holding = logFlow.room().then(() => {
      holding = undefined;
      send('go on');
    });
  });
  createInterface(child.stdout as Readable).on('line', (text) => log.basic(text));
  createInterface(child.stderr as Readable).on('line', (text) => log.error(text));

  const timers: NodeJS.Timeout[] = [];
  let overdue: string | undefined;
  const stop = (): void => {
    send('stop');
    timers.push(setTimeout(() => child.kill('SIGKILL'), GRACE_MILLIS));
  };
  const timeOut = (): void => {
    log.error((overdue = `The run passed its time-out of ${Number(timeoutMillis) / 1000} s.`));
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
  if (overdue && outcome.report.failure) outcome.report.failure.message = overdue;
  return outcome;
};
