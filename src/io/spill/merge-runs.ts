import { takeBlock, type Block } from './blocks.js';
import type { Claim } from './budget.js';
import { RecordWriter, wordsOf } from './records.js';
import type { RecordOrder } from './sort-records.js';

/** With fewer records from each run, a round would be spent on finding its bound. */
const LEAST_RECORDS_AHEAD = 8;

/** A record, by its place in some words. */
interface Bound {
  words: Int32Array;
  limit: number;
}

/** Reads the records of one sorted run in order. */
class RunCursor implements Bound {
  words: Int32Array = new Int32Array();
  /** The place of a record some way ahead. A round takes no greater one. */
  limit = 0;
  #at = 0;

  constructor(
    private readonly blocks: Block[],
    private readonly claim: Claim,
    private readonly order: RecordOrder,
  ) {
    this.#moveTo(0);
  }

  get isDone(): boolean {
    return !this.words.length;
  }

  /** Moves the limit on, to a number of words after the next record, or to the last record of the block. */
  lookAhead(count: number): void {
    const { words } = this;
    let limit = Math.max(this.limit, this.#at);
    const wanted = this.#at + Math.max(count, LEAST_RECORDS_AHEAD * words[limit]);
    while (limit < wanted && limit + words[limit] < words.length) limit += words[limit];
    this.limit = limit;
  }

  /** Writes the next records of its block that are less than a bound, or else equal to it. Tells whether an equal one follows. */
  take(out: RecordWriter, bound: Bound, which: 'less' | 'equal'): boolean {
    const { words } = this;
    const { compare } = this.order;
    const below = which === 'less' ? 0 : 1;
    let end = this.#at;
    while (end < words.length && compare(words, end, bound.words, bound.limit) < below) end += words[end];
    if (end > this.#at) {
      out.append(new Uint8Array(words.buffer, words.byteOffset + 4 * this.#at, 4 * (end - this.#at)));
      this.#moveTo(end);
    }
    return !this.isDone && compare(this.words, this.#at, bound.words, bound.limit) === 0;
  }

  #moveTo(place: number): void {
    this.#at = place;
    if (place < this.words.length) return;
    const block = this.blocks.shift();
    this.words = block ? wordsOf(takeBlock(block, this.claim)) : new Int32Array();
    this.#at = this.limit = 0;
  }
}

/**
 * Cuts sorted runs into pieces of about a given size, so that no record belongs before one of an earlier piece. Within a
 * piece, equal records are in the order of their runs. Any thread can then sort a piece, and it fits the processor's cache.
 */
export function* piecesOf(runs: Block[][], claim: Claim, order: RecordOrder, pieceBytes: number): Generator<Buffer> {
  const piece = new RecordWriter(1024);
  const isFull = (): boolean => piece.length >= pieceBytes / 2;
  let cursors = runs.map((run) => new RunCursor(run, claim, order));
  let lowest: RunCursor | undefined;
  while (cursors.length) {
    // Where the input was in order, one run stays the lowest, and so that one looks further.
    for (const cursor of cursors) cursor.lookAhead(pieceBytes / 4 / (cursor === lowest ? 1 : cursors.length));
    lowest = cursors.reduce((a, b) => (order.compare(b.words, b.limit, a.words, a.limit) < 0 ? b : a));
    const bound = { words: lowest.words, limit: lowest.limit };

    // Any number of records may equal the bound. If only the first is kept, a run has one at most.
    for (const cursor of cursors.filter((each) => each.take(piece, bound, 'less'))) {
      for (let hasMore = true; hasMore;) {
        hasMore = cursor.take(piece, bound, 'equal');
        if (isFull() && !order.unique) yield piece.take();
      }
    }
    cursors = cursors.filter(({ isDone }) => !isDone);
    if (isFull()) yield piece.take();
  }
  if (piece.length) yield piece.take();
}
