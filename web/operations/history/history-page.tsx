import type { ReactNode } from 'react';
import { useTitle } from '../common/navigation.js';
import { RunList } from './run-list.js';

export function HistoryPage(): ReactNode {
  useTitle('Runs');
  return (
    <>
      <h1 className="unseen">Runs</h1>
      <RunList />
    </>
  );
}
