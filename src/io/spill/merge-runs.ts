import { takeBlock, type Block } from './blocks.js';
import type { Claim } from './budget.js';
import { RecordWriter, wordsOf } from './records.js';
import type { RecordOrder } from './sort-records.js';

/** With fewer records from each run, a round would be spent on finding its bound. */
const LEAST_RECORDS_AHEAD = 8;

/** Reads the records of one sorted run in order. */
class RunCursor {
  words: Int32Array = new Int32Array();
  /** The place of the last record that the next round may take. */
  limit = 0;
  #at = 0;

  constructor(
    private readonly blocks: Block[],
    private readonly claim: Claim,
    private readonly wordsAhead: number,
  ) {
    this.#moveTo(0);
  }

  get isDone(): boolean {
    return !this.words.length;
  }

  /** Writes its records up to the limit, for as long as their order against a bound is less than `below`. */
  take(out: RecordWriter, { compare }: RecordOrder, bound: Int32Array, boundAt: number, below: number): void {
    const { words, limit } = this;
    let end = this.#at;
    while (end <= limit && compare(words, end, bound, boundAt) < below) end += words[end];
    if (end === this.#at) return;
    out.append(new Uint8Array(words.buffer, words.byteOffset + 4 * this.#at, 4 * (end - this.#at)));
    this.#moveTo(end);
  }

  #moveTo(place: number): void {
    this.#at = place;
    if (place === this.words.length) {
      const block = this.blocks.shift();
      this.words = block ? wordsOf(takeBlock(block, this.claim)) : new Int32Array();
      this.#at = this.limit = 0;
    }
    const { words } = this;
    let limit = Math.max(this.limit, this.#at);
    if (!words.length) return;
    const wanted = this.#at + Math.max(this.wordsAhead, LEAST_RECORDS_AHEAD * words[limit]);
    while (limit < wanted && limit + words[limit] < words.length) limit += words[limit];
    this.limit = limit;
  }
}

/**
 * Cuts sorted runs into pieces of about a given size, so that no record belongs before one of an earlier piece. Within a
 * piece, equal records are in the order of their runs. Any thread can then sort a piece, and it fits the processor's cache.
 */
export function* piecesOf(runs: Block[][], claim: Claim, order: RecordOrder, pieceBytes: number): Generator<Buffer> {
  const piece = new RecordWriter(1024);
  let cursors = runs.map((run) => new RunCursor(run, claim, pieceBytes / 4 / runs.length));
  while (cursors.length) {
    // A round takes the records up to the lowest limit. Those that equal it in later runs wait, unless only one is kept.
    const lowest = cursors.reduce((a, b) => (order.compare(b.words, b.limit, a.words, a.limit) < 0 ? b : a));
    const { words, limit } = lowest;
    let below = 1;
    for (const cursor of cursors) {
      cursor.take(piece, order, words, limit, below);
      if (cursor === lowest && !order.unique) below = 0;
    }
    cursors = cursors.filter(({ isDone }) => !isDone);
    if (piece.length >= pieceBytes / 2 || !cursors.length) yield piece.take();
  }
}
