import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTitle } from '../common/navigation.js';
import { Pending } from '../common/pending.js';
import { overviewQuery } from '../common/queries.js';
import { Attention, headlineOf } from './attention.js';
import { BackfillList } from './backfill-list.js';
import { DayGrid } from './day-grid.js';
import './overview.css';

export function OverviewPage(): ReactNode {
  const { data: overview, error } = useQuery(overviewQuery());
  useTitle((overview && headlineOf(overview)) || 'Tasks');
  return (
    <>
      <h1 className="unseen">Tasks</h1>
      {overview ? (
        <>
          <Attention overview={overview} />
          <BackfillList backfills={overview.backfills} />
          <DayGrid present={overview} />
        </>
      ) : (
        <Pending error={error} />
      )}
    </>
  );
}
