import { DatabaseError } from '../errors.js';
import type { PipelineSink, Session } from '../session.js';
import type { Statement } from '../statement.js';

/** Runs some work when the connection is free. If the work fails, the transaction stays usable. */
export type RunInTurn = <T>(work: () => Promise<T>) => Promise<T>;

const MAX_BYTES = 16 << 20;

/** Runs the queries of one batch's lookup. It fails if their results are very large, so that the batch is split. */
export class LookupQueries {
  #bytes = 0;
  #chunks: Buffer[] = [];
  readonly #sink = {
    columns: (): void => undefined,
    rows: (chunk: Buffer): void => {
      this.#bytes += chunk.length;
      if (this.#bytes <= MAX_BYTES) this.#chunks.push(chunk);
    },
  };

  constructor(
    private readonly session: Session,
    private readonly runInTurn: RunInTurn,
  ) {}

  async query(query: Statement): Promise<{ chunks: Buffer[]; count: number }> {
    const { count } = await this.runInTurn(() => this.session.run(query, this.#sink));
    this.#checkSize();
    return { chunks: this.#chunks.splice(0), count };
  }

  /** Gives the rows of each query. If it can, it sends all the queries in one round trip. */
  async queryEach(queries: readonly Statement[]): Promise<Buffer[][]> {
    const { pipeline } = this.session;
    const results: Buffer[][] = [];
    const groups = queries.flatMap((query) => pipeline?.prepare(query) ?? []).map((query) => [query]);
    const sink: PipelineSink = { ...this.#sink, done: () => results.push(this.#chunks.splice(0)) };
    if (pipeline && groups.length > 1 && groups.length === queries.length)
      await this.runInTurn(() => pipeline.run(groups, sink, false));
    this.#checkSize();
    while (results.length < queries.length) results.push((await this.query(queries[results.length])).chunks);
    return results;
  }

  #checkSize(): void {
    if (this.#bytes > MAX_BYTES) throw new DatabaseError('The matches of a batch are too large to hold at once.');
  }
}
