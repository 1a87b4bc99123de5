import { constants } from 'node:os';
import { listenForSignals } from '../service/processes/signals.js';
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
 * Returns a signal that is aborted when the process is asked to end. Unless the process is a service, losing standard
 * output aborts it too. A second signal ends the process, and so does a run that does not stop in time.
 */
export function stopOnSignals({ isService = false } = {}): AbortSignal {
  needsOutput = !isService;
  process.stdout.on('error', loseOutput);
  listenForSignals((name) => (signalExitCode ? process.exit(signalExitCode) : stop(name, name)), warn);
  return stopping.signal;
}

/** Exits when all output has been flushed. */
function exitWith(code: number): void {
  afterPrinting(() => {
    if (process.stdout.errored) loseOutput(process.stdout.errored);
    process.exit(signalExitCode ?? code);
  });
}

/** Node's own code for a program that waits for something that can never come. */
const NEVER_ENDED = 13;

/** Exits with the code that a command gives. With an `await` at a module's top, the bundle would need many more chunks. */
export function exitAfter(command: Promise<number>): void {
  process.once('beforeExit', () => process.exit(NEVER_ENDED));
  void command.then(exitWith);
}
