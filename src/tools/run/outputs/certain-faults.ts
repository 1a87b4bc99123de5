import { repointed } from '../../../document/connection.js';
import { variablesSetBy, type NodeDefinition } from '../../../document/definition.js';
import { reachableEntries, type EntryNode, type JobDefinition, type Successor } from '../../../document/job.js';
import type { FileReference, Schema } from '../../../document/settings.js';
import type { StepNode } from '../../../document/transformation.js';
import { textAt, type XmlNode } from '../../../document/xml.js';
import { activeNodes } from '../../../planner/graph.js';
import { catalogFor, type PlanningContext } from '../../../planner/context.js';
import { stepVariables, variablesOf, type RunStart } from '../../../planner/variables.js';
import { locate } from '../../../project/references.js';
import { referencesIn, type Variables } from '../../../project/variables.js';
import type { Definition } from '../../../project/workspace.js';
import { attempt, FileError } from '../../../values/errors.js';
import { unsetOutputFault } from './guard.js';

/** Names of variables, or undefined if it could be any. */
type Names = string[] | undefined;

/** Stands for a value that only the run will know. No file is found under a name that has it. */
const UNKNOWN = '<unknown>';

/** Finds the outputs that a successful run must reach, and whose names hold a variable that nothing before them can set. */
export async function findCertainFaults(definition: Definition, start: RunStart): Promise<FileError[]> {
  return new FaultSearch(start.runtime).faultsIn(definition, variablesOf(definition, start));
}

const scriptMaySetAnyVariable = ({ text, children }: XmlNode): boolean =>
  /set(Variable|EnvironmentVar|Property|ParameterValue)|LoadScriptFile|\beval\s*\(/.test(text) ||
  children.some(scriptMaySetAnyVariable);

/** Whether a step or entry takes the names that it sets from a script, a properties file, injection or other variables. */
const maySetAnyVariable = (xml: XmlNode): boolean =>
  scriptMaySetAnyVariable(xml) ||
  Boolean(textAt(xml, 'type') === 'SET_VARIABLES' && textAt(xml, 'filename')) ||
  Boolean(textAt(xml, 'mappings/mapping/target_attribute_key')) ||
  variablesSetBy(xml).some((name) => referencesIn(name).length);

function withUnknown(variables: Variables, names: readonly string[]): Variables {
  const copy = variables.copy();
  for (const name of names) copy.set(name, UNKNOWN);
  return copy;
}

const parametersOf = ({ parameters }: Definition): string[] => parameters.map(({ name }) => name);

/** The entries that can be reached from Start along the hops that `follows` accepts. */
function entriesReached(job: JobDefinition, follows: (from: EntryNode, hop: Successor) => boolean): Set<EntryNode> {
  const successors = attempt(() => reachableEntries(job)) ?? new Map<EntryNode, Successor[]>();
  const entries = new Set([...successors.keys()].slice(0, 1));
  for (const from of entries)
    for (const hop of successors.get(from) ?? []) if (follows(from, hop)) entries.add(hop.entry);
  return entries;
}

class FaultSearch {
  /** Each file is searched once, which also ends a job that runs itself. */
  readonly #searched = new Set<string>();

  constructor(private readonly runtime: PlanningContext) {}

  async faultsIn(definition: Definition, variables: Variables): Promise<FileError[]> {
    if (this.#searched.has(definition.file)) return [];
    this.#searched.add(definition.file);
    if (definition.kind === 'job') return this.#faultsInJob(definition, variables);
    const faults: FileError[] = [];
    for (const step of attempt(() => activeNodes(definition)) ?? [])
      faults.push(
        ...(await this.#faultsOf(
          step,
          definition,
          variables.copy().setAll(stepVariables(step as StepNode, 0, 1, UNKNOWN)),
        )),
      );
    return faults;
  }

  async #faultsInJob(job: JobDefinition, variables: Variables): Promise<FileError[]> {
    const all = entriesReached(job, () => true);
    const conditions = new Set<EntryNode>();
    for (const entry of all) {
      const type = await this.runtime.entries.load(entry.type).catch(() => undefined);
      if (type?.role === 'condition') conditions.add(entry);
    }
    const sets = await this.#setByEach([...all], job, variables, new Set([job.file]));
    const faults: FileError[] = [];
    // Hops from a condition are not followed, because it may test whether the variable is set.
    for (const entry of entriesReached(
      job,
      (from, { when }) => when === 'always' || (when === 'success' && !conditions.has(from)),
    )) {
      const before = [...entriesReached(job, (_, hop) => hop.entry !== entry)].map((each) => sets.get(each));
      if (before.includes(undefined)) continue;
      const own = withUnknown(variables, before.flat() as string[]);
      faults.push(...(await this.#faultsOf(entry, job, own)));
      for (const child of await this.#childrenOf(entry, job, own))
        if (child) faults.push(...(await this.faultsIn(child, this.#childVariables(own, entry, child))));
    }
    return faults;
  }

  async #faultsOf(node: NodeDefinition, owner: Definition, variables: Variables): Promise<FileError[]> {
    const fault = unsetOutputFault((await this.#schemaOf(node, owner)) ?? {}, node.xml, variables);
    return fault ? [new FileError({ file: owner.file, line: node.xml.line, step: node.name }, fault)] : [];
  }

  /** What each of a file's steps or entries may set, itself or in the files that it runs. */
  async #setByEach(
    nodes: NodeDefinition[],
    owner: Definition,
    given: Variables,
    above: Set<string>,
  ): Promise<Map<NodeDefinition, Names>> {
    const sets = new Map<NodeDefinition, Names>();
    for (const node of nodes) sets.set(node, await this.#setBy(node, owner, given, above));
    // A child whose path has one of those variables may be a different file from the one that was read.
    const variables = withUnknown(
      given,
      [...sets.values()].flatMap((names) => names ?? []),
    );
    for (const node of nodes)
      if ((await this.#childrenOf(node, owner, variables)).includes(undefined)) sets.set(node, undefined);
    return sets;
  }

  async #setBy(node: NodeDefinition, owner: Definition, variables: Variables, above: Set<string>): Promise<Names> {
    if (maySetAnyVariable(node.xml) || !(await this.#schemaOf(node, owner))) return undefined;
    const names = variablesSetBy(node.xml);
    for (const child of await this.#childrenOf(node, owner, variables)) {
      const nodes = child && !above.has(child.file) && attempt(() => activeNodes(child));
      if (!nodes) return undefined;
      const inner = this.#childVariables(variables, node, child);
      for (const each of (await this.#setByEach(nodes, child, inner, new Set([...above, child.file]))).values()) {
        if (!each) return undefined;
        names.push(...each);
      }
    }
    return names;
  }

  #childVariables(variables: Variables, node: NodeDefinition, child: Definition): Variables {
    const passed = [...variablesSetBy(node.xml), ...parametersOf(child)];
    return withUnknown(variablesOf(child, { runtime: this.runtime, variables }), passed);
  }

  /** Undefined for a type that is unknown or a plugin's. */
  async #schemaOf({ type }: NodeDefinition, owner: Definition): Promise<Schema | undefined> {
    const catalog = catalogFor(this.runtime, owner);
    const definition = await catalog.load(type).catch(() => undefined);
    return definition && catalog.isBuiltIn(type, definition as never) ? definition.settings : undefined;
  }

  /** The files that a step or entry runs; undefined for one that cannot be loaded yet. */
  async #childrenOf(
    node: NodeDefinition,
    owner: Definition,
    variables: Variables,
  ): Promise<(Definition | undefined)[]> {
    const { workspace } = this.runtime;
    const scope = { variables, connection: (name: string) => repointed(name, '') };
    return Object.values((await this.#schemaOf(node, owner)) ?? {})
      .filter(({ kind }) => kind === 'reference')
      .map((setting) =>
        attempt(() => workspace.load(locate(setting.read(node.xml, scope) as FileReference, owner, workspace))),
      );
  }
}
