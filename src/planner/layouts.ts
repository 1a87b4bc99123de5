import { repointed } from '../document/connection.js';
import type { Schema, SettingsOf } from '../document/settings.js';
import { activeGraph, type StepNode, type TransformationDefinition } from '../document/transformation.js';
import { sealing } from '../project/secrets.js';
import { referencesIn } from '../project/variables.js';
import { rejectsOutput, type ExpectationContext } from '../sdk/define-step.js';
import type { Effect } from '../sdk/effects.js';
import { attempt } from '../values/errors.js';
import { Layout } from '../values/layout.js';
import { sameName } from '../values/names.js';
import { flowOf } from './field-flow.js';
import { inFlowOrder, refuseLoops, sourcesOf, targetsOf } from './graph.js';
import { copiesOf, isErrorHop, type PlanRequest } from './plan-transformation.js';
import type { StepFacts } from './planned-step.js';
import { variablesOf, type RunStart } from './variables.js';

/** The layout on a hop. Unless it `isCertain`, the run may bring other fields. */
export interface HopLayout {
  layout: Layout | undefined;
  isCertain: boolean;
}

/** The layouts around a step, as far as they can be known without running. */
export interface StepLayouts {
  /** It is missing where the step's type is unknown or its settings cannot run. */
  facts: StepFacts | undefined;
  /** By the names of the previous steps. */
  inputs: Map<string, HopLayout>;
  /** Whether the hops of its main input are known to bring different fields. */
  hasMixedInputs?: boolean;
  output: HopLayout;
  /** By the names of the next steps. */
  sent: Map<string, HopLayout>;
}

const UNKNOWN: HopLayout = { layout: undefined, isCertain: false };

type Context = ExpectationContext<SettingsOf<Schema>>;

/** Follows layouts down the hops of a transformation. It runs nothing, and asks only the describer of its context. */
export function planLayouts(definition: TransformationDefinition, start: RunStart): Promise<Map<string, StepLayouts>> {
  return new LayoutPlanner(definition, start, new Map(), []).plan();
}

class LayoutPlanner {
  readonly #request: PlanRequest;
  readonly #planned = new Map<string, StepLayouts>();

  constructor(
    private readonly definition: TransformationDefinition,
    start: RunStart,
    /** The layouts that a parent feeds into the steps with these names. */
    private readonly fed: ReadonlyMap<string, Layout>,
    /** The files of the transformations that run this one. */
    private readonly parents: readonly string[],
  ) {
    const { runtime } = start;
    this.#request = {
      definition,
      runtime,
      variables: variablesOf(definition, start),
      connection: (name, variables) =>
        attempt(() => runtime.workspace.connection(name, definition, variables)) ?? repointed(name, ''),
    };
  }

  async plan(): Promise<Map<string, StepLayouts>> {
    const { steps, hops } = activeGraph(this.definition);
    refuseLoops(hops, this.definition.file);
    const nodes = steps.map((node) => ({ node }));
    for (const { node } of inFlowOrder(nodes, hops)) {
      const step: StepLayouts = {
        facts: await this.#factsOf(node),
        inputs: this.#inputsOf(node),
        output: UNKNOWN,
        sent: new Map(),
      };
      this.#planned.set(node.name, step);
      // A step whose `layout` throws fails when it runs, which is a finding and not a layout.
      if (step.facts) await this.#findOutputs(step, step.facts).catch(() => undefined);
    }
    return this.#planned;
  }

  async #factsOf(node: StepNode): Promise<StepFacts | undefined> {
    const type = await this.#request.runtime.steps.load(node.type).catch(() => undefined);
    const oneCopy = { ...node, copies: '1', partitioning: undefined, customDistribution: '' };
    return type && sealing(() => attempt(() => copiesOf(oneCopy, type, this.#request)[0]));
  }

  #inputsOf({ name }: StepNode): Map<string, HopLayout> {
    const sources = sourcesOf(name, activeGraph(this.definition).hops);
    const inputs = new Map(sources.map((from) => [from, this.#planned.get(from)?.sent.get(name) ?? UNKNOWN]));
    const fed = this.fed.get(name);
    return fed ? inputs.set('', { layout: fed, isCertain: true }) : inputs;
  }

  async #findOutputs(step: StepLayouts, facts: StepFacts): Promise<void> {
    const { type, node, settings, variables } = facts;
    const ignoresInput = type.kind === 'source' && flowOf(type, facts).keeps?.length === 0;
    if (!ignoresInput && [...step.inputs.values()].some(({ layout }) => !layout)) return;

    const context = this.#contextOf(facts, step.inputs);
    const declared = type.layout ? type.layout(context) : context.input;
    // A step that announces its own layout, as a join does, reads each of its inputs as it is.
    if (declared) distrustMixedInputs(step, facts);

    const effects = type.effects?.(settings, variables) ?? [];
    const areInputsCertain = ignoresInput || [...step.inputs.values()].every(({ isCertain }) => isCertain);
    const isCertain = areInputsCertain && !isFedByParent(facts, effects, step.inputs.size);
    // A child, users' code or a data file may give other fields by the time of the run.
    const mayChange = effects.some(({ kind }) => kind !== 'table' && kind !== 'sql');
    const outputFor = async (layout: Layout | undefined, target?: string): Promise<HopLayout> =>
      layout
        ? hopLayout(layout, isCertain)
        : hopLayout(await type.expectedLayout?.({ ...context, target }), isCertain && !mayChange);

    step.output = await outputFor(declared);
    for (const target of targetsOf(node.name, activeGraph(this.definition).hops)) {
      if (isErrorHop(node, target, this.definition)) {
        step.sent.set(target, errorLayoutOf(step, facts, context.input));
      } else if (type.targetLayout && facts.targetSteps.includes(target)) {
        step.sent.set(target, await outputFor(type.targetLayout(context, target), target));
      } else {
        step.sent.set(target, step.output);
      }
    }
  }

  #contextOf({ type, node, settings, variables, infoSteps }: StepFacts, inputs: Map<string, HopLayout>): Context {
    const { runtime } = this.#request;
    const asSeen = (layouts: Layout[]): Layout => {
      const takesLast = type.traits?.includes('has the layout of its last input');
      const [first = Layout.empty, ...others] = takesLast ? layouts.toReversed() : layouts;
      return type.keepsLazy && others.every((other) => other.matches(first)) ? first : first.materialized();
    };
    const layoutsFrom = (takes: (from: string) => boolean): Layout[] =>
      [...inputs].flatMap(([from, { layout }]) => (layout && takes(from) ? [layout] : []));

    return {
      settings,
      variables,
      node,
      definition: this.definition,
      workspace: runtime.workspace,
      files: runtime.files,
      describer: runtime.describer,
      previousSteps: [...inputs.keys()],
      input: asSeen(layoutsFrom((from) => !infoSteps.includes(from))),
      info(name) {
        const layouts = layoutsFrom((from) => sameName(from, name));
        if (!layouts.length) throw new Error(`No enabled hop comes from the step "${name}".`);
        return asSeen(layouts);
      },
      childLayout: async (child, { fed, output, ...inherited }) => {
        const parents = [...this.parents, this.definition.file];
        if (parents.includes(child.file)) return undefined;
        const planned = await new LayoutPlanner(child, { runtime, ...inherited }, fed, parents).plan();
        return planned.get(output)?.output.layout;
      },
    };
  }
}

function hopLayout(layout: Layout | undefined, isCertain: boolean): HopLayout {
  if (!layout) return UNKNOWN;
  return { layout, isCertain: isCertain && !layout.names.some((name) => referencesIn(name).length) };
}

/** Where the hops of the main input differ, the first to bring a row decides. */
function distrustMixedInputs(step: StepLayouts, { infoSteps }: StepFacts): void {
  const { inputs } = step;
  const main = [...inputs].filter(([from]) => !infoSteps.includes(from));
  const [first, ...others] = main.flatMap(([, { layout }]) => layout?.materialized() ?? []);
  if (others.every((other) => other.matches(first))) return;
  step.hasMixedInputs = true;
  for (const [from, { layout }] of main) inputs.set(from, { layout, isCertain: false });
}

function isFedByParent({ type }: StepFacts, effects: readonly Effect[], inputCount: number): boolean {
  if (effects.some(({ kind }) => kind === 'parent rows')) return true;
  // A step that only passes rows on, and has none to pass, is where a parent puts them in.
  return !inputCount && (!('layout' in type) || 'stateless' in type);
}

function errorLayoutOf({ inputs, output }: StepLayouts, facts: StepFacts, input: Layout): HopLayout {
  const main = [...inputs].filter(([from]) => !facts.infoSteps.includes(from)).map(([, each]) => each);
  if (!main.length || rejectsOutput(facts.type, facts.settings))
    return hopLayout(output.layout && facts.errorPolicy?.layout(output.layout), output.isCertain);
  if (main.some(({ layout }) => !layout)) return UNKNOWN;
  const isCertain = main.every((each) => each.isCertain);
  return hopLayout(facts.errorPolicy?.layout(input), isCertain);
}
