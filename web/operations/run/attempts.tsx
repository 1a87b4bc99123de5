import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { RunDetails } from '../../../src/service/server/protocol.js';
import { runPath } from '../common/navigation.js';
import { isUnderway, StateIcon } from '../common/state.js';
import { Time } from '../common/zone.js';

/** Says which attempt is shown, and whether another will come. */
export function Attempts({ run }: { run: RunDetails }): ReactNode {
  const { id, attempt, attempts, attemptsAllowed = 0 } = run;
  const isSingle = attempts.length === 1 && attempt === 1;
  if (isSingle && (attemptsAllowed < 2 || run.state === 'succeeded')) return undefined;
  return (
    <nav className="attempts" aria-label="Attempts">
      {attempts.map((each) => (
        <Link key={each.id} href={runPath(each.id)} aria-current={each.id === id ? 'page' : undefined}>
          <StateIcon state={each.state === 'retrying' ? 'failed' : each.state} /> Attempt {each.attempt}
        </Link>
      ))}
      <span role="status">
        This is attempt {attempt}
        {attemptsAllowed > 0 && ` of at most ${attemptsAllowed}`}. <Sequel run={run} />
      </span>
    </nav>
  );
}

function Sequel({ run: { id, attempts, attemptsAllowed = 0 } }: { run: RunDetails }): ReactNode {
  const last = attempts[attempts.length - 1];
  if (last.retryAt) {
    return (
      <>
        Attempt {last.attempt + 1} starts at <Time at={last.retryAt} isBrief />.
      </>
    );
  }
  if (isUnderway(last.state)) {
    if (last.id !== id) return `Attempt ${last.attempt} is ${last.state}.`;
    return last.attempt < attemptsAllowed ? 'If it fails, another follows.' : 'It is the last.';
  }
  if (last.state === 'succeeded') return last.id === id ? 'It succeeded.' : `Attempt ${last.attempt} succeeded.`;
  return `No further attempt will come${last.stoppedBy && `, since ${last.stoppedBy} stopped the run`}.`;
}
