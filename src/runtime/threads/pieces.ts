import { tuning } from '../../io/tuning.js';
import { Layout } from '../../values/layout.js';
import { unneededFields } from '../needed-fields.js';
import { addCounters } from '../../sdk/result.js';
import type { StepCopy } from '../step-copy.js';
import { findStretch, mayStretch } from './find-stretch.js';
import { Lane } from './pool.js';
import { stretchRunner, type Shortcut, type StretchRunner } from './stretch.js';

/** Less input than this is done before a thread could start. */
const BYTES_BEFORE_THREADS = 1 << 20;
/** Enough to keep a worker busy while the main thread does a piece of its own. */
const PIECES_PER_LANE = 6;
const MAX_PENDING = 24;

/** Counts a step's share of work done on another thread, and hands the shortcut to its writer or its next steps. */
export async function passShortcut(step: StepCopy, shortcut: Shortcut, isReader = false): Promise<void> {
  const share = shortcut.steps.get(step.name);
  if (!share) return;
  addCounters(step.counters, share.counters);
  step.stretchMillis += share.millis;
  // A sort is an encoder for the rows it takes, and the reader of those it puts out.
  if (isReader || step.portable?.role !== 'encoder')
    for (const { hops } of step.routesOf(step.main)) hops[step.shortcutsPassed % hops.length].push(shortcut);
  else if (share.chunk !== undefined) await step.portable.write(share.chunk);
  step.shortcutsPassed++;
}

interface Pending {
  piece: Buffer;
  outcome: Promise<Shortcut | undefined>;
  isDone: boolean;
}

/** Shares pieces among the threads, this one included, and hands on what they make in the pieces' order. */
class Crew {
  readonly #pending: Pending[] = [];
  /** Pieces that came back undone, less those that did not. */
  #setbacks = 0;

  constructor(
    private readonly step: StepCopy,
    private readonly decode: (piece: Buffer) => void,
    private readonly lanes: Lane[],
    private readonly runHere: StretchRunner | undefined,
  ) {}

  /** A stream with a bad row in most pieces is quicker without threads. */
  get isHelping(): boolean {
    return this.#setbacks < MAX_PENDING;
  }

  async add(piece: Buffer): Promise<void> {
    const lane = this.lanes.find((each) => !this.runHere || (each.isReady && each.load < PIECES_PER_LANE));
    const started = performance.now();
    const pending = { piece, isDone: !lane, outcome: lane?.run(piece) ?? Promise.resolve(this.runHere?.(piece)) };
    // Each step's share of that time comes with the shortcut.
    this.step.waiter.waitedMillis += performance.now() - started;
    const markDone = (): boolean => (pending.isDone = true);
    void pending.outcome.then(markDone, markDone);
    this.#pending.push(pending);
    while (this.#pending[0]?.isDone || this.#pending.length >= MAX_PENDING) await this.#handOn();
    await this.step.flush();
  }

  async drain(): Promise<void> {
    while (this.#pending.length) await this.#handOn();
  }

  async #handOn(): Promise<void> {
    const { piece, outcome } = this.#pending.shift() as Pending;
    const shortcut = await this.step.waiter.idle(outcome);
    this.#setbacks += shortcut ? -Math.sign(this.#setbacks) : 1;
    if (shortcut) await passShortcut(this.step, shortcut, true);
    else this.decode(piece);
    await this.step.deliver();
  }
}

export interface PieceOptions {
  /** The decoder keeps something from piece to piece, so they stay on this thread. */
  inOrder?: boolean;
  /** The size of the file that they come from, by which threads start sooner. */
  fileBytes?: number;
}

export async function sendChunks(
  step: StepCopy,
  pieces: AsyncIterable<Buffer> | Iterable<Buffer>,
  source: unknown,
  { inOrder = false, fileBytes = 0 }: PieceOptions,
): Promise<void> {
  const output = step.main.layout ?? Layout.empty;
  const unneeded = unneededFields(step, output);
  const decode = step.definition.decoder?.({ settings: step.settings, output, unneeded, source, step });
  if (!decode) throw new Error('The step defines no `decoder`.');
  const { forcesThreads, threads } = tuning;
  const workers = inOrder ? 0 : Math.max(threads - 1, Number(forcesThreads));
  let bytes = 0;
  let lanes: Lane[] = [];
  let crew: Crew | undefined;
  // Pieces that went the ordinary way first would have V8 compile the steps twice.
  const startsAtOnce = forcesThreads || fileBytes > 4 * BYTES_BEFORE_THREADS;
  if (workers && startsAtOnce && mayStretch(step)) Lane.warm(workers);
  await step.flush();
  try {
    for await (const piece of pieces) {
      bytes += piece.length;
      const isDue = workers && !crew && (startsAtOnce || bytes > BYTES_BEFORE_THREADS);
      const stretch = isDue && findStretch(step, source, unneeded);
      if (stretch) {
        lanes = Lane.open(stretch, workers);
        for (const lane of lanes) lane.opened.catch((error: unknown) => step.run.fail(step, error));
        crew = new Crew(
          step,
          decode,
          lanes,
          forcesThreads ? undefined : await stretchRunner(stretch, step.run.runtime.steps),
        );
      }
      if (crew?.isHelping) await crew.add(piece);
      else {
        await crew?.drain();
        decode(piece);
        await step.flush();
      }
    }
    await crew?.drain();
  } finally {
    for (const lane of lanes) lane.close();
  }
}
