import type { Row } from '../../values/value.js';
import type { Identity } from './identity.js';
import type { Decision, Task } from './task.js';
import type { Work } from './work.js';
import type { WriteCounts } from './write-counts.js';
import type { Write } from './write.js';

/** How many rows were done, and whether that ended before a row that could not join them. */
export interface Progress {
  done: number;
  isCut: boolean;
}

/** Rows that are written or undone together. */
export interface SubBatch {
  start: number;
  decisions: Decision[];
  /**
   * For each row whose key repeats, the earlier rows that write that key. All are indexes into `decisions`. The row
   * waits one round for each earlier row, and until then its decision is a prediction.
   */
  repeats: Map<number, readonly number[]>;
  commits: boolean;
  /** Whether a row may fail when it is finished. */
  mayFail: boolean;
  /** Whether it ends early, before a row that could not be part of it. */
  isCut: boolean;
  /** Whether it ends early only because some writes must keep their order. */
  needsOrder: boolean;
}

interface SubBatchRules {
  /** A copy of the counts, since planning adds to them. */
  written: WriteCounts;
  mayPredict: boolean;
  survivesFailures: boolean;
  fail(row: Row, error: unknown): void;
}

/** More rounds would save no time, and there would be more to undo after a failure. */
const MAX_ROUNDS = 16;

function usesCounter({ writes, values }: Decision, row: Row): boolean {
  for (const write of writes) if (write.usesCounter(values ?? row)) return true;
  return false;
}

const isPlain = (write: Write): boolean => write.table.facts?.isPlain ?? false;

const goesInRounds = (task: Task, mayPredict: boolean): boolean =>
  !!task.identify && (!task.lookup || (mayPredict && !!task.predict));

/**
 * Decides rows from `start` for as long as they can be written together.
 *
 * The commits that are due within a sub-batch are merged into its last one, since only a failure could show the
 * difference. Merging stops at a row that may fail when it finishes, or that uses a counter.
 */
export function planSubBatch(work: Work, start: number, end: number, rules: SubBatchRules): SubBatch {
  const { task, rows, identities, found } = work;
  const maxRounds = goesInRounds(task, rules.mayPredict) ? MAX_ROUNDS : 1;
  const decisions: Decision[] = [];
  const repeats: SubBatch['repeats'] = new Map();
  const writers = new Map<Identity, number[]>();
  let committed = 0;
  let mayFail = false;
  let hasUsedCounter = false;
  let needsOrder = false;

  function predictDecision(at: number, earlier: number[]): Decision | undefined {
    if (earlier.length >= maxRounds) return undefined;
    const last = earlier[earlier.length - 1];
    const written = decisions[last].values ?? rows[start + last];
    const predicted = task.lookup ? task.predict?.(work.probes[at], written, decisions[last]) : null;
    return predicted === undefined ? undefined : task.decide(rows[at], predicted);
  }

  for (let at = start; at < end && identities[at] !== undefined; at++) {
    const identity = identities[at];
    const earlier = identity === null ? undefined : writers.get(identity);
    let decision: Decision | undefined;
    try {
      decision = earlier ? predictDecision(at, earlier) : task.decide(rows[at], found[at] ?? null);
    } catch (error) {
      if (!earlier) decision = { writes: [], finish: (row) => rules.fail(row, error) };
      mayFail = true;
    }
    if (!decision) break;
    hasUsedCounter ||= usesCounter(decision, rows[at]);
    // Undoing and repeating a write would waste the counter's numbers.
    needsOrder = !!decision.keepsOrder || !decision.writes.every(isPlain) || (hasUsedCounter && rules.survivesFailures);
    // Rounds would take the counter's numbers in another order.
    if (needsOrder || (hasUsedCounter && (earlier || repeats.size))) break;
    const merges = !mayFail && !hasUsedCounter;
    if (committed && !merges) break;
    const place = decisions.push(decision) - 1;
    if (earlier) repeats.set(place, earlier);
    if (decision.writes.length && identity !== null) writers.set(identity, earlier ? [...earlier, place] : [place]);
    if (rules.written.add(decision)) committed = decisions.length;
    if (committed && !merges) break;
  }
  const isCut = start + decisions.length < end;
  needsOrder ||= isCut && hasUsedCounter && committed > 0;
  if (committed) decisions.length = committed;
  for (const place of repeats.keys()) if (place >= decisions.length) repeats.delete(place);
  return { start, decisions, repeats, commits: committed > 0, mayFail, isCut, needsOrder };
}
