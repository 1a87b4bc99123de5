import type { ConnectionDefinition } from '../document/connection.js';
import { activeGraph, stepNamed, type StepNode, type TransformationDefinition } from '../document/transformation.js';
import type { Variables } from '../project/variables.js';
import type { StepDefinition } from '../sdk/define-step.js';
import { FileError, messageOf } from '../values/errors.js';
import type { PlanningContext } from './context.js';
import { ErrorPolicy } from './error-policy.js';
import { refuseLoops, refuseUnknownRouting } from './graph.js';
import { PlannedStep, type PlannedHop, type StepFacts } from './planned-step.js';
import { readNode, valuesOfKind } from './read-node.js';
import { stepVariables } from './variables.js';

const MAX_COPIES = 1000;

/** A transformation with the values that it is to run with. */
export interface PlanRequest {
  definition: TransformationDefinition;
  runtime: PlanningContext;
  variables: Variables;
  connection(name: string, variables: Variables): ConnectionDefinition;
}

export interface PlanOptions {
  /** Definitions to run in place of the steps with these names. */
  replacements?: ReadonlyMap<string, StepDefinition>;
  /** Plans only this copy of each step, while other machines run the rest. */
  partition?: number;
}

/** The copies of every step that runs, joined by their hops. It throws for a step whose settings cannot run. */
export async function planTransformation(request: PlanRequest, options: PlanOptions = {}): Promise<PlannedStep[]> {
  const { definition, runtime } = request;
  const { replacements, partition } = options;
  const { steps, hops } = activeGraph(definition);
  refuseLoops(hops, definition.file);

  const plan: PlannedStep[] = [];
  const copiesByName = new Map<string, PlannedStep[]>();
  for (const node of steps) {
    try {
      const all = copiesOf(node, replacements?.get(node.name) ?? (await runtime.steps.of(node)), request);
      const copies = (partition === undefined ? all : [all[partition]]).map((facts) => new PlannedStep(facts, plan));
      copiesByName.set(node.name, copies);
      plan.push(...copies);
    } catch (error) {
      throw new FileError({ file: definition.file, line: node.xml.line, step: node.name }, messageOf(error));
    }
  }

  for (const { from, to } of hops) connect(copiesByName.get(from) ?? [], copiesByName.get(to) ?? [], definition);
  return plan;
}

/** Reads a step's settings for each of its copies, since each copy has variables of its own. */
export function copiesOf(node: StepNode, type: StepDefinition, request: PlanRequest): StepFacts[] {
  refuseUnknownRouting(node);
  const partitions = partitionsOf(node, request);
  const copies = partitions?.length ?? Number(request.variables.expand(node.copies));
  if (!Number.isInteger(copies) || copies < 1 || copies > MAX_COPIES)
    throw new Error(`The number of copies, "${node.copies}", is not a whole number from 1 to ${MAX_COPIES}.`);

  const spelling = (name: string): string => stepNamed(request.definition, name)?.name ?? name;
  return Array.from({ length: copies }, (_, copy) => {
    const variables = request.variables.copy().setAll(stepVariables(node, copy, copies, partitions?.[copy]));
    const errorPolicy = node.errorHandling && new ErrorPolicy(node.errorHandling, variables);
    request.runtime.outputGuard?.verifySettings(type.settings, node.xml, variables);
    const { settings, named } = readNode(type, node, variables, (name) => request.connection(name, variables));
    const infoSteps = valuesOfKind(named, 'info step').map(spelling);
    const targetSteps = valuesOfKind(named, 'target step').map(spelling);
    return { node, type, copy, copies, variables, settings, named, infoSteps, targetSteps, errorPolicy };
  });
}

function partitionsOf(
  { partitioning }: StepNode,
  { runtime, definition, variables }: PlanRequest,
): string[] | undefined {
  if (!partitioning) return undefined;
  const schema = runtime.workspace.partitionSchema(partitioning.schema, definition, variables);
  if (!schema?.ids.length)
    throw new Error(`The partition schema "${partitioning.schema}" is missing or has no partitions.`);
  return schema.ids;
}

export const isErrorHop = (from: StepNode, target: string, definition: TransformationDefinition): boolean =>
  from.errorHandling !== undefined && stepNamed(definition, from.errorHandling.target)?.name === target;

/** Equal numbers of copies are joined one to one, unless rows change partition on the way. Otherwise each is joined to all. */
function connect(writers: PlannedStep[], readers: PlannedStep[], definition: TransformationDefinition): void {
  const source = writers[0].facts.node;
  const target = readers[0].facts.node;
  const repartitions = (['method', 'schema', 'field'] as const).some(
    (detail) => source.partitioning?.[detail] !== target.partitioning?.[detail],
  );
  const isPaired = writers.length === readers.length && !repartitions;

  for (const [index, from] of writers.entries()) {
    const hops = (isPaired ? [readers[index]] : readers).map((to): PlannedHop => ({ from, to }));
    for (const hop of hops) hop.to.inputHops.push(hop);
    from.routes.push({
      target: target.name,
      hops,
      partitioning: repartitions ? target.partitioning : undefined,
      isErrorHop: isErrorHop(source, target.name, definition),
    });
  }
}
