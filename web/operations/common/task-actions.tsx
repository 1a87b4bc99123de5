import { CalendarPlus, CirclePause, CirclePlay, Play, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { TaskRow } from '../../../src/service/server/protocol.js';
import { useDialogs } from '../dialogs/dialog-context.js';
import { IconButton } from './icon-button.js';
import { Problem } from './pending.js';
import { useAction, useSession } from './queries.js';
import { isGap } from './state.js';

/** The range from the first to the last date that is missing or has failed. Without one, it is yesterday. */
function rangeToFill({ days }: TaskRow): { from: string; to: string } {
  const gaps = days.filter(isGap);
  const dates = (gaps.length ? gaps : days.slice(-2, -1)).map(({ date }) => date);
  return { from: dates[0], to: dates[dates.length - 1] };
}

/** Starts, fills and pauses a task of samovar.yaml. */
export function TaskActions({ task, hasWords }: { task: TaskRow; hasWords?: boolean }): ReactNode {
  const { name, settings, paused } = task;
  const { isViewer } = useSession();
  const dialogs = useDialogs();
  const pause = useAction('/api/pause');
  if (isViewer || !settings) return undefined;

  const button = (Icon: LucideIcon, word: string, onClick: () => void): ReactNode =>
    hasWords ? (
      <button className={Icon === Play ? 'primary' : undefined} onClick={onClick}>
        <Icon />
        {word}
      </button>
    ) : (
      <IconButton icon={Icon} label={`${word} ${name}`} onClick={onClick} />
    );
  const canPause = paused !== undefined || settings.schedules.length > 0 || settings.after.length > 0;
  const togglePause = (): void => pause.mutate({ task: name, isPaused: !paused });
  return (
    <div className="actions">
      {canPause && button(paused ? CirclePlay : CirclePause, paused ? 'Resume' : 'Pause', togglePause)}
      {button(CalendarPlus, 'Fill', () => dialogs.fill({ task: name, ...rangeToFill(task) }))}
      {button(Play, 'Start', () => dialogs.start({ task: name }))}
      <Problem error={pause.error} />
    </div>
  );
}
