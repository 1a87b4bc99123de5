import type { Decoder } from '../../sdk/define-step.js';
import type { ChunkOptions } from '../../sdk/step.js';
import type { Row } from '../../values/value.js';
import type { StepCopy } from '../step-copy.js';

/** The chunks of one file or query, which become the reader's rows in their order. */
export class ChunkRun {
  /** The number of its records that have been handed on. */
  records = 0;

  constructor(
    private readonly reader: StepCopy,
    private readonly decoder: Decoder,
    readonly options: ChunkOptions,
    /** The number of rows that have been handed on, those of the reader's earlier files included. */
    readonly total: { rows: number },
  ) {}

  get values(): Row {
    return this.options.values ?? [];
  }

  /** Has the reader put out the rows of the next chunk, on this thread. */
  decode(chunk: Buffer): void {
    const { counters, output } = this.reader;
    const inputBefore = counters.input;
    const rowsBefore = output.main.size;
    this.decoder(chunk, { recordsBefore: this.records, values: this.values });
    this.records += counters.input - inputBefore;
    this.total.rows += output.main.size - rowsBefore;
  }

  /** Does some work for these chunks, and adds their file to its error. */
  async explaining(work: () => void): Promise<void> {
    try {
      work();
    } catch (error) {
      throw (await this.options.explain?.(error)) ?? error;
    }
  }
}
