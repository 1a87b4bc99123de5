// The rows of the performance table and the metrics table.
import { textAt } from '../../document/xml.js';
import { newCounters, type Counters } from '../../sdk/result.js';
import type { StepStatus, Transformation } from '../../sdk/run.js';
import { platform } from '../../values/platform.js';
import { DAY, SECOND } from '../../values/zone.js';
import type { LogRecord } from './columns.js';
import { channelOf, countsOf } from './records.js';

const FIRST_SNAPSHOT_MILLIS = 100;

/** Notes at intervals what each step copy has done since the last time. */
export class Snapshots {
  readonly #totals = new Map<StepStatus, Counters>();
  #unwritten: LogRecord[][] = [];
  #number = 0;
  #timer: NodeJS.Timeout;

  constructor(private readonly run: Transformation) {
    this.#timer = setTimeout(() => this.#take(), FIRST_SNAPSHOT_MILLIS);
  }

  /** Takes a last snapshot, so that the rows add up to the steps' counters. */
  stop(): void {
    this.#take();
    clearTimeout(this.#timer);
  }

  /** The rows that no earlier call gave. */
  drain(): LogRecord[] {
    return this.#unwritten.splice(0).flat();
  }

  #take(): void {
    clearTimeout(this.#timer);
    const { run } = this;
    const setting = (name: string): string =>
      run.variables.expand(textAt(run.definition.xml, `info/step_performance_capturing_${name}`));
    const delay = Number(setting('delay')) > 0 ? Number(setting('delay')) : SECOND;
    this.#timer = setTimeout(() => this.#take(), Math.min(delay, DAY));
    if (!run.hasStarted) return;

    this.#number++;
    this.#unwritten.push(run.steps.map((step) => this.#recordOf(step)));
    const limit = Number(setting('size_limit') || platform.property('KETTLE_STEP_PERFORMANCE_SNAPSHOT_LIMIT'));
    if (limit > 0 && this.#unwritten.length > limit) this.#unwritten.shift();
  }

  #recordOf(step: StepStatus): LogRecord {
    const { run } = this;
    const before = this.#totals.get(step) ?? newCounters();
    const since = newCounters();
    for (const name of Object.keys(since) as (keyof Counters)[]) since[name] = step.counters[name] - before[name];
    this.#totals.set(step, { ...step.counters });
    const outputHops = run.steps.flatMap(({ inputHops }) => inputHops.filter(({ from }) => from === step));
    return {
      ID_BATCH: run.batchId,
      SEQ_NR: this.#number,
      LOGDATE: platform.now(),
      TRANSNAME: run.definition.name,
      STEPNAME: step.name,
      STEP_COPY: step.copy,
      ...countsOf(since),
      INPUT_BUFFER_ROWS: rowsIn(step.inputHops),
      OUTPUT_BUFFER_ROWS: rowsIn(outputHops),
    };
  }
}

const rowsIn = (hops: StepStatus['inputHops']): number => hops.reduce((sum, hop) => sum + hop.queuedRows, 0);

/** When the run, its initialization and each step copy started and stopped. `begunAt` is by `performance.now()`. */
export function metricRecords(run: Transformation, begunAt: number): LogRecord[] {
  const now = platform.now();
  const endedAt = performance.now();
  const span = (part: object, code: string, description: string, start: number, stop: number): LogRecord[] =>
    Object.entries({ START: start, STOP: stop }).map(([type, time]) => ({
      ID_BATCH: run.batchId,
      CHANNEL_ID: channelOf(run, part),
      LOG_DATE: now,
      METRICS_DATE: Math.round(now - (endedAt - time)),
      METRICS_CODE: `METRIC_${code}`,
      METRICS_DESCRIPTION: description,
      METRICS_TYPE: type,
      METRICS_VALUE: 1,
    }));
  const started = run.steps.filter(({ startedAt }) => startedAt);
  const readyAt = Math.min(endedAt, ...started.map(({ startedAt }) => startedAt));
  return [
    ...span(run, 'TRANSFORMATION_EXECUTION', 'Execute a transformation', begunAt, endedAt),
    ...span(run, 'TRANSFORMATION_INIT', 'Initialize a transformation', begunAt, readyAt),
    ...started.flatMap((step) => span(step, 'STEP_EXECUTION', 'Execute a step', step.startedAt, step.finishedAt)),
  ];
}
