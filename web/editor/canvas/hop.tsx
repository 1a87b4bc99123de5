import { BaseEdge, useInternalNode, type Edge, type EdgeProps } from '@xyflow/react';
import { Check, Copy, Lock, Search, Split, X, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { HopView } from '../protocol.js';
import { TILE } from './placing.js';

export type HopEdge = Edge<{ hop: HopView; hasReverse: boolean }, 'hop'>;

const BADGES: Partial<Record<HopView['kind'], LucideIcon>> = {
  copy: Copy,
  error: X,
  info: Search,
  target: Split,
  always: Lock,
  success: Check,
  failure: X,
};

/** A target's label tells its outcome, as in "Send true data to step". */
function looksOf({ kind, label }: HopView): HopView['kind'] {
  if (kind === 'target' && /\btrue\b/i.test(label)) return 'success';
  return kind === 'target' && /\bfalse\b/i.test(label) ? 'failure' : kind;
}

/** A straight line between the edges of two tiles, as in Spoon. */
export function Hop({ source, target, data }: EdgeProps<HopEdge>): ReactNode {
  const from = useInternalNode(source)?.internals.positionAbsolute;
  const to = useInternalNode(target)?.internals.positionAbsolute;
  if (!from || !to || !data) return null;
  const { hop, hasReverse } = data;
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  const inset = (TILE / 2 + 3) / Math.max(Math.abs(Math.cos(angle)), Math.abs(Math.sin(angle)));
  const end = Math.max(inset, length - inset);
  const degrees = (angle * 180) / Math.PI;
  const looks = looksOf(hop);
  const Badge = BADGES[looks];
  const line = (y: number): string => `M${inset} ${y}H${end - 6}`;

  return (
    <g
      className={`hop ${looks} ${hop.isEnabled ? '' : 'disabled'}`}
      transform={`translate(${from.x + TILE / 2} ${from.y + TILE / 2}) rotate(${degrees}) translate(0 ${hasReverse ? 9 : 0})`}
    >
      <title>{hop.label}</title>
      <BaseEdge path={hop.isParallel ? line(-1.5) + line(1.5) : line(0)} />
      <path className="head" d={`M${end} 0l-9 -4.5v9z`} />
      {Badge && (
        <g className="badge" transform={`translate(${length / 2} 0) rotate(${-degrees})`}>
          <circle r={8} />
          <Badge x={-5} y={-5} size={10} strokeWidth={3} />
        </g>
      )}
    </g>
  );
}
