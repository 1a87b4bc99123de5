import type { Field } from '../../values/field.js';
import type { Row } from '../../values/value.js';
import { RowMeta } from '../kettle/rows.js';
import { packRows, unpackRows } from '../../io/spill/packed-rows.js';
import { Context, type ContextData } from './context.js';
import { directCaller, type Caller } from './services.js';
import type { Output, OutsideCounter, Rejected, StepServices } from './step-services.js';

export interface StepData extends ContextData {
  copy: number;
  copies: number;
  input: readonly Field[];
  output: readonly Field[];
  hasErrorHop: boolean;
}

/** The step copy that users' code runs in. */
export class StepContext extends Context<StepServices> {
  readonly counts = { read: 0, written: 0, rejected: 0, input: 0, output: 0, updated: 0, errors: 0 };
  readonly inputMeta: RowMeta;
  readonly outputMeta: RowMeta;
  /** Set when the code has asked to stop the run. */
  isStopping = false;
  readonly #layouts = new Map<string | undefined, RowMeta>();

  constructor(
    readonly data: StepData,
    caller: Caller<StepServices>,
  ) {
    super(data, caller);
    this.inputMeta = new RowMeta(data.input);
    this.outputMeta = new RowMeta(data.output);
  }

  /** Sets the layout of the rows that follow. */
  describe(meta: RowMeta, target?: string): void {
    if (this.#layouts.get(target) === meta) return;
    if (this.#layouts.get(target)?.toString() !== meta.toString()) this.caller.tell('describe', meta.fields, target);
    this.#layouts.set(target, meta);
  }

  put(row: Row, target?: string): void {
    this.counts.written++;
    this.caller.tell('put', row, target);
  }

  reject(row: Row, rejection: Rejected): void {
    this.counts.rejected++;
    this.caller.tell('reject', row, rejection);
  }

  count(counter: OutsideCounter, amount: number): number {
    this.caller.tell('count', counter, amount);
    return (this.counts[counter] += amount);
  }

  /** Acts on the code's calls of `setErrors` and `stopAll`. Call it where users' code cannot catch the error. */
  checkStatus(): void {
    if (this.counts.errors) throw new Error('The code reported an error.');
    if (this.isStopping) this.abort();
  }

  protected abort(): void {
    this.caller.ask('abort');
  }
}

/** The context of code that reads its own rows. */
export interface PullingContext extends StepContext {
  read(stepName?: string): Row | undefined;
  flush(): void;
}

/**
 * The context of code on the run's own thread. The step calls that code only when a row is ready or the input has
 * ended.
 */
export class InlineStepContext extends StepContext implements PullingContext {
  rows: Row[] = [];
  /** The index of the next row. */
  next = 0;
  #failure: Error | undefined;

  constructor(data: StepData, services: StepServices) {
    const { ask, tell } = directCaller(services) as Record<'ask' | 'tell', (...values: unknown[]) => never>;
    // Users' code must not be able to catch a failure such as too many rejected rows, so it is thrown later.
    const deferringErrors = (...values: unknown[]): void => {
      try {
        tell(...values);
      } catch (error) {
        this.#failure ??= error as Error;
      }
    };
    super(data, { ask, tell: deferringErrors });
  }

  override checkStatus(): void {
    if (this.#failure) throw this.#failure;
    super.checkStatus();
  }

  read(): Row | undefined {
    if (this.next === this.rows.length) return undefined;
    this.counts.read++;
    return this.rows[this.next++];
  }

  /** Does nothing, because the step sends the rows between calls. */
  flush(): void {}
}

const BATCH_ROWS = 1000;

/** The context of code on a thread of its own, where it can wait for input and for room in the hops. */
export class ThreadedStepContext extends StepContext implements PullingContext {
  readonly #batches = new Map<string | undefined, { rows: Row[]; place: number; hasEnded: boolean }>();
  #outputs: Output<Row[]>[] = [];
  #pendingRows = 0;

  /** The index of the current row in its batch. */
  get place(): number {
    return (this.#batches.get(undefined)?.place ?? 0) - 1;
  }

  read(stepName?: string): Row | undefined {
    let batch = this.#batches.get(stepName);
    while (!batch || (batch.place >= batch.rows.length && !batch.hasEnded)) {
      this.flush();
      const rows = this.caller.ask('read', stepName);
      this.#batches.set(stepName, (batch = { rows: rows ? unpackRows(rows) : [], place: 0, hasEnded: !rows }));
    }
    if (batch.hasEnded) return undefined;
    this.counts.read++;
    return batch.rows[batch.place++];
  }

  override put(row: Row, target?: string): void {
    const last = this.#outputs.at(-1);
    if (last && !last.rejection && last.target === target) last.rows.push(row);
    else this.#outputs.push({ rows: [row], target });
    this.counts.written++;
    if (++this.#pendingRows >= BATCH_ROWS) this.flush();
  }

  override reject(row: Row, rejection: Rejected): void {
    this.#outputs.push({ rows: [row], rejection: { ...rejection, place: this.place } });
    this.counts.rejected++;
    if (++this.#pendingRows >= BATCH_ROWS) this.flush();
  }

  flush(): void {
    const outputs = this.#outputs.map((output) => ({ ...output, rows: packRows(output.rows) }));
    if (outputs.length) this.caller.ask('write', outputs);
    this.#outputs = [];
    this.#pendingRows = 0;
  }

  override sleep(millis: number): void {
    this.flush();
    super.sleep(millis);
  }

  /** Runs the step's code, closes what it opened, and sends its last rows. */
  execute(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.caller.tell('failsAt', this.place);
      throw error;
    } finally {
      this.close();
    }
    this.flush();
  }

  protected override abort(): void {
    this.flush();
    super.abort();
  }
}
