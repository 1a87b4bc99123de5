import {
  Background,
  ConnectionLineType,
  Controls,
  ReactFlow,
  SelectionMode,
  useReactFlow,
  type CoordinateExtent,
  type SnapGrid,
  type Dimensions,
  type OnConnectEnd,
  type OnNodesChange,
  type SelectionChange,
  type Viewport,
} from '@xyflow/react';
import '@xyflow/react/style.css';
import { useCallback, useEffect, useRef, useState, type MouseEvent, type ReactNode, type RefObject } from 'react';
import type { Commands } from '../commands.js';
import { focusForm } from '../focus.js';
import type { Diagram, PartId, Place } from '../protocol.js';
import { useAnalysis } from '../state/analysis.js';
import { edit, openFile } from '../state/session.js';
import { select, selectedNode, setState, showDialog, state, useEditor, useFile } from '../state/store.js';
import { useEdges, useNodes, type CanvasNode } from './elements.js';
import { Hop } from './hop.js';
import { GRID, hopUnder, placeUnder, TILE } from './placing.js';
import { Note, Tile } from './shapes.js';
import './canvas.css';

const NODE_TYPES = { tile: Tile, note: Note };
const EDGE_TYPES = { hop: Hop };
const SNAP: SnapGrid = [GRID, GRID];
/** Spoon's canvas has nothing left of its origin, or above it. */
const EXTENT: CoordinateExtent = [
  [0, 0],
  [Infinity, Infinity],
];
const MARGIN = 72;
/** Below this, names cannot be read, so a large file opens on its top left corner. */
const LEAST_FIRST_ZOOM = 0.7;

function firstViewport({ nodes, notes }: Diagram, { width, height }: DOMRect): Viewport {
  const places = [...nodes, ...notes];
  if (!places.length) return { x: 0, y: 0, zoom: 1 };
  const [xs, ys] = [places.map(({ x }) => x), places.map(({ y }) => y)];
  const fit = (room: number, values: number[]): number =>
    (room - 2 * MARGIN) / (Math.max(...values) - Math.min(...values) + TILE);
  const zoom = Math.max(LEAST_FIRST_ZOOM, Math.min(1, fit(width, xs), fit(height, ys)));
  return { x: MARGIN - Math.min(...xs) * zoom, y: MARGIN * 0.7 - Math.min(...ys) * zoom, zoom };
}

export function Canvas({ commands, children }: { commands: Commands; children: ReactNode }): ReactNode {
  const file = useFile();
  const [viewport, setViewport] = useState<Viewport>();
  const measure = useCallback((area: HTMLElement | null) => {
    if (area) setViewport(firstViewport(state().file as Diagram, area.getBoundingClientRect()));
  }, []);
  return (
    <section ref={measure} className="canvas" aria-label="Canvas" tabIndex={-1}>
      {viewport && <Flow viewport={viewport} />}
      {!file.nodes.length && (
        <p className="hint">
          <button className="primary" onClick={commands.add.run}>
            {commands.add.label}
          </button>
          or press A, or double-click where it should go.
        </p>
      )}
      {children}
    </section>
  );
}

function applySelection(changes: SelectionChange[]): void {
  if (!changes.length) return;
  const kept = state().selection.filter(
    (id) => !id.startsWith('connection') && !changes.some((each) => each.id === id),
  );
  select(...kept, ...changes.flatMap(({ id, selected }) => (selected ? id : [])));
}

/** Shows the move at once, so that nothing jumps back while the server answers. */
function move(places: Record<PartId, Place>, hop?: PartId): void {
  const moved = <Part extends { id: PartId }>(part: Part): Part => ({ ...part, ...places[part.id] });
  setState(({ file }) => ({ file: file && { ...file, nodes: file.nodes.map(moved), notes: file.notes.map(moved) } }));
  void edit({ action: 'move', places, hop });
}

/** Brings the selected step into view, when it was chosen from a list or has just been added. */
function useSelectionInView(area: RefObject<HTMLDivElement | null>): void {
  const flow = useReactFlow();
  const id = useEditor((now) => selectedNode(now)?.id);
  useEffect(() => {
    const node = selectedNode(state());
    const box = area.current?.getBoundingClientRect();
    if (!node || !box) return;
    const { x, y } = flow.flowToScreenPosition(node);
    const beyond = (at: number, low: number, high: number): number => {
      if (at < low) return low + 2 * MARGIN - at;
      return at > high - TILE ? high - 2 * MARGIN - at : 0;
    };
    const view = flow.getViewport();
    const [dx, dy] = [beyond(x, box.left, box.right), beyond(y, box.top, box.bottom)];
    if (dx || dy) void flow.setViewport({ ...view, x: view.x + dx, y: view.y + dy });
  }, [id, area, flow]);
}

function Flow({ viewport }: { viewport: Viewport }): ReactNode {
  const file = useFile();
  const flow = useReactFlow();
  const { children } = useAnalysis();
  const area = useRef<HTMLDivElement>(null);
  const [dragged, setDragged] = useState<Record<PartId, Place>>({});
  const [sizes, setSizes] = useState<Record<PartId, Dimensions | undefined>>({});
  /** The arrow keys move steps too, but do not drop them on hops. */
  const isDragging = useRef(false);
  useSelectionInView(area);

  const onNodesChange: OnNodesChange<CanvasNode> = (changes) => {
    applySelection(changes.getByType('select'));
    const measured = changes.getByType('dimensions').filter(({ id }) => id.startsWith('note'));
    if (measured.length)
      setSizes((old) => ({ ...old, ...Object.fromEntries(measured.map(({ id, dimensions }) => [id, dimensions])) }));
    const moves = changes.getByType('position');
    if (!moves.length) return;
    const places = Object.fromEntries(moves.map(({ id, position }) => [id, position as Place]));
    const { dragging = false } = moves[0];
    if (!dragging) move(places, isDragging.current ? hopUnder(file, places) : undefined);
    isDragging.current = dragging;
    setDragged(dragging ? places : {});
  };

  const onConnectEnd: OnConnectEnd = (event, { fromNode, toNode }) => {
    if (!fromNode) return;
    if (!toNode)
      showDialog('add', {
        place: placeUnder(flow, 'changedTouches' in event ? event.changedTouches[0] : event),
        at: fromNode.id,
      });
    else if (toNode !== fromNode) void edit({ action: 'connect', from: fromNode.id, to: toNode.id });
  };

  function onDoubleClick(event: MouseEvent): void {
    if ((event.target as Element).matches('.react-flow__pane')) showDialog('add', { place: placeUnder(flow, event) });
  }

  return (
    <ReactFlow
      ref={area}
      nodes={useNodes(dragged, sizes)}
      edges={useEdges(hopUnder(file, dragged))}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      defaultViewport={viewport}
      minZoom={0.1}
      nodeExtent={EXTENT}
      snapToGrid
      snapGrid={SNAP}
      panOnScroll
      selectionMode={SelectionMode.Partial}
      connectionLineType={ConnectionLineType.Straight}
      connectionRadius={TILE}
      connectOnClick={false}
      zoomOnDoubleClick={false}
      elevateNodesOnSelect={false}
      deleteKeyCode={null}
      onNodesChange={onNodesChange}
      onEdgesChange={(changes) => applySelection(changes.getByType('select'))}
      onConnectEnd={onConnectEnd}
      onPaneClick={() => select()}
      onDoubleClick={onDoubleClick}
      onNodeClick={({ target }) => (target as Element).closest('.source') && showDialog('add')}
      onNodeDoubleClick={(_, { id }) => (children[id] ? openFile(children[id]) : focusForm('.form'))}
      onEdgeDoubleClick={() => showDialog('add')}
    >
      <Background gap={GRID} />
      <Controls showInteractive={false} fitViewOptions={{ maxZoom: 1, padding: 0.15 }} />
    </ReactFlow>
  );
}
