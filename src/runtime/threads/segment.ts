// A parallel segment is a reader's decoder, the stateless steps after it, and the encoders that they end in. These types
// are plain data, from which any thread can rebuild one.
import type { Schema, SettingsOf } from '../../document/settings.js';
import type { Writer } from '../../sdk/define-step.js';
import type { Counters } from '../../sdk/result.js';
import type { Field } from '../../values/field.js';
import type { PlatformSettings } from '../../values/platform.js';

/** The part of a created step that another thread can do. The writer stays on the main thread. */
export type ThreadWork =
  { role: 'stateless'; plan: unknown } | { role: 'encoder'; plan: unknown; writer: Writer<unknown> };

/** A step of a segment, with the steps after it. */
export interface SegmentNode {
  name: string;
  type: string;
  role: 'decoder' | ThreadWork['role'];
  settings: SettingsOf<Schema>;
  variables: [string, string][];
  /** What the step's `prepare` gave, or the decoder's `source`. */
  plan: unknown;
  input: readonly Field[];
  output: readonly Field[];
  hasErrorHop: boolean;
  distributes: boolean;
  next: SegmentNode[];
}

export interface Segment {
  platform: PlatformSettings;
  reader: SegmentNode;
  /** For each of the reader's fields, whether it may be left null. */
  unneeded: boolean[];
}

/** What one step of a segment made of a chunk. */
export interface StepResult {
  counters: Counters;
  millis: number;
  encoded?: unknown;
}

/** All that a segment made of one chunk. It travels down the hops in place of the rows, which keeps the chunks in order. */
export interface ChunkResult {
  /** The number of rows in the chunk. */
  length: number;
  steps: Map<string, StepResult>;
}
