import { SpillFile, type Extent } from '../io/spill/spill-file.js';
import type { SqlColumn } from './encoding/columns.js';
import type { Database } from './database.js';
import type { Pipeline, PipelineSink } from './session.js';
import type { Statement } from './statement.js';

/** A statement's first result, in chunks for `rowDecoder`. */
export interface Answer {
  columns: SqlColumn[];
  chunks: Iterable<Buffer>;
  count: number;
}

const MAX_HELD_BYTES = 1 << 22;
const MAX_CHARACTERS = 1 << 20;
/** So that rows keep coming, and an abort is soon noticed. */
const MAX_MILLIS = 500;
const NO_COLUMNS: SqlColumn[] = [];

/** The answers to one round trip. What does not fit in memory waits on disk. */
class Answers implements PipelineSink {
  readonly list: Answer[] = [];
  bytes = 0;
  /** Why an answer could not be kept. Thrown at the driver, it would break the connection's protocol. */
  fault: Error | undefined;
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
      this.fault ??= error as Error;
    }
  }

  done(count: number): void {
    const chunks = this.#spill ? readBack(this.#chunks, this.#spill) : (this.#chunks as Buffer[]);
    this.list.push({ columns: this.#columns, chunks, count });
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

/** How the items of a list become statements, and what is done with their outcomes, in order. */
export interface PipelinedWork {
  /** Undefined, or an error, if the item must go alone. It may be asked again, so it changes nothing. */
  statements(at: number): readonly Statement[] | undefined;
  /** The answers can be read only until it settles. */
  finish(at: number, answers: Answer[]): void | Promise<void>;
  /** `place` is that of the statement at fault, among the item's. */
  fail(at: number, error: unknown, place: number): void;
}

/** Sends the statements of as many items together as the server answers soon and in little room. */
export class Pipeliner {
  #size = 2;

  constructor(
    private readonly database: Database,
    private readonly maxSize: number,
    private readonly survivesFailures: boolean,
  ) {}

  /** Gives the number of items done from `start`, the one that failed included. With 0, the first must go alone. */
  async perform(work: PipelinedWork, start: number, end: number): Promise<number> {
    const { database } = this;
    const { pipeline } = database.session;
    if (!pipeline || Math.min(end - start, this.maxSize) < 2) return 0;
    const groups = gather(pipeline, work, start, Math.min(end, start + this.#size));
    if (groups.length < 2) return 0;
    for (const group of groups) for (const { sql } of group) database.logStatement(sql);
    const answers = new Answers();
    const startedAt = performance.now();
    const failure = await database
      .exclusively(() => pipeline.run(groups, answers, this.survivesFailures && database.inTransaction))
      .catch((error: unknown) => ({ error }));
    const load = Math.max((performance.now() - startedAt) / MAX_MILLIS, answers.bytes / MAX_HELD_BYTES);
    let [done, next] = [0, 0];
    try {
      if (answers.fault) throw answers.fault;
      for (; done < groups.length && next + groups[done].length <= answers.list.length; done++) {
        const waiting = work.finish(start + done, answers.list.slice(next, (next += groups[done].length)));
        if (waiting) await waiting;
      }
    } finally {
      answers.close();
    }
    const fitting = Math.min(4 * Math.max(done, failure ? 0 : this.#size), Math.floor(done / load / 2), this.maxSize);
    this.#size = Math.max(2, fitting);
    if (!failure) return done;
    if (done === groups.length) throw failure.error;
    work.fail(start + done, failure.error, answers.list.length - next);
    return done + 1;
  }
}

function gather(pipeline: Pipeline, work: PipelinedWork, start: number, end: number): Statement[][] {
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
    // Alone, the item fails in the same way, and in its turn.
  }
  return groups;
}
