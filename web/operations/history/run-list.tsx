import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunPage } from '../../../src/service/server/protocol.js';
import { IconButton } from '../common/icon-button.js';
import { useParameters } from '../common/navigation.js';
import { Pending } from '../common/pending.js';
import { apiQuery, POLL_MILLIS } from '../common/queries.js';
import { count } from '../common/words.js';
import { RunFilters } from './run-filters.js';
import { RunTable } from './run-table.js';
import './history.css';

const PAGE_SIZE = 50;
/** A search may read the whole history, so it is repeated less often. */
const SEARCH_POLL_MILLIS = 10_000;

/** The history of one task or of all, with its filters and pages. */
export function RunList({ ofTask }: { ofTask?: string }): ReactNode {
  const [{ words, task, status, from, to, offset: given }, change] = useParameters();
  const offset = Number(given) || 0;
  const { data: page, error } = useQuery({
    ...apiQuery<RunPage>('runs', { words, task: ofTask ?? task, status, from, to, offset, limit: PAGE_SIZE }),
    placeholderData: keepPreviousData,
    refetchInterval: words ? SEARCH_POLL_MILLIS : POLL_MILLIS,
  });
  const turn = (pages: number): void => change({ offset: String(Math.max(0, offset + pages * PAGE_SIZE) || '') });
  return (
    <section className="card" aria-label="History">
      <header>
        <h2>Runs</h2>
        <RunFilters hasTask={ofTask === undefined} />
      </header>
      {!page && <Pending error={error} />}
      {page &&
        (page.runs.length ? (
          <RunTable runs={page.runs} hasTask={ofTask === undefined} />
        ) : (
          <p className="empty" role="status">
            No run matches.
          </p>
        ))}
      {page && (page.hasMore || offset > 0) && (
        <footer>
          <div className="actions push">
            <IconButton icon={ChevronLeft} label="Newer runs" isDisabled={!offset} onClick={() => turn(-1)} />
            <span role="status">
              Runs {count(offset + 1)} to {count(offset + page.runs.length)}
            </span>
            <IconButton icon={ChevronRight} label="Older runs" isDisabled={!page.hasMore} onClick={() => turn(1)} />
          </div>
        </footer>
      )}
    </section>
  );
}
