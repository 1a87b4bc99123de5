import type { StepCatalog } from '../../planner/catalog.js';
import { Variables } from '../../project/variables.js';
import type { StepDefinition } from '../../sdk/define-step.js';
import { newCounters } from '../../sdk/result.js';
import type { PureStep } from '../../sdk/step.js';
import type { Outlet } from '../../sdk/streams.js';
import { asBuffer } from '../../values/byte-writer.js';
import { conformer } from '../../values/conform.js';
import { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import type { Destination } from '../router.js';
import type { RowBuffer } from '../row-buffer.js';
import { handleRows, passEncodedRows } from '../row-executor.js';
import { RowPosition } from '../row-position.js';
import { StepOutput } from '../step-output.js';
import type { ChunkResult, Segment, SegmentNode } from './segment.js';

/** It gives undefined for a chunk that the steps must handle in order on the main thread, such as one with a bad row. */
export type SegmentRunner = (chunk: Uint8Array) => ChunkResult | undefined;

/** A step within a segment. It collects the rows that the step before it makes of a chunk, and then handles them at once. */
class SegmentStep implements PureStep, Destination {
  readonly name: string;
  readonly variables: Variables;
  readonly hasErrorHop: boolean;
  readonly counters = newCounters();
  readonly main: RowBuffer;
  readonly #output: StepOutput<SegmentStep>;
  /** Handles a batch, and gives what an encoder has made of it. */
  #handle: (rows: Row[]) => unknown = () => undefined;
  #conform: ((row: Row) => Row) | undefined;
  #received: Row[] = [];

  private constructor(
    private readonly node: SegmentNode,
    private readonly next: SegmentStep[],
  ) {
    this.name = node.name;
    this.variables = new Variables(node.variables);
    this.hasErrorHop = node.hasErrorHop;
    this.#output = new StepOutput(this.counters, node.distributes);
    this.main = this.#output.main;
    for (const step of next)
      this.#output.routes.push({ target: step.name, hops: [step], partitioning: undefined, isErrorHop: false });
    this.#output.announce(this.main, new Layout(node.output));
  }

  static async of(node: SegmentNode, catalog: StepCatalog): Promise<SegmentStep> {
    const step = new SegmentStep(node, await Promise.all(node.next.map((each) => SegmentStep.of(each, catalog))));
    if (node.role !== 'decoder') step.#handle = step.#handlerOf(await catalog.load(node.type));
    return step;
  }

  put(row: Row): void {
    this.main.put(row);
  }

  target(stepName: string): Outlet {
    return this.#output.target(stepName);
  }

  reject(): never {
    throw new Error('Rejections are counted against limits, so they are made in order.');
  }

  announce(layout: Layout): void {
    this.#conform = conformer(layout, new Layout(this.node.input));
  }

  push(rows: Row[]): void {
    this.#received = this.#received.length ? this.#received.concat(rows) : rows;
  }

  /** Has the next steps handle the rows that this one has put, and adds the work of each to the result. */
  passOn(result: ChunkResult, startedAt: number, encoded?: unknown): void {
    const millis = performance.now() - startedAt;
    if (this.main.size && this.next.length > 1 && this.node.distributes)
      throw new Error('Distributing rows depends on their order.');
    this.#output.dispatch();
    for (const step of this.next) step.#handleReceived(result);
    result.steps.set(this.name, { counters: { ...this.counters }, millis, encoded });
  }

  /** Clears what the last chunk has left in this step and in those after it. */
  reset(): void {
    Object.assign(this.counters, newCounters());
    this.#received = [];
    for (const outlet of [this.main, ...this.#output.targets.values()]) outlet.take();
    for (const step of this.next) step.reset();
  }

  #handleReceived(result: ChunkResult): void {
    const startedAt = performance.now();
    const rows = this.#received;
    this.#received = [];
    this.counters.read += rows.length;
    if (this.#conform) rows.forEach(this.#conform);
    this.passOn(result, startedAt, rows.length ? this.#handle(rows) : undefined);
  }

  #handlerOf(type: StepDefinition): (rows: Row[]) => unknown {
    const { role, settings, plan, input, output } = this.node;
    const context = { settings, plan, input: new Layout(input), output: new Layout(output), step: this };
    const handleRow = role === 'stateless' ? type.stateless?.(context) : undefined;
    if (handleRow) {
      const position = new RowPosition();
      return (rows) => handleRows(rows, handleRow, this.main, position);
    }
    const encode = type.encoder?.(context);
    return (rows) => {
      const encoded = encode?.(rows);
      passEncodedRows(rows, type, this.main);
      return encoded;
    };
  }
}

export async function segmentRunner({ reader, unneeded }: Segment, catalog: StepCatalog): Promise<SegmentRunner> {
  const step = await SegmentStep.of(reader, catalog);
  const context = { settings: reader.settings, output: new Layout(reader.output), unneeded, source: reader.plan, step };
  const decode = (await catalog.load(reader.type)).decoder?.(context);
  return (chunk) => {
    const startedAt = performance.now();
    step.reset();
    try {
      decode?.(asBuffer(chunk));
      const result: ChunkResult = { length: step.main.size, steps: new Map() };
      step.passOn(result, startedAt);
      return result;
    } catch {
      return undefined;
    }
  };
}
