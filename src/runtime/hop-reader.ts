import { setImmediate as nextTurn } from 'node:timers/promises';
import type { StepDefinition } from '../sdk/define-step.js';
import type { Counters } from '../sdk/result.js';
import { Stopped } from '../sdk/stopping.js';
import type { InputStream } from '../sdk/streams.js';
import { conformer } from '../values/conform.js';
import { Layout } from '../values/layout.js';
import type { Row } from '../values/value.js';
import type { Batch, Hop, HopEnd } from './hop.js';
import type { RowPosition } from './row-position.js';
import type { ChunkResult } from './threads/segment.js';

/** What Kettle reads from one hop before it turns to the next. The very first turn has a row less. */
const ROWS_PER_TURN = 501;
/** So many turns of the event loop are enough for a step to send more rows or end, unless it waits for something outside. */
const WAITS_FOR_A_HOP = 3;

export interface ResultTaker {
  take(result: ChunkResult): Promise<void>;
}

/** The step copy that reads some hops. */
export interface ReadingStep extends HopEnd {
  readonly type: StepDefinition;
  readonly counters: Counters;
  readonly position: RowPosition;
  readonly isStopped: boolean;
  readonly batchRows: number;
  readonly hasTargets: boolean;
  readonly isInSafeMode: boolean;
  readonly passage: ResultTaker | undefined;
  waitFor(isOver: () => boolean, others: () => HopEnd[]): Promise<void>;
}

/** Reads some of a step copy's hops as one stream, in Kettle's order. */
export class HopReader implements InputStream {
  layout = Layout.empty;
  batchLayout = Layout.empty;
  readonly #conformers = new Map<Hop, ((row: Row) => Row) | undefined>();
  #hopsLeft: Hop[] | undefined;
  #turn = 0;
  #rowsLeftInTurn = ROWS_PER_TURN - 1;

  constructor(
    readonly hops: readonly Hop[],
    private readonly step: ReadingStep,
  ) {}

  get isConnected(): boolean {
    return this.hops.length > 0;
  }

  /** Whether a batch can be read without waiting. */
  get hasBatch(): boolean {
    return this.hops.some((hop) => hop.hasBatch);
  }

  /** Whether more rows may yet be sent. */
  get isOpen(): boolean {
    return this.hops.some((hop) => hop.state === 'open');
  }

  async learnLayout(): Promise<void> {
    const { hops } = this;
    const isKnown = (hop: Hop): boolean => hop.layout !== undefined || hop.state !== 'open';
    const takesLast = this.step.type.traits?.includes('has the layout of its last input');
    if (takesLast) await this.#until(() => hops.every((hop) => hop.hasBatch || hop.state !== 'open'));
    else await this.#until(() => hops.every(isKnown) || this.hasBatch);
    const [first = Layout.empty, ...others] = hops.flatMap((hop) => hop.layout ?? []);
    const agree = hops.every(isKnown) && others.every((other) => other.matches(first));
    const hasOneSpelling = others.every(({ names }) => String(names) === String(first.names));
    const goesByRows = takesLast || (!(agree && hasOneSpelling) && (await this.hasRows()));
    const withRows = goesByRows ? hops.filter((hop) => hop.hasBatch) : [];
    const layout = withRows.at(takesLast ? -1 : 0)?.layout ?? first;
    this.layout = this.batchLayout = this.step.type.keepsLazy && agree ? layout : layout.materialized();
  }

  async hasRows(): Promise<boolean> {
    const { hops, step } = this;
    await this.#until(() => this.hasBatch || hops.every((hop) => hop.state !== 'open'));
    if (this.hasBatch) return true;
    // Rows on their way to a step that will fail or abort get there first, so that no step acts on a false end.
    if (hops.length) await step.waiter.idle(nextTurn());
    if (step.isStopped || hops.some((hop) => hop.state === 'cut')) throw new Stopped();
    return false;
  }

  read(mostRows?: number): Promise<Row[] | undefined> {
    const { passage } = this.step;
    return passage ? this.#readPassing(passage, mostRows) : (this.next(mostRows) as Promise<Row[] | undefined>);
  }

  /** Reads while an earlier batch is still being handled, so messages go on naming the rows of that one. */
  readAhead(mostRows: number): Promise<Row[] | undefined> {
    return this.next(mostRows, true) as Promise<Row[] | undefined>;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Row[]> {
    for (let rows = await this.read(); rows; rows = await this.read()) yield rows;
  }

  /** Reads rows, or the result of a chunk. Only the steps of a parallel segment ever get such a result. */
  async next(mostRows = Infinity, isAhead = false): Promise<Batch | undefined> {
    if (!(await this.hasRows())) return undefined;
    const { hops } = this;
    const hop = hops.length > 1 ? await this.#hopInTurn() : hops[0];
    const batch = hop.take(hops.length > 1 ? Math.min(mostRows, this.#rowsLeftInTurn) : mostRows) as Batch;
    this.#rowsLeftInTurn -= batch.length;
    if (!Array.isArray(batch)) return batch;

    const restorePosition = isAhead ? this.step.position.save() : undefined;
    this.accept(batch, hop);
    restorePosition?.();
    return batch;
  }

  narrow(rows = this.step.batchRows): void {
    for (const hop of this.hops) hop.narrow(rows);
  }

  byHop(): HopReader[] {
    const { layout } = this;
    return this.hops.map((hop) => Object.assign(new HopReader([hop], this.step), { layout, batchLayout: layout }));
  }

  discard(): void {
    for (const hop of this.hops) hop.abandon();
  }

  /** Counts a batch, and makes its rows fit the stream's layout. */
  accept(rows: Row[], hop = this.hops[0]): void {
    const { type, counters, position } = this.step;
    position.rowsBefore = counters.read;
    position.batch = rows;
    counters.read += rows.length;

    const given = hop.layout ?? this.layout;
    if (type.takesAnyLayout && !this.step.hasTargets) this.batchLayout = type.keepsLazy ? given : given.materialized();
    if (!this.#conformers.has(hop)) this.#conformers.set(hop, this.#conformerOf(hop, given));
    const conform = this.#conformers.get(hop);
    if (conform) for (position.index = 0; position.index < rows.length; position.index++) conform(rows[position.index]);
    position.index = -1;
  }

  /** The results of chunks go on through a mapping in their turn, without the step's own code seeing them. */
  async #readPassing(passage: ResultTaker, mostRows?: number): Promise<Row[] | undefined> {
    let batch = await this.next(mostRows);
    for (; batch && !Array.isArray(batch); batch = await this.next(mostRows)) await passage.take(batch);
    return batch;
  }

  /**
   * As in Kettle, a hop keeps its turn until it has given its rows, or has none after a moment's wait. Dropping a hop
   * that has ended makes the next one miss its turn. Some hop must have a batch.
   */
  async #hopInTurn(): Promise<Hop> {
    const hops = (this.#hopsLeft ??= [...this.hops]);
    let waits = 0;
    while (true) {
      const hop = hops[this.#turn];
      if (this.#rowsLeftInTurn > 0) {
        if (hop.hasBatch) return hop;
        if (hop.state !== 'open') {
          hops.splice(this.#turn, 1);
        } else if (waits++ < WAITS_FOR_A_HOP) {
          await this.step.waiter.idle(nextTurn());
          continue;
        }
      }
      this.#turn = this.#turn + 1 < hops.length ? this.#turn + 1 : 0;
      this.#rowsLeftInTurn = ROWS_PER_TURN;
    }
  }

  #conformerOf(hop: Hop, given: Layout): ((row: Row) => Row) | undefined {
    if (this.step.isInSafeMode && !given.materialized().matches(this.layout.materialized())) {
      throw new Error(
        `Safe mode: "${hop.from.name}" sends ${given.toString()}, but other rows have ${this.layout.toString()}.`,
      );
    }
    return conformer(given, this.batchLayout);
  }

  #until(isOver: () => boolean): Promise<void> {
    const writers = (): HopEnd[] => this.hops.filter((hop) => hop.state === 'open').map((hop) => hop.from);
    return this.step.waitFor(isOver, writers);
  }
}
