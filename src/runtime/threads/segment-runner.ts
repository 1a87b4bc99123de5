import { unpackRows } from '../../io/spill/packed-rows.js';
import type { StepCatalog } from '../../planner/catalog.js';
import { Variables } from '../../project/variables.js';
import type { RowHandler, StepDefinition } from '../../sdk/define-step.js';
import { newCounters } from '../../sdk/result.js';
import type { PureStep, Rejection } from '../../sdk/step.js';
import type { Outlet } from '../../sdk/streams.js';
import { asBuffer } from '../../values/byte-writer.js';
import { conformer } from '../../values/conform.js';
import { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import type { Destination } from '../router.js';
import type { RowBuffer } from '../row-buffer.js';
import { handleRows, passEncodedRows, rowHandlerOf, rowRejecter } from '../row-executor.js';
import { RowPosition } from '../row-position.js';
import { StepOutput } from '../step-output.js';
import type {
  ChunkResult,
  ChunkTask,
  PlacedRejection,
  ReturnedRows,
  Segment,
  SegmentNode,
  StepResult,
} from './segment.js';

/** It gives undefined for a chunk that the steps must handle in order on the main thread, such as one that fails the run. */
export type SegmentRunner = (task: ChunkTask) => ChunkResult | undefined;

/** A chunk on its way through the steps. */
interface Passage {
  task: ChunkTask;
  result: ChunkResult;
  pack: (rows: Row[]) => ReturnedRows;
}

/** A step within a segment. It collects the rows that the step before it makes of a chunk, and then handles them at once. */
class SegmentStep implements PureStep, Destination {
  readonly name: string;
  readonly variables: Variables;
  readonly hasErrorHop: boolean;
  readonly counters = newCounters();
  readonly main: RowBuffer;
  readonly #output: StepOutput<Destination>;
  readonly #position = new RowPosition();
  /** Handles a batch, and gives what an encoder has made of it. */
  #handle: (rows: Row[]) => unknown = (rows) => this.main.putAll(rows);
  #conform: ((row: Row) => Row) | undefined;
  #lastValues: RowHandler['lastValues'];
  #received: Row[] = [];
  #rejections: PlacedRejection[] = [];

  private constructor(
    private readonly node: SegmentNode,
    private readonly next: SegmentStep[],
  ) {
    this.name = node.name;
    this.variables = new Variables(node.variables);
    this.hasErrorHop = node.hasErrorHop;
    this.#output = new StepOutput(this.counters, node.distributes);
    this.main = this.#output.main;
    for (const [i, target] of node.targets.entries())
      this.#output.routes.push({ target, hops: next.slice(i, i + 1), partitioning: undefined, isErrorHop: false });
    this.#output.announce(this.main, new Layout(node.output));
  }

  static async of(node: SegmentNode, catalog: StepCatalog): Promise<SegmentStep> {
    const { role, type, next = [] } = node;
    const step = new SegmentStep(node, await Promise.all(next.map((each) => SegmentStep.of(each, catalog))));
    if (role !== 'decoder' && role !== 'relay') step.#handle = step.#handlerOf(await catalog.load(type));
    return step;
  }

  put(row: Row): void {
    this.main.put(row);
  }

  target(stepName: string): Outlet {
    return this.#output.target(stepName);
  }

  /** The main thread counts rejections against their limits, in order. */
  reject(row: Row, rejection: Rejection): void {
    if (!this.hasErrorHop || this.node.isShared) throw new Error('The row must be rejected on the main thread.');
    this.#output.errors.put(Array.from(row, (value) => value ?? null));
    this.#rejections.push({ ...rejection, index: this.#position.index, input: this.counters.input });
  }

  announce(layout: Layout): void {
    this.#conform = conformer(layout, new Layout(this.node.input));
  }

  push(rows: Row[]): void {
    this.#received = this.#received.length ? this.#received.concat(rows) : rows;
  }

  /** Has the next steps handle the rows that this one has put, and adds the work of each to the result. */
  passOn(passage: Passage, startedAt: number, encoded?: unknown): void {
    const { pack, result } = passage;
    const own: StepResult = { counters: this.counters, millis: 0, encoded };
    if (this.#rejections.length)
      own.rejected = { rows: pack(this.#output.errors.take()), rejections: this.#rejections };
    if (this.#lastValues?.[0] !== undefined) own.lastValues = pack([this.#lastValues.slice() as Row]);
    // Only the main thread knows whose turn it is at the rows that are distributed.
    if (!this.node.next || (this.main.size && this.next.length > 1 && this.node.distributes))
      own.outlets = this.#takeOutlets(pack);
    own.millis = performance.now() - startedAt;

    this.#output.dispatch();
    own.counters = { ...this.counters };
    result.steps.set(this.node.key, own);
    if (!own.outlets) for (const step of this.next) step.#handleReceived(passage);
  }

  /** Clears what the last chunk has left in this step and in those after it. */
  reset(): void {
    Object.assign(this.counters, newCounters());
    this.#received = [];
    this.#rejections = [];
    this.#lastValues?.fill(undefined);
    for (const outlet of [this.main, this.#output.errors, ...this.#output.targets.values()]) outlet.take();
    for (const step of this.next) step.reset();
  }

  #takeOutlets(pack: Passage['pack']): StepResult['outlets'] {
    if (this.node.isShared) throw new Error('The rows of copies must be handed on in order.');
    const outlets: [string | undefined, RowBuffer][] = [[undefined, this.main], ...this.#output.targets];
    return outlets.map(([target, outlet]) => ({ target, rows: pack(outlet.take()) }));
  }

  #handleReceived(passage: Passage): void {
    const { key, role } = this.node;
    const { rowsBefore, stopsAt } = passage.task;
    const startedAt = performance.now();
    const rows = this.#received;
    this.#received = [];
    if (key === stopsAt || (role === 'numbering' && rowsBefore === undefined)) {
      passage.result.steps.set(key, { counters: newCounters(), millis: 0, received: passage.pack(rows) });
      return;
    }

    if (role !== 'relay') this.counters.read += rows.length;
    if (this.#conform) rows.forEach(this.#conform);
    this.#position.rowsBefore = rowsBefore ?? 0;
    this.passOn(passage, startedAt, rows.length ? this.#handle(rows) : undefined);
  }

  #handlerOf(type: StepDefinition): (rows: Row[]) => unknown {
    const { role, settings, plan, input, output } = this.node;
    const context = { settings, plan, input: new Layout(input), output: new Layout(output), step: this };
    const handleRow = role === 'encoder' ? undefined : rowHandlerOf(type, context, this.#position)?.handle;
    if (handleRow) {
      this.#lastValues = handleRow.lastValues;
      const reject = rowRejecter(type, settings, this);
      return (rows) => {
        handleRows(rows, handleRow, this.main, this.#position, reject);
        // The later steps run within this one's call, and a collection would copy these rows as well as theirs.
        rows.length = 0;
      };
    }
    const encode = type.encoder?.(context);
    return (rows) => {
      const encoded = encode?.(rows);
      passEncodedRows(rows, type, this.main);
      return encoded;
    };
  }
}

/** `pack` makes rows ready for their way to the main thread. */
export async function segmentRunner(
  { reader, unneeded, writtenAs }: Segment,
  catalog: StepCatalog,
  pack: Passage['pack'] = (rows) => rows,
): Promise<SegmentRunner> {
  const step = await SegmentStep.of(reader, catalog);
  const { settings, output, plan: source } = reader;
  const context = { settings, output: new Layout(output), unneeded, writtenAs, source, step };
  const decode = (await catalog.load(reader.type)).decoder?.(context);
  return (task) => {
    const startedAt = performance.now();
    step.reset();
    try {
      const records = task.chunks.map(({ bytes, recordsBefore, values }) => {
        const inputBefore = step.counters.input;
        decode?.(asBuffer(bytes), { recordsBefore, values: unpackRows(values)[0] });
        return step.counters.input - inputBefore;
      });
      const result: ChunkResult = { length: step.main.size, records, rowsBefore: task.rowsBefore, steps: new Map() };
      step.passOn({ task, result, pack }, startedAt);
      return result;
    } catch {
      return undefined;
    }
  };
}
