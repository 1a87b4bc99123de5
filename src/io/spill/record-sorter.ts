import { tuning } from '../tuning.js';
import { keepBlock, type Block } from './blocks.js';
import type { Claim, Storage } from './budget.js';
import { piecesOf } from './merge-runs.js';
import { RecordWriter } from './records.js';
import { sortedPlaces, type RecordOrder } from './sort-records.js';

/** A larger run would not fit the processor's cache, and the other threads would run out of work while it is sorted. */
const MAX_RUN_BYTES = 1 << 20;
/** Each run is larger than the one before, which limits their number: merging holds a block of each in memory. */
const BYTES_PER_EARLIER_RUN = 12 << 10;
/** Each block may cost a read from disk, so a run has about this many at most, however small the pieces are. */
const MOST_BLOCKS = 256;

/** A stable sort of any number of records: it sorts them a run at a time, and then cuts the runs into pieces. */
export class RecordSorter {
  readonly #claim: Claim;
  readonly #pieceBytes = tuning.chunkBytes;
  readonly #block = new RecordWriter(1024);
  #unsorted = new RecordWriter(1024);
  #runs: Block[][] = [];

  constructor(
    storage: Storage,
    private readonly order: RecordOrder,
  ) {
    this.#claim = storage.claim();
  }

  add(records: Uint8Array): void {
    this.#unsorted.append(records);
    const runBytes = Math.min(MAX_RUN_BYTES, this.#claim.limit / 12) + this.#runs.length * BYTES_PER_EARLIER_RUN;
    if (this.#unsorted.length > runBytes) this.#endRun();
  }

  /** Gives its records in pieces, which `rowsInOrder` turns into the sorted rows. It is then empty. */
  *drain(): Generator<Buffer> {
    this.#endRun();
    this.#unsorted = new RecordWriter(1024);
    yield* piecesOf(this.#runs.splice(0), this.#claim, this.order, this.#pieceBytes);
    this.#claim.release();
  }

  #endRun(): void {
    if (!this.#unsorted.length) return;
    const words = this.#unsorted.words.subarray(0, this.#unsorted.length >> 2);
    const places = sortedPlaces(words, this.order);
    const blockBytes = Math.max(this.#pieceBytes / 2, this.#unsorted.length / MOST_BLOCKS);
    const run: Block[] = [];
    for (let i = 0; i < places.length;) {
      i = this.#block.gather(words, places, i, blockBytes);
      run.push(keepBlock(this.#block, this.#claim));
    }
    this.#runs.push(run);
    this.#unsorted.length = 0;
  }
}
