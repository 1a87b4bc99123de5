// Walks a file and all that it runs. Each call gets a copy of its file, which can be rewritten for that call alone.
import { repointed, type ConnectionDefinition } from '../../document/connection.js';
import { variablesSetBy, type NodeDefinition } from '../../document/definition.js';
import { readUsedSettings, type Reading } from '../../document/used-settings.js';
import { copyOf } from '../../document/xml-edit.js';
import { catalogFor, type PlanningContext } from '../../planner/context.js';
import { activeNodes } from '../../planner/graph.js';
import { variablesOf, type RunStart } from '../../planner/variables.js';
import { readProperties } from '../../project/environment.js';
import { locate } from '../../project/references.js';
import { keepSecretsIn } from '../../project/secrets.js';
import { referencesIn, type Variables } from '../../project/variables.js';
import { definitionOf, type Definition } from '../../project/workspace.js';
import type { EntryDefinition } from '../../sdk/define-entry.js';
import type { StepDefinition } from '../../sdk/define-step.js';
import { writesFile, type Effect } from '../../sdk/effects.js';
import { inheritVariables } from '../../sdk/variables.js';
import { attempt, FileError, messageOf, type Place } from '../../values/errors.js';

/** One way in which a file is run. */
export interface Call {
  definition: Definition;
  variables: Variables;
  parts: Part[];
}

/** A step or entry of a call. */
export interface Part {
  place: Place;
  /** Reads it as it is now, with the call's variables. */
  read: () => PartReading;
  child?: Call;
}

export interface PartReading {
  settings: Record<string, unknown>;
  used: Reading[];
  effects: Effect[];
}

/** The variables that the run sets. A value is undefined if only the run can know it, or if there are several. */
type Assignments = Map<string, string | undefined>;

const MAX_CALLS = 2000;
const MAX_ROUNDS = 20;

/** Stands for a value that only the run will know. */
const awaited = (name: string): string => `\${${name}}`;

export const connectionOfCall = (
  name: string,
  { definition, variables }: Call,
  { workspace }: PlanningContext,
): ConnectionDefinition => (name ? workspace.connection(name, definition, variables) : repointed('', ''));

class Survey {
  /** Children come before their parents, so the file that was asked for is the last. */
  readonly calls: Call[] = [];
  readonly causes: FileError[] = [];
  readonly assignments: Assignments = new Map();

  constructor(
    private readonly runtime: PlanningContext,
    private readonly assumed: Assignments,
  ) {}

  async visit(original: Definition, start: Omit<RunStart, 'runtime'>, callers: readonly string[]): Promise<Call> {
    const definition = definitionOf(copyOf(original.xml), original.file);
    const variables = variablesOf(definition, { ...start, runtime: this.runtime });
    for (const [name, value] of this.assumed) {
      const isSure = value !== undefined && (variables.get(name) || value) === value;
      variables.set(name, isSure ? value : awaited(name));
    }
    const call: Call = { definition, variables, parts: [] };
    for (const node of activeNodes(definition)) {
      const place = { file: definition.file, line: node.xml.line, step: node.name };
      try {
        call.parts.push(await this.#partOf(node, place, call, [...callers, definition.file]));
      } catch (error) {
        this.causes.push(new FileError(place, messageOf(error)));
      }
    }
    this.calls.push(call);
    return call;
  }

  async #partOf(node: NodeDefinition, place: Place, call: Call, callers: readonly string[]): Promise<Part> {
    const { variables } = call;
    const type = await catalogFor(this.runtime, call.definition).of(node);
    const connection = (name: string): ConnectionDefinition => connectionOfCall(name, call, this.runtime);
    function read(): PartReading {
      const { settings, used } = readUsedSettings(type.settings, node.xml, { variables, connection });
      const declared = type.effects?.(settings, variables) ?? [];
      // A file that a preview leaves out may be written without being among the effects.
      const outputs = used.filter(({ setting, value }) => setting.kind === 'path' && setting.isOutput && value);
      const isDeclared = declared.some(({ kind, action }) => kind !== 'child' && action !== 'read');
      const others = isDeclared ? [] : outputs.map(({ value }) => writesFile(value as string));
      return { settings, used, effects: [...declared, ...others] };
    }

    const { settings, effects } = read();
    const runs = effects.find((effect) => effect.kind === 'child');
    if (runs) return { place, read, child: await this.#follow(runs, call, callers) };
    this.#noteAssignments(type, node, settings, variables);
    return { place, read };
  }

  #noteAssignments(
    type: StepDefinition | EntryDefinition,
    { xml }: NodeDefinition,
    settings: PartReading['settings'],
    variables: Variables,
  ): void {
    const assign = (name: string, value?: string): void => {
      const isKnown = value !== undefined && !referencesIn(value).length;
      const agrees = !this.assignments.has(name) || this.assignments.get(name) === value;
      this.assignments.set(name, isKnown && agrees ? value : undefined);
    };
    if (!('sets' in type)) return variablesSetBy(xml).forEach((name) => assign(name));

    const file = attempt(() => this.runtime.files.localPath(type.setsFrom?.(settings) ?? ''));
    const stored = Object.entries((file && attempt(() => readProperties(file, 'UTF-8'))) || {});
    keepSecretsIn(stored);
    for (const [name, value] of stored) assign(name, variables.expand(value));
    for (const { name, value } of type.sets?.(settings) ?? []) assign(variables.expand(name), variables.expand(value));
  }

  #follow(
    { reference, call: passed }: Extract<Effect, { kind: 'child' }>,
    { definition, variables }: Call,
    callers: readonly string[],
  ): Promise<Call> {
    const { workspace } = this.runtime;
    if (!passed) throw new Error('Only the run knows what the file that it runs will do.');
    const [unknown] = referencesIn(reference.file || `${reference.directory}/${reference.name}`);
    if (unknown) throw new Error(`The file that it runs depends on ${unknown}, which is not known before the run.`);
    const child = workspace.load(locate(reference, definition, workspace), reference.kind);
    if (callers.includes(child.file)) throw new Error('It runs a file that is already running.');
    if (this.calls.length > MAX_CALLS) throw new Error(`The run has more than ${MAX_CALLS} calls.`);

    const listed = passed.parameters.map(({ name, value, field }) => ({
      name,
      value: field?.trim() ? awaited(name) : value,
    }));
    const outer = variables.copy();
    for (const { name, field } of passed.parameters) if (field?.trim()) outer.set(name, undefined);
    const start = inheritVariables(child, outer, listed, passed.inherits);
    if (passed.sharesVariables) start.variables = variables.copy().setAll(start.parameters ?? {});
    return this.visit(child, start, callers);
  }
}

/** A variable may lead to a child that sets others, so the walk is repeated until it learns nothing new. */
export async function survey(root: Definition, start: RunStart): Promise<Pick<Survey, 'calls' | 'causes'>> {
  let assumed: Assignments = new Map();
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const walk = new Survey(start.runtime, assumed);
    await walk.visit(root, start, []);
    const learnt = new Map([...assumed, ...walk.assignments]);
    if ([...learnt].every(([name, value]) => assumed.has(name) && assumed.get(name) === value)) return walk;
    assumed = learnt;
  }
  throw new FileError({ file: root.file }, 'The values of its variables cannot be worked out before the run.');
}
