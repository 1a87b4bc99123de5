import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { userName } from '../../project/jvm-properties.js';
import { secretsIn, shownValue } from '../../project/secrets.js';
import { businessDateOf } from '../../project/task-dates.js';
import { formatLogLine, type Log, type LogLine } from '../../sdk/log.js';
import type { Progress, RunReport } from '../../tools/run/run-file.js';
import { attempt, messageOf } from '../../values/errors.js';
import { zoneNamed } from '../../values/zone.js';
import type { History } from './history.js';
import { LogBuffer } from './log-buffer.js';
import { digestOf, type RunConditions, type RunRecord, type RunStatus } from './run-record.js';

/** How many runs of a task stay in the history. */
export const DEFAULT_KEEP = 1000;
const SAVE_MILLIS = 1000;

export function finalStatus(ok: boolean, wasStopped: boolean): RunStatus {
  if (ok) return 'succeeded';
  return wasStopped ? 'stopped' : 'failed';
}

/** Who starts the runs of a command. */
export const localUser = (): string => `${userName()}@${hostname()}`;

export type Start = Pick<RunRecord, 'task' | 'file' | 'attempt' | 'startedBy' | 'parameters'> & {
  firstAttempt?: string;
  conditions: RunConditions;
  /** These are not recorded. They are needed to mask a parameter that repeats one of their secrets. */
  variables?: Record<string, string>;
};

/** Keeps a run's record up to date. Once the run has started, a failure of the history does not fail the run. */
export class Recording {
  readonly run: RunRecord;
  readonly #log = new LogBuffer();
  #timer: NodeJS.Timeout | undefined;
  #saving: Promise<unknown> | undefined;

  private constructor(
    private readonly history: History | undefined,
    { variables = {}, ...start }: Start,
    private readonly keep: number,
    private readonly errorLog: Log,
  ) {
    const given = Object.entries(start.parameters);
    const secrets = secretsIn([...given, ...Object.entries(variables)]);
    const shown = given.map(([name, value]) => [name, shownValue(name, value, secrets)] as const);
    const id = randomUUID();
    const now = Date.now();
    const blank = { name: '', retryAt: 0, stoppedBy: '', rows: 0, message: '', steps: [], entries: [] };
    this.run = {
      id,
      ...start,
      ...blank,
      businessDate: businessDateOf(start.conditions.time),
      status: 'waiting',
      startedAt: now,
      seenAt: now,
      firstAttempt: start.firstAttempt ?? id,
      parameters: Object.fromEntries(shown),
      logZone: attempt(() => zoneNamed().id),
    };
  }

  static async start(history: History | undefined, start: Start, keep: number, errorLog: Log): Promise<Recording> {
    const recording = new Recording(history, start, keep, errorLog);
    await history?.save(recording.run);
    recording.#timer = setInterval(() => recording.#saveInBackground(), SAVE_MILLIS).unref();
    return recording;
  }

  begin(): void {
    this.run.status = 'running';
    this.#saveInBackground();
  }

  log(line: LogLine): void {
    if (this.history) this.#log.add(formatLogLine(line));
  }

  progress({ steps, entries, files = this.run.files, calls = this.run.calls, failedRows }: Progress): void {
    const name = entries[0]?.job ?? steps[0]?.transformation ?? '';
    Object.assign(this.run, { steps, entries, files, calls, failedRows, name }, digestOf({ steps }));
  }

  async finish(
    report: RunReport,
    status: RunStatus,
    sequel: Partial<Pick<RunRecord, 'retryAt' | 'stoppedBy'>> = {},
  ): Promise<RunRecord> {
    clearInterval(this.#timer);
    await this.#saving;
    this.#log.end();
    this.progress(report);
    Object.assign(this.run, { status, name: report.name, failure: report.failure }, sequel, digestOf(report));
    await this.#save()
      .catch(() => this.#save())
      .catch(async (error: unknown) => {
        // Save the outcome without the log, which may be too large. If a success were lost, the task would run again.
        await this.history?.save(this.run);
        throw error;
      })
      .then(() => this.history?.prune(this.run.task, this.keep))
      .catch((error: unknown) => this.errorLog.error(messageOf(error)));
    return this.run;
  }

  /** Ends the wait for the next attempt. `stoppedBy` is empty if that attempt has started. */
  async endWait(stoppedBy = ''): Promise<void> {
    Object.assign(this.run, { retryAt: 0, stoppedBy });
    await this.history?.endWait(this.run).catch((error: unknown) => this.errorLog.error(messageOf(error)));
  }

  /** Anything that cannot be written now is included in the next save. */
  #saveInBackground(): void {
    this.#saving ??= this.#save()
      .catch(() => undefined)
      .finally(() => (this.#saving = undefined));
  }

  async #save(): Promise<void> {
    this.#log.cut();
    const chunks = [...this.#log.chunks];
    this.run.seenAt = Date.now();
    await this.history?.save(this.run, chunks);
    this.#log.chunks.splice(0, chunks.length);
  }
}
