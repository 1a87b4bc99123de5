import { SpillFile, type Extent } from '../io/spill/spill-file.js';
import type { SqlColumn } from './encoding/columns.js';
import type { Database } from './database.js';
import { DatabaseError } from './errors.js';
import type { Pipeline, PipelineSink } from './session.js';
import type { Statement, StatementResult } from './statement.js';

const MAX_HELD_BYTES = 1 << 22;
const MAX_CHARACTERS = 1 << 20;
/** The longest that a round trip should take, so that rows keep flowing and an abort is noticed soon. */
const MAX_MILLIS = 500;
const NO_COLUMNS: SqlColumn[] = [];

/** Collects the results of one round trip. What does not fit in memory is spilled to disk. */
class ResultCollector implements PipelineSink {
  readonly list: StatementResult[] = [];
  bytes = 0;
  /** Why a result could not be kept. Throwing that inside the driver would break the connection's protocol. */
  error: Error | undefined;
  #columns = NO_COLUMNS;
  #chunks: (Buffer | Extent)[] = [];
  #spill: SpillFile | undefined;

  columns(columns: SqlColumn[]): void {
    this.#columns = columns;
  }

  rows(chunk: Buffer): void {
    const fits = (this.bytes += chunk.length) <= MAX_HELD_BYTES;
    try {
      this.#chunks.push(fits ? chunk : (this.#spill ??= new SpillFile()).append(chunk));
    } catch (error) {
      this.error ??= error as Error;
    }
  }

  done(count: number, key?: string): void {
    const chunks = this.#spill ? readBack(this.#chunks, this.#spill) : (this.#chunks as Buffer[]);
    this.list.push({ columns: this.#columns, chunks, count, key });
    this.#columns = NO_COLUMNS;
    this.#chunks = [];
  }

  close(): void {
    this.#spill?.close();
  }
}

function* readBack(chunks: (Buffer | Extent)[], spill: SpillFile): Generator<Buffer> {
  for (const chunk of chunks) yield 'position' in chunk ? spill.read(chunk) : chunk;
}

/** Turns the items of a list into statements, and handles their outcomes in order. */
export interface PipelinedWork {
  /** Gives undefined or throws if the item must be sent alone. It may be called again, so it must change nothing. */
  statements(at: number): readonly Statement[] | undefined;
  /** Whether nothing could tell if the statements so far shared a commit, where each would commit itself. */
  mayMergeCommits?(): boolean;
  /** The results can be read only until it has returned or resolved. */
  finish(at: number, results: StatementResult[]): void | Promise<void>;
  /** `place` is the index of the failed statement among those of the item. */
  fail(at: number, error: unknown, place: number): void;
}

/**
 * Sends the statements of many items in one round trip. It adapts their number to the time and the memory that they
 * take.
 */
export class Pipeliner {
  #size = 2;

  constructor(
    private readonly database: Database,
    private readonly maxSize: number,
    private readonly survivesFailures: boolean,
  ) {}

  /** The most items that the next round trip will take. */
  get size(): number {
    return this.#size;
  }

  /**
   * Gives the number of items that it did from `start`, including one that failed. With 0, the first must be sent
   * alone.
   */
  async perform(work: PipelinedWork, start: number, end: number): Promise<number> {
    const { database } = this;
    const { pipeline } = database.session;
    if (!pipeline || Math.min(end - start, this.maxSize) < 2) return 0;
    const groups = prepareGroups(pipeline, work, start, Math.min(end, start + this.#size));
    if (groups.length < 2) return 0;
    for (const group of groups) for (const { sql } of group) database.noteStatement(sql);
    const results = new ResultCollector();
    const startedAt = performance.now();
    const send = (): Promise<void> =>
      pipeline.run(groups, results, this.survivesFailures && database.inTransaction, database.inTransaction);
    const merges = pipeline.mayMergeCommits && !database.inTransaction && work.mayMergeCommits?.();
    const failure = await database
      .exclusively(merges ? () => this.#inOneTransaction(send, results) : send)
      .catch((error: unknown) => ({ error }));
    const load = Math.max((performance.now() - startedAt) / MAX_MILLIS, results.bytes / MAX_HELD_BYTES);

    let done = 0;
    let next = 0;
    try {
      if (results.error) throw results.error;
      for (; done < groups.length && next + groups[done].length <= results.list.length; done++) {
        const waiting = work.finish(start + done, results.list.slice(next, (next += groups[done].length)));
        if (waiting) await waiting;
      }
    } finally {
      results.close();
    }

    const nextSize = Math.min(4 * Math.max(done, failure ? 0 : this.#size), Math.floor(done / load / 2), this.maxSize);
    this.#size = Math.max(2, nextSize);
    if (!failure) return done;
    if (done === groups.length) throw failure.error;
    work.fail(start + done, failure.error, results.list.length - next);
    return done + 1;
  }

  /** Saves a flush to disk for each statement. Those before a failure are committed, as they would have been alone. */
  async #inOneTransaction(send: () => Promise<void>, results: ResultCollector): Promise<void> {
    const { database } = this;
    await database.begin();
    const failure = await send().catch((error: unknown) => ({ error }));
    const done = results.list.splice(0);
    // Holding the locks for longer has led to the deadlock, so the statements are sent again with their own commits.
    if (failure?.error instanceof DatabaseError && failure.error.kind === 'deadlock')
      return database.rollback().then(send);
    await database.commit().catch((error: unknown) => Promise.reject((failure?.error ?? error) as Error));
    for (const result of done) results.list.push(result);
    if (failure) throw failure.error;
  }
}

function prepareGroups(pipeline: Pipeline, work: PipelinedWork, start: number, end: number): Statement[][] {
  const groups: Statement[][] = [];
  let characters = 0;
  try {
    for (let at = start; at < end && characters < MAX_CHARACTERS; at++) {
      const group = work.statements(at)?.map((statement) => pipeline.prepare(statement));
      if (!group?.length || !group.every((statement) => !!statement)) break;
      for (const { sql, parameters } of group) {
        characters += sql.length;
        if (parameters) for (const { text } of parameters) characters += text?.length ?? 0;
      }
      groups.push(group);
    }
  } catch {
    // The item is sent alone later, and then fails in the same way.
  }
  return groups;
}
