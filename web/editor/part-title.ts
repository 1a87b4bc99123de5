import type { Diagram, PartId } from './protocol.js';

/** The name of a step or entry, or those at the ends of a hop. */
export function titleOf(diagram: Diagram, part: PartId): string | undefined {
  const hop = diagram.hops.find(({ id }) => id === part);
  if (hop) return `${titleOf(diagram, hop.from)} → ${titleOf(diagram, hop.to)}`;
  return diagram.nodes.find(({ id }) => id === part)?.name;
}
