import { FileError, messageOf, UnsupportedError } from '../values/errors.js';
import { activeGraph, type StepNode, type TransformationHop } from '../document/transformation.js';
import type { StepDefinition } from '../sdk/define-step.js';
import { Hop } from './hop.js';
import { StepCopy } from './step-copy.js';
import type { TransformationRun } from './transformation-run.js';

const MAX_COPIES = 1000;
const loopless = new WeakSet<TransformationHop[]>();

/** Makes the copies of every step that runs, and the hops between them. */
export async function wireSteps(
  run: TransformationRun,
  replacements?: ReadonlyMap<string, StepDefinition>,
  partition?: number,
): Promise<StepCopy[]> {
  const { steps, hops } = activeGraph(run.definition);
  if (!loopless.has(hops)) refuseLoops(hops, run.definition.file);
  loopless.add(hops);
  const copiesByName = new Map<string, StepCopy[]>();
  for (const node of steps) {
    try {
      const copies = copiesOf(run, node, replacements?.get(node.name) ?? (await run.runtime.steps.of(node)));
      copiesByName.set(node.name, partition === undefined ? copies : [copies[partition]]);
    } catch (error) {
      throw new FileError({ file: run.definition.file, line: node.xml.line, step: node.name }, messageOf(error));
    }
  }
  for (const { from, to } of hops)
    connect(copiesByName.get(from) ?? [], copiesByName.get(to) ?? [], run.definition.rowSetSize);
  return [...copiesByName.values()].flat();
}

export function refuseLoops(hops: readonly TransformationHop[], file: string): void {
  let rest = hops;
  for (let before = Infinity; rest.length < before;) {
    before = rest.length;
    const [sources, targets] = [new Set(rest.map(({ from }) => from)), new Set(rest.map(({ to }) => to))];
    rest = rest.filter(({ from, to }) => targets.has(from) && sources.has(to));
  }
  if (rest.length) throw new FileError({ file, line: rest[0].line, step: rest[0].from }, 'The hops form a loop.');
}

export function refuseUnknownRouting({ partitioning, customDistribution }: StepNode): void {
  const method = partitioning?.method ?? 'Mirror';
  if (method !== 'ModPartitioner' && method !== 'Mirror')
    throw new UnsupportedError(`The partitioning method "${method}"`);
  if (customDistribution) throw new UnsupportedError(`The row distribution "${customDistribution}"`);
}

function partitionsOf(run: TransformationRun, { partitioning }: StepNode): string[] | undefined {
  if (!partitioning) return undefined;
  const name = partitioning.schema;
  const schema = run.runtime.workspace.partitionSchema(name, run.definition, run.variables);
  if (!schema?.ids.length) throw new Error(`The partition schema "${name}" is missing or has no partitions.`);
  return schema.ids;
}

/** The variables that tell a copy of a step which one it is. */
export function stepVariables(node: StepNode, copy: number, count: number, partitionId = ''): Record<string, string> {
  const variables: Record<string, string> = {
    'Internal.Step.Name': node.name,
    'Internal.Step.CopyNr': String(copy),
    'Internal.Step.Unique.Number': String(copy),
    'Internal.Step.Unique.Count': String(count),
  };
  if (node.partitioning) {
    variables['Internal.Step.Partition.ID'] = partitionId;
    variables['Internal.Step.Partition.Number'] = String(copy).padStart(3, '0');
  }
  return variables;
}

export function copiesOf(run: TransformationRun, node: StepNode, definition: StepDefinition): StepCopy[] {
  refuseUnknownRouting(node);
  const partitions = partitionsOf(run, node);
  const count = partitions?.length ?? Number(run.variables.expand(node.copies));
  if (!Number.isInteger(count) || count < 1 || count > MAX_COPIES) {
    throw new Error(`The number of copies, "${node.copies}", is not a whole number from 1 to ${MAX_COPIES}.`);
  }
  return Array.from({ length: count }, (_, copy) => {
    const variables = run.variables.copy().setAll(stepVariables(node, copy, count, partitions?.[copy]));
    return new StepCopy(run, node, definition, copy, count, variables);
  });
}

/** Equal numbers of copies are joined one to one, unless rows change partition on the way; otherwise each to all. */
export function connect(writers: StepCopy[], readers: StepCopy[], capacity: number): void {
  const [from, to] = [writers[0].node.partitioning, readers[0].node.partitioning];
  const repartitions = from?.method !== to?.method || from?.schema !== to?.schema || from?.field !== to?.field;
  const pairs = writers.length === readers.length && !repartitions;
  for (const [i, writer] of writers.entries()) {
    const hops = (pairs ? [readers[i]] : readers).map((reader) => new Hop(writer, reader, capacity));
    for (const hop of hops) hop.to.inputHops.push(hop);
    writer.routes.push({ target: readers[0].name, hops, partitioning: repartitions ? to : undefined });
  }
}
