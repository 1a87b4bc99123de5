import type { Chunks } from '../../io/streams/chunks.js';
import { tuning } from '../../io/tuning.js';
import type { Decoder } from '../../sdk/define-step.js';
import type { ChunkOptions, PureStep, SendChunks } from '../../sdk/step.js';
import { EnoughRows, isStop } from '../../sdk/stopping.js';
import { Layout } from '../../values/layout.js';
import type { StepCopy } from '../step-copy.js';
import { ChunkRun } from './chunk-run.js';
import { ChunkScheduler, type WorkerCounts } from './chunk-scheduler.js';
import { unneededFields } from './field-needs.js';
import { findSegment, mayStartSegment } from './find-segment.js';
import { startThreads } from './worker-pool.js';

/** With less input, and ordinary steps, starting and warming up a thread costs more than it saves. */
const BYTES_WORTH_A_THREAD = 16 << 20;
/** Smaller input that takes this long has costly steps. */
const MILLIS_BEFORE_THREADS = 800;
/** Input of unknown size gets threads after this much. */
const BYTES_BEFORE_THREADS = 1 << 20;
/** Steps that take fewer bytes in a millisecond are slower than the server that sends them. */
const SLOW_BYTES_PER_MILLI = 40_000;
/** A worker must warm up, which pays only if it then gets about this much of a file. */
const BYTES_PER_WORKER = 8 << 20;
/** So many keep up with the main thread unless the steps are costly. The scheduler adds more if they do not. */
const MOST_FIRST_WORKERS = 3;

/** Has a reader's decoder turn chunks into rows, on other threads too if there is enough to do. */
class ChunkSender {
  readonly #forcesThreads = tuning.forcesThreads;
  readonly #workers: WorkerCounts;
  readonly #startedAt = performance.now();
  readonly #chunkBytes = tuning.chunkBytes;
  readonly #total = { rows: 0 };
  /** Files of the same shape share a decoder and a scheduler. */
  #shape: { source: unknown; decode: Decoder } | undefined;
  #scheduler: ChunkScheduler | undefined;
  /** The bytes that have been sent in that shape. */
  #bytes = 0;

  constructor(
    private readonly reader: StepCopy,
    private readonly step: PureStep,
    private readonly inputBytes: number,
  ) {
    const most = Math.max(tuning.threads - 1, this.#forcesThreads ? 1 : 0);
    this.#workers = {
      most,
      first: Math.min(most, MOST_FIRST_WORKERS, Math.max(1, Math.floor(inputBytes / BYTES_PER_WORKER))),
    };
    // Threads can start while the first file is opened.
    if (most > 0 && this.#wantsThreads() && mayStartSegment(reader)) startThreads(this.#workers.first, most);
  }

  async send(chunks: Chunks, source: unknown, options: ChunkOptions = {}): Promise<void> {
    const { reader } = this;
    if (!this.#shape || JSON.stringify(this.#shape.source) !== JSON.stringify(source) || options.inOrder) {
      await this.finish();
      this.#shape = { source, decode: this.#decoderFor(source) };
    }
    const run = new ChunkRun(reader, this.#shape.decode, options, this.#total);

    const mayUseThreads = this.#workers.most > 0 && !options.inOrder;
    // If the first chunks of a large file went the ordinary way, V8 would compile the steps twice.
    if (!this.#bytes) await reader.flush();

    for await (const chunk of chunks) {
      this.#bytes += chunk.length;
      if (mayUseThreads && !this.#scheduler && this.#wantsThreads(options))
        this.#scheduler = await this.#newScheduler(source);
      if (mayUseThreads && this.#scheduler?.isHelping) {
        await this.#scheduler.add(chunk, run);
      } else {
        await this.#scheduler?.drain();
        run.decode(chunk);
        // The rows of small files wait for those of the next, unless the input may be slow to come.
        const mayWait = this.inputBytes > 0 && chunk.length < this.#chunkBytes / 2 && !this.step.hasErrorHop;
        if (!mayWait || reader.output.main.size >= reader.batchRows) await reader.flush();
      }
    }
    // Row numbers and the limits on rejected rows depend on the counters, which the next file's header would change.
    if (this.step.hasErrorHop || options.numbersRecords) await this.#scheduler?.drain();
  }

  /** Hands on the chunks that are under way. */
  async finish(): Promise<void> {
    await this.#scheduler?.drain();
    if (this.reader.output.main.size) await this.reader.flush();
    this.close();
  }

  close(): void {
    this.#scheduler?.close();
    this.#scheduler = undefined;
    this.#bytes = 0;
  }

  #wantsThreads({ hasLocalServer }: ChunkOptions = {}): boolean {
    if (this.#forcesThreads || this.inputBytes > BYTES_WORTH_A_THREAD) return true;
    const millis = performance.now() - this.#startedAt;
    const isSlow = millis > MILLIS_BEFORE_THREADS;
    // On two cores, a worker would only take the server's.
    if (hasLocalServer && this.#workers.most < 2 && !(isSlow && this.#bytes < SLOW_BYTES_PER_MILLI * millis))
      return false;
    return this.#bytes > BYTES_BEFORE_THREADS && (!this.inputBytes || isSlow);
  }

  #decoderFor(source: unknown): Decoder {
    const { reader, step } = this;
    const output = reader.outputLayout ?? Layout.empty;
    const { settings } = reader.facts;
    const unneeded = unneededFields(reader);
    const decode = reader.type.decoder?.({ settings, output, unneeded, writtenAs: [], source, step });
    if (!decode) throw new Error('The step defines no `decoder`.');
    return decode;
  }

  async #newScheduler(source: unknown): Promise<ChunkScheduler | undefined> {
    // Results go straight into the hops, so they would pass any rows that still wait here.
    await this.reader.deliver();
    const segment = findSegment(this.reader, source);
    return segment && ChunkScheduler.open(this.reader, segment, this.#workers);
  }
}

/** Runs a reader's work, and then waits for the chunks that it has sent. */
export async function sendingChunks(
  reader: StepCopy,
  step: PureStep,
  inputBytes: number,
  work: (send: SendChunks) => Promise<void>,
): Promise<void> {
  const sender = new ChunkSender(reader, step, inputBytes);
  try {
    await work((chunks, source, options) => sender.send(chunks, source, options));
    await sender.finish();
  } catch (error) {
    // A fault in an earlier chunk comes first.
    if (!isStop(error) && !(error instanceof EnoughRows)) await sender.finish();
    throw error;
  } finally {
    sender.close();
  }
}
