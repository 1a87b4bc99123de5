import { DatabaseError } from '../errors.js';
import type { PipelineSink, Session } from '../session.js';
import type { Statement } from '../statement.js';

/** Runs some work when the connection is free for it, in such a way that its failure spoils no transaction. */
export type Turn = <T>(work: () => Promise<T>) => Promise<T>;

const MAX_BYTES = 16 << 20;

/** Runs the queries of one batch's look-up. It fails rather than hold very large answers, so that the batch is cut. */
export class Asker {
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
    private readonly turn: Turn,
  ) {}

  async ask(query: Statement): Promise<{ chunks: Buffer[]; count: number }> {
    const { count } = await this.turn(() => this.session.run(query, this.#sink));
    this.#checkSize();
    return { chunks: this.#chunks.splice(0), count };
  }

  /** The rows of each of many queries, which go in one round trip where they can. */
  async askEach(queries: readonly Statement[]): Promise<Buffer[][]> {
    const { pipeline } = this.session;
    const answers: Buffer[][] = [];
    const groups = queries.flatMap((query) => pipeline?.prepare(query) ?? []).map((query) => [query]);
    const sink: PipelineSink = { ...this.#sink, done: () => answers.push(this.#chunks.splice(0)) };
    if (pipeline && groups.length > 1 && groups.length === queries.length)
      await this.turn(() => pipeline.run(groups, sink, false));
    this.#checkSize();
    while (answers.length < queries.length) answers.push((await this.ask(queries[answers.length])).chunks);
    return answers;
  }

  #checkSize(): void {
    if (this.#bytes > MAX_BYTES) throw new DatabaseError('The matches of a batch are too large to hold at once.');
  }
}
