import type { Comparator } from '../../values/compare.js';
import type { Row } from '../../values/value.js';
import { tuning } from '../tuning.js';
import { keepBlock, takeBlock, type Block } from './blocks.js';
import type { Claim, Storage } from './budget.js';
import { compareKeys, RecordWriter, rowsOfRecords, wordsOf } from './records.js';
import { sortByKey, sortByRow } from './sort-records.js';

const MAX_RUN_BYTES = 16 << 20;
/** Each run is larger than the one before, which limits their number: merging holds a block of each in memory. */
const BYTES_PER_EARLIER_RUN = 8 << 10;

/** Reads the records of one sorted run in order. */
class RunCursor {
  words: Int32Array = new Int32Array();
  at = 0;
  isDone = false;
  /** The block's remaining rows, last first. They are decoded only if the sort compares rows. */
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
    this.at += this.words[this.at];
    if (this.at === this.words.length) this.#load();
  }

  #load(): void {
    const block = this.blocks.shift();
    this.isDone = !block;
    if (!block) return;
    const bytes = takeBlock(block, this.claim);
    this.words = wordsOf(bytes);
    this.at = 0;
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

  /** Gives its records in order, in chunks of whole records, and is then empty. */
  *drain(): Generator<Buffer> {
    this.#endRun();
    this.#unsorted = new RecordWriter(1024);
    const cursors = this.#runs
      .splice(0)
      .map((run) => new RunCursor(run, this.#claim, this.options.compareRows !== undefined));
    const fill = merger(cursors, this.options);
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

type Position = Pick<RunCursor, 'words' | 'at' | 'row'>;

/** Makes a function that writes the next records of the runs, up to a size, and tells whether there were any. */
function merger(
  cursors: RunCursor[],
  { compareRows, unique }: SortOptions,
): (out: RecordWriter, bytes: number) => boolean {
  const compare = (a: Position, b: Position): number =>
    compareRows ? compareRows(a.row, b.row) : compareKeys(a.words, a.at, b.words, b.at);
  // A tournament tree: the runs are the leaves, and each other node holds the winner of its two children.
  const count = cursors.length;
  const tree = Int32Array.from({ length: 2 * count }, (_, node) => node - count);
  function play(node: number): void {
    const a = tree[2 * node];
    const b = tree[2 * node + 1];
    if (cursors[a].isDone) tree[node] = b;
    else if (cursors[b].isDone) tree[node] = a;
    // Of two equal records, that of the earlier run wins, which keeps the sort stable.
    else tree[node] = (compare(cursors[a], cursors[b]) || a - b) < 0 ? a : b;
  }
  for (let node = count - 1; node > 0; node--) play(node);

  let last: Position | undefined;
  return (out, bytes) => {
    while (count && out.length < bytes && !cursors[tree[1]].isDone) {
      const cursor = cursors[tree[1]];
      if (!last || compare(last, cursor)) out.copy(cursor.words, cursor.at);
      if (unique) last = { words: cursor.words, at: cursor.at, row: cursor.row };
      cursor.advance();
      for (let node = (count + tree[1]) >> 1; node > 0; node >>= 1) play(node);
    }
    return out.length > 0;
  };
}
