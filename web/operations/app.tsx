import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Route, Switch } from 'wouter';
import { sessionQuery, SessionContext } from './common/queries.js';
import { Pending } from './common/pending.js';
import { ZoneProvider } from './common/zone.js';
import { DialogProvider } from './dialogs/dialog-provider.js';
import { FilesPage } from './files/files-page.js';
import { HistoryPage } from './history/history-page.js';
import { OverviewPage } from './overview/overview-page.js';
import { RunPage } from './run/run-page.js';
import { ServerNotices } from './server-notices.js';
import { TaskPage } from './task/task-page.js';
import { TopBar } from './top-bar.js';

export function App(): ReactNode {
  const { data: session, error, dataUpdatedAt } = useQuery(sessionQuery);
  if (!session) {
    return (
      <main>
        <Pending error={error} />
      </main>
    );
  }
  return (
    <SessionContext value={{ ...session, isOffline: error !== null }}>
      <ZoneProvider serverZone={session.zone}>
        <DialogProvider>
          <header className="top">
            <TopBar />
            <ServerNotices error={error} answeredAt={dataUpdatedAt} />
          </header>
          <main className={error ? 'stale' : undefined}>
            <Switch>
              <Route path="/task" component={TaskPage} />
              <Route path="/runs" component={HistoryPage} />
              <Route path="/runs/:id">{({ id }) => <RunPage key={id} id={id} />}</Route>
              <Route path="/files" component={FilesPage} />
              <Route component={OverviewPage} />
            </Switch>
          </main>
        </DialogProvider>
      </ZoneProvider>
    </SessionContext>
  );
}
