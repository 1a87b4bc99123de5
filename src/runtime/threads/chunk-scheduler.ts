import { packRows } from '../../io/spill/packed-rows.js';
import { tuning } from '../../io/tuning.js';
import type { StepCopy } from '../step-copy.js';
import { passResultOn } from './chunk-results.js';
import type { ChunkRun } from './chunk-run.js';
import { numbersRows } from './find-segment.js';
import { segmentRunner, type SegmentRunner } from './segment-runner.js';
import type { ChunkResult, ChunkTask, Segment } from './segment.js';
import { SegmentWorker } from './worker-pool.js';

/** A worker's chunks should last while the main thread does one of its own, or sorts a run. More would outlive the young heap. */
const QUEUED_MILLIS = 10;
const LEAST_PER_WORKER = 6;
const MOST_PER_WORKER = 14;
const LEAST_PENDING = 32;
/** If the main thread went through all the finished chunks at once, the workers would run out of new ones. */
const HANDED_ON_AT_A_TIME = 2;
const BUSY_TIMES_BEFORE_MORE = 16;

const LF = 10;
const CR = 13;

/** The number of lines that are not empty. That is nearly always the number of records. */
function countLines(chunk: Buffer): number {
  const text = chunk.toString('latin1');
  let count = 0;
  for (let start = 0, end; start < text.length; start = end + 1) {
    end = chunk[start] === LF ? start : text.indexOf('\n', start);
    if (end < 0) end = text.length;
    if (end - start > (chunk[start] === CR ? 1 : 0)) count++;
  }
  return count;
}

export interface WorkerCounts {
  first: number;
  most: number;
}

interface SentChunk {
  bytes: Buffer;
  run: ChunkRun;
  /** They are counted only if a step numbers the rows. */
  lines: number;
}

interface PendingTask {
  chunks: SentChunk[];
  task: ChunkTask;
  result: Promise<ChunkResult | undefined>;
  isDone: boolean;
}

/** Shares a reader's chunks among the threads, the main one included, and hands on the results in the chunks' order. */
export class ChunkScheduler {
  readonly #pending: PendingTask[] = [];
  /** The chunks of small files wait here until they are worth a message to a thread. */
  readonly #gathered: SentChunk[] = [];
  readonly #taskBytes = tuning.chunkBytes / 2;
  readonly #workers: SegmentWorker[] = [];
  #chunksPerWorker = LEAST_PER_WORKER;
  #timesAllBusy = 0;
  readonly #forcesThreads = tuning.forcesThreads;
  /** It rises with each chunk that has to be done again in order, and falls with each that does not. */
  #recentFailures = 0;
  /** How many more chunks may be numbered wrongly before the numbering is left to the main thread. */
  #guessesLeft: number;

  private constructor(
    private readonly reader: StepCopy,
    private readonly segment: Segment,
    private readonly mostWorkers: number,
    private readonly runHere: SegmentRunner,
  ) {
    this.#guessesLeft = numbersRows(segment.reader) ? LEAST_PENDING : 0;
  }

  /** It starts with some workers, and takes on more while they are all busy. */
  static async open(reader: StepCopy, segment: Segment, workers: WorkerCounts): Promise<ChunkScheduler> {
    const runHere = await segmentRunner(segment, reader.run.runtime.steps);
    const scheduler = new ChunkScheduler(reader, segment, workers.most, runHere);
    scheduler.#addWorkers(workers.first);
    return scheduler;
  }

  /** A stream in which most chunks must be done again is quicker without threads. */
  get isHelping(): boolean {
    return this.#recentFailures < LEAST_PENDING;
  }

  async add(bytes: Buffer, run: ChunkRun): Promise<void> {
    if (this.#gathered.at(-1)?.run === run) await this.#startTask();
    const lines = this.#guessesLeft > 0 || run.options.numbersRecords ? countLines(bytes) : 0;
    this.#gathered.push({ bytes, run, lines });
    if (this.#gathered.reduce((sum, each) => sum + each.bytes.length, 0) >= this.#taskBytes) await this.#startTask();
  }

  async drain(): Promise<void> {
    if (this.#gathered.length) await this.#startTask();
    while (this.#pending.length) await this.#handOnFirst();
  }

  close(): void {
    for (const worker of this.#workers) worker.close();
  }

  get #mostPending(): number {
    return Math.max(LEAST_PENDING, 2 * this.#chunksPerWorker * this.#workers.length);
  }

  #addWorkers(count: number): void {
    const added = SegmentWorker.open(this.segment, this.#workers.length, count, this.mostWorkers);
    for (const { opened } of added) opened.catch((error: unknown) => this.reader.run.fail(this.reader, error));
    this.#workers.push(...added);
    this.#timesAllBusy = 0;
  }

  /** Where threads are forced, every chunk goes to a worker. */
  #freeWorker(): SegmentWorker | undefined {
    const workers = this.#workers;
    const ready = workers.filter(({ isReady }) => isReady).sort((a, b) => a.load - b.load);
    if (ready.length && ready[0].load < this.#chunksPerWorker) return ready[0];
    const mayAdd = ready.length === workers.length && workers.length < this.mostWorkers;
    if (mayAdd && ++this.#timesAllBusy >= BUSY_TIMES_BEFORE_MORE)
      this.#addWorkers(Math.min(this.mostWorkers, 2 * workers.length));
    return this.#forcesThreads ? (ready.at(0) ?? workers[0]) : undefined;
  }

  async #startTask(): Promise<void> {
    const chunks = this.#gathered.splice(0);
    const task = this.#taskFor(chunks);
    const worker = this.#freeWorker();
    const startedAt = performance.now();
    const result = worker?.run(task) ?? Promise.resolve(this.runHere(task));
    const millis = performance.now() - startedAt;
    // That time is not the reader's own. Each step's share of it comes with the result.
    this.reader.waiter.idleMillis += millis;
    if (!worker) this.#chunksPerWorker = Math.min(MOST_PER_WORKER, Math.max(LEAST_PER_WORKER, QUEUED_MILLIS / millis));

    const pending = { chunks, task, result, isDone: !worker };
    const markDone = (): void => {
      pending.isDone = true;
    };
    result.then(markDone, markDone);
    this.#pending.push(pending);
    for (let i = 0; i < HANDED_ON_AT_A_TIME && this.#pending[0]?.isDone; i++) await this.#handOnFirst();
    while (this.#pending.length >= this.#mostPending) await this.#handOnFirst();
    await this.reader.flush();
  }

  /** It takes each line of the chunks under way for a record, and each record for a row. */
  #taskFor(chunks: SentChunk[]): ChunkTask {
    const [{ run: first }] = chunks;
    let rowsBefore = first.total.rows;
    let recordsBefore = first.records;
    for (const pending of this.#pending) {
      for (const { run, lines } of pending.chunks) {
        rowsBefore += lines;
        if (run === first) recordsBefore += lines;
      }
    }
    return {
      chunks: chunks.map(({ bytes, run }) => ({
        bytes,
        recordsBefore: run === first ? recordsBefore : 0,
        values: packRows([run.values]),
      })),
      rowsBefore: this.#guessesLeft > 0 ? rowsBefore : undefined,
    };
  }

  async #handOnFirst(): Promise<void> {
    const pending = this.#pending.shift() as PendingTask;
    try {
      await this.#handOn(pending, await this.reader.waiter.idle(pending.result));
    } catch (error) {
      this.#pending.length = this.#gathered.length = 0;
      throw error;
    }
    await this.reader.deliver();
  }

  async #handOn({ chunks, task }: PendingTask, result: ChunkResult | undefined): Promise<void> {
    const [{ run: first }] = chunks;
    if (!result || (first.options.numbersRecords && task.chunks[0].recordsBefore !== first.records)) {
      this.#recentFailures++;
      for (const { bytes, run } of chunks) await run.explaining(() => run.decode(bytes));
      return;
    }

    if (this.#recentFailures > 0) this.#recentFailures--;
    if (task.rowsBefore !== undefined) result.redoUpTo = (stopsAt) => this.#redo({ ...task, stopsAt });
    for (const [i, { run }] of chunks.entries()) run.records += result.records[i];
    first.total.rows += result.length;
    await first.explaining(() => passResultOn(this.reader, result));
  }

  #redo(task: ChunkTask): ChunkResult | undefined {
    this.#guessesLeft--;
    return this.runHere(task);
  }
}
