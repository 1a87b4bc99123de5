import { constants } from 'node:os';
import { formatLogLine, type LogSink } from '../engine/log.js';
import { platformSettings, type ProjectOptions } from '../operations/project.js';
import { platform } from '../values/platform.js';

/**
 * Rows die young. If a batch happens to be alive at a collection, V8 concludes otherwise, and the rest of the run is up to
 * a third slower. A changed flag also voids Node's own code cache, so it is left until start-up is over.
 */
function keepRowsYoung(): void {
  const setFlag = (): void => process.getBuiltinModule('v8').setFlagsFromString('--no-allocation-site-pretenuring');
  setTimeout(setFlag, 200).unref();
}

/** Sets up what a JVM would get from its command line, its environment and kettle.properties. */
export function configureProcess(project?: ProjectOptions): void {
  platform.configure(platformSettings(project));
  keepRowsYoung();
  // The log's times go by the process's zone.
  if (platform.property('user.timezone')) process.env.TZ = platform.property('user.timezone');
}

const opened = new Set<NodeJS.WriteStream>();

/** Writes to a standard stream. If its reader has gone, the text is dropped and the run goes on. */
export function print(text: string, stream: NodeJS.WriteStream = process.stdout): void {
  if (!opened.has(stream)) opened.add(stream.on('error', () => undefined));
  if (stream.writable) stream.write(text);
}

export const consoleSink: LogSink = (line) =>
  print(formatLogLine(line), line.level === 'Error' ? process.stderr : process.stdout);

const GRACE_MILLIS = 8000;
let signalExitCode: number | undefined;

/** A signal that fires on SIGTERM or SIGINT. A second one, or a run that does not wind up in time, ends the process. */
export function stopOnSignals(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGTERM', 'SIGINT'] as const) {
    process.on(name, () => {
      if (signalExitCode) process.exit(signalExitCode);
      signalExitCode = 128 + constants.signals[name];
      print(`Stopping on ${name}.\n`, process.stderr);
      setTimeout(() => process.exit(signalExitCode), GRACE_MILLIS).unref();
      controller.abort();
    });
  }
  return controller.signal;
}

/** Exits once what was printed has been taken. */
export function exitWith(code: number): void {
  process.exitCode = signalExitCode ?? code;
  const busy = [...opened].find((stream) => stream.writable && stream.writableLength > 0);
  if (busy) busy.write('', () => exitWith(code));
  else process.exit();
}
