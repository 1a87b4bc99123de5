import { graphlib, layout } from '@dagrejs/dagre';
import type { Diagram, PartId, Place } from '../protocol.js';
import { snapped } from './placing.js';

const MARGIN = 48;
const LINE_HEIGHT = 17;

/** Lays the steps or entries out from left to right. The notes stay where they are, so it starts below any that it would cover. */
export function tidyPlaces({ nodes, hops, notes }: Diagram): Record<PartId, Place> {
  const graph = new graphlib.Graph().setGraph({ rankdir: 'LR', nodesep: 32, ranksep: 48 });
  for (const { id } of nodes) graph.setNode(id, { width: 96, height: 64 });
  for (const { from, to } of hops) graph.setEdge(from, to, {});
  layout(graph);

  const { height = 0 } = graph.graph() as { height?: number };
  let top = MARGIN;
  for (const { y, text } of notes.toSorted((a, b) => a.y - b.y))
    if (y < top + height) top = Math.max(top, y + text.split('\n').length * LINE_HEIGHT + MARGIN);
  return Object.fromEntries(
    nodes.map(({ id }) => {
      const { x, y } = graph.node(id) as Place;
      return [id, snapped({ x: x + MARGIN, y: y + top })];
    }),
  );
}
