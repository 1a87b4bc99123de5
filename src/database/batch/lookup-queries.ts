import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Row } from '../../values/value.js';
import type { Database } from '../database.js';
import type { SqlColumn } from '../encoding/columns.js';
import { DatabaseError } from '../errors.js';
import type { PipelineSink, Session } from '../session.js';
import type { RowSink, Statement, StatementResult } from '../statement.js';
import type { BatchSearch } from './support.js';

/** Runs some work when the connection is free. If the work fails, the transaction stays usable. */
export type RunInTurn = <T>(work: () => Promise<T>) => Promise<T>;

export const inTurnOn =
  (database: Database): RunInTurn =>
  (work) =>
    database.exclusively(() => database.guarded(work));

const MAX_BYTES = 16 << 20;

interface ChunkCollector extends RowSink {
  lastColumns(): SqlColumn[];
  /** Gives the chunks that have come since the last call. */
  take(): Buffer[];
  /** Throws if chunks were left out, because all the results together were too large. */
  checkSize(): void;
}

/** A driver keeps a sink for a while after its query. If that kept the batch's rows too, collecting them would be slow. */
function chunkCollector(): ChunkCollector {
  const chunks: Buffer[] = [];
  let bytes = 0;
  let columns: SqlColumn[] = [];
  return {
    columns(given) {
      columns = given;
    },
    lastColumns: () => columns,
    rows(chunk) {
      bytes += chunk.length;
      if (bytes <= MAX_BYTES) chunks.push(chunk);
    },
    take: () => chunks.splice(0),
    checkSize() {
      if (bytes > MAX_BYTES) throw new DatabaseError('The matches of a batch are too large to hold at once.');
    },
  };
}

/** Runs the queries of one batch's lookup. It fails if their results are very large, so that the batch is split. */
export class LookupQueries {
  readonly #sink = chunkCollector();
  #last: Promise<unknown> = Promise.resolve();
  #isStopped = false;

  constructor(
    private readonly session: Session,
    private readonly runInTurn: RunInTurn,
  ) {}

  /** It may be called again before it has finished. The queries then run in order, and none after one that fails. */
  async query(query: Statement): Promise<StatementResult> {
    const running = this.#last.then(async () => {
      if (this.#isStopped) throw new Error('The search has failed.');
      const { count } = await this.runInTurn(() => this.session.run(query, this.#sink));
      this.#sink.checkSize();
      return { columns: this.#sink.lastColumns(), chunks: this.#sink.take(), count };
    });
    this.#last = running;
    const result = await running.catch((error: unknown) => {
      if (this.#last === running) this.#last = Promise.resolve();
      throw error;
    });
    // Waiting for the event loop lets the next query be sent before this result is decoded.
    return this.#last === running ? result : nextTurn(result);
  }

  /** Runs a search, and leaves no query under way if that fails. */
  async search(search: BatchSearch, rows: readonly Row[], match: Parameters<BatchSearch>[1]): Promise<void> {
    try {
      await search(rows, match, (query) => this.query(query));
    } catch (error) {
      this.#isStopped = true;
      await this.#last.catch(() => undefined);
      throw error;
    }
  }

  /** Gives the rows of each query. If it can, it sends all the queries in one round trip. */
  async queryEach(queries: readonly Statement[]): Promise<Buffer[][]> {
    const { pipeline } = this.session;
    const results: Buffer[][] = [];
    const groups = queries.flatMap((query) => pipeline?.prepare(query) ?? []).map((query) => [query]);
    const sink: PipelineSink = { ...this.#sink, done: () => results.push(this.#sink.take()) };
    if (pipeline && groups.length > 1 && groups.length === queries.length)
      await this.runInTurn(() => pipeline.run(groups, sink, false));
    this.#sink.checkSize();
    while (results.length < queries.length) results.push([...(await this.query(queries[results.length])).chunks]);
    return results;
  }
}
