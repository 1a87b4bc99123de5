import { randomUUID } from 'node:crypto';
import { secretsIn, shownValue } from '../../project/secrets.js';
import { formatLogLine, type Log, type LogLine } from '../../sdk/log.js';
import type { Progress, RunReport } from '../../tools/run/run-file.js';
import { messageOf } from '../../values/errors.js';
import type { History, RunRecord, RunStatus } from './history.js';

/** How many runs of a task stay in the history. */
export const DEFAULT_KEEP = 1000;
const SAVE_MILLIS = 1000;
/** The history keeps this many characters from the start of a log, and then only its last lines. */
const LOG_CHARACTERS = 8_000_000;
const LAST_LINES = 500;

export function finalStatus(ok: boolean, wasStopped: boolean): RunStatus {
  if (ok) return 'succeeded';
  return wasStopped ? 'stopped' : 'failed';
}

type Start = Pick<RunRecord, 'task' | 'file' | 'businessDate' | 'attempt' | 'parameters'> & {
  /** These are not recorded. They are needed to mask a parameter that repeats one of their secrets. */
  variables?: Record<string, string>;
};

/** Keeps a run's record up to date. Once the run has started, a failure of the history does not fail the run. */
export class Recording {
  readonly run: RunRecord;
  #unsaved = '';
  #savedLines = 0;
  #charactersLeft = LOG_CHARACTERS;
  readonly #tail: string[] = [];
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
    const now = Date.now();
    const blank = { name: '', startedAt: now, seenAt: now, steps: [], entries: [] };
    this.run = { id: randomUUID(), ...start, status: 'waiting', ...blank, parameters: Object.fromEntries(shown) };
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
    const text = formatLogLine(line);
    this.#charactersLeft -= text.length;
    if (this.#charactersLeft >= 0) {
      this.#unsaved += text;
      return;
    }
    this.#tail.push(text.slice(0, LOG_CHARACTERS / LAST_LINES).trimEnd());
    if (this.#tail.length > LAST_LINES) this.#tail.shift();
  }

  progress({ steps, entries, files = this.run.files }: Progress): void {
    Object.assign(this.run, { steps, entries, files, name: entries[0]?.job ?? steps[0]?.transformation ?? '' });
  }

  async finish(report: RunReport, status: RunStatus): Promise<RunRecord> {
    clearInterval(this.#timer);
    await this.#saving;
    if (this.#tail.length)
      this.#unsaved += `[The log is too long to keep. Its last lines follow.]\n${this.#tail.join('\n')}\n`;
    this.progress(report);
    Object.assign(this.run, { status, name: report.name, failure: report.failure });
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

  /** Anything that cannot be written now is included in the next save. */
  #saveInBackground(): void {
    this.#saving ??= this.#save()
      .catch(() => undefined)
      .finally(() => (this.#saving = undefined));
  }

  async #save(): Promise<void> {
    const text = this.#unsaved;
    const endLine = this.#savedLines + text.split('\n').length - 1;
    this.run.seenAt = Date.now();
    await this.history?.save(this.run, text ? { text, endLine } : undefined);
    this.#unsaved = this.#unsaved.slice(text.length);
    this.#savedLines = endLine;
  }
}
