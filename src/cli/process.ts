import { constants } from 'node:os';
import { heedSignals } from '../service/processes/signals.js';
import { adoptZone } from '../tools/run/process-zone.js';
import { platformSettings, type ProjectOptions } from '../tools/run/project.js';
import { platform } from '../values/platform.js';
import { afterPrinting, print } from './print.js';

/** Sets up what a JVM would get from its command line, its environment and kettle.properties. */
export function configureProcess(project?: ProjectOptions): void {
  platform.configure(platformSettings(project));
  adoptZone();
}

const GRACE_MILLIS = 8000;
const stopping = new AbortController();
let signalExitCode: number | undefined;
let needsOutput = true;

const warn = (text: string): void => print(`${text}\n`, process.stderr);

function stop(signal: NodeJS.Signals, reason: string): void {
  signalExitCode = 128 + (constants.signals[signal] ?? 0);
  warn(`Stopping on ${reason}.`);
  setTimeout(() => process.exit(signalExitCode), GRACE_MILLIS).unref();
  stopping.abort();
}

function loseOutput(error: NodeJS.ErrnoException): void {
  if (needsOutput && !signalExitCode) stop('SIGPIPE', `a standard output that cannot be written (${error.code})`);
}

/**
 * Fires when the process is asked to end or, unless it is a service, its standard output is lost. A second signal, or a
 * run that does not wind up in time, ends the process.
 */
export function stopOnSignals({ isService = false } = {}): AbortSignal {
  needsOutput = !isService;
  process.stdout.on('error', loseOutput);
  heedSignals((name) => (signalExitCode ? process.exit(signalExitCode) : stop(name, name)), warn);
  return stopping.signal;
}

/** Exits once what was printed has been taken. */
export function exitWith(code: number): void {
  afterPrinting(() => {
    if (process.stdout.errored) loseOutput(process.stdout.errored);
    process.exit(signalExitCode ?? code);
  });
}
