import type { Comparator } from '../../values/compare.js';
import type { Row } from '../../values/value.js';
import { tuning } from '../tuning.js';
import { keepBlock, takeBlock, type Block } from './blocks.js';
import type { Claim, Storage } from './budget.js';
import { compareKeys, RecordWriter, rowsOfRecords, wordsOf } from './records.js';
import { sortByKey, sortByRow } from './sort-records.js';

const MAX_RUN_BYTES = 16 << 20;
/** Runs grow with their number, since merging holds a block of each. */
const BYTES_PER_EARLIER_RUN = 8 << 10;

/** A place in a sorted run. */
class Head {
  words: Int32Array = new Int32Array();
  at = 0;
  isDone = false;
  /** The block's remaining rows, last first, where the order needs them. */
  rows: Row[] = [];

  constructor(
    private readonly blocks: Block[],
    private readonly claim: Claim,
    private readonly decodes: boolean,
  ) {
    this.#load();
  }

  get row(): Row {
    return this.rows[this.rows.length - 1];
  }

  advance(): void {
    if (this.decodes) this.rows.pop();
    if ((this.at += this.words[this.at]) === this.words.length) this.#load();
  }

  #load(): void {
    const block = this.blocks.shift();
    this.isDone = !block;
    if (!block) return;
    const bytes = takeBlock(block, this.claim);
    [this.words, this.at] = [wordsOf(bytes), 0];
    if (this.decodes) this.rows = rowsOfRecords(bytes).reverse();
  }
}

export interface SortOptions {
  /** Orders records by their rows, not their keys. */
  compareRows?: Comparator<Row>;
  /** Keeps only the first of equal records. */
  unique?: boolean;
}

/** A stable sort of any number of records: it sorts them a run at a time, and merges the runs. */
export class RecordSorter {
  readonly #claim: Claim;
  readonly #blockBytes = tuning.chunkBytes;
  readonly #block = new RecordWriter(1024);
  #unsorted = new RecordWriter(1024);
  #runs: Block[][] = [];

  constructor(
    storage: Storage,
    private readonly options: SortOptions = {},
  ) {
    this.#claim = storage.claim();
  }

  add(records: Uint8Array): void {
    this.#unsorted.append(records);
    const runBytes = Math.min(MAX_RUN_BYTES, this.#claim.limit / 12) + this.#runs.length * BYTES_PER_EARLIER_RUN;
    if (this.#unsorted.length > runBytes) this.#endRun();
  }

  /** Gives up its records in order, in pieces of whole ones. */
  *drain(): Generator<Buffer> {
    this.#endRun();
    this.#unsorted = new RecordWriter(1024);
    const heads = this.#runs.splice(0).map((run) => new Head(run, this.#claim, !!this.options.compareRows));
    const fill = merger(heads, this.options);
    while (fill(this.#block, this.#blockBytes)) yield this.#block.take();
    this.#claim.release();
  }

  #endRun(): void {
    if (!this.#unsorted.length) return;
    const { compareRows } = this.options;
    const words = this.#unsorted.words.subarray(0, this.#unsorted.length >> 2);
    const places = compareRows ? sortByRow(words, compareRows) : sortByKey(words);
    const run: Block[] = [];
    for (let i = 0; i < places.length;) {
      while (i < places.length && this.#block.length < this.#blockBytes) this.#block.copy(words, places[i++]);
      run.push(keepBlock(this.#block, this.#claim));
    }
    this.#runs.push(run);
    this.#unsorted.length = 0;
  }
}

type Position = Pick<Head, 'words' | 'at' | 'row'>;

/** Makes a function that writes the next records of some runs, up to a size, and tells whether there were any. */
function merger(heads: Head[], { compareRows, unique }: SortOptions): (out: RecordWriter, bytes: number) => boolean {
  const compare = (a: Position, b: Position): number =>
    compareRows ? compareRows(a.row, b.row) : compareKeys(a.words, a.at, b.words, b.at);
  // A tournament: the runs are the leaves, and each node above holds the winner of its two.
  const count = heads.length;
  const tree = Int32Array.from({ length: 2 * count }, (_, node) => node - count);
  function play(node: number): void {
    const [a, b] = [tree[2 * node], tree[2 * node + 1]];
    const order = heads[a].isDone ? 1 : heads[b].isDone ? -1 : compare(heads[a], heads[b]) || a - b;
    tree[node] = order < 0 ? a : b;
  }
  for (let node = count - 1; node > 0; node--) play(node);

  let last: Position | undefined;
  return (out, bytes) => {
    while (count && out.length < bytes && !heads[tree[1]].isDone) {
      const head = heads[tree[1]];
      if (!last || compare(last, head)) out.copy(head.words, head.at);
      if (unique) last = { words: head.words, at: head.at, row: head.row };
      head.advance();
      for (let node = (count + tree[1]) >> 1; node > 0; node >>= 1) play(node);
    }
    return out.length > 0;
  };
}
