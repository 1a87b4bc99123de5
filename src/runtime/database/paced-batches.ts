import type { BatchRules, Pace, PacedBatches } from '../../sdk/streams.js';
import type { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import type { StepCopy } from '../step-copy.js';
import type { Pacer } from './pacer.js';

/** Keeps a batch of wide rows to the memory of a narrow one. */
const MOST_VALUES = 150_000;
const MOST_PACKED_VALUES = 600_000;
/** The characters and bytes in a batch. On their way to the server and back, they take several times as much. */
const MOST_BYTES = 4 << 20;

/** How long a batch of packed rows may wait to be a quarter full. Each batch costs the server a commit. */
const FILL_MILLIS = 25;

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
export class BatchReader implements PacedBatches {
  readonly #most: number;
  readonly #sizeOf: (row: Row) => number;
  #next: Row[] = [];
  #bytes = 0;
  /** Rows that were read and did not fit. */
  #surplus: Row[] = [];
  #isServerBusy = false;

  constructor(
    private readonly step: StepCopy,
    private readonly rules: BatchRules,
    private readonly pacer: Pacer,
  ) {
    const mostValues = rules.pack ? MOST_PACKED_VALUES : MOST_VALUES;
    this.#most = Math.min(rules.rows, Math.ceil(mostValues / (step.input.layout.size || 1)));
    this.#sizeOf = sizer(step.input.layout);
  }

  async forEach(work: (rows: Row[], endsGroup: boolean) => Promise<void>): Promise<void> {
    const { step, rules } = this;
    while (this.#next.length || (await this.#hasRows())) {
      const pace = await this.pacer.pace();
      const groupSize = pace === 'free' ? undefined : rules.groupSize;
      if (groupSize) await this.#readGroup(groupSize);
      else await this.#readWaiting(rules.ignoresPace ? 'free' : pace);
      const readsAhead = pace === 'free' && !!(rules.pack ?? rules.lookAhead);
      this.#fitHops(pace, readsAhead);

      const rows = this.#next;
      step.position.batch = rows;
      step.position.rowsBefore = this.#taken - rows.length;
      // The rows after the last commit would need a statement of their own, so they go with the next batch.
      const afterCommit = readsAhead && rules.commitSize ? this.#taken % rules.commitSize : 0;
      this.#next = afterCommit < rows.length ? rows.splice(rows.length - afterCommit) : [];
      this.#bytes = 0;
      this.#isServerBusy = !rules.pack;
      const working = work(rows, !!groupSize && this.#taken % groupSize === 0);
      await (readsAhead ? this.#readDuring(working) : working);
    }
  }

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

  get #roomAhead(): number {
    if (!this.rules.pack) return this.#roomIn(this.#most);
    return this.#bytes < MOST_BYTES ? this.#most - this.#next.length : 0;
  }

  get #hasWaiting(): boolean {
    return this.#surplus.length > 0 || this.step.input.hasBatch;
  }

  async #hasRows(): Promise<boolean> {
    return this.#surplus.length > 0 || this.step.input.hasRows();
  }

  /** Rows that wait long are costly to collect, so a step that is free to has its hops hold little more than a batch. */
  #fitHops(pace: Pace, readsAhead: boolean): void {
    const { input, batchRows } = this.step;
    const wanted = readsAhead ? batchRows : Math.max(this.#most, batchRows);
    const fitting = Math.ceil((this.#next.length * MOST_BYTES) / (this.#bytes || 1));
    input.narrow(pace === 'free' ? Math.min(wanted, fitting) : Infinity);
  }

  async #readWaiting(pace: Pace): Promise<void> {
    const sizes = { free: this.#most, queued: Math.min(this.#most, this.step.run.definition.rowSetSize), single: 1 };
    const size = sizes[pace];
    while (this.#roomIn(size) && this.#hasWaiting) await this.#read(this.#roomIn(size));
  }

  async #readGroup(size: number): Promise<void> {
    // After an abort, the rows that were read are still written.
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

  /** Reads the next batch while the server works on this one. */
  async #readDuring(working: Promise<void>): Promise<void> {
    const { waiter, position, input } = this.step;
    const returnToCurrentBatch = position.save();
    let isWorking = true;
    let mayWait = !!this.rules.pack;
    const stopWaiting = (): void => {
      mayWait = false;
      waiter.wake();
    };
    const noteEnd = (): void => {
      isWorking = false;
      waiter.wake();
    };
    void working.catch(stopWaiting).finally(noteEnd);
    const timer = setTimeout(stopWaiting, FILL_MILLIS);
    const isDue = (): boolean => !isWorking && (!mayWait || !input.isOpen || this.#next.length >= this.#most / 4);

    try {
      while (!isDue() && this.#roomAhead > 0) {
        await waiter.besideWork(() => isDue() || ((this.#isServerBusy || !isWorking) && this.#hasWaiting));
        if (!isDue()) await this.#read(this.#roomAhead);
      }
      if (isWorking) this.rules.lookAhead?.(this.#next);
    } catch (error) {
      // The current batch comes first, and so does its failure.
      const returnToFailedRow = position.save();
      returnToCurrentBatch();
      await working;
      returnToFailedRow();
      throw error;
    } finally {
      clearTimeout(timer);
    }
    await working;
  }
}
