import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useParameters, type Parameters } from '../common/navigation.js';
import { apiQuery } from '../common/queries.js';
import { SearchBox } from '../common/search-box.js';

const statuses = ['failed', 'succeeded', 'running', 'waiting', 'stopped', 'skipped'];

export function RunFilters({ hasTask }: { hasTask: boolean }): ReactNode {
  const [parameters, change] = useParameters();
  const { data: tasks = [] } = useQuery({ ...apiQuery<string[]>('tasks'), enabled: hasTask });
  const filter = (changes: Parameters): void => change({ ...changes, offset: undefined });

  const choice = (key: string, label: string, all: string, options: string[]): ReactNode => (
    <select
      aria-label={label}
      value={parameters[key] ?? ''}
      onChange={(event) => filter({ [key]: event.target.value })}
    >
      <option value="">{all}</option>
      {options.map((option) => (
        <option key={option}>{option}</option>
      ))}
    </select>
  );
  // While its year is typed, a date passes through values that are not valid.
  const date = (key: string, label: string): ReactNode => (
    <input
      type="date"
      aria-label={label}
      min="1970-01-01"
      max="2999-12-31"
      defaultValue={parameters[key]}
      onChange={({ target }) => filter({ [key]: target.validity.valid ? target.value : undefined })}
    />
  );
  return (
    <div className="filters">
      <SearchBox label="Search runs" value={parameters.words ?? ''} onSearch={(words) => filter({ words })} />
      {hasTask && choice('task', 'Task', 'All tasks', tasks)}
      {choice('status', 'Status', 'Any status', statuses)}
      <span className="date-range">
        <span className="muted">For</span> {date('from', 'First business date')} <span className="muted">to</span>{' '}
        {date('to', 'Last business date')}
      </span>
    </div>
  );
}
