import type { Step } from '../../../sdk/index.js';
import type { Layout } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';
import { pacer, type Pace } from './pace.js';

/** Keeps a batch of wide rows to the memory of a narrow one. */
const MOST_VALUES = 150_000;
/** The characters and bytes in a batch. On their way to the server and back, they take several times as much. */
const MOST_BYTES = 4 << 20;

export interface BatchRules {
  rows: number;
  /** In Kettle's batch mode, the rows that wait in the step to be written and committed together. */
  groupSize?: number | undefined;
  /** For a bulk loader, which has no row-by-row way in Kettle either. */
  ignoresPace?: boolean | undefined;
  /** Turns rows, as they come, into as many smaller ones. */
  pack?: ((rows: Row[]) => Row[]) | undefined;
  /** Sees the next batch once it is full, while the server works on this one. */
  foresee?: ((rows: Row[]) => void) | undefined;
}

function sizer({ fields }: Layout): (row: Row) => number {
  const indexes = fields.flatMap(({ type, lazy }, index) =>
    lazy || type === 'String' || type === 'Binary' ? [index] : [],
  );
  return (row) => {
    let size = fields.length;
    for (let i = 0; i < indexes.length; i++) size += (row[indexes[i]] as string | Uint8Array | null)?.length ?? 0;
    return size;
  };
}

/** A step's input, in batches of the rows that came while the server worked on the last, as far as its pace allows. */
export class RowBatches {
  readonly #most: number;
  readonly #sizeOf: (row: Row) => number;
  readonly #pace: () => Promise<Pace>;
  #next: Row[] = [];
  #bytes = 0;
  /** Rows that were read and did not fit. */
  #surplus: Row[] = [];
  #isServerBusy = false;

  constructor(
    private readonly step: Step,
    private readonly rules: BatchRules,
  ) {
    this.#most = Math.min(rules.rows, Math.ceil(MOST_VALUES / (step.input.layout.size || 1)));
    this.#sizeOf = sizer(step.input.layout);
    this.#pace = pacer(step);
  }

  /** `endsGroup` is true where the rows are to be committed at once, since Kettle holds no lock between its groups. */
  async forEach(work: (rows: Row[], endsGroup: boolean) => Promise<void>): Promise<void> {
    const { step, rules } = this;
    while (this.#next.length || (await this.#hasRows())) {
      const pace = await this.#pace();
      const groupSize = pace === 'free' ? undefined : rules.groupSize;
      if (groupSize) await this.#readGroup(groupSize);
      else await this.#readWaiting(rules.ignoresPace ? 'free' : pace);
      const readsAhead = pace === 'free' && !!(rules.pack ?? rules.foresee);
      this.#fitHops(pace, readsAhead);
      const rows = (step.currentBatch = this.#next);
      step.rowsBefore = this.#taken - rows.length;
      this.#next = [];
      this.#bytes = 0;
      this.#isServerBusy = !rules.pack;
      const working = work(rows, !!groupSize && this.#taken % groupSize === 0);
      await (readsAhead ? this.#readDuring(working) : working);
    }
  }

  /** Says that the server has a packed batch. Reading any sooner would hold up the short exchanges that come first. */
  readOn(): void {
    this.#isServerBusy = true;
    this.step.waiter.wake();
  }

  get #taken(): number {
    return this.step.counters.read - this.#surplus.length;
  }

  /** Batches end at multiples of their size, as commits often do. One that ran a little over would be cut in two. */
  #roomIn(size: number): number {
    if (!this.#next.length) return size - (this.#taken % size);
    return this.#bytes < MOST_BYTES && this.#next.length < size ? (size - (this.#taken % size)) % size : 0;
  }

  get #hasWaiting(): boolean {
    return this.#surplus.length > 0 || this.step.input.hops.some((hop) => hop.hasBatch);
  }

  async #hasRows(): Promise<boolean> {
    return this.#surplus.length > 0 || this.step.input.hasRows();
  }

  /** Rows that wait long are costly to collect, so a step that is free to has its hops hold little more than a batch. */
  #fitHops(pace: Pace, readsAhead: boolean): void {
    const { input, batchRows } = this.step;
    const wanted = readsAhead ? batchRows : Math.max(this.#most, batchRows);
    const fitting = Math.ceil((this.#next.length * MOST_BYTES) / (this.#bytes || 1));
    for (const hop of input.hops) hop.narrow(pace === 'free' ? Math.min(wanted, fitting) : Infinity);
  }

  async #readWaiting(pace: Pace): Promise<void> {
    const size = { free: this.#most, queued: Math.min(this.#most, this.step.run.definition.rowSetSize), single: 1 }[
      pace
    ];
    while (this.#roomIn(size) && this.#hasWaiting) await this.#read(this.#roomIn(size));
  }

  async #readGroup(size: number): Promise<void> {
    // After an abort, the rows in hand are still written.
    const hasRows = (): Promise<boolean> => this.#hasRows().catch(() => false);
    while (this.#roomIn(size) && (await hasRows())) await this.#read(this.#roomIn(size));
  }

  async #read(room: number): Promise<void> {
    const read = this.#surplus.length ? this.#surplus : ((await this.step.input.readAhead(room)) ?? []);
    let count = 0;
    while (count < Math.min(read.length, room) && this.#bytes < MOST_BYTES) this.#bytes += this.#sizeOf(read[count++]);
    this.#surplus = read.splice(count);
    for (const row of this.rules.pack?.(read) ?? read) this.#next.push(row);
  }

  async #readDuring(working: Promise<void>): Promise<void> {
    const { step } = this;
    const { waiter, place: inHand } = step;
    let isWorking = true;
    const ended = (): void => void ((isWorking = false), waiter.wake());
    working.then(ended, ended);
    try {
      while (isWorking && this.#roomIn(this.#most)) {
        await waiter.during(() => !isWorking || (this.#isServerBusy && this.#hasWaiting));
        if (isWorking) await this.#read(this.#roomIn(this.#most));
      }
      if (isWorking) this.rules.foresee?.(this.#next);
    } catch (error) {
      // The batch in hand comes first, and so does its failure.
      const { place } = step;
      Object.assign(step, inHand);
      await working;
      Object.assign(step, place);
      throw error;
    }
    await working;
  }
}
