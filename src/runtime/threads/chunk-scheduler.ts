import { tuning } from '../../io/tuning.js';
import { isFieldNeeded } from '../../planner/field-use.js';
import { addCounters } from '../../sdk/result.js';
import type { ChunkOptions, PureStep } from '../../sdk/step.js';
import { Layout } from '../../values/layout.js';
import type { StepCopy } from '../step-copy.js';
import { findSegment, mayStartSegment } from './find-segment.js';
import { segmentRunner, type SegmentRunner } from './segment-runner.js';
import type { ChunkResult, Segment } from './segment.js';
import { SegmentWorker, startThreads } from './worker-pool.js';

/** Less input than this is done before a thread could start. */
const BYTES_BEFORE_THREADS = 1 << 20;
/** So many chunks keep a worker busy while the main thread does one of its own. */
const CHUNKS_PER_WORKER = 6;
const MAX_PENDING = 24;

/** Adds a step's part of a chunk's result to its counters, and gives that part. */
function countResult(step: StepCopy, result: ChunkResult): unknown {
  const own = result.steps.get(step.name);
  if (!own) return undefined;
  addCounters(step.counters, own.counters);
  step.segmentMillis += own.millis;
  return own.encoded;
}

function forwardResult(step: StepCopy, result: ChunkResult): void {
  for (const { hops } of step.mainRoutes) hops[step.chunksPassed % hops.length].push(result);
  step.chunksPassed++;
}

/** Takes a chunk's result from a step's input: an encoder writes its part, and a stateless step passes the result on. */
export async function takeChunkResult(step: StepCopy, result: ChunkResult): Promise<void> {
  const encoded = countResult(step, result);
  if (step.threadWork?.role !== 'encoder') forwardResult(step, result);
  else if (encoded !== undefined) await step.threadWork.writer.write(encoded);
}

interface PendingChunk {
  chunk: Buffer;
  result: Promise<ChunkResult | undefined>;
  isDone: boolean;
}

/** Shares a reader's chunks among the threads, the main one included, and hands on the results in the chunks' order. */
class ChunkScheduler {
  readonly #pending: PendingChunk[] = [];
  /** It rises with each chunk that has to be done again in order, and falls with each that does not. */
  #recentFailures = 0;

  private constructor(
    private readonly reader: StepCopy,
    private readonly decode: (chunk: Buffer) => void,
    private readonly workers: SegmentWorker[],
    /** It is missing where threads are forced, so that every chunk goes to a worker. */
    private readonly runHere: SegmentRunner | undefined,
  ) {}

  static async open(
    reader: StepCopy,
    decode: (chunk: Buffer) => void,
    segment: Segment,
    workerCount: number,
  ): Promise<ChunkScheduler> {
    const workers = SegmentWorker.open(segment, workerCount);
    for (const { opened } of workers) opened.catch((error: unknown) => reader.run.fail(reader, error));
    try {
      const runHere = tuning.forcesThreads ? undefined : await segmentRunner(segment, reader.run.runtime.steps);
      return new ChunkScheduler(reader, decode, workers, runHere);
    } catch (error) {
      for (const worker of workers) worker.close();
      throw error;
    }
  }

  /** A stream with a bad row in most chunks is quicker without threads. */
  get isHelping(): boolean {
    return this.#recentFailures < MAX_PENDING;
  }

  async add(chunk: Buffer): Promise<void> {
    const worker = this.workers.find((each) => !this.runHere || (each.isReady && each.load < CHUNKS_PER_WORKER));
    const startedAt = performance.now();
    const pending = { chunk, isDone: !worker, result: worker?.run(chunk) ?? Promise.resolve(this.runHere?.(chunk)) };
    // That time is not the reader's own. Each step's share of it comes with the result.
    this.reader.waiter.waitedMillis += performance.now() - startedAt;

    const markDone = (): void => {
      pending.isDone = true;
    };
    pending.result.then(markDone, markDone);
    this.#pending.push(pending);
    while (this.#pending[0]?.isDone || this.#pending.length >= MAX_PENDING) await this.#handOnFirst();
    await this.reader.flush();
  }

  async drain(): Promise<void> {
    while (this.#pending.length) await this.#handOnFirst();
  }

  close(): void {
    for (const worker of this.workers) worker.close();
  }

  async #handOnFirst(): Promise<void> {
    const { reader } = this;
    const pending = this.#pending.shift() as PendingChunk;
    const result = await reader.waiter.idle(pending.result);
    if (result) {
      if (this.#recentFailures > 0) this.#recentFailures--;
      countResult(reader, result);
      forwardResult(reader, result);
    } else {
      this.#recentFailures++;
      this.decode(pending.chunk);
    }
    await reader.deliver();
  }
}

/** A reader of many small files asks this for each of them. */
const unneededByStep = new WeakMap<StepCopy, boolean[]>();

/** For each field that a step puts out, whether no later step looks at its value. */
function unneededFields(step: StepCopy): boolean[] {
  const known = unneededByStep.get(step);
  if (known || !step.outputLayout) return known ?? [];
  const watched = step.run.steps.filter(({ isWatched }) => isWatched).map(({ planned }) => planned);
  const unneeded = step.outputLayout.names.map(
    (name) => !isFieldNeeded(step.planned, name, (each) => watched.includes(each)),
  );
  unneededByStep.set(step, unneeded);
  return unneeded;
}

/** Has a reader's decoder turn each chunk into rows, on other threads too if there is enough to do. */
export async function sendChunks(
  reader: StepCopy,
  step: PureStep,
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  source: unknown,
  { inOrder = false, fileBytes = 0 }: ChunkOptions = {},
): Promise<void> {
  const output = reader.outputLayout ?? Layout.empty;
  const unneeded = unneededFields(reader);
  const decode = reader.type.decoder?.({ settings: reader.facts.settings, output, unneeded, source, step });
  if (!decode) throw new Error('The step defines no `decoder`.');

  const { forcesThreads, threads } = tuning;
  const workerCount = inOrder ? 0 : Math.max(threads - 1, forcesThreads ? 1 : 0);
  // If the first chunks of a large file went the ordinary way, V8 would compile the steps twice.
  const startsAtOnce = forcesThreads || fileBytes > 4 * BYTES_BEFORE_THREADS;
  if (workerCount && startsAtOnce && mayStartSegment(reader)) startThreads(workerCount);
  await reader.flush();

  let bytes = 0;
  let scheduler: ChunkScheduler | undefined;
  try {
    for await (const chunk of chunks) {
      bytes += chunk.length;
      const wantsThreads = workerCount > 0 && !scheduler && (startsAtOnce || bytes > BYTES_BEFORE_THREADS);
      const segment = wantsThreads && findSegment(reader, source, unneeded);
      if (segment) scheduler = await ChunkScheduler.open(reader, decode, segment, workerCount);
      if (scheduler?.isHelping) {
        await scheduler.add(chunk);
      } else {
        await scheduler?.drain();
        decode(chunk);
        await reader.flush();
      }
    }
    await scheduler?.drain();
  } finally {
    scheduler?.close();
  }
}
