import { AlarmClock, Ban, Check, CircleDashed, Ellipsis, LoaderCircle, Minus, Pause, RotateCw, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Day } from '../../../src/service/server/protocol.js';
import './state.css';

export type State = Day['state'] | 'late' | 'paused';

/** A state is told by its shape as well as by its colour. */
const icons = {
  succeeded: Check,
  failed: X,
  running: LoaderCircle,
  retrying: RotateCw,
  waiting: Ellipsis,
  stopped: Ban,
  skipped: Minus,
  missing: CircleDashed,
  late: AlarmClock,
  paused: Pause,
  none: undefined,
};

export const isUnderway = (state: State): boolean => ['waiting', 'running', 'retrying'].includes(state);

/** Whether a date needs a run that is not on its way. */
export const isGap = ({ state }: Day): boolean => ['missing', 'failed', 'stopped'].includes(state);

/** A square of the grid. What it is in must say its state in words. */
export function StateMark({ state }: { state: State }): ReactNode {
  // The style sheet draws these two. An icon for each success would slow a large grid down.
  const Icon = state === 'missing' || state === 'succeeded' ? undefined : icons[state];
  return <span className={`mark ${state}`}>{Icon && <Icon />}</span>;
}

export function StateIcon({ state }: { state: State }): ReactNode {
  const Icon = icons[state];
  return Icon && <Icon className={`state-icon ${state}`} role="img" aria-hidden={false} aria-label={state} />;
}

export function StateBadge({ state }: { state: State }): ReactNode {
  const Icon = icons[state];
  return (
    <span className={`badge ${state}`}>
      {Icon && <Icon />}
      {state}
    </span>
  );
}
