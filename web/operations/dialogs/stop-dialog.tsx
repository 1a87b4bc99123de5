import type { ReactNode } from 'react';
import { Dialog } from '../../shared/dialog.js';
import { Problem } from '../common/pending.js';
import { useAction } from '../common/queries.js';
import type { Stoppable } from './dialog-context.js';

export function StopDialog({ name, path, onClose }: Stoppable & { onClose: () => void }): ReactNode {
  const stop = useAction(path);
  return (
    <Dialog title={`Stop ${name}?`} onClose={onClose}>
      <p>What it has committed stays, and the rest is rolled back. No further attempt follows.</p>
      <Problem error={stop.error} />
      <footer>
        <button onClick={onClose}>Let it run</button>
        <button className="primary" onClick={() => stop.mutate({}, { onSuccess: onClose })}>
          Stop
        </button>
      </footer>
    </Dialog>
  );
}
