// A parallel segment is a reader's decoder and the row-wise steps after it. Each of its ways ends in an encoder, or hands
// its rows back to the main thread. These types are plain data, from which any thread can rebuild one.
import type { Schema, SettingsOf } from '../../document/settings.js';
import type { RowHandler, Writer } from '../../sdk/define-step.js';
import type { Counters } from '../../sdk/result.js';
import type { Rejection } from '../../sdk/step.js';
import type { Field } from '../../values/field.js';
import type { PlatformSettings } from '../../values/platform.js';
import type { Row } from '../../values/value.js';

/** The part of a created step that another thread can do. The writer stays on the main thread. */
export type ThreadWork =
  | { role: 'stateless' | 'numbering'; plan: unknown; lastValues: RowHandler['lastValues'] }
  | { role: 'encoder'; plan: unknown; writer: Writer<unknown> };

/** A step of a segment, with the steps after it. */
export interface SegmentNode {
  /** It tells the step from one of the same name in a mapping. */
  key: string;
  name: string;
  type: string;
  /** A relay takes rows into or out of a mapping. */
  role: 'decoder' | 'relay' | ThreadWork['role'];
  settings: SettingsOf<Schema>;
  variables: [string, string][];
  /** What the step's `prepare` gave, or the decoder's `source`. */
  plan: unknown;
  input: readonly Field[];
  output: readonly Field[];
  hasErrorHop: boolean;
  /** Whether it is one of several copies that take chunks in turn. Then it hands no rows back. */
  isShared: boolean;
  distributes: boolean;
  /** The names of the steps that its hops lead to. */
  targets: string[];
  /** Those steps, or undefined if its rows go back to the main thread. */
  next: SegmentNode[] | undefined;
}

export interface Segment {
  platform: PlatformSettings;
  reader: SegmentNode;
  /** For each of the reader's fields, whether it may be left null. */
  unneeded: boolean[];
  /** For each of them that only writers take, their format. */
  writtenAs: (Field | undefined)[];
}

export interface ChunkTask {
  /** There are several if the files are small. The `values` are one packed row. */
  chunks: { bytes: Uint8Array; recordsBefore: number; values: Uint8Array }[];
  /** A guess at the number of rows that a numbering step has had before. Without one, such a step hands its input back. */
  rowsBefore: number | undefined;
  /** The key of a step that is to hand its input back. */
  stopsAt?: string;
}

/** Rows for the main thread. They are packed if they come from another one. */
export type ReturnedRows = Row[] | Uint8Array;

/** A rejection, with the row's place in its batch and the step's `input` counter at the time. */
export interface PlacedRejection extends Rejection {
  index: number;
  input: number;
}

/** What one step of a segment made of a chunk. */
export interface StepResult {
  counters: Counters;
  millis: number;
  encoded?: unknown;
  /** The rows that it has put out, if the segment ends here. A target of undefined stands for the main outlet. */
  outlets?: { target: string | undefined; rows: ReturnedRows }[];
  rejected?: { rows: ReturnedRows; rejections: PlacedRejection[] };
  /** One row with its handler's `lastValues`, if it has set them. */
  lastValues?: ReturnedRows;
  /** The rows that have come to it, if it has left them to the main thread. */
  received?: ReturnedRows;
}

/** All that a segment made of one chunk. It travels down the hops in place of the rows, which keeps the chunks in order. */
export interface ChunkResult {
  /** The number of rows in the chunk. */
  length: number;
  /** The number of records in each of the task's chunks. */
  records: number[];
  rowsBefore: number | undefined;
  /** By the steps' keys. */
  steps: Map<string, StepResult>;
  /** Makes the chunk's rows again as far as a numbering step, for which `rowsBefore` was wrong. The scheduler adds it. */
  redoUpTo?: (key: string) => ChunkResult | undefined;
}
