import { variablesSetBy, type NodeDefinition } from '../../document/definition.js';
import { activeGraph, type StepNode } from '../../document/transformation.js';
import { findAll, textAt } from '../../document/xml.js';
import type { Definition } from '../../project/workspace.js';
import { FileError, UnsupportedError } from '../../values/errors.js';
import { activeNodes, refuseLoops, refuseUnknownRouting } from '../graph.js';
import { planLayouts, type StepLayouts } from '../layouts.js';
import { verifySwitches } from '../switches.js';
import { stepVariables, variablesOf, type RunStart } from '../variables.js';
import type { Finding, ProvisionalFinding } from './finding.js';
import { inspectDatabases } from './inspect-databases.js';
import { inspectHops } from './inspect-hops.js';
import { inspectLogTables } from './inspect-log-tables.js';
import { inspectNode } from './inspect-node.js';
import { inspectPackages } from './inspect-packages.js';
import { isStoredPassword, WatchedVariables, type InspectedNode } from './inspected-node.js';

export interface InspectedFile {
  nodes: InspectedNode[];
  findings: ProvisionalFinding[];
  /** The variables that it sets, or passes to the files that it runs. */
  sets: Set<string>;
  /** By the names of the steps. A job has none, and neither has a transformation whose hops are broken. */
  layouts?: Map<string, StepLayouts>;
}

/** Finds all that can be known of one file without running it or any file that it runs. */
export async function inspectFile(definition: Definition, start: RunStart): Promise<InspectedFile> {
  const { runtime } = start;
  const variables = new WatchedVariables(variablesOf(definition, start).entries());
  const findings = storedPasswords(definition);

  /** Does work that may find a fault in the file's structure, and gives undefined if it does. */
  function reportingFaults<T>(work: () => T, node?: NodeDefinition): T | undefined {
    try {
      return work();
    } catch (error) {
      findings.push(structureFinding(error, node));
      return undefined;
    }
  }

  reportingFaults(verifySwitches);
  const active = reportingFaults(() => activeNodes(definition));
  const nodes: InspectedNode[] = [];
  for (const node of active ?? (definition.kind === 'job' ? definition.entries : definition.steps)) {
    if (definition.kind === 'transformation') {
      reportingFaults(() => refuseUnknownRouting(node as StepNode), node);
      variables.setAll(stepVariables(node as StepNode, 0, 1));
    }
    nodes.push(await inspectNode(node, definition, runtime, variables));
  }

  const layouts = await reportingFaults(() => {
    if (!active || definition.kind === 'job') return undefined;
    const { hops } = activeGraph(definition);
    refuseLoops(hops, definition.file);
    inspectHops(nodes, hops);
    return planLayouts(definition, start);
  });

  findings.push(
    ...inspectLogTables(definition, runtime, variables),
    ...nodes.flatMap((node) => node.findings),
    ...differences(nodes),
    ...mixedInputs(nodes, layouts),
    ...inspectPackages(nodes),
    ...inspectDatabases(nodes),
  );
  return { nodes, findings, sets: new Set(nodes.flatMap(({ node }) => variablesSetBy(node.xml))), layouts };
}

function structureFinding(error: unknown, node: NodeDefinition | undefined): Finding {
  const step = node?.name ?? null;
  if (error instanceof UnsupportedError)
    return {
      code: 'unsupported-setting',
      line: node?.xml.line ?? 1,
      step,
      message: error.message,
      subject: error.what,
    };
  if (error instanceof FileError)
    return { code: 'broken-hop', line: error.place.line ?? 1, step, message: error.reason };
  throw error;
}

function storedPasswords({ xml }: Definition): ProvisionalFinding[] {
  return findAll(xml, 'connection')
    .filter((node) => isStoredPassword(textAt(node, 'password')))
    .map((node) => ({
      code: 'stored-password',
      line: findAll(node, 'password')[0].line,
      step: null,
      message: `The connection "${textAt(node, 'name')}" holds a password, which anyone can decode. Put a variable in its place.`,
    }));
}

/** A step that ends a stream and takes any layout has no use for matching fields. */
function mixedInputs(nodes: InspectedNode[], layouts: InspectedFile['layouts']): Finding[] {
  return nodes
    .filter(({ node }) => {
      const step = layouts?.get(node.name);
      return step?.hasMixedInputs && (step.sent.size > 0 || !step.facts?.type.takesAnyLayout);
    })
    .map(({ node }) => ({
      code: 'differs-from-kettle',
      line: node.xml.line,
      step: node.name,
      message:
        'Its hops bring different fields. They are matched by position and converted, where Kettle misreads them or crashes.',
      subject: 'Hops with different fields',
    }));
}

/** One note for each type that differs from Kettle, at its first use. */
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
