// How steps, entries and notes are drawn.
import { Handle, Position, type Node, type NodeProps } from '@xyflow/react';
import { CircleCheck, CircleX, LoaderCircle, Plus, Square } from 'lucide-react';
import type { CSSProperties, ReactNode } from 'react';
import { SEVERITY_ICONS } from '../finding.js';
import type { NodeProgress, NodeView, NoteView } from '../protocol.js';
import { TypeIcon } from './type-icon.js';

export type TileNode = Node<{ node: NodeView; severity?: 'error' | 'warning'; progress?: NodeProgress }, 'tile'>;
export type NoteNode = Node<{ note: NoteView }, 'note'>;

const STATE_ICONS = { running: LoaderCircle, succeeded: CircleCheck, failed: CircleX, stopped: Square };

export function Tile({ data: { node, severity, progress } }: NodeProps<TileNode>): ReactNode {
  const SeverityIcon = severity && SEVERITY_ICONS[severity];
  const StateIcon = progress && STATE_ICONS[progress.state];
  const rows = progress?.rows;
  return (
    <div className={`tile ${node.isDrawn ? '' : 'undrawn'}`} title={node.type.name}>
      <TypeIcon type={node.type} />
      <div className="caption">
        <span className="name">{node.name}</span>
        {rows && (
          <span className="rows" title={`${rows.read} read, ${rows.written} written, ${rows.rejected} rejected`}>
            {(rows.written || rows.read).toLocaleString()}{' '}
            {rows.rejected > 0 && <b>{rows.rejected.toLocaleString()} rejected</b>}
          </span>
        )}
      </div>
      {node.copies !== '1' && <span className="copies">×{node.copies}</span>}
      {SeverityIcon && <SeverityIcon className={`mark ${severity}`} role="img" aria-label={severity} />}
      {StateIcon && <StateIcon className={`mark state ${progress.state}`} role="img" aria-label={progress.state} />}
      <Handle type="target" position={Position.Left} isConnectableStart={false} />
      <Handle type="source" position={Position.Right} isConnectableEnd={false} title="Drag to connect, or click to add">
        <Plus />
      </Handle>
    </div>
  );
}

export function Note({ data: { note } }: NodeProps<NoteNode>): ReactNode {
  return (
    <div className="sticky" style={{ '--note': note.color || undefined } as CSSProperties}>
      {note.text || 'Note'}
    </div>
  );
}
