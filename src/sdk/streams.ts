import type { Layout } from '../values/layout.js';
import type { Row } from '../values/value.js';

/** The rows that reach a step over some hops: its main input, or one previous step's. */
export interface InputStream extends AsyncIterable<Row[]> {
  /** It is known once the step is created, or once `learnLayout` has finished. */
  readonly layout: Layout;
  /** The layout of the batch that was read last. It differs from `layout` only for a step that takes any layout. */
  readonly batchLayout: Layout;
  /** Whether any hop leads here. */
  readonly isConnected: boolean;
  /** Waits for the layout. Where the hops' layouts differ, the first hop to bring a row decides, as in Kettle. */
  learnLayout(): Promise<void>;
  /** Waits until it can tell whether there is another row, without reading it. */
  hasRows(): Promise<boolean>;
  /** The next batch, or its first `mostRows`, which the step then owns. It gives undefined after the last. */
  read(mostRows?: number): Promise<Row[] | undefined>;
  /** Has each of its hops hold only one batch, for a step that gains nothing from a whole row set. */
  narrow(): void;
  /** A stream for each of its hops, so for each copy of each previous step. They all have this stream's layout. */
  byHop(): InputStream[];
  /** Drops all its rows, so that the previous steps are never held back. */
  discard(): void;
}

/** Where a step puts rows until they are handed on. The step must not change a row once it has put it. */
export interface Outlet {
  readonly layout: Layout | undefined;
  /** The number of rows that wait to be handed on. */
  readonly size: number;
  /** Makes a target's outlet give every row to each copy of the target, where it would distribute them. */
  copiesRows: boolean;
  /** The layout that watchers are shown, if its names differ from those that the next steps get. */
  watchedLayout: Layout | undefined;
  put(row: Row): void;
}

/**
 * How many rows a database step may handle at once without another step being able to tell.
 * - `free`: any number, and it may read ahead.
 * - `queued`: those that wait in its row sets, which keep their full size.
 * - `single`: one, which it hands on before it takes the next, as in Kettle.
 */
export type Pace = 'free' | 'queued' | 'single';

export interface BatchRules {
  /** The most rows in a batch. */
  rows: number;
  /** In Kettle's batch mode, the rows that wait in the step to be written and committed together. */
  groupSize?: number | undefined;
  /** The rows between two commits, if each row is one write. */
  commitSize?: number | undefined;
  /** For a bulk loader, which has no row-by-row way in Kettle either. */
  ignoresPace?: boolean | undefined;
  /** Turns rows, as they come, into as many smaller ones. */
  pack?: ((rows: Row[]) => Row[]) | undefined;
  /** Sees the next batch once it is full, while the server works on this one. */
  lookAhead?: ((rows: Row[]) => void) | undefined;
}

/** A database step's input, in batches of the rows that came while the server worked, as far as its pace allows. */
export interface PacedBatches {
  /** `endsGroup` is true where the rows must be committed at once, since Kettle holds no lock between its groups. */
  forEach(work: (rows: Row[], endsGroup: boolean) => Promise<void>): Promise<void>;
  /** Says that the server has a packed batch. Reading any sooner would hold up the short exchanges that come first. */
  readOn(): void;
}
