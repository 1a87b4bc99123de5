import type { Row } from '../../values/value.js';
import type { Identity } from './identity.js';
import type { Found } from './lookup.js';
import type { Decision, Task } from './task.js';
import type { WriteCounts } from './write-counts.js';
import type { Write } from './write.js';

/** Rows in hand, and what is known of each. */
export interface Work {
  task: Task;
  rows: readonly Row[];
  identities: Identity[];
  probes: Row[];
  /** Undefined where the row has not been looked up since its key was last written. */
  found: (Found | undefined)[];
}

/** Rows that are written or undone together. */
export interface Segment {
  start: number;
  decisions: Decision[];
  /**
   * For each row whose key comes again, the earlier rows that write that key, all by their place in `decisions`. The row
   * waits a round for each, and its decision is a guess until then.
   */
  repeats: Map<number, readonly number[]>;
  commits: boolean;
  /** Whether it ends at a row that cannot join it. */
  isCut: boolean;
}

export interface SegmentRules {
  /** It is counted on, so it is a copy. */
  written: WriteCounts;
  mayGuess: boolean;
  survivesFailures: boolean;
  fail(row: Row, error: unknown): void;
}

/** A key that comes more often gains nothing from them, and there is more to undo. */
const MAX_ROUNDS = 16;

function draws({ writes, values }: Decision, row: Row): boolean {
  for (const write of writes) if (write.drawsNumber(values ?? row)) return true;
  return false;
}

export const isPlain = (write: Write): boolean => write.table.facts?.isPlain ?? false;

const goesInRounds = (task: Task, mayGuess: boolean): boolean =>
  !!task.identify && (!task.lookup || (mayGuess && !!task.foresee));

/**
 * Decides rows from `start` for as long as they can go together.
 *
 * Commits that fall within a segment are merged into its last one, since only a failure could tell the difference.
 * That does not hold past a row that fails as it finishes or draws a number, so such a row ends the merging.
 */
export function planSegment(work: Work, start: number, end: number, rules: SegmentRules): Segment {
  const { task, rows, identities, found } = work;
  const maxRounds = goesInRounds(task, rules.mayGuess) ? MAX_ROUNDS : 1;
  const decisions: Decision[] = [];
  const repeats: Segment['repeats'] = new Map();
  const writers = new Map<Identity, number[]>();
  let committed = 0;
  let merges = true;
  let hasDrawn = false;

  function guess(at: number, earlier: number[]): Decision | undefined {
    if (earlier.length >= maxRounds) return undefined;
    const last = earlier[earlier.length - 1];
    const written = decisions[last].values ?? rows[start + last];
    const foreseen = task.lookup ? task.foresee?.(work.probes[at], written, decisions[last]) : null;
    return foreseen === undefined ? undefined : task.decide(rows[at], foreseen);
  }

  for (let at = start; at < end && identities[at] !== undefined; at++) {
    const identity = identities[at];
    const earlier = identity === null ? undefined : writers.get(identity);
    let decision: Decision | undefined;
    let isDelicate = false;
    try {
      decision = earlier ? guess(at, earlier) : task.decide(rows[at], found[at] ?? null);
    } catch (error) {
      if (!earlier) decision = { writes: [], finish: (row) => rules.fail(row, error) };
      isDelicate = true;
    }
    if (!decision || decision.keepsPlace || !decision.writes.every(isPlain)) break;
    hasDrawn ||= draws(decision, rows[at]);
    // What is undone and done again would burn its numbers, and rounds would draw them in another order.
    if (hasDrawn && (rules.survivesFailures || earlier || repeats.size)) break;
    if (isDelicate || hasDrawn) merges = false;
    if (committed && !merges) break;
    const place = decisions.push(decision) - 1;
    if (earlier) repeats.set(place, earlier);
    if (decision.writes.length && identity !== null) writers.set(identity, earlier ? [...earlier, place] : [place]);
    if (rules.written.add(decision)) committed = decisions.length;
    if (committed && !merges) break;
  }
  const isCut = start + decisions.length < end;
  if (committed) decisions.length = committed;
  for (const place of repeats.keys()) if (place >= decisions.length) repeats.delete(place);
  return { start, decisions, repeats, commits: committed > 0, isCut };
}
