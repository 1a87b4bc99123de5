import { existsLocally } from '../../io/local-files.js';
import { inspectFile } from '../check/inspect-file.js';
import { referencesOf, valuesOfKind, type InspectedNode } from '../check/inspect-node.js';
import type { StepDefinition } from '../../sdk/define-step.js';
import { variablesOf } from '../../runtime/execution.js';
import { locate } from '../../runtime/references.js';
import { isWindowsPath } from '../../io/file-system/names.js';
import { resolveLocalPath } from '../../io/file-system/file-system.js';
import type { ConnectionDefinition } from '../../document/connection.js';
import { attempt } from '../../values/errors.js';
import { activeGraph, type StepNode, type TransformationHop } from '../../document/transformation.js';
import { referencesIn } from '../../project/variables.js';
import type { Definition } from '../../project/workspace.js';
import type { RunStart } from '../run/repointing/survey.js';
import { Layout } from '../../values/layout.js';
import type { NeededVariables } from './needed-variables.js';
import { isWithin } from './sandbox.js';
import { qualifiedKey } from './step-keys.js';

/** What a new test does with one step or entry. */
export interface Drafted {
  key: string;
  /** The key of the test under which it is replaced, if it is. */
  replacedUnder?: 'inputs' | 'record' | 'entries';
  /** For one under `inputs`: the fields that it puts out, as far as they are known, and where its rows can be sampled. */
  layout: Layout;
  connection?: string;
  /** Whether a hop leads to it. */
  isFed: boolean;
  /** Whether its rows end up in no later step, or are written somewhere. */
  showsResult: boolean;
  /** Whether the rows of the test leave some of its settings unseen. */
  hidesSettings: boolean;
}

/** Whether a step or entry needs something that a test does not have: a database, the network, or a path outside the project. */
function leavesProject(inspected: InspectedNode, project: string): boolean {
  const isOutside = (name: string): boolean => {
    if (isWindowsPath(name) || referencesIn(name).length || /^(?!file:)\w\w+:/.test(name)) return true;
    return /^(\/|file:)/.test(name) && !isWithin(resolveLocalPath(name), project);
  };
  const { type } = inspected;
  const usesDatabase = valuesOfKind<ConnectionDefinition>(inspected, 'connection').length > 0;
  return (
    !inspected.settings ||
    usesDatabase ||
    Boolean(type?.reaches?.(inspected.settings).length) ||
    valuesOfKind<string>(inspected, 'path').some(isOutside)
  );
}

const needsParentJob = (inspected: InspectedNode): boolean =>
  inspected.node.type === 'SetVariable' &&
  valuesOfKind<string>(inspected, 'choice').some((scope) => scope === 'PARENT_JOB' || scope === 'GP_JOB');

/** Each step after those that feed it. */
function inFlowOrder(nodes: InspectedNode[], hops: readonly TransformationHop[]): InspectedNode[] {
  const seen = new Set<string>();
  const from = (name: string): InspectedNode[] => {
    if (seen.has(name)) return [];
    seen.add(name);
    const earlier = hops.filter(({ to }) => to === name).flatMap((hop) => from(hop.from));
    return [...earlier, ...nodes.filter(({ node }) => node.name === name)];
  };
  return nodes.flatMap(({ node }) => from(node.name));
}

/** Decides what a test does with each step and entry of a file and of its children, in the order in which they run. */
export async function draftTest(
  root: Definition,
  start: RunStart,
  project: string,
  needed: NeededVariables,
): Promise<Drafted[]> {
  const { runtime } = start;
  const found: (Drafted & { file: string })[] = [];
  const seen = new Set<string>();

  async function survey(definition: Definition, given: RunStart): Promise<void> {
    const { file } = definition;
    seen.add(file);
    const variables = variablesOf(definition, given);
    const { nodes, streams } = await inspectFile(definition, runtime, given.variables, given.parameters);
    needed.add(definition, nodes);
    const isJob = definition.kind === 'job';
    const hops = isJob ? [] : (attempt(() => activeGraph(definition).hops) ?? []);
    for (const inspected of isJob ? nodes : inFlowOrder(nodes, hops)) {
      const { node, type, settings } = inspected;
      const children = referencesOf(inspected).map(
        (each) => attempt(() => locate(each, definition, runtime.workspace)) ?? '',
      );
      const writes = Boolean(!isJob && settings && (type as StepDefinition).writes?.(settings));
      let replacedUnder: Drafted['replacedUnder'];
      if (definition === root && needsParentJob(inspected)) replacedUnder = 'record';
      else if (leavesProject(inspected, project) || !children.every((child) => existsLocally(child)))
        replacedUnder = isJob ? 'entries' : writes ? 'record' : 'inputs';
      const { errorHandling } = node as StepNode;
      const isLast = hops.every(({ from, to }) => from !== node.name || to === errorHandling?.target);
      found.push({
        file,
        key: node.name,
        replacedUnder,
        layout: streams?.layoutOf(node.name) ?? Layout.empty,
        connection: valuesOfKind<ConnectionDefinition>(inspected, 'connection').at(0)?.name,
        isFed: hops.some(({ to }) => to === node.name),
        showsResult: !isJob && (isLast || writes),
        hidesSettings: writes || replacedUnder !== undefined,
      });
      for (const child of replacedUnder ? [] : children) {
        if (seen.has(child)) continue;
        const loaded = runtime.workspace.load(child);
        const parameters = Object.fromEntries(loaded.parameters.map(({ name }) => [name, variables.get(name) ?? '']));
        await survey(loaded, { runtime, variables, parameters });
      }
    }
  }

  await survey(root, start);
  return found.map(({ file, ...drafted }) => {
    const isShared = found.some((other) => other.key === drafted.key && other.file !== file);
    return isShared ? { ...drafted, key: qualifiedKey(file, drafted.key) } : drafted;
  });
}
