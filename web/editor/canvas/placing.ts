import type { ReactFlowInstance } from '@xyflow/react';
import type { Diagram, HopView, NodeView, PartId, Place } from '../protocol.js';

/** The side of a step's tile. Its place is its top left corner, as in Spoon. */
export const TILE = 40;
export const GRID = 16;
const ACROSS = 144;
const DOWN = 96;
/** How near to a hop a step must be dropped to go on it. */
const REACH = 14;

export const snapped = ({ x, y }: Place): Place => ({
  x: Math.max(0, Math.round(x / GRID) * GRID),
  y: Math.max(0, Math.round(y / GRID) * GRID),
});

/** The place of the tile whose middle is under the pointer. */
export function placeUnder(
  flow: ReactFlowInstance,
  { clientX, clientY }: Pick<MouseEvent, 'clientX' | 'clientY'>,
): Place {
  const { x, y } = flow.screenToFlowPosition({ x: clientX, y: clientY });
  return snapped({ x: x - TILE / 2, y: y - TILE / 2 });
}

function firstFree({ nodes, notes }: Diagram, start: Place): Place {
  const isTaken = ({ x, y }: Place): boolean =>
    [...nodes, ...notes].some((each) => Math.abs(each.x - x) < ACROSS - TILE && Math.abs(each.y - y) < DOWN - GRID);
  const place = { ...start };
  while (isTaken(place)) place.y += DOWN;
  return place;
}

/** A place with nothing on it, from the top left of what is in view. */
export function freePlace(diagram: Diagram, flow: ReactFlowInstance): Place {
  const { x, y, zoom } = flow.getViewport();
  return firstFree(diagram, snapped({ x: (80 - x) / zoom, y: (80 - y) / zoom }));
}

function endsOf({ nodes }: Diagram, { from, to }: HopView): NodeView[] {
  return [from, to].map((id) => nodes.find((node) => node.id === id) as NodeView);
}

/** Where a step goes that is put after another, or on a hop. */
export function placeAt(diagram: Diagram, part: PartId): Place | undefined {
  const node = diagram.nodes.find(({ id }) => id === part);
  if (node) return firstFree(diagram, { x: node.x + ACROSS, y: node.y });
  const hop = diagram.hops.find(({ id }) => id === part);
  if (!hop) return undefined;
  const [from, to] = endsOf(diagram, hop);
  return firstFree(diagram, { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 });
}

/** The hop that a step without hops would go on, if it were dropped alone at its place. */
export function hopUnder(diagram: Diagram, places: Record<PartId, Place>): PartId | undefined {
  if (Object.keys(places).length !== 1) return undefined;
  const [[id, place]] = Object.entries(places);
  if (!id.startsWith('node') || diagram.hops.some(({ from, to }) => from === id || to === id)) return undefined;
  return diagram.hops.find((hop) => {
    const [from, to] = endsOf(diagram, hop);
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const share = ((place.x - from.x) * dx + (place.y - from.y) * dy) / (dx * dx + dy * dy);
    return (
      share > 0.1 && share < 0.9 && Math.hypot(from.x + share * dx - place.x, from.y + share * dy - place.y) < REACH
    );
  })?.id;
}
