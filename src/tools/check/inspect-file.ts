import { variablesOf, type Runtime } from '../../runtime/execution.js';
import { activeNodes } from '../../runtime/preflight.js';
import { verifySwitches } from '../../runtime/switches.js';
import { refuseLoops, refuseUnknownRouting, stepVariables } from '../../runtime/wiring.js';
import { variablesSetBy, type NodeDefinition } from '../../document/definition.js';
import { FileError, UnsupportedError } from '../../values/errors.js';
import { activeGraph, type StepNode } from '../../document/transformation.js';
import type { Variables } from '../../project/variables.js';
import type { Definition } from '../../project/workspace.js';
import { findAll, textAt } from '../../document/xml.js';
import type { Finding } from './findings.js';
import { inspectDatabases } from './inspect-databases.js';
import { inspectHops } from './inspect-hops.js';
import { inspectLogTables } from './inspect-log-tables.js';
import { inspectNode, isStoredPassword, WatchedVariables, type InspectedNode } from './inspect-node.js';
import type { ProvisionalFinding } from './judge-settings.js';
import { Rehearsal } from './rehearsal.js';
import { Streams } from './streams.js';

export interface InspectedFile {
  nodes: InspectedNode[];
  findings: ProvisionalFinding[];
  /** The variables that it sets, or passes to the files it runs. */
  sets: Set<string>;
  streams?: Streams;
}

export async function inspectFile(
  definition: Definition,
  runtime: Runtime,
  inherited: Variables,
  parameters?: Record<string, string>,
): Promise<InspectedFile> {
  const variables = new WatchedVariables(
    variablesOf(definition, { runtime, variables: inherited, parameters }).entries(),
  );
  const findings = storedPasswords(definition);
  const structure = <T>(work: () => T, node?: NodeDefinition): T | undefined => {
    try {
      return work();
    } catch (error) {
      const at = { line: node?.xml.line ?? 1, step: node?.name ?? null };
      if (error instanceof UnsupportedError)
        findings.push({ code: 'unsupported-setting', ...at, message: error.message, subject: error.what });
      else if (error instanceof FileError)
        findings.push({ code: 'broken-hop', ...at, line: error.place.line ?? 1, message: error.reason });
      else throw error;
      return undefined;
    }
  };

  structure(verifySwitches);
  const active = structure(() => activeNodes(definition));
  const nodes: InspectedNode[] = [];
  for (const node of active ?? (definition.kind === 'job' ? definition.entries : definition.steps)) {
    if (definition.kind === 'transformation') {
      structure(() => refuseUnknownRouting(node as StepNode), node);
      variables.setAll(stepVariables(node as StepNode, 0, 1));
    }
    nodes.push(await inspectNode(node, definition, runtime, variables));
  }
  const streams = await structure(() => {
    if (!active || definition.kind === 'job') return undefined;
    const { hops } = activeGraph(definition);
    refuseLoops(hops, definition.file);
    inspectHops(nodes, hops);
    return new Streams(nodes, hops, new Rehearsal(definition, { runtime, variables: inherited, parameters })).follow();
  });
  findings.push(
    ...inspectLogTables(definition, runtime, variables),
    ...nodes.flatMap((node) => node.findings),
    ...(streams?.findings ?? []),
    ...differences(nodes),
    ...inspectDatabases(nodes),
  );
  return { nodes, findings, sets: new Set(nodes.flatMap(({ node }) => variablesSetBy(node.xml))), streams };
}

function storedPasswords({ xml }: Definition): Finding[] {
  return findAll(xml, 'connection')
    .filter((node) => isStoredPassword(textAt(node, 'password')))
    .map((node) => ({
      code: 'stored-password',
      line: findAll(node, 'password')[0].line,
      step: null,
      message: `The connection "${textAt(node, 'name')}" holds a password, which anyone can decode. Put a variable in its place.`,
    }));
}

/** One note for each type, at its first use. */
function differences(nodes: InspectedNode[]): Finding[] {
  return nodes
    .filter(({ type }, i) => type?.differences?.length && nodes.findIndex((other) => other.type === type) === i)
    .map(({ node, type }) => ({
      code: 'differs-from-kettle',
      line: node.xml.line,
      step: node.name,
      message: `Its output may differ from Kettle's: ${type?.differences?.join(' ')}`,
      subject: node.type,
    }));
}
