import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Row } from '../../values/value.js';
import type { Database } from '../database.js';
import type { SqlColumn } from '../encoding/columns.js';
import { DatabaseError } from '../errors.js';
import type { Session } from '../session.js';
import { runAll } from '../shared-trips.js';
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
  /** A sink that puts its chunks into a list. They count towards the same limit. */
  into(list: Buffer[]): RowSink;
  /** Throws if chunks were left out, because all the results together were too large. */
  checkSize(): void;
}

/** A driver keeps a sink for a while after its query. If that kept the batch's rows too, collecting them would be slow. */
function chunkCollector(): ChunkCollector {
  const chunks: Buffer[] = [];
  let bytes = 0;
  let columns: SqlColumn[] = [];
  const adderTo = (list: Buffer[]) => (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes <= MAX_BYTES) list.push(chunk);
  };
  return {
    columns(given) {
      columns = given;
    },
    lastColumns: () => columns,
    rows: adderTo(chunks),
    into: (list) => ({ columns: () => undefined, rows: adderTo(list) }),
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
    const results = queries.map((): Buffer[] => []);
    const requests = queries.map((statement, i) => ({ statement, sink: this.#sink.into(results[i]) }));
    if (requests.length) await this.runInTurn(() => runAll(this.session, requests));
    this.#sink.checkSize();
    return results;
  }
}
