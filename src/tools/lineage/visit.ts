import { variablesSetBy, type NodeDefinition } from '../../document/definition.js';
import type { FileReference } from '../../document/settings.js';
import type { PlanningContext } from '../../planner/context.js';
import { variablesOf, type RunStart } from '../../planner/variables.js';
import { locate } from '../../project/references.js';
import { keepSecretsIn } from '../../project/secrets.js';
import { referencesIn, type Variables } from '../../project/variables.js';
import type { Definition } from '../../project/workspace.js';
import type { ChildCall, Effect } from '../../sdk/effects.js';
import { inheritVariables } from '../../sdk/index.js';
import { attempt } from '../../values/errors.js';
import type { Datasets } from './datasets.js';
import { linkTo, StepNodes, type GraphBuilder, type Link } from './graph.js';
import { variablesIn } from './read-steps.js';
import { fieldIn, type Stream } from './streams.js';

/** What a run of a file gives the step or entry that calls it. */
export interface Outcome {
  /** By the names of the steps. */
  outputs: Map<string, Stream>;
  /** The steps whose rows go on to a parent's step. */
  ports: string[];
  result: Stream | undefined;
}

/** What a run of a file gets besides its variables. */
export interface Given {
  /** Rows for the steps of these names. Those under no name are for its only input step. */
  fed?: ReadonlyMap<string, Stream>;
  /** The result rows that it starts with. */
  previous?: Stream;
  /** What decides whether it runs, and how often. */
  cause?: Link[];
}

/** What the visits of one graph share. */
export interface Survey {
  graph: GraphBuilder;
  datasets: Datasets;
  runtime: PlanningContext;
  /** Gives the node of a job or transformation, and its definition if it can be read. */
  open(file: string, kind: FileReference['kind']): { id: number; definition?: Definition };
  /** Gives nothing for a file that is not followed. */
  trace(visit: Visit): Promise<Outcome | undefined>;
}

export const NOT_FOLLOWED = 'The file that it runs cannot be followed.';

/** Stands for a value that only the run will know. */
const awaited = (name: string): string => `\${${name}}`;

/** One way in which a file is run: with these variables, and these rows. */
export class Visit {
  readonly variables: Variables;
  readonly start: RunStart;
  readonly fed: ReadonlyMap<string, Stream>;
  readonly previous: Stream | undefined;
  readonly cause: Link[];
  /** The variables that it sets for the files around it. */
  readonly assigned = new Map<string, string>();
  /** The nodes of the variables that get their values from fields, for the whole of a top-level run. */
  readonly #carriers: Map<string, number>;

  constructor(
    readonly survey: Survey,
    readonly definition: Definition,
    { variables, parameters = {} }: Omit<RunStart, 'runtime'>,
    given: Given = {},
    readonly parent?: Visit,
  ) {
    const values = definition.parameters.map(({ name, defaultValue }) => [
      name,
      parameters[name] || defaultValue || awaited(name),
    ]);
    this.start = {
      runtime: survey.runtime,
      variables,
      parameters: Object.fromEntries(values) as Record<string, string>,
    };
    this.variables = variablesOf(definition, this.start);
    this.fed = given.fed ?? new Map();
    this.previous = given.previous;
    this.cause = given.cause ?? [];
    this.#carriers = parent ? parent.#carriers : new Map<string, number>();
  }

  get isRecursive(): boolean {
    for (let above = this.parent; above; above = above.parent)
      if (above.definition.file === this.definition.file) return true;
    return false;
  }

  step({ name, type }: Pick<NodeDefinition, 'name' | 'type'>): StepNodes {
    const { graph } = this.survey;
    const parent = this.survey.open(this.definition.file, this.definition.kind).id;
    return new StepNodes(graph, graph.shared({ kind: 'step', name, parent, detail: type }));
  }

  /** Notes the variables that a step reads and sets, and gives the fields that reach it through them. */
  variablesUsedBy({ xml }: NodeDefinition, step: StepNodes): Link[] {
    const nodeOf = (name: string): number => this.survey.graph.shared({ kind: 'variable', name });
    const names = [...new Set(variablesIn(xml))];
    for (const name of names) step.uses('read', nodeOf(name));
    for (const name of variablesSetBy(xml).filter(Boolean)) step.uses('write', nodeOf(name));
    // A parameter may hand a variable on under another name.
    const handedOn = names.flatMap((name) => referencesIn(this.variables.get(name) ?? ''));
    return [...names, ...handedOn].flatMap((name) => {
      const carrier = this.#carriers.get(name);
      return carrier === undefined ? [] : linkTo(carrier, 'unknown');
    });
  }

  /** A secret variable in the name of a file, URL or program must be masked, even if it is a plain word. */
  exposeSecretsIn({ xml }: NodeDefinition, effects: readonly Effect[]): void {
    const names = effects.flatMap((effect) => ('name' in effect && effect.name ? [effect.name] : []));
    if (!names.length) return;
    const values = variablesIn(xml).map((name) => [name, this.variables.get(name) ?? awaited(name)] as const);
    keepSecretsIn(
      values.filter(([key, value]) => value !== awaited(key) && names.some((name) => name.includes(value))),
    );
  }

  /** Sets a variable to a value that the file states, for the jobs around it too. */
  assign(name: string, written: string): void {
    this.#keep(name, attempt(() => this.variables.expand(written)) ?? awaited(name));
  }

  /** Sets a variable to a value that comes in a row. */
  setVariable(name: string, from: readonly Link[]): void {
    this.#carry(name, from);
    this.#keep(name, awaited(name));
  }

  #carry(name: string, from: readonly Link[]): void {
    const { graph } = this.survey;
    const carrier = this.#carriers.get(name) ?? graph.add({ kind: 'field', name: awaited(name) });
    this.#carriers.set(name, carrier);
    graph.link(from, carrier);
  }

  /** Follows the call of a step or entry. It gives nothing if the file cannot be followed. */
  async call(
    step: StepNodes,
    { reference, call }: { reference: FileReference; call?: ChildCall },
    variables: Variables,
    given: Given,
  ): Promise<Outcome | undefined> {
    const { survey } = this;
    const written = reference.file || `${reference.directory}/${reference.name}`;
    const isNamed = (reference.file || reference.name) && !referencesIn(written).length;
    const file = isNamed ? attempt(() => locate(reference, this.definition, survey.runtime.workspace)) : undefined;
    const { id, definition } = survey.open(file ?? written, reference.kind);
    survey.graph.edge(step.id, id, 'calls');
    if (!definition) {
      step.unknown(NOT_FOLLOWED);
      return undefined;
    }

    const listed = (call?.parameters ?? []).map(({ name, value, field }) => {
      if (!field?.trim()) return { name, value };
      this.#carry(name, given.previous ? fieldIn(given.previous, field) : []);
      return { name, value: awaited(name) };
    });
    const outer = variables.copy();
    for (const { name, field } of call?.parameters ?? []) if (field?.trim()) outer.set(name, undefined);
    const start = attempt(() => inheritVariables(definition, outer, listed, call?.inherits ?? true)) ?? { variables };
    if (call?.sharesVariables) start.variables = variables.copy().setAll(start.parameters ?? {});
    const child = new Visit(survey, definition, start, given, this);
    const outcome = await survey.trace(child);
    for (const [name, value] of child.assigned) this.#keep(name, value);
    return outcome;
  }

  #keep(name: string, value: string): void {
    this.assigned.set(name, value);
    if (this.definition.kind === 'job') this.variables.set(name, value);
  }
}
