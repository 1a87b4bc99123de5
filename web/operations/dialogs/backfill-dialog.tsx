import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import type { BackfillPlan, BackfillRequest } from '../../../src/service/server/protocol.js';
import { Dialog } from '../../shared/dialog.js';
import { post } from '../../shared/request.js';
import { Problem } from '../common/pending.js';
import { plural } from '../common/words.js';
import type { DateRange } from './dialog-context.js';
import { OrderForm } from './order-form.js';

const choices = [
  ['reruns', 'Also run the dates that have succeeded'],
  ['hasEveryDate', 'Also run the dates that its schedule leaves out'],
  ['keepsGoing', 'Go on to later dates after a failure'],
  ['isAlone', 'Run no task that comes before or after it'],
] as const;

const LISTED_DATES = 8;

const defaults = { parallel: 1, reruns: false, hasEveryDate: false, keepsGoing: false, isAlone: false };

export function BackfillDialog({ range, onClose }: { range: DateRange; onClose: () => void }): ReactNode {
  const [request, setRequest] = useState<BackfillRequest>({ ...range, ...defaults });
  const change = (changes: Partial<BackfillRequest>): void => setRequest({ ...request, ...changes });
  const { data: plan, error } = useQuery({
    queryKey: ['plan', request],
    queryFn: ({ signal }) => post<BackfillPlan>('/api/backfills/plan', request, signal),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <Dialog title={`Fill dates of ${range.task}`} onClose={onClose}>
      <OrderForm
        path="/api/backfills"
        body={request}
        verb={plan?.days ? `Run ${plural(plan.days, 'date')}` : 'Run'}
        isReady={Boolean(plan?.days)}
        onDone={onClose}
        onClose={onClose}
      >
        <div className="field-row">
          <label className="field">
            First date
            <input
              type="date"
              required
              value={request.from}
              onChange={(event) => change({ from: event.target.value })}
            />
          </label>
          <label className="field">
            Last date
            <input type="date" required value={request.to} onChange={(event) => change({ to: event.target.value })} />
          </label>
          <label className="field">
            Dates at once
            <select value={request.parallel} onChange={(event) => change({ parallel: Number(event.target.value) })}>
              {[1, 2, 4, 8].map((number) => (
                <option key={number}>{number}</option>
              ))}
            </select>
          </label>
        </div>
        {choices.map(([key, label]) => (
          <label key={key} className="choice">
            <input
              type="checkbox"
              checked={request[key]}
              onChange={(event) => change({ [key]: event.target.checked })}
            />
            {label}
          </label>
        ))}
        <Problem error={error} />
        {plan && <Plan plan={plan} />}
      </OrderForm>
    </Dialog>
  );
}

function Plan({ plan: { tasks, notes } }: { plan: BackfillPlan }): ReactNode {
  return (
    <div className="plan" role="status">
      {tasks.length ? 'This will run, date by date:' : 'There is nothing to run for these dates.'}
      <ul>
        {tasks.map(({ name, dates }) => (
          <li key={name}>
            <strong>{name}</strong> for {plural(dates.length, 'date')}
            {dates.length <= LISTED_DATES && <span className="muted">: {dates.join(', ')}</span>}
          </li>
        ))}
      </ul>
      {notes.length > 0 && <span className="muted">Left out: {notes.join(' ')}</span>}
    </div>
  );
}
