import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { EntryNode } from '../../document/job.js';
import { textAt } from '../../document/xml.js';
import { formatLogLine, type LogLine } from '../../sdk/log.js';
import { newCounters, type Counters, type Result } from '../../sdk/result.js';
import { countersOf, outermost, type Job, type Run, type RunObserver } from '../../sdk/run.js';
import { platform } from '../../values/platform.js';
import type { LogRecord } from './columns.js';
import type { RunDates } from './date-range.js';

export type Status = 'start' | 'running' | 'end' | 'stop';

/** Kettle's own limits on what it remembers. */
const KEPT_LINES = 5000;
const KEPT_CHANNELS = 10_000;

const channels = new WeakMap<Run, Map<object, string>>();

/** The id of a run's log, or of that of one of its step copies or entries. */
export function channelOf(run: Run, part: object = run): string {
  const ids = channels.get(run) ?? new Map<object, string>();
  channels.set(run, ids);
  if (!ids.has(part)) ids.set(part, randomUUID());
  return ids.get(part) as string;
}

export const countsOf = ({ errors, ...lines }: Counters): LogRecord => ({
  ...Object.fromEntries(Object.entries(lines).map(([name, count]) => [`LINES_${name.toUpperCase()}`, count])),
  ERRORS: errors,
});

const textOf = (lines: readonly LogLine[]): string => lines.map(formatLogLine).join('');

const isWithin = (run: Run | undefined, outer: Run): boolean => !!run && (run === outer || isWithin(run.parent, outer));

/** Watches a run, and makes the rows of its log tables. */
export class Records implements RunObserver {
  readonly #lines: LogLine[] = [];
  readonly #entryRecords = new Map<EntryNode, LogRecord>();
  readonly #channels = new Map<string, LogRecord>();
  readonly #begunAt = platform.now();

  constructor(private readonly run: Run) {}

  keep(line: LogLine): void {
    if (this.#lines.push(line) === 2 * KEPT_LINES) this.#lines.splice(0, KEPT_LINES);
  }

  runStarted(run: Run): void {
    if (!isWithin(run, this.run)) return;
    const { name, file, directory } = run.definition;
    const place = { FILENAME: file, REPOSITORY_DIRECTORY: directory };
    const id = channelOf(run);
    this.#addChannel(id, run.kind === 'job' ? 'JOB' : 'TRANS', name, run.parent && channelOf(run.parent), place);
    for (const step of run.kind === 'job' ? [] : run.steps)
      this.#addChannel(channelOf(run, step), 'STEP', step.name, id, { OBJECT_COPY: String(step.copy) });
  }

  entryFinished(job: Job, entry: EntryNode, { counters, ok, rows, files, logLines }: Result): void {
    if (isWithin(job, this.run)) this.#addChannel(channelOf(job, entry), 'JOBENTRY', entry.name, channelOf(job));
    if (job !== this.run) return;
    const outcome = { RESULT: String(ok), NR_RESULT_ROWS: rows.length, NR_RESULT_FILES: files.size };
    this.#entryRecords.set(entry, { ...countsOf(counters), ...outcome, LOG_FIELD: textOf(logLines) });
  }

  /** `mostLines` of the log are kept, or all if that is 0. */
  ofRun(status: Status, dates: RunDates, mostLines: number, result?: Result): LogRecord {
    const { run } = this;
    const counters = result?.counters ?? (run.kind === 'job' ? undefined : countersOf(run));
    return {
      ...this.#common(run),
      ...(counters && countsOf(counters)),
      ...{ ID_JOB: run.batchId, STATUS: status, LOGDATE: platform.now(), REPLAYDATE: this.#begunAt },
      ...{ STARTDATE: dates.start, ENDDATE: dates.end, DEPDATE: dates.dependency },
      LOG_FIELD: `${textOf(this.#lines.slice(-mostLines))}\n${status.toUpperCase()}\n`,
      EXECUTING_SERVER: platform.property('KETTLE_SYSTEM_HOSTNAME') || hostname(),
      EXECUTING_USER: platform.property('user.name'),
      CLIENT: outermost(run).kind === 'job' ? 'KITCHEN' : 'PAN',
    };
  }

  /** The rows of the step table or the entry table. An entry that did not run has zeros. */
  ofParts(): LogRecord[] {
    const { run } = this;
    if (run.kind === 'transformation') {
      return run.steps.map((step) => ({
        ...this.#common(step),
        ...countsOf(step.counters),
        ...{ STEPNAME: step.name, STEP_COPY: step.copy },
        LOG_FIELD: textOf(this.#lines.filter(({ subject }) => subject === step.log.subject)),
      }));
    }
    const idle = { ...countsOf(newCounters()), RESULT: 'false', NR_RESULT_ROWS: 0, NR_RESULT_FILES: 0 };
    return run.definition.entries.map((entry) => ({
      ...this.#common(entry),
      ...(this.#entryRecords.get(entry) ?? idle),
      ...{ JOBENTRYNAME: entry.name, COPY_NR: Number(textAt(entry.xml, 'nr')) || 0 },
    }));
  }

  ofChannels(): LogRecord[] {
    return [...this.#channels.values()].map((record) => ({ ...record, LOG_DATE: platform.now() }));
  }

  #common(part: object): LogRecord {
    const { batchId, definition } = this.run;
    const names = { TRANSNAME: definition.name, JOBNAME: definition.name };
    return { ...names, ID_BATCH: batchId, CHANNEL_ID: channelOf(this.run, part), LOG_DATE: platform.now() };
  }

  #addChannel(id: string, type: string, name: string, parent: string | undefined, more: LogRecord = {}): void {
    if (this.#channels.size >= KEPT_CHANNELS) return;
    this.#channels.set(id, {
      ...{ ID_BATCH: this.run.batchId, CHANNEL_ID: id, LOGGING_OBJECT_TYPE: type, OBJECT_NAME: name },
      ...{ PARENT_CHANNEL_ID: parent, ROOT_CHANNEL_ID: channelOf(this.run), ...more },
    });
  }
}
