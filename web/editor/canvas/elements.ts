// Turns the file into the nodes and edges of React Flow. Those that have not changed stay the same objects.
import { replaceEqualDeep } from '@tanstack/react-query';
import type { Dimensions } from '@xyflow/react';
import { useRef } from 'react';
import { worstOf } from '../finding.js';
import type { PartId, Place } from '../protocol.js';
import { useAnalysis } from '../state/analysis.js';
import { useRun } from '../state/queries.js';
import { useEditor, useFile } from '../state/store.js';
import type { HopEdge } from './hop.js';
import { TILE } from './placing.js';
import type { NoteNode, TileNode } from './shapes.js';

export type CanvasNode = TileNode | NoteNode;

const TILE_SIZE = { width: TILE, height: TILE };

function useStable<T>(value: T): T {
  const last = useRef(value);
  last.current = replaceEqualDeep(last.current, value);
  return last.current;
}

/** `dragged` has the places of what is being dragged, and `sizes` what the notes have been measured at. */
export function useNodes(dragged: Record<PartId, Place>, sizes: Record<PartId, Dimensions | undefined>): CanvasNode[] {
  const { nodes, notes } = useFile();
  const selection = useEditor(({ selection }) => selection);
  const { findings } = useAnalysis();
  const progress = useRun().data?.nodes ?? {};
  const common = ({ id, x, y }: Place & { id: PartId }): Pick<CanvasNode, 'id' | 'position' | 'selected'> => ({
    id,
    position: dragged[id] ?? { x, y },
    selected: selection.includes(id),
  });

  const noteNodes = notes.map((note): NoteNode => ({
    ...common(note),
    type: 'note',
    data: { note },
    measured: sizes[note.id],
    zIndex: -1,
    ariaLabel: `Note: ${note.text.slice(0, 80)}`,
  }));
  const tiles = nodes.map((node): TileNode => ({
    ...common(node),
    ...TILE_SIZE,
    type: 'tile',
    data: {
      node,
      severity: worstOf(findings.filter(({ part }) => part === node.id)),
      progress: Object.hasOwn(progress, node.name) ? progress[node.name] : undefined,
    },
    measured: TILE_SIZE,
    ariaLabel: node.name,
  }));
  return useStable([...tiles, ...noteNodes]);
}

/** `dropTarget` is the hop that a dragged step is over. */
export function useEdges(dropTarget: PartId | undefined): HopEdge[] {
  const { nodes, hops } = useFile();
  const selection = useEditor(({ selection }) => selection);
  const names = new Map(nodes.map(({ id, name }) => [id, name]));
  return useStable(
    hops.map((hop): HopEdge => ({
      id: hop.id,
      type: 'hop',
      source: hop.from,
      target: hop.to,
      selected: selection.includes(hop.id) || hop.id === dropTarget,
      data: { hop, hasReverse: hops.some(({ from, to }) => from === hop.to && to === hop.from) },
      ariaLabel: `Hop from ${names.get(hop.from)} to ${names.get(hop.to)}: ${hop.isEnabled ? hop.label : 'Disabled'}`,
    })),
  );
}
