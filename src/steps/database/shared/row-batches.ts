import type { StepCopy } from '../../../engine/step-copy.js';
import type { Row } from '../../../values/value.js';

/** Keeps a batch of wide rows to the memory of a narrow one. */
const MOST_VALUES = 150_000;

/** Turns rows into as many smaller ones. */
export type Packer = (rows: Row[]) => Row[];

/** A step's input, in batches of all the rows that came while the server worked on the last. It never waits for more. */
export class RowBatches {
  readonly #most: number;
  #inHand: Row[] = [];
  #next: Row[] = [];
  #pointedAt: Row | undefined;
  #isServerBusy = false;

  constructor(
    private readonly step: StepCopy,
    batchRows: number,
    /** With one, the next batch is read and packed while the server works, so that its rows do not wait. */
    private readonly pack?: Packer,
  ) {
    this.#most = Math.min(batchRows, Math.ceil(MOST_VALUES / (step.input.layout.size || 1)));
    for (const hop of step.input.hops) hop.narrow(pack ? step.batchRows : Math.max(this.#most, step.batchRows));
  }

  async forEach(work: (rows: Row[]) => Promise<void>): Promise<void> {
    while (this.#next.length || (await this.step.input.hasRows())) {
      while (this.#hasRoom && this.#hasWaiting) await this.#read();
      [this.#inHand, this.#next] = [this.#next, []];
      this.step.currentBatch = this.#inHand;
      this.#isServerBusy = false;
      await (this.pack ? this.#readDuring(work(this.#inHand)) : work(this.#inHand));
    }
  }

  /** Says that the server has the batch. Reading any sooner would hold up the short exchanges that come first. */
  readOn(): void {
    this.#isServerBusy = true;
    this.step.waiter.wake();
  }

  /** Makes a row of the batch in hand, or none, the one that messages name. */
  pointAt(row: Row | undefined): void {
    this.#pointedAt = row;
    if (row && this.pack) this.step.currentBatch = this.#inHand.concat(this.#next);
    this.step.rowIndex = row ? this.#inHand.indexOf(row) : -1;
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
    const rows = (await this.step.input.read(this.#due)) ?? [];
    for (const row of this.pack?.(rows) ?? rows) this.#next.push(row);
  }

  async #readDuring(working: Promise<void>): Promise<void> {
    const { waiter } = this.step;
    let isWorking = true;
    const ended = (): void => void ((isWorking = false), waiter.wake());
    working.then(ended, ended);
    try {
      while (isWorking && this.#hasRoom) {
        await waiter.during(() => !isWorking || (this.#isServerBusy && this.#hasWaiting));
        if (isWorking) await this.#read();
      }
    } finally {
      // A read may have moved on from the row that failed.
      await working.finally(() => this.#pointedAt && this.pointAt(this.#pointedAt));
    }
  }
}
