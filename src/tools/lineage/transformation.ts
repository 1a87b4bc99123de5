import { activeGraph, stepNamed, type StepNode, type TransformationDefinition } from '../../document/transformation.js';
import { ErrorPolicy } from '../../planner/error-policy.js';
import { flowOf, type WholeFlow } from '../../planner/field-flow.js';
import { inFlowOrder, sourcesOf } from '../../planner/graph.js';
import { planLayouts, type StepLayouts } from '../../planner/layouts.js';
import { isErrorHop } from '../../planner/plan-transformation.js';
import type { StepFacts } from '../../planner/planned-step.js';
import { valuesOfKind } from '../../planner/read-node.js';
import { stepVariables } from '../../planner/variables.js';
import type { StepDefinition } from '../../sdk/define-step.js';
import type { Effect } from '../../sdk/effects.js';
import { attempt } from '../../values/errors.js';
import { Layout } from '../../values/layout.js';
import { sameName } from '../../values/names.js';
import { linksAs, type Link, type StepNodes } from './graph.js';
import { Inputs, type FlowContext } from './inputs.js';
import { traceEffects } from './outside.js';
import { outputNames, readLeniently } from './read-steps.js';
import { rejectedRows, traceFlow, unknownOutput } from './step-flow.js';
import {
  allFields,
  byPosition,
  everythingIn,
  fieldAtOrNamed,
  fieldIn,
  NO_ROWS,
  renamed,
  unknownRows,
  withRows,
  type Stream,
} from './streams.js';
import { NOT_FOLLOWED, type Outcome, type Visit } from './visit.js';

/** What a step sends to the next step of that name. */
type Sender = (target?: string) => Stream;

type ChildEffect = Extract<Effect, { kind: 'child' }>;

/** Follows fields down the hops of one run of a transformation. */
export async function traceTransformation(definition: TransformationDefinition, visit: Visit): Promise<Outcome> {
  const { steps, hops } = activeGraph(definition);
  const planned = await planLayouts(definition, visit.start);
  const outcome: Outcome = { outputs: new Map(), ports: [], result: visit.previous };
  const senders = new Map<string, Sender>();
  const results: Stream[] = [];
  const watchers: Link[] = [];

  for (const { node } of inFlowOrder(
    steps.map((node) => ({ node })),
    hops,
  )) {
    const incoming = new Map(
      sourcesOf(node.name, hops).map((from) => [from, senders.get(from)?.(node.name) ?? NO_ROWS]),
    );
    const tracer = new StepTracer(node, definition, planned.get(node.name) as StepLayouts, visit);
    const send = await tracer.trace(incoming);
    senders.set(node.name, send);
    outcome.outputs.set(node.name, send());
    watchers.push(...tracer.watcher);
    if (tracer.gives === 'parent rows') outcome.ports.push(node.name);
    if (tracer.gives === 'result rows') results.push(send());
  }
  for (const { node } of watchers)
    visit.survey.graph.link(
      linksAs(
        'unknown',
        [...outcome.outputs.values()].flatMap(({ rows }) => rows),
      ),
      node,
    );
  return results.length ? { ...outcome, result: byPosition(results) } : outcome;
}

class StepTracer {
  gives: 'parent rows' | 'result rows' | undefined;
  /** For a step that tells how the others ran, the node that all their rows lead to. */
  watcher: Link[] = [];
  readonly #step: StepNodes;

  constructor(
    private readonly node: StepNode,
    private readonly definition: TransformationDefinition,
    private readonly planned: StepLayouts,
    private readonly visit: Visit,
  ) {
    this.#step = visit.step(node);
  }

  async trace(incoming: Map<string, Stream>): Promise<Sender> {
    const { node, visit, planned } = this;
    const step = this.#step;
    const cause = [...visit.variablesUsedBy(node, step), ...(incoming.size ? [] : visit.cause)];
    const facts = planned.facts ?? (await this.#readFacts());
    if (typeof facts === 'string') {
      const streams = [...incoming.values()];
      const output = unknownOutput(step, step.unknown(facts, [...streams.flatMap(everythingIn), ...cause]), streams);
      return () => output;
    }

    const { type, settings, variables } = facts;
    const flow = flowOf(type, facts);
    const effects = type.effects?.(settings, variables) ?? [];
    visit.exposeSecretsIn(node, effects);
    const takesParentRows = effects.some(({ kind }) => kind === 'parent rows');
    const isPort = takesParentRows && type.kind !== 'source';
    const fed = visit.fed.get(node.name) ?? (isPort ? visit.fed.get('') : undefined);
    if (fed) incoming.set('', fed);
    if (cause.length && !incoming.size) incoming.set('', NO_ROWS);
    for (const [from, stream] of incoming) {
      const partitioning = node.partitioning?.field ? fieldIn(stream, node.partitioning.field) : [];
      incoming.set(from, withRows(stream, [...cause, ...partitioning]));
    }
    const inputs = new Inputs(incoming, facts, flow);
    this.gives = flow.gives;
    for (const { name, from } of flow.sets ?? []) visit.setVariable(name, [...inputs.find(from), ...inputs.main.rows]);

    const holdsFields = ({ source: 'read', sink: 'write' } as const)[type.kind as string];
    const { datasets, runtime } = visit.survey;
    const intake = traceEffects(effects, {
      step,
      datasets,
      files: runtime.files,
      read: inputs.read,
      holdsFields,
      hasErrorHop: !!facts.errorPolicy,
    });
    if (type.traits?.includes('tells of other steps')) this.watcher = step.unknown('It tells how other steps ran.');
    intake.unknown.push(...this.watcher);
    const names = this.#namesOf(facts, flow, inputs, fed);
    const context: FlowContext = { step, facts, flow, inputs, intake, names };

    const child = effects.find((effect) => effect.kind === 'child');
    if (child) return this.#traceCall(child, context);
    const output = takesParentRows && !fed ? this.#parentRows(context, isPort) : this.#outputOf(context);
    const errorNames = facts.errorPolicy?.layout(Layout.empty).names ?? [];
    return (target) =>
      target && isErrorHop(node, target, this.definition) ? rejectedRows(context, output, errorNames) : output;
  }

  async #readFacts(): Promise<StepFacts | string> {
    const { node, definition, visit } = this;
    const variables = visit.variables.copy().setAll(stepVariables(node, 0, 1));
    const read = await readLeniently(node, definition, visit.survey.runtime, variables);
    if (typeof read === 'string') return read;
    const { errorHandling } = node;
    return {
      ...read,
      type: read.type as StepDefinition,
      node,
      variables,
      copy: 0,
      copies: 1,
      infoSteps: valuesOfKind(read.named, 'info step').map((name) => stepNamed(definition, name)?.name ?? name),
      targetSteps: valuesOfKind(read.named, 'target step'),
      errorPolicy: errorHandling && attempt(() => new ErrorPolicy(errorHandling, variables)),
    };
  }

  #namesOf(facts: StepFacts, flow: WholeFlow, inputs: Inputs, fed: Stream | undefined): readonly string[] | undefined {
    // The fields that a parent feeds in count, and not those that the step declares.
    if (fed?.others) return undefined;
    const { layout, isCertain } = this.planned.output;
    return layout && !fed && (isCertain || !inputs.byStep.size) ? layout.names : outputNames(facts, flow, inputs);
  }

  #outputOf(context: FlowContext): Stream {
    const { step, facts, flow, inputs, intake, names } = context;
    const isDeclared = facts.type.flow && (facts.type.kind !== 'join' || flow.joins);
    if (isDeclared) return traceFlow(context);
    const streams = [...inputs.byStep.values()];
    const from = [...streams.flatMap(everythingIn), ...intake.unknown, ...intake.sources.flatMap(({ any }) => any)];
    return unknownOutput(step, step.unknown('It does not say what it does with fields.', from), streams, names);
  }

  #parentRows({ step, inputs, names = [] }: FlowContext, isPort: boolean): Stream {
    const given = isPort ? undefined : this.visit.previous;
    const stream = given ?? unknownRows(step.unknown('No file that is known to run this one gives it rows.'));
    return withRows(this.#underNames(stream, names), inputs.main.rows);
  }

  /** Result rows are taken by position. */
  #underNames(stream: Stream, names: readonly string[]): Stream {
    if (!names.length) return stream;
    const fields = names.map((name, i) => ({ name, links: this.#step.field(name, fieldAtOrNamed(stream, i, name)) }));
    const more = stream.fields.filter((each) => !names.some((name) => sameName(name, each.name)));
    return { ...stream, fields: [...fields, ...more] };
  }

  async #traceCall({ reference, call }: ChildEffect, { step, facts, inputs }: FlowContext): Promise<Sender> {
    const { main, byStep } = inputs;
    const streams = [...byStep.values()];
    const all = streams.flatMap(everythingIn);
    const { feeds = [], taps, resultTarget, copyTarget, rowNames = [] } = call ?? {};
    const fed = new Map(
      feeds.map(({ from, port, renames }) => [port, renamed((from && inputs.from(from)) || main, renames)]),
    );
    const steering = [...main.rows, ...valuesOfKind(facts.named, 'field').flatMap((name) => fieldIn(main, name))];
    const cause = call
      ? linksAs('influence', taps ? [] : steering)
      : step.unknown('It decides what the file that it runs does.', all);
    const child = await this.visit.call(step, { reference, call }, facts.variables, {
      fed,
      previous: taps ? undefined : main,
      cause,
    });

    const unknown = (target?: string): Stream => {
      const names = target ? this.planned.sent.get(target)?.layout?.names : undefined;
      const inside = [...(child?.outputs.values() ?? [])].flatMap(everythingIn);
      return unknownOutput(
        step,
        step.unknown(child ? 'It tells how another file ran.' : NOT_FOLLOWED, [...all, ...inside, ...cause]),
        streams,
        names,
      );
    };
    return (target = '') => {
      if (child && taps) {
        const own = taps.filter((tap) => sameName(tap.target, target));
        const outputs = (own.length ? own : taps.filter((tap) => !tap.target || !target)).map(({ port, renames }) => {
          const output = child.outputs.get(port) ?? child.outputs.get(child.ports[0]);
          return output ? renames.reduce((stream, rename) => renamed(stream, [rename]), output) : NO_ROWS;
        });
        return byPosition(outputs);
      }
      if (target && sameName(target, copyTarget ?? '')) return main;
      if (child?.result && target && sameName(target, resultTarget ?? ''))
        return withRows(this.#underNames(child.result, rowNames), steering);
      return target ? unknown(target) : unknownRows(linksAs('unknown', [...allFields(main), ...cause]));
    };
  }
}
