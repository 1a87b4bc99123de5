import type { StepDefinition, Writer } from '../../sdk/define-step.js';
import type { RunOptions } from '../../runtime/execution.js';
import { Hop } from '../../runtime/hop.js';
import { Log } from '../../sdk/log.js';
import type { SettingsScope } from '../../document/settings.js';
import { EnoughRows, StepCopy } from '../../runtime/step-copy.js';
import { createProcessor } from '../../runtime/step-driver.js';
import { TransformationRun } from '../../runtime/transformation-run.js';
import { connect, copiesOf } from '../../runtime/wiring.js';
import { repointed } from '../../document/connection.js';
import { attempt } from '../../values/errors.js';
import { activeGraph, type StepNode, type TransformationDefinition } from '../../document/transformation.js';
import type { Variables } from '../../project/variables.js';
import type { Layout } from '../../values/layout.js';

/** What came of setting a step up without rows. */
export interface Rehearsed {
  /** What it threw. */
  error?: unknown;
  /** Whether that would come before any row moves. */
  failsAtStart: boolean;
  /** Whether every part ran that looks for its fields. */
  isComplete: boolean;
  /** Whether its `layout` leaves the output to the step itself, as a join's does. */
  announcesLayout: boolean;
  /** The layout that it sends to each next step, and under '' its main one. */
  layouts: Map<string, Layout | undefined>;
}

const standIn: StepDefinition = { type: 'Dummy', kind: 'map', summary: '', settings: {} };
const idle: Writer<unknown> = { write: () => undefined };

/** Only the parts of a step that touch nothing outside it. */
function pureParts(type: StepDefinition, rehearsed: Rehearsed): StepDefinition {
  const createsPurely = type.pureUpTo === 'create' || type.pureUpTo === 'run';
  // Users' code starts when its step is set up.
  const isStatelessPure = createsPurely || !('prepare' in type || 'reaches' in type);
  const parts: StepDefinition = { ...type, verify: undefined };
  if (!type.pureUpTo) parts.start = undefined;
  if (!isStatelessPure) parts.encoder = undefined;
  if (!isStatelessPure && 'stateless' in type) parts.stateless = () => undefined;
  if (!createsPurely) {
    parts.prepare = undefined;
    parts.create = () => {
      rehearsed.isComplete = false;
      return idle;
    };
  }
  if ('layout' in type) {
    parts.layout = (context) => {
      const layout = type.layout?.(context);
      rehearsed.announcesLayout = !layout;
      return layout;
    };
  }
  return parts;
}

/** A transformation that never runs. Its steps are set up one at a time, by the engine, among others that have ended. */
export class Rehearsal extends TransformationRun {
  constructor(definition: TransformationDefinition, start: Pick<RunOptions, 'runtime' | 'variables' | 'parameters'>) {
    super(definition, { ...start, log: new Log('check', 'Nothing', []) });
    const { steps, hops } = activeGraph(definition);
    this.steps = steps.flatMap(
      (node) =>
        attempt(() => copiesOf(this, node, standIn)) ??
        new StepCopy(this, { ...node, errorHandling: undefined }, standIn, 0, 1, this.variables),
    );
    for (const step of this.steps) Object.assign(step, { state: 'done', finishedAt: 1 });
    for (const { from, to } of hops) connect([this.#standInFor(from)], [this.#standInFor(to)], 1);
  }

  /** A missing connection is a finding of its own, and none is opened. */
  override settingsScope(variables: Variables): SettingsScope {
    const scope = super.settingsScope(variables);
    return { ...scope, connection: (name) => attempt(() => scope.connection(name)) ?? repointed(name, '') };
  }

  /** Sets a step up as if rows with these layouts were about to come from the steps with these names. */
  async setUp(node: StepNode, type: StepDefinition, inputs: ReadonlyMap<string, Layout>): Promise<Rehearsed> {
    const rehearsed: Rehearsed = { failsAtStart: true, isComplete: true, announcesLayout: false, layouts: new Map() };
    let step: StepCopy | undefined;
    try {
      [step] = copiesOf(this, node, pureParts(type, rehearsed));
      this.#wire(step, inputs);
      const { definition, settings, variables } = step;
      const started = await definition.start?.({ settings, step });
      rehearsed.failsAtStart = false;
      const processor = await createProcessor(step, started);
      const input = step.input.layout;
      const info = (name: string): Layout => (step as StepCopy).stream(name).layout;
      if (inputs.size)
        await type.checkFields?.({ settings, variables, input, info, output: step.main.layout ?? input });
      if ('run' in processor && type.pureUpTo === 'run') await processor.run();
      else if ('run' in processor) rehearsed.isComplete = false;
    } catch (error) {
      if (!(error instanceof EnoughRows)) rehearsed.error = error;
    }
    for (const closer of step?.closers ?? []) await closer('failed');
    rehearsed.layouts.set('', step?.main.layout);
    for (const { target, hops } of step?.routes ?? []) rehearsed.layouts.set(target, hops[0].layout);
    return rehearsed;
  }

  #wire(step: StepCopy, inputs: ReadonlyMap<string, Layout>): void {
    for (const [from, layout] of inputs) {
      const hop = new Hop(this.#standInFor(from), step, 1);
      step.inputHops.push(hop);
      hop.announce(layout);
      // An empty batch takes the step as far as it goes once it knows that rows come.
      hop.push([]);
      hop.close('ended');
    }
    for (const { target } of this.#standInFor(step.name).routes)
      step.routes.push({ target, hops: [new Hop(step, this.#standInFor(target), 1)], partitioning: undefined });
    step.watch({
      onRows() {
        throw new EnoughRows();
      },
    });
  }

  #standInFor(name: string): StepCopy {
    return this.steps.find((step) => step.name === name) as StepCopy;
  }
}
