import { Variables } from '../../project/variables.js';
import { asBuffer } from '../../values/byte-writer.js';
import type { Field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import type { PlatformSettings } from '../../values/platform.js';
import type { Row } from '../../values/value.js';
import type { StepCatalog } from '../catalog.js';
import type { StepDefinition } from '../../sdk/define-step.js';
import { conformer } from '../input-stream.js';
import { lookAhead } from '../look-ahead.js';
import { Outlet } from '../../sdk/outlet.js';
import { PureStep } from '../pure-step.js';
import { newCounters, type Counters } from '../../sdk/result.js';
import type { Schema, SettingsOf } from '../../document/settings.js';

/** The part of a created step that another thread can do. */
export type Portable =
  | { role: 'stateless'; plan: unknown }
  | { role: 'encoder'; plan: unknown; write: (chunk: unknown) => void | Promise<void> };

/** A step and those after it, as plain data from which any thread can rebuild their pure parts. */
export interface StretchNode {
  name: string;
  type: string;
  role: 'decoder' | Portable['role'];
  settings: SettingsOf<Schema>;
  variables: [string, string][];
  /** The step's plan; for the decoder, its source. */
  plan: unknown;
  input: readonly Field[];
  output: readonly Field[];
  hasErrorHop: boolean;
  distributes: boolean;
  next: StretchNode[];
}

/** A reader, the stateless steps after it, and the writers or aggregates that they end in. */
export interface Stretch {
  platform: PlatformSettings;
  root: StretchNode;
  /** Of the reader's fields. */
  unneeded: boolean[];
}

/** All that a stretch made of one piece. It travels down the hops in place of the rows, which keeps it in order. */
export interface Shortcut {
  /** The number of rows in the piece. */
  length: number;
  steps: Map<string, { counters: Counters; millis: number; chunk?: unknown }>;
}

/** Gives undefined for a piece that the steps must handle in the ordinary way, as one with a bad row. */
export type StretchRunner = (piece: Uint8Array) => Shortcut | undefined;

class Stage extends PureStep {
  next: Stage[] = [];
  handle: (rows: Row[]) => unknown = () => undefined;
  conform: ((row: Row) => Row) | undefined;

  constructor(readonly node: StretchNode) {
    super(node.name, new Variables(node.variables));
  }

  get hasErrorHop(): boolean {
    return this.node.hasErrorHop;
  }

  target(stepName: string): Outlet {
    const name = stepName.toLowerCase();
    if (!this.targets.has(name)) this.targets.set(name, new Outlet());
    return this.targets.get(name) as Outlet;
  }

  reject(): never {
    throw new Error('Rejections are counted against limits, so they are made in order.');
  }

  receive(rows: Row[], shortcut: Shortcut): void {
    const started = performance.now();
    this.counters.read += rows.length;
    if (this.conform) rows.forEach(this.conform);
    this.passOn(rows.length ? this.handle(rows) : undefined, started, shortcut);
  }

  passOn(chunk: unknown, started: number, shortcut: Shortcut): void {
    const millis = performance.now() - started;
    const rows = this.main.take();
    if (rows.length && this.next.length > 1 && this.node.distributes)
      throw new Error('Dealing rows depends on their order.');
    this.counters.written += rows.length * Math.max(1, this.next.length);
    for (const [i, stage] of this.next.entries()) {
      const chosen = this.targets.get(stage.name.toLowerCase())?.take() ?? [];
      const own = i < this.next.length - 1 ? rows.map((row) => row.slice()) : rows;
      this.counters.written += chosen.length;
      stage.receive(chosen.length ? chosen.concat(own) : own, shortcut);
    }
    shortcut.steps.set(this.name, { counters: { ...this.counters }, millis, chunk });
  }

  reset(): void {
    Object.assign(this.counters, newCounters());
    for (const outlet of [this.main, ...this.targets.values()]) outlet.take();
    for (const stage of this.next) stage.reset();
  }
}

function handlerOf(stage: Stage, definition: StepDefinition): Stage['handle'] {
  const { settings, plan, input, output } = stage.node;
  const context = { settings, plan, input: new Layout(input), output: new Layout(output), step: stage };
  const handleRow = stage.node.role === 'stateless' ? definition.stateless?.(context) : undefined;
  if (handleRow) {
    return (rows) => {
      for (let i = 0; i < rows.length; i++) {
        lookAhead(handleRow, rows, i);
        const result = handleRow(rows[i]);
        if (result) stage.main.put(result);
      }
    };
  }
  const encode = definition.encoder?.(context);
  return (rows) => {
    if (definition.kind !== 'aggregate') stage.counters.written += rows.length;
    return encode?.(rows);
  };
}

async function stageOf(node: StretchNode, steps: StepCatalog): Promise<Stage> {
  const stage = new Stage(node);
  if (node.role !== 'decoder') stage.handle = handlerOf(stage, await steps.load(node.type));
  stage.next = await Promise.all(node.next.map((each) => stageOf(each, steps)));
  for (const next of stage.next) next.conform = conformer(new Layout(node.output), new Layout(next.node.input));
  return stage;
}

export async function stretchRunner({ root, unneeded }: Stretch, steps: StepCatalog): Promise<StretchRunner> {
  const reader = await stageOf(root, steps);
  const context = {
    settings: root.settings,
    output: new Layout(root.output),
    unneeded,
    source: root.plan,
    step: reader,
  };
  const decode = (await steps.load(root.type)).decoder?.(context);
  return (piece) => {
    const started = performance.now();
    reader.reset();
    try {
      decode?.(asBuffer(piece));
      const shortcut: Shortcut = { length: reader.main.rows.length, steps: new Map() };
      reader.passOn(undefined, started, shortcut);
      return shortcut;
    } catch {
      return undefined;
    }
  };
}
