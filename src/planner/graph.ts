import type { NodeDefinition } from '../document/definition.js';
import { reachableEntries } from '../document/job.js';
import { activeGraph, type StepNode, type TransformationHop } from '../document/transformation.js';
import type { Definition } from '../project/workspace.js';
import { FileError, UnsupportedError } from '../values/errors.js';

/** The steps or entries of a file that can run. */
export const activeNodes = (definition: Definition): NodeDefinition[] =>
  definition.kind === 'job' ? [...reachableEntries(definition).keys()] : activeGraph(definition).steps;

/** The names of the steps from which hops lead to a step. */
export const sourcesOf = (stepName: string, hops: readonly TransformationHop[]): string[] =>
  hops.filter(({ to }) => to === stepName).map(({ from }) => from);

export const targetsOf = (stepName: string, hops: readonly TransformationHop[]): string[] =>
  hops.filter(({ from }) => from === stepName).map(({ to }) => to);

/** Puts each step after those that feed it. */
export function inFlowOrder<Item extends { node: NodeDefinition }>(
  items: readonly Item[],
  hops: readonly TransformationHop[],
): Item[] {
  const unvisited = new Map(items.map((item) => [item.node.name, item]));
  const ordered: Item[] = [];
  function visit(name: string): void {
    const item = unvisited.get(name);
    if (!item) return;
    unvisited.delete(name);
    sourcesOf(name, hops).forEach(visit);
    ordered.push(item);
  }
  for (const { node } of items) visit(node.name);
  return ordered;
}

/** A file that runs once for each row is searched for loops only the first time. */
const withoutLoops = new WeakSet<readonly TransformationHop[]>();

export function refuseLoops(hops: readonly TransformationHop[], file: string): void {
  if (withoutLoops.has(hops)) return;
  // A hop that starts where none ends, or ends where none starts, is in no loop. Those are removed until none is left.
  let rest = hops;
  for (let before = Infinity; rest.length < before;) {
    before = rest.length;
    const sources = new Set(rest.map(({ from }) => from));
    const targets = new Set(rest.map(({ to }) => to));
    rest = rest.filter(({ from, to }) => targets.has(from) && sources.has(to));
  }
  if (rest.length) throw new FileError({ file, line: rest[0].line, step: rest[0].from }, 'The hops form a loop.');
  withoutLoops.add(hops);
}

export function refuseUnknownRouting({ partitioning, customDistribution }: StepNode): void {
  const method = partitioning?.method ?? 'Mirror';
  if (method !== 'ModPartitioner' && method !== 'Mirror')
    throw new UnsupportedError(`The partitioning method "${method}"`);
  if (customDistribution) throw new UnsupportedError(`The row distribution "${customDistribution}"`);
}
