import { createRequire } from 'node:module';
import { longStatements } from '../../database/sqlite/long-statements.js';
import { cleanUpEvenIfKilled } from '../../io/process/clean-up.js';
import { maskSecrets } from '../../project/secrets.js';
import { onSuspectRegex, suspectRegexes } from '../../values/regex-backtracking.js';

const BEAT_MILLIS = 250;
const LISTEN_AGAIN_MILLIS = 100;

/** Calls `stop` on each signal that asks the process to end. */
export function listenForSignals(stop: (name: NodeJS.Signals) => void, warn: (text: string) => void): void {
  // Node resets the signal handling that nohup sets up. A run that does not write to the terminal need not end with it.
  const isAtTerminal = process.stdout.isTTY;
  if (!isAtTerminal) process.on('SIGHUP', () => undefined);
  const names: NodeJS.Signals[] = ['SIGTERM', 'SIGINT', ...(isAtTerminal ? (['SIGHUP'] as const) : [])];
  const isWindows = process.platform === 'win32';
  if (isWindows) names.push('SIGBREAK');
  function onSignal(name: NodeJS.Signals): void {
    if (name === 'SIGHUP' && !isWindows) process.on('exit', endByHangUp);
    stop(name);
  }
  const listen = (): void => names.forEach((name) => process.on(name, onSignal));
  listen();

  let listenAgainTimer: NodeJS.Timeout | undefined;
  /** Listeners are not called while the thread is blocked, so signals get their default action until it resumes. */
  function useDefaultHandlers(): void {
    if (listenAgainTimer) {
      listenAgainTimer.refresh();
      return;
    }
    cleanUpEvenIfKilled();
    for (const name of names) process.off(name, onSignal);
    listenAgainTimer = setTimeout(() => {
      listenAgainTimer = undefined;
      listen();
    }, LISTEN_AGAIN_MILLIS).unref();
  }
  longStatements.before = useDefaultHandlers;
  onSuspectRegex(() =>
    watchForStalls(() => {
      useDefaultHandlers();
      const which = maskSecrets([...suspectRegexes].map((pattern) => `"${pattern}"`).join(' or '));
      warn(
        `The run is held up, perhaps by the regular expression ${which}. Until it goes on, a signal ends it at once.`,
      );
    }),
  );
}

/** A normal exit would crash, because Node tries to restore a terminal that is gone. */
function endByHangUp(): void {
  process.removeAllListeners('SIGHUP');
  process.kill(process.pid, 'SIGHUP');
}

/** Starts a watchdog thread, which interrupts this thread to call `onStall` when its event loop is blocked. */
function watchForStalls(onStall: () => void): void {
  const beats = new Int32Array(new SharedArrayBuffer(4));
  process.on('samovar:stall', onStall);
  setInterval(() => Atomics.add(beats, 0, 1), BEAT_MILLIS).unref();
  const { Worker } = process.getBuiltinModule('worker_threads');
  new Worker(createRequire(import.meta.url).resolve('#watchdog'), { workerData: beats }).unref();
}
