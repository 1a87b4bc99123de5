import type { Definition } from '../../project/workspace.js';
import type { RunOptions } from '../../runtime/runtime.js';
import { logTime } from '../../sdk/log.js';
import type { Result } from '../../sdk/result.js';
import type { Run, Transformation } from '../../sdk/run.js';
import { createTopRun, executeTopRun } from '../../tools/run/launch.js';
import { propertyOrEnvironment } from '../../values/platform.js';
import { stopOnSignals } from '../process.js';
import { Capture } from './capture.js';
import type { Invocation } from './load.js';

/** Runs a loaded file, logs Kettle's closing lines, and returns the exit code. */
export async function execute(
  { launcher, parsed, project }: Invocation,
  definition: Definition,
  options: RunOptions,
): Promise<number> {
  const { log } = options;
  const captureFile = parsed.options.capture;
  const capture = new Capture();
  if (captureFile) options.runtime.observers.push(capture);
  const { run, result } = await runAndRecord(definition, { ...options, signal: stopOnSignals() }, project);
  if (captureFile) capture.write(captureFile, run);
  if (run.kind === 'transformation' && !run.hasStarted) return launcher.exitCodes.cannotStart;

  const stop = Date.now();
  const seconds = Math.floor((stop - run.startedAt) / 1000);
  const precise = (time: number): string => `${logTime(time)}.${String(time % 1000).padStart(3, '0')}`;
  log.minimal('Finished!');
  log.minimal(`Start=${precise(run.startedAt)}, Stop=${precise(stop)}`);
  log.minimal(`Processing ended after ${durationText(seconds)}.`);
  if (run.kind === 'job') return result.ok ? 0 : 1;
  if (!result.ok) return failureCodeOf(run);
  logStatistics(run, seconds);
  return 0;
}

function failureCodeOf({ variables }: Transformation): number {
  const code = variables.get('KETTLE_TRANS_PAN_JVM_EXIT_CODE') ?? '';
  return /^[+-]?\d+$/.test(code) ? Number(code) : 1;
}

/** The run is recorded in a history only if SAMOVAR_HISTORY is set. */
async function runAndRecord(
  definition: Definition,
  options: RunOptions,
  project: Invocation['project'],
): Promise<{ run: Run; result: Result }> {
  const history = propertyOrEnvironment('SAMOVAR_HISTORY');
  if (history)
    return (await import('../../service/history/record-run.js')).recordRun(history, definition, options, project);
  const run = createTopRun(definition, options);
  return { run, result: await executeTopRun(run, options.runtime) };
}

function durationText(seconds: number): string {
  if (seconds <= 60) return `${seconds} seconds`;
  const days = seconds > 86_400 ? `${Math.floor(seconds / 86_400)} days, ` : '';
  const hours = seconds > 3600 ? `${Math.floor(seconds / 3600) % 24} hours, ` : '';
  return `${days}${hours}${Math.floor(seconds / 60) % 60} minutes and ${seconds % 60} seconds (${seconds} seconds total)`;
}

function logStatistics(run: Transformation, seconds: number): void {
  for (const { name, copy, counters } of run.steps) {
    const lines = Math.max(counters.read, counters.written);
    const rate = seconds ? Math.floor(lines / seconds) : '-';
    run.log.basic(`Step ${name}.${copy} ended successfully, processed ${lines} lines. ( ${rate} lines/s)`);
  }
}
