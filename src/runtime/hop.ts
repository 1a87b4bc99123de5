import { SpillFile, type Extent } from '../io/spill/spill-file.js';
import type { Layout } from '../values/layout.js';
import type { Row } from '../values/value.js';
import type { ChunkResult } from './threads/segment.js';
import type { Waiter } from './waiter.js';

/** Rows, or what a parallel segment has already made of them. */
export type Batch = Row[] | ChunkResult;

/** The step copy at either end of a hop. */
export interface HopEnd {
  readonly name: string;
  readonly waiter: Waiter;
}

/** A bounded queue from one step copy to another: Kettle's row set. */
export class Hop<End extends HopEnd = HopEnd> {
  /** It is announced before the first row, so that an empty stream has one too. */
  layout: Layout | undefined;
  /** `cut` means that the writer was stopped, so its rows may not be all. */
  state: 'open' | 'ended' | 'cut' = 'open';
  #batches: Batch[] = [];
  #capacity: number;
  #queuedRows = 0;
  #abandoned = false;
  #spills = false;
  #spillFile: SpillFile | undefined;
  #spilled: Extent[] = [];

  constructor(
    readonly from: End,
    readonly to: End,
    private readonly rowSetSize: number,
  ) {
    this.#capacity = rowSetSize;
  }

  get hasRoom(): boolean {
    return this.#queuedRows < this.#capacity || this.#spills;
  }

  get spills(): boolean {
    return this.#spills;
  }

  get queuedRows(): number {
    return this.#queuedRows;
  }

  get hasBatch(): boolean {
    return this.#batches.length > 0 || this.#spilled.length > 0;
  }

  /** Holds at most so many rows, for a reader that gains nothing from a whole row set. */
  narrow(rows: number): void {
    this.#capacity = Math.min(this.rowSetSize, rows);
    this.from.waiter.wake();
  }

  announce(layout: Layout): void {
    this.layout ??= layout;
    this.to.waiter.wake();
  }

  /** It never waits. The writer waits for `hasRoom` afterwards. */
  push(batch: Batch): void {
    if (this.#abandoned) return;
    const overflows = this.#spills && (this.#spilled.length > 0 || this.#queuedRows >= this.#capacity);
    if (overflows && Array.isArray(batch)) {
      this.#spillFile ??= new SpillFile();
      this.#spilled.push(this.#spillFile.appendRows(batch));
    } else {
      this.#batches.push(batch);
      this.#queuedRows += batch.length;
    }
    this.to.waiter.wake();
  }

  /** The next batch, or the start of it if it is in memory and has more than `mostRows`. */
  take(mostRows = Infinity): Batch | undefined {
    const [first] = this.#batches;
    const batch = Array.isArray(first) && first.length > mostRows ? first.splice(0, mostRows) : this.#batches.shift();
    if (!batch) {
      const extent = this.#spilled.shift();
      return extent && this.#spillFile?.readRows(extent);
    }
    this.#queuedRows -= batch.length;
    this.from.waiter.wake();
    return batch;
  }

  /** From now on, rows past the capacity go to disk. */
  spill(): void {
    this.#spills = true;
    this.from.waiter.wake();
  }

  close(state: 'ended' | 'cut'): void {
    this.state = state;
    this.to.waiter.wake();
  }

  /** The reader has finished, so whatever is or will be queued is dropped. */
  abandon(): void {
    this.#abandoned = true;
    this.#batches = [];
    this.#spilled = [];
    this.#queuedRows = 0;
    this.#spillFile?.close();
    this.from.waiter.wake();
  }
}
