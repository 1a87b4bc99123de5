import type { Variables } from '../project/variables.js';
import type { Row } from '../values/value.js';
import { Outlet } from '../sdk/outlet.js';
import { newCounters } from '../sdk/result.js';

/** Why a row goes down the error hop. */
export interface Rejection {
  description: string;
  code: string;
  /** The fields at fault. */
  fields?: string;
  /** The number of faults in the row; 1 unless given. */
  count?: number;
}

/** What a step's code can do on any thread. */
export abstract class PureStep {
  readonly counters = newCounters();
  readonly main = new Outlet();
  readonly targets = new Map<string, Outlet>();

  constructor(
    readonly name: string,
    readonly variables: Variables,
  ) {}

  abstract get hasErrorHop(): boolean;

  /** Puts a row out, to be dealt or copied to the next steps. */
  put(row: Row): void {
    this.main.put(row);
  }

  /** The way to one of the next steps alone. */
  abstract target(stepName: string): Outlet;

  /** Sends a row down the error hop. Without one, or past its limits, throws. */
  abstract reject(row: Row, rejection: Rejection): void;
}
