import { useEffect, useMemo, useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import { BackfillDialog } from './backfill-dialog.js';
import { DialogContext, type Dialogs } from './dialog-context.js';
import { StartDialog } from './start-dialog.js';
import { StopDialog } from './stop-dialog.js';
import './dialogs.css';

export function DialogProvider({ children }: { children: ReactNode }): ReactNode {
  const [dialog, setDialog] = useState<ReactNode>();
  const [location] = useLocation();
  useEffect(() => setDialog(undefined), [location]);
  const dialogs = useMemo((): Dialogs => {
    const onClose = (): void => setDialog(undefined);
    return {
      start: (target) => setDialog(<StartDialog target={target} onClose={onClose} />),
      fill: (range) => setDialog(<BackfillDialog range={range} onClose={onClose} />),
      stop: (stoppable) => setDialog(<StopDialog {...stoppable} onClose={onClose} />),
    };
  }, []);
  return (
    <DialogContext value={dialogs}>
      {children}
      {dialog}
    </DialogContext>
  );
}
