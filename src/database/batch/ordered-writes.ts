import type { Row } from '../../values/value.js';
import type { Database } from '../database.js';
import { Pipeliner } from '../pipeline.js';
import type { Identity } from './identity.js';
import type { Progress } from './sub-batch.js';
import type { Decision } from './task.js';
import type { Work } from './work.js';
import type { WriteCounts } from './write-counts.js';

interface OrderedRules {
  batchRows: number;
  commitSize: number;
  survivesFailures: boolean;
  /** The counts since the last commit, which `finish` adds to. */
  written: WriteCounts;
  /** Takes a row whose writes are done. It gives a promise if it commits. */
  finish(work: Work, at: number, decision: Decision): Promise<void> | undefined;
  fail(work: Work, at: number, error: unknown): void;
}

/**
 * Sends each row's own statements in the order of the rows, many in one round trip. Nothing is ever undone and done
 * again, so triggers, counters and constraints see just what they would row by row.
 */
export class OrderedWrites {
  readonly #pipeliner: Pipeliner;

  constructor(
    private readonly database: Database,
    private readonly rules: OrderedRules,
  ) {
    this.#pipeliner = new Pipeliner(database, rules.batchRows, rules.survivesFailures);
  }

  /** Does some rows from `start`, which must have been looked up. It does none if the first must be done alone. */
  async perform(work: Work, start: number, end: number): Promise<Progress> {
    const { database, rules } = this;
    if (!database.session.pipeline) return { done: 0, isCut: true };
    const { decisions, isCut } = this.#plan(work, start, end);
    const writers = decisions.flatMap(({ writes }, place) => (writes.length ? place : []));
    const valuesAt = (place: number): Row => decisions[place].values ?? work.rows[start + place];
    if (writers.length > 1 && rules.commitSize > 1) await database.begin();
    for (const write of work.task.writes) {
      if (write.assignKeys)
        await write.assignKeys(writers.filter((place) => decisions[place].writes.includes(write)).map(valuesAt));
    }

    let done = 0;
    const finishNext = (): Promise<void> | undefined => rules.finish(work, start + done, decisions[done++]);
    function finishBefore(place: number): void {
      // These rows write nothing, so no commit is due after them.
      while (done < place) void finishNext();
    }
    const sent = await this.#pipeliner.perform(
      {
        statements: (i) => decisions[writers[i]].writes.map((write) => write.statement(valuesAt(writers[i]))),
        finish(i, results) {
          finishBefore(writers[i]);
          decisions[done].writes.forEach((write, k) => write.takeResult?.(valuesAt(done), results[k]));
          return finishNext();
        },
        fail(i, error) {
          finishBefore(writers[i]);
          rules.fail(work, start + done++, error);
        },
      },
      0,
      writers.length,
    );
    finishBefore(writers[sent] ?? decisions.length);
    return { done, isCut };
  }

  /** Decides rows up to the next commit, or until one may depend on what an earlier one writes. */
  #plan(
    { task, rows, identities, found }: Work,
    start: number,
    end: number,
  ): { decisions: Decision[]; isCut: boolean } {
    const { database, rules } = this;
    const commitsItself = rules.commitSize === 1 && (!database.inTransaction || database.isShared);
    // A row's writes must be committed together, and if one fails, those before it must stay.
    const maxWrites = commitsItself || rules.survivesFailures ? 1 : Infinity;
    const counts = rules.written.copy();
    const written = new Set<Identity>();
    const decisions: Decision[] = [];
    let room = this.#pipeliner.size;

    for (let at = start; at < end && room > 0; at++) {
      if (task.lookup && (identities[at] === undefined || written.has(identities[at])))
        return { decisions, isCut: true };
      let decision: Decision;
      try {
        decision = task.decide(rows[at], found[at] ?? null);
      } catch {
        // The row fails in the same way when it is done alone.
        return { decisions, isCut: true };
      }
      const { writes } = decision;
      if (writes.length > maxWrites) return { decisions, isCut: true };
      decisions.push(decision);
      if (!writes.length) continue;
      room--;
      if (task.lookup && identities[at] !== null) written.add(identities[at]);
      if (counts.add(decision) && !commitsItself) break;
    }
    return { decisions, isCut: false };
  }
}
