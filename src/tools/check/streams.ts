import type { StepDefinition } from '../../sdk/define-step.js';
import type { StepNode, TransformationHop } from '../../document/transformation.js';
import { referencesIn } from '../../project/variables.js';
import type { Layout } from '../../values/layout.js';
import { findingOf } from './failures.js';
import { failureOnAnyInput } from './guessed-fields.js';
import { sameName, valuesOfKind, type InspectedNode } from './inspect-node.js';
import type { ProvisionalFinding } from './judge-settings.js';
import { quoted } from './judge-values.js';
import type { Rehearsal, Rehearsed } from './rehearsal.js';

/** What a step sends to the next ones. */
interface Sent {
  layouts: Rehearsed['layouts'];
  /** Otherwise the run may bring other fields. */
  isCertain: boolean;
}

/** Follows layouts down a transformation's hops, as far as they can be known, and sets up each step with those it gets. */
export class Streams {
  readonly findings: ProvisionalFinding[] = [];
  readonly #nodes: Map<string, InspectedNode>;
  readonly #sent = new Map<string, Sent>();

  /** The hops must form no loop. */
  constructor(
    nodes: readonly InspectedNode[],
    private readonly hops: readonly TransformationHop[],
    private readonly rehearsal: Rehearsal,
  ) {
    this.#nodes = new Map(nodes.map((inspected) => [inspected.node.name, inspected]));
  }

  async follow(): Promise<this> {
    for (const name of this.#nodes.keys()) await this.#sentBy(name);
    return this;
  }

  layoutOf(name: string): Layout | undefined {
    return this.#sent.get(name)?.layouts.get('')?.materialized();
  }

  async #sentBy(name: string): Promise<Sent> {
    if (!this.#sent.has(name)) this.#sent.set(name, await this.#derive(this.#nodes.get(name) as InspectedNode));
    return this.#sent.get(name) as Sent;
  }

  async #derive(inspected: InspectedNode): Promise<Sent> {
    const node = inspected.node as StepNode;
    const type = inspected.type as StepDefinition;
    const sources = this.hops.filter(({ to }) => to === node.name).map(({ from }) => from);
    const known = new Map<string, Layout>();
    const uncertain = new Set<string>();
    for (const from of sources) {
      const { layouts, isCertain } = await this.#sentBy(from);
      const layout = layouts.get(node.name);
      if (layout) known.set(from, layout);
      if (!layout || !isCertain || layout.names.some((name) => referencesIn(name).length)) uncertain.add(from);
    }
    if (!inspected.settings) return { layouts: new Map(), isCertain: false };

    const setUp = (inputs: Map<string, Layout>): Promise<Rehearsed> => this.rehearsal.setUp(node, type, inputs);
    let rehearsed = known.size === sources.length ? await setUp(known) : undefined;
    // Of inputs that differ, the first to bring a row decides.
    const infoSteps = valuesOfKind<string>(inspected, 'info step');
    const main = [...known].filter(([from]) => !infoSteps.some((name) => sameName(name, from)));
    if (
      !rehearsed?.announcesLayout &&
      main.some(([, layout]) => !layout.materialized().matches(main[0][1].materialized()))
    ) {
      for (const [from] of main) uncertain.add(from);
      rehearsed = undefined;
    }

    if (uncertain.size) {
      const inputs = (guess: Layout): Map<string, Layout> =>
        new Map(sources.map((from) => [from, uncertain.has(from) ? guess : (known.get(from) as Layout)]));
      const failure = await failureOnAnyInput(
        [...valuesOfKind<string>(inspected, 'field'), ...valuesOfKind<string>(inspected, 'changed field')],
        (guess) => setUp(inputs(guess)),
      );
      if (failure) this.#reportFailure(inspected, failure, false);
    } else if (rehearsed?.error) this.#reportFailure(inspected, rehearsed, true);
    else if (sources.length) this.#checkFields(inspected, [...known.values()], rehearsed?.isComplete);

    // A step that only passes rows on, and has none to pass, is where a parent puts them in.
    const isFedByParent = type.takesParentsRows ?? (!sources.length && (!('layout' in type) || 'stateless' in type));
    const isCertain = !uncertain.size && !isFedByParent && !rehearsed?.error;
    return { layouts: rehearsed?.layouts ?? new Map<string, Layout>(), isCertain };
  }

  #reportFailure(inspected: InspectedNode, rehearsed: Rehearsed, knowsFields: boolean): void {
    const finding = findingOf(inspected, rehearsed, knowsFields);
    if (finding) this.findings.push(finding);
  }

  /** A step that could not be set up all the way is taken at the word of its settings. */
  #checkFields(inspected: InspectedNode, layouts: Layout[], isComplete = false): void {
    const { judged } = inspected;
    const { partitioning, name: step, xml } = inspected.node as StepNode;
    const partitionField = partitioning?.method === 'ModPartitioner' ? partitioning.field : undefined;
    const named = [
      ...judged.read.filter(({ kind }) => (kind === 'field' || kind === 'changed field') && !isComplete),
      ...(partitionField === undefined
        ? []
        : [{ tag: 'partitioning/field_name', value: partitionField, line: xml.line }]),
    ];
    for (const { tag, value, line } of named) {
      const name = value as string;
      if (judged.isAwaited(name) || layouts.some((layout) => layout.has(name))) continue;
      const message = `The setting "${tag}" is ${quoted(name)}, but no step before this one makes that field. The step fails at its first row.`;
      this.findings.push({ code: 'missing-field', line, step, message, variables: judged.steering });
    }
  }
}
