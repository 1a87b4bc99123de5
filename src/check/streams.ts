import { rejectsOutput, type StepDefinition } from '../engine/define-step.js';
import { ErrorPolicy } from '../engine/error-hop.js';
import { UnsupportedError } from '../model/errors.js';
import type { StepNode, TransformationHop } from '../model/transformation.js';
import type { Variables } from '../model/variables.js';
import { textAt } from '../model/xml.js';
import { Layout, MissingFieldError } from '../values/layout.js';
import type { Finding } from './findings.js';
import { valuesOfKind, type InspectedNode } from './inspect-node.js';

const mergingTypes = ['MergeJoin', 'MergeRows', 'MultiwayMergeJoin', 'SortedMerge'];

const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** Follows layouts and sort order down a transformation's hops, as far as they can be known without running it. */
export class Streams {
  readonly findings: Finding[] = [];
  readonly #nodes: Map<string, InspectedNode>;
  /** The layout that each step sends to each next step; undefined where only a run can tell. */
  readonly #senders = new Map<string, (target: string) => Layout | undefined>();
  readonly #sorted = new Map<string, boolean>();

  /** The hops must form no loop. */
  constructor(
    nodes: readonly InspectedNode[],
    private readonly hops: readonly TransformationHop[],
    private readonly variables: Variables,
  ) {
    this.#nodes = new Map(nodes.map((inspected) => [inspected.node.name, inspected]));
    for (const inspected of nodes) {
      this.layoutOf(inspected.node.name);
      this.#checkHops(inspected);
    }
  }

  layoutOf(name: string, target = ''): Layout | undefined {
    if (!this.#senders.has(name)) this.#senders.set(name, this.#derive(this.#nodes.get(name) as InspectedNode));
    return this.#senders.get(name)?.(target);
  }

  #sourcesOf(name: string): string[] {
    return this.hops.filter(({ to }) => to === name).map(({ from }) => from);
  }

  #report(
    { node }: InspectedNode,
    code: Finding['code'],
    message: string,
    line = node.xml.line,
    subject?: string,
  ): void {
    this.findings.push({ code, line, step: node.name, message, subject });
  }

  #derive(inspected: InspectedNode): (target: string) => Layout | undefined {
    const { settings, node } = inspected;
    const type: StepDefinition | undefined = inspected.type;
    const infoSteps = valuesOfKind<string>(inspected, 'info step');
    const arriving = this.#sourcesOf(node.name).map((from) => ({ from, layout: this.layoutOf(from, node.name) }));
    if (!type || !settings || arriving.some(({ layout }) => !layout)) return () => undefined;
    const main = arriving
      .filter(({ from }) => !infoSteps.some((name) => sameName(name, from)))
      .map(({ layout }) => layout as Layout);
    const [input = Layout.empty] = main;
    if (main.some((layout) => !layout.settled().matches(input.settled()))) return () => undefined;
    const info = (name: string): Layout => arriving.find(({ from }) => sameName(name, from))?.layout ?? Layout.empty;
    const context = { settings, input: input.settled(), info, variables: this.variables };
    try {
      const output = type.layout ? type.layout(context) : context.input;
      if (output && main.length)
        this.#checkFields(inspected, [output, ...arriving.map(({ layout }) => layout as Layout)]);
      const { errorHandling } = node as StepNode;
      const rejected = rejectsOutput(type, settings) || !main.length ? output : input;
      const errors = errorHandling && rejected && new ErrorPolicy(errorHandling, this.variables).layout(rejected);
      // Targets with layouts of their own are left to the run.
      return (target) =>
        errorHandling && sameName(target, errorHandling.target) ? errors : type.targetLayout ? undefined : output;
    } catch (error) {
      if (error instanceof UnsupportedError)
        this.#report(inspected, 'unsupported-setting', error.message, undefined, error.what);
      if (error instanceof MissingFieldError && arriving.length)
        this.#report(inspected, 'missing-field', error.message);
      return () => undefined;
    }
  }

  #checkFields(inspected: InspectedNode, layouts: Layout[]): void {
    const made = inspected.read.filter(({ kind }) => kind === 'text').map(({ value }) => value as string);
    for (const { kind, value, line } of inspected.read) {
      const name = value as string;
      if (kind !== 'field' || layouts.some((layout) => layout.has(name)) || made.some((each) => sameName(each, name)))
        continue;
      this.#report(inspected, 'missing-field', `No step before this one makes the field "${name}".`, line);
    }
  }

  #checkHops(inspected: InspectedNode): void {
    const { name, type } = inspected.node;
    const sources = this.#sourcesOf(name);
    const targets = this.hops.filter(({ from }) => from === name).map(({ to }) => to);
    for (const { kind, value, line } of inspected.read) {
      const ends = kind === 'info step' ? sources : kind === 'target step' ? targets : undefined;
      if (!ends || ends.some((end) => sameName(end, value as string))) continue;
      this.#report(
        inspected,
        'broken-hop',
        `The step names "${value as string}", but no enabled hop joins the two.`,
        line,
      );
    }
    for (const source of mergingTypes.includes(type) ? sources.filter((each) => !this.#isSorted(each)) : []) {
      this.#report(
        inspected,
        'unsorted-input',
        `Nothing sorts the rows from "${source}". Add a Sort rows step or an ORDER BY.`,
      );
    }
  }

  #isSorted(name: string): boolean {
    if (!this.#sorted.has(name)) {
      const { type, xml } = (this.#nodes.get(name) as InspectedNode).node;
      const sorts = type === 'SortRows' || mergingTypes.includes(type) || /\border\s+by\b/i.test(textAt(xml, 'sql'));
      this.#sorted.set(name, sorts || this.#sourcesOf(name).some((source) => this.#isSorted(source)));
    }
    return this.#sorted.get(name) as boolean;
  }
}
