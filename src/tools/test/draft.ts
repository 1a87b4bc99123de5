import type { ConnectionDefinition } from '../../document/connection.js';
import type { FileReference } from '../../document/settings.js';
import { activeGraph, type StepNode } from '../../document/transformation.js';
import { resolveLocalPath } from '../../io/file-system/file-system.js';
import { isWindowsPath } from '../../io/file-system/names.js';
import { existsLocally } from '../../io/local-files.js';
import { isWriter } from '../../planner/effects.js';
import { inspectFile } from '../../planner/findings/inspect-file.js';
import { usedValues, type InspectedNode } from '../../planner/findings/inspected-node.js';
import { inFlowOrder } from '../../planner/graph.js';
import { variablesOf, type RunStart } from '../../planner/variables.js';
import { hasName } from '../../project/connection-names.js';
import { locate } from '../../project/references.js';
import { referencesIn } from '../../project/variables.js';
import type { Definition } from '../../project/workspace.js';
import type { StepDefinition } from '../../sdk/define-step.js';
import { permissionsFor } from '../../sdk/effects.js';
import { attempt } from '../../values/errors.js';
import { Layout } from '../../values/layout.js';
import type { NeededVariables } from './needed-variables.js';
import { isWithin } from './sandbox.js';
import { qualifiedKey } from './step-keys.js';

/** What a new test does with one step or entry. */
export interface DraftedNode {
  key: string;
  /** The section of the test that mocks it, if it is mocked. */
  replacedUnder?: 'inputs' | 'record' | 'entries';
  /** For one that writes to the test's own database: the section that mocks it while inputs are recorded. */
  recordedUnder?: DraftedNode['replacedUnder'];
  /** A reader's rows are sampled from the first. */
  connections: ConnectionDefinition[];
  /** For a step under `inputs`: its output fields as far as they are known. */
  layout: Layout;
  /** Whether all that it needs from outside is mail or HTTP. */
  usesEndpoints: boolean;
  /** The keys of the steps that hops come from. */
  previous: string[];
  /** Whether a hop leads to it. */
  hasInput: boolean;
  /** Whether it is a last step or a writer, so that its rows are a result of the run. */
  showsResult: boolean;
  /** Whether some of its settings have no effect on the rows that the test sees. */
  hidesSettings: boolean;
}

/** What a new test has. */
interface Provisions {
  /** The folder that it mirrors. */
  project: string;
  /** The names of the connections that get a database of the test's own. */
  ownConnections: readonly string[];
}

const connectionsOf = (inspected: InspectedNode): ConnectionDefinition[] => usedValues(inspected, 'connection');

/** Whether a step or entry needs something that a test does not have: a database, the network, or a path outside the project. */
function leavesProject(inspected: InspectedNode, { project, ownConnections }: Provisions): boolean {
  const isOutside = (name: string): boolean => {
    if (isWindowsPath(name) || referencesIn(name).length || /^(?!file:)\w\w+:/.test(name)) return true;
    return /^(\/|file:)/.test(name) && !isWithin(resolveLocalPath(name), project);
  };
  // A capture of changes would leave its replication slot on the server.
  const isCapture = (inspected.type as StepDefinition | undefined)?.traits?.includes('captures changes');
  const usesDatabase = connectionsOf(inspected).some(({ name }) => isCapture || !hasName(ownConnections, name));
  return (
    !inspected.settings ||
    usesDatabase ||
    permissionsFor(inspected.effects).length > 0 ||
    usedValues<string>(inspected, 'path').some(isOutside)
  );
}

function needsParentJob({ type, settings }: InspectedNode): boolean {
  const traits = settings && (type as StepDefinition | undefined)?.traitsFor?.(settings);
  return traits?.includes('needs a parent job') ?? false;
}

function mockKeyFor(isEntry: boolean, writes: boolean): DraftedNode['replacedUnder'] {
  if (isEntry) return 'entries';
  return writes ? 'record' : 'inputs';
}

/** Decides what a test does with each step and entry of a file and of its children, in the order in which they run. */
export async function draftTest(
  root: Definition,
  start: RunStart,
  provisions: Provisions,
  needed: NeededVariables,
): Promise<DraftedNode[]> {
  const { runtime } = start;
  const found: (DraftedNode & { file: string })[] = [];
  const seen = new Set<string>();

  async function survey(definition: Definition, given: RunStart): Promise<void> {
    const { file } = definition;
    seen.add(file);
    const variables = variablesOf(definition, given);
    const { nodes, layouts } = await inspectFile(definition, given);
    needed.add(definition, nodes);
    const isJob = definition.kind === 'job';
    const hops = isJob ? [] : (attempt(() => activeGraph(definition).hops) ?? []);
    for (const inspected of isJob ? nodes : inFlowOrder(nodes, hops)) {
      const { node, type, effects } = inspected;
      const children = usedValues<FileReference>(inspected, 'reference').map(
        (each) => attempt(() => locate(each, definition, runtime.workspace)) ?? '',
      );
      const writes = !isJob && type !== undefined && isWriter(type as StepDefinition, effects);
      let replacedUnder: DraftedNode['replacedUnder'];
      if (definition === root && needsParentJob(inspected)) replacedUnder = 'record';
      else if (leavesProject(inspected, provisions) || !children.every((child) => existsLocally(child)))
        replacedUnder = mockKeyFor(isJob, writes);

      const changesOwnDatabase =
        !replacedUnder && effects.some((each) => 'connection' in each && each.action !== 'read');
      const { errorHandling } = node as StepNode;
      const isLast = hops.every(({ from, to }) => from !== node.name || to === errorHandling?.target);
      found.push({
        file,
        key: node.name,
        replacedUnder,
        recordedUnder: changesOwnDatabase ? mockKeyFor(isJob, true) : undefined,
        connections: connectionsOf(inspected),
        layout: layouts?.get(node.name)?.output.layout?.materialized() ?? Layout.empty,
        usesEndpoints: permissionsFor(effects).join() === 'endpoints',
        previous: hops.flatMap(({ from, to }) => (to === node.name ? from : [])),
        hasInput: hops.some(({ to }) => to === node.name),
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
  const keyIn = (file: string, name: string): string =>
    found.some((other) => other.key === name && other.file !== file) ? qualifiedKey(file, name) : name;
  return found.map(({ file, key, previous, ...drafted }) => ({
    ...drafted,
    key: keyIn(file, key),
    previous: previous.map((name) => keyIn(file, name)),
  }));
}
