import type { StepCopy } from '../../../engine/step-copy.js';
import type { Row } from '../../../values/value.js';

/** Keeps a batch of wide rows to the memory of a narrow one. */
const MOST_VALUES = 150_000;

/** What is done with the next batch while the server works on this one. */
export interface Preparation {
  /** Turns rows, as they come, into as many smaller ones. */
  pack?(rows: Row[]): Row[];
  /** Sees the batch once it is full. */
  foresee?(rows: Row[]): void;
}

/** A step's input, in batches of all the rows that came while the server worked on the last. It never waits for more. */
export class RowBatches {
  readonly #most: number;
  #next: Row[] = [];
  #isServerBusy = false;

  constructor(
    private readonly step: StepCopy,
    batchRows: number,
    private readonly preparation?: Preparation,
  ) {
    this.#most = Math.min(batchRows, Math.ceil(MOST_VALUES / (step.input.layout.size || 1)));
    for (const hop of step.input.hops) hop.narrow(preparation ? step.batchRows : Math.max(this.#most, step.batchRows));
  }

  async forEach(work: (rows: Row[]) => Promise<void>): Promise<void> {
    const { step, preparation } = this;
    while (this.#next.length || (await step.input.hasRows())) {
      while (this.#hasRoom && this.#hasWaiting) await this.#read();
      const rows = (step.currentBatch = this.#next);
      step.rowsBefore = step.counters.read - rows.length;
      this.#next = [];
      this.#isServerBusy = !preparation?.pack;
      await (preparation ? this.#readDuring(work(rows)) : work(rows));
    }
  }

  /** Says that the server has a packed batch. Reading any sooner would hold up the short exchanges that come first. */
  readOn(): void {
    this.#isServerBusy = true;
    this.step.waiter.wake();
  }

  /** Batches end at multiples of their size, as commits often do. One that ran a little over would be cut in two. */
  get #due(): number {
    return this.#most - (this.step.counters.read % this.#most);
  }

  get #hasRoom(): boolean {
    return !this.#next.length || (this.#due < this.#most && this.#next.length < this.#most);
  }

  get #hasWaiting(): boolean {
    return this.step.input.hops.some((hop) => hop.hasBatch);
  }

  async #read(): Promise<void> {
    const rows = (await this.step.input.readAhead(this.#due)) ?? [];
    for (const row of this.preparation?.pack?.(rows) ?? rows) this.#next.push(row);
  }

  async #readDuring(working: Promise<void>): Promise<void> {
    const { step } = this;
    const { waiter, place: inHand } = step;
    let isWorking = true;
    const ended = (): void => void ((isWorking = false), waiter.wake());
    working.then(ended, ended);
    try {
      while (isWorking && this.#hasRoom) {
        await waiter.during(() => !isWorking || (this.#isServerBusy && this.#hasWaiting));
        if (isWorking) await this.#read();
      }
      if (isWorking) this.preparation?.foresee?.(this.#next);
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
