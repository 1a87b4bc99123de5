import { FileCog, TriangleAlert, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { RefusedError } from '../shared/request.js';
import { useAction, useSession } from './common/queries.js';
import { Time } from './common/zone.js';

/** Says what is wrong with the server itself, on every page. */
export function ServerNotices({ error, answeredAt }: { error: Error | null; answeredAt: number }): ReactNode {
  const { problem, hasNewSettings } = useSession();
  if (error) {
    const isLoggedOut = error instanceof RefusedError && error.status === 401;
    return (
      <p className="banner bad" role="alert">
        <Unplug />
        <span>
          {isLoggedOut ? 'The server no longer takes your login.' : 'The server does not answer.'} This page shows the
          state at <Time at={answeredAt} />.
        </span>
      </p>
    );
  }
  return (
    <>
      {problem && (
        <p className="banner bad" role="alert">
          <TriangleAlert />
          The scheduler cannot work: {problem}
        </p>
      )}
      {hasNewSettings && <NewSettings />}
    </>
  );
}

function NewSettings(): ReactNode {
  const { isViewer } = useSession();
  const reload = useAction('/api/reload');
  return (
    <p className={reload.error ? 'banner bad' : 'banner'} role="status">
      <FileCog />
      <span>
        {reload.error
          ? `The tasks stay as they were. ${reload.error.message}`
          : 'samovar.yaml has changed. The server still uses the earlier version.'}
      </span>
      {!isViewer && <button onClick={() => reload.mutate({})}>Load it</button>}
    </p>
  );
}
