import { repointed, type ConnectionDefinition } from '../document/connection.js';
import { activeGraph, type StepNode, type TransformationDefinition } from '../document/transformation.js';
import { FileSystem } from '../io/file-system/file-system.js';
import { copiesOf, isErrorHop } from '../planner/plan-transformation.js';
import { PlannedStep } from '../planner/planned-step.js';
import type { RunStart } from '../planner/variables.js';
import type { Variables } from '../project/variables.js';
import { defineStep, type StepDefinition } from '../sdk/define-step.js';
import type { Effect } from '../sdk/effects.js';
import { Log } from '../sdk/log.js';
import { EnoughRows } from '../sdk/stopping.js';
import { attempt } from '../values/errors.js';
import type { Layout } from '../values/layout.js';
import { Hop } from './hop.js';
import type { Runtime } from './runtime.js';
import { StepCopy } from './step-copy.js';
import { StepHandle } from './step-handle.js';
import { requireNames, unnamedIndex } from './step-output.js';
import { layoutContextOf, setUpStep } from './step-set-up.js';
import { TransformationRun } from './transformation-run.js';

/** What came of setting a step up without rows. */
export interface SetUpResult {
  /** What the step threw. */
  error?: unknown;
  /** Whether that would come before any row moves. */
  failsAtStart: boolean;
  /** Whether every part that looks for the step's fields has run. */
  isComplete: boolean;
}

/** How far a step is taken: through the parts that may run on any thread, through `start` and `create`, or to its first row. */
type Depth = 'pure parts' | 'create' | 'first row';

/** Stops a step at its first use of a file, and notes that. */
class NoFiles extends FileSystem {
  isUsed = false;

  override resolve(): never {
    this.isUsed = true;
    throw new Error('A dry run has no files.');
  }

  override forRun(): this {
    return this;
  }

  override find(): never {
    return this.resolve();
  }
}

const placeholder = defineStep({ type: 'Dummy', summary: '', settings: {}, stateless: () => (row) => row });

/** A transformation that never runs. Its steps are set up one at a time, among placeholders that have ended. */
export class DryRun extends TransformationRun {
  constructor(definition: TransformationDefinition, start: RunStart<Runtime>) {
    const runtime = { ...start.runtime, files: new NoFiles() };
    super(definition, { ...start, runtime, log: new Log('check', 'Nothing', []) });

    const { steps, hops } = activeGraph(definition);
    this.steps = steps.flatMap((node) => this.#placeholdersFor(node));
    for (const step of this.steps) Object.assign(step, { state: 'done', finishedAt: 1 });
    for (const { from, to } of hops) {
      const [reader] = this.copiesOf(to);
      reader.inputHops.push(new Hop(this.copiesOf(from)[0], reader, 1));
    }
  }

  /** A missing connection is a finding of its own, and no connection is opened. */
  override connection(name: string, variables: Variables): ConnectionDefinition {
    return attempt(() => super.connection(name, variables)) ?? repointed(name, '');
  }

  /** Sets a step up as if rows with these layouts were about to come from the steps with these names. */
  async setUp(
    node: StepNode,
    type: StepDefinition,
    effects: readonly Effect[],
    inputs: ReadonlyMap<string, Layout>,
  ): Promise<SetUpResult> {
    const files = this.runtime.files as NoFiles;
    files.isUsed = false;
    const result = await this.#setUpTo(this.#depthFor(node, type, effects), node, type, effects, inputs);
    return files.isUsed ? this.#setUpTo('pure parts', node, type, effects, inputs) : result;
  }

  #depthFor(node: StepNode, type: StepDefinition, effects: readonly Effect[]): Depth {
    // Nothing says that a plugin declares all its effects.
    if (!this.runtime.steps.isBuiltIn(node.type, type)) return 'pure parts';
    if (!effects.length) return 'first row';
    return effects.every(({ kind }) => kind === 'file') ? 'create' : 'pure parts';
  }

  async #setUpTo(
    depth: Depth,
    node: StepNode,
    type: StepDefinition,
    effects: readonly Effect[],
    inputs: ReadonlyMap<string, Layout>,
  ): Promise<SetUpResult> {
    const result: SetUpResult = { failsAtStart: true, isComplete: true };
    let copy: StepCopy | undefined;
    try {
      const parts = depth === 'pure parts' ? pureParts(type, effects, result) : type;
      copy = this.#wire(node, { ...parts, verify: undefined }, inputs);
      const handle = new StepHandle(copy);
      const started = await parts.start?.({ settings: copy.facts.settings, step: handle });
      result.failsAtStart = false;

      const processor = await setUpStep({ copy, handle, started });
      const layouts = layoutContextOf(copy);
      if (inputs.size) await type.checkFields?.({ ...layouts, output: copy.outputLayout ?? layouts.input });
      // A field without a name is the fault of the step that made it, and not of those that pass it on.
      if (copy.outputLayout && [...inputs.values()].every((layout) => unnamedIndex(layout) < 0))
        requireNames(copy.outputLayout);
      if ('run' in processor && depth === 'first row') await processor.run();
      else if ('run' in processor) result.isComplete = false;
    } catch (error) {
      if (!(error instanceof EnoughRows)) result.error = error;
    }
    for (const closer of copy?.closers ?? []) await closer('failed');
    return result;
  }

  #placeholdersFor(node: StepNode): StepCopy[] {
    const plain = { ...node, copies: '1', partitioning: undefined, customDistribution: '', errorHandling: undefined };
    const copies = attempt(() => copiesOf(node, placeholder, this)) ?? copiesOf(plain, placeholder, this);
    return copies.map((facts) => new StepCopy(this, new PlannedStep({ ...facts, node }, [])));
  }

  #wire(node: StepNode, type: StepDefinition, inputs: ReadonlyMap<string, Layout>): StepCopy {
    const step = new StepCopy(this, new PlannedStep(copiesOf(node, type, this)[0], []));
    for (const [from, layout] of inputs) {
      const hop = new Hop(this.copiesOf(from)[0], step, 1);
      step.inputHops.push(hop);
      hop.announce(layout);
      // An empty batch takes the step as far as it goes once it knows that rows come.
      hop.push([]);
      hop.close('ended');
    }
    for (const { to: target } of activeGraph(this.definition).hops.filter(({ from }) => from === node.name)) {
      const hops = [new Hop(step, this.copiesOf(target)[0], 1)];
      const isError = isErrorHop(node, target, this.definition);
      step.output.routes.push({ target, hops, partitioning: undefined, isErrorHop: isError });
    }
    step.watch({
      onRows() {
        throw new EnoughRows();
      },
    });
    return step;
  }
}

/** The parts of a step that touch nothing outside it, whatever its effects are. */
function pureParts(type: StepDefinition, effects: readonly Effect[], result: SetUpResult): StepDefinition {
  // The row-wise parts need what `prepare` gives, and users' code starts as soon as they are made.
  const keepsRowParts = !type.prepare && !effects.some(({ kind }) => kind === 'code');
  return {
    ...type,
    start: undefined,
    prepare: undefined,
    stateless: keepsRowParts ? type.stateless : type.stateless && (() => undefined),
    numbering: undefined,
    create() {
      result.isComplete = false;
      return keepsRowParts && type.encoder ? { write: () => undefined } : { batch: () => undefined };
    },
  };
}
