import { setImmediate as nextTurn } from 'node:timers/promises';
import { converter, misplacedConverter } from '../values/convert.js';
import { materialized } from '../values/field.js';
import { Layout } from '../values/layout.js';
import type { Row, Value } from '../values/value.js';
import { Stopped } from './execution.js';
import type { Batch, Hop } from './hop.js';
import type { StepCopy } from './step-copy.js';

/** Makes rows of one layout fit another by position, converting lazy text on the way; undefined if they fit already. */
export function conformer(from: Layout, to: Layout): ((row: Row) => Row) | undefined {
  const changes = to.fields.flatMap((wanted, index) => {
    const given = from.fields.at(index);
    if (!given) return [{ index, convert: (): Value => null }];
    if (given.type === wanted.type && given.lazy?.mask === wanted.lazy?.mask) return [];
    const settle = given.lazy ? converter(given.lazy, materialized(given)) : (value: Value): Value => value;
    const retype = given.type === wanted.type ? undefined : misplacedConverter(materialized(given), wanted);
    return [{ index, convert: retype ? (value: Value): Value => retype(settle(value)) : settle }];
  });
  if (!changes.length && from.size === to.size) return undefined;
  return (row) => {
    for (const { index, convert } of changes) row[index] = convert(row[index]);
    if (row.length > to.size) row.length = to.size;
    return row;
  };
}

/** What Kettle reads from one hop before it turns to the next. The very first turn has a row less. */
const ROWS_PER_TURN = 501;
/** Turns of the event loop: enough for a step that is not waiting on the outside to send more rows or end. */
const WAITS_FOR_A_HOP = 3;

/** The rows that reach a step copy over some hops: its main input, or one info step's. */
export class InputStream {
  /** Known once the step is created. */
  layout = Layout.empty;
  /** The layout of the batch last read. It differs from `layout` only for a step that takes any. */
  batchLayout = Layout.empty;
  readonly #conformers = new Map<Hop, ((row: Row) => Row) | undefined>();
  #hopsLeft: Hop[] | undefined;
  #turn = 0;
  #rowsLeftInTurn = ROWS_PER_TURN - 1;

  constructor(
    readonly hops: readonly Hop[],
    private readonly step: StepCopy,
  ) {}

  /** Whether any hop leads here. */
  get isConnected(): boolean {
    return this.hops.length > 0;
  }

  /** Waits for the layout. Where the hops' differ, the first to bring a row sets it, as in Kettle. */
  async learnLayout(): Promise<void> {
    const { hops, step } = this;
    const isKnown = (hop: Hop): boolean => hop.layout !== undefined || hop.state !== 'open';
    await this.#until(() => hops.every(isKnown) || hops.some((hop) => hop.hasBatch));
    const [first = Layout.empty, ...others] = hops.flatMap((hop) => hop.layout ?? []);
    const agree = hops.every(isKnown) && others.every((other) => other.matches(first));
    const layout = agree || !(await this.hasRows()) ? first : (hops.find((hop) => hop.hasBatch)?.layout ?? first);
    this.layout = this.batchLayout = step.definition.keepsLazy && agree ? layout : layout.materialized();
  }

  /** Waits until it can tell whether there is another row, without reading it. */
  async hasRows(): Promise<boolean> {
    const { hops } = this;
    await this.#until(() => hops.some((hop) => hop.hasBatch) || hops.every((hop) => hop.state !== 'open'));
    if (hops.some((hop) => hop.hasBatch)) return true;
    // Rows on their way to a step that will fail or abort get there first, so that no step acts on a false end.
    if (hops.length) await this.step.waiter.idle(nextTurn());
    if (this.step.signal.aborted || hops.some((hop) => hop.state === 'cut')) throw new Stopped();
    return false;
  }

  /** The next batch, or its first `mostRows`, which the step then owns; undefined after the last. */
  async read(mostRows?: number): Promise<Row[] | undefined> {
    return (await this.next(mostRows)) as Row[] | undefined;
  }

  /** As `read`, while an earlier batch is still in hand: messages go on naming the rows of that one. */
  async readAhead(mostRows: number): Promise<Row[] | undefined> {
    return (await this.next(mostRows, true)) as Row[] | undefined;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Row[]> {
    for (let rows = await this.read(); rows; rows = await this.read()) yield rows;
  }

  /** As `read`, for the engine, which also takes shortcuts. */
  async next(mostRows = Infinity, isAhead = false): Promise<Batch | undefined> {
    if (!(await this.hasRows())) return undefined;
    const { hops, step } = this;
    const hop = hops.length > 1 ? await this.#hopInTurn() : hops[0];
    const batch = hop.take(hops.length > 1 ? Math.min(mostRows, this.#rowsLeftInTurn) : mostRows) as Batch;
    this.#rowsLeftInTurn -= batch.length;
    if (!Array.isArray(batch)) return batch;
    const inHand = isAhead && step.place;
    step.rowsBefore = step.counters.read;
    step.counters.read += batch.length;
    step.currentBatch = batch;
    const given = hop.layout ?? this.layout;
    if (step.definition.takesAnyLayout && !step.hasTargets)
      this.batchLayout = step.definition.keepsLazy ? given : given.materialized();
    if (!this.#conformers.has(hop)) this.#conformers.set(hop, this.#conformerOf(hop, given));
    const conform = this.#conformers.get(hop);
    if (conform) for (step.rowIndex = 0; step.rowIndex < batch.length; step.rowIndex++) conform(batch[step.rowIndex]);
    step.rowIndex = -1;
    if (inHand) Object.assign(step, inHand);
    return batch;
  }

  /**
   * Kettle's order of reading: a hop keeps its turn until it has given its rows, or has none after a moment's wait.
   * Dropping one that has ended makes the next miss its turn. Some hop must have a batch.
   */
  async #hopInTurn(): Promise<Hop> {
    const hops = (this.#hopsLeft ??= [...this.hops]);
    for (let waits = 0; ;) {
      const hop = hops[this.#turn];
      if (this.#rowsLeftInTurn > 0) {
        if (hop.hasBatch) return hop;
        if (hop.state !== 'open') hops.splice(this.#turn, 1);
        else if (waits++ < WAITS_FOR_A_HOP) {
          await this.step.waiter.idle(nextTurn());
          continue;
        }
      }
      this.#turn = this.#turn + 1 < hops.length ? this.#turn + 1 : 0;
      this.#rowsLeftInTurn = ROWS_PER_TURN;
    }
  }

  #conformerOf(hop: Hop, given: Layout): ((row: Row) => Row) | undefined {
    if (this.step.run.runtime.safeMode && !given.materialized().matches(this.layout.materialized())) {
      throw new Error(
        `Safe mode: "${hop.from.name}" sends ${given.toString()}, but other rows have ${this.layout.toString()}.`,
      );
    }
    return conformer(given, this.batchLayout);
  }

  #until(isOver: () => boolean): Promise<void> {
    const writers = (): StepCopy[] => this.hops.filter((hop) => hop.state === 'open').map((hop) => hop.from);
    return this.step.waitFor(isOver, writers);
  }
}
