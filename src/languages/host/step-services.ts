import type { Field } from '../../values/field.js';
import type { Row } from '../../values/value.js';
import type { PackedRows } from '../../io/spill/packed-rows.js';
import type { RunServices } from './services.js';

export interface Rejected {
  description: string;
  code: string;
  fields?: string;
  count?: number;
}

/** Rows for the next steps, or for one of them, or one row for the error hop. */
export interface Output<Rows = PackedRows> {
  rows: Rows;
  target?: string;
  /** `place` is the row's index in its input batch. */
  rejection?: Rejected & { place: number };
}

export type OutsideCounter = 'input' | 'output' | 'updated';

export interface StepServices extends RunServices {
  /** `put` and `reject` are only for code on the run's own thread. */
  put(row: Row, target?: string): void;
  reject(row: Row, rejection: Rejected): void;
  /** Sends rows, and waits until the hops have room. */
  write(outputs: Output[]): Promise<void>;
  /** Returns the next batch of the main input, or of the named step. */
  read(stepName?: string): Promise<PackedRows | undefined>;
  /** Sets the layout of the rows for all next steps, or for one target step. */
  describe(fields: readonly Field[], target?: string): void;
  count(counter: OutsideCounter, amount: number): void;
  /** Reports which row of the batch caused a failure. */
  failsAt(place: number): void;
  /** Stops the run without an error, and ends the calling code. */
  abort(): void;
}
