import { createRequire } from 'node:module';
import { longStatements } from '../../database/sqlite/long-statements.js';
import { cleanUpEvenIfKilled } from '../../io/process/clean-up.js';
import { maskSecrets } from '../../project/secrets.js';
import { onSuspectRegex, suspectRegexes } from '../../values/regex-backtracking.js';

const BEAT_MILLIS = 250;
const COMEBACK_MILLIS = 100;

/** Calls `stop` on each signal that asks the process to end. */
export function heedSignals(stop: (name: NodeJS.Signals) => void, warn: (text: string) => void): void {
  // Node undoes what nohup sets up. A run that does not write to the terminal has no cause to end with it.
  const isAtTerminal = process.stdout.isTTY;
  if (!isAtTerminal) process.on('SIGHUP', () => undefined);
  const names: NodeJS.Signals[] = ['SIGTERM', 'SIGINT', ...(isAtTerminal ? (['SIGHUP'] as const) : [])];
  function heed(name: NodeJS.Signals): void {
    if (name === 'SIGHUP') process.on('exit', endByHangUp);
    stop(name);
  }
  const listen = (): void => names.forEach((name) => process.on(name, heed));
  listen();

  let comeback: NodeJS.Timeout | undefined;
  /** A listener is never called while the thread is stalled, so until that is over the system's own ending has to do. */
  function giveWay(): void {
    if (comeback) return void comeback.refresh();
    cleanUpEvenIfKilled();
    for (const name of names) process.off(name, heed);
    comeback = setTimeout(() => ((comeback = undefined), listen()), COMEBACK_MILLIS).unref();
  }
  longStatements.before = giveWay;
  onSuspectRegex(() =>
    watchForStalls(() => {
      giveWay();
      const which = maskSecrets([...suspectRegexes].map((pattern) => `"${pattern}"`).join(' or '));
      warn(
        `The run is held up, perhaps by the regular expression ${which}. Until it goes on, a signal ends it at once.`,
      );
    }),
  );
}

/** Node's own exit would crash, on restoring a terminal that is gone. */
function endByHangUp(): void {
  process.removeAllListeners('SIGHUP');
  process.kill(process.pid, 'SIGHUP');
}

/** Has another thread call `onStall` on this one, in the middle of whatever has kept it from its event loop. */
function watchForStalls(onStall: () => void): void {
  const beats = new Int32Array(new SharedArrayBuffer(4));
  process.on('samovar:stall', onStall);
  setInterval(() => Atomics.add(beats, 0, 1), BEAT_MILLIS).unref();
  const { Worker } = process.getBuiltinModule('worker_threads');
  new Worker(createRequire(import.meta.url).resolve('#watchdog'), { workerData: beats }).unref();
}
