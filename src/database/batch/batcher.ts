import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Row } from '../../values/value.js';
import type { Database } from '../database.js';
import { DatabaseError, isFatal } from '../errors.js';
import type { Identity } from './identity.js';
import type { Lookup } from './lookup.js';
import { OrderedWrites } from './ordered-writes.js';
import { planSubBatch, type Progress, type SubBatch } from './sub-batch.js';
import type { Decision, Task } from './task.js';
import { find, forget, inTurnOn, lookUp, newWork, noteLookup, type Work } from './work.js';
import { WriteCounts } from './write-counts.js';
import { writeAll, type Write } from './write.js';

interface BatcherRules {
  /** The most rows in a sub-batch. */
  batchRows: number;
  /** The number of writes to a table between two commits. */
  commitSize: number;
  /** Whether `fail` may return. */
  survivesFailures: boolean;
  /** Takes a row that failed, or throws. */
  fail(row: Row, error: unknown): void;
  committed?(): void;
  /** Called whenever some rows are done. */
  pause(): Promise<void>;
}

/** With fewer rows than this, single statements are faster than a batch. */
const MIN_SIZE = 8;
/**
 * The identity of all rows if any write may change any lookup. The rows between two writes are still looked up
 * together.
 */
const SHARED_IDENTITY = 0;

/**
 * Does a task for many rows at once, with the outcome of doing it row by row: the same tables, rows and counters, and
 * after a failure the same committed work.
 *
 * The rows are split into sub-batches. If a key repeats within one, its later rows are written in later rounds. A
 * sub-batch that fails is undone and tried again in smaller parts, until the row that fails is found. Rows whose
 * writes must keep their order go through `OrderedWrites`.
 */
export class Batcher {
  readonly #maxSize: number;
  readonly #ordered: OrderedWrites;
  #size: number;
  /** This is turned off once a prediction is wrong, as happens when a column rounds its values. */
  #mayPredict = true;
  #ahead: { rows: readonly Row[]; work: Promise<Work> } | undefined;
  readonly #written: WriteCounts;
  /** The keys that the current sub-batch has written, where later rows have been looked up already. */
  readonly #writtenKeys = new Set<Identity>();

  constructor(
    private readonly database: Database,
    private readonly rules: BatcherRules,
  ) {
    this.#size = this.#maxSize = rules.batchRows;
    this.#written = new WriteCounts(rules.commitSize);
    this.#ordered = new OrderedWrites(database, {
      ...rules,
      written: this.#written,
      finish: (work, at, decision) => (this.#finish(work, at, decision) ? this.commit() : undefined),
      fail(work, at, error) {
        noteLookup(work, at);
        rules.fail(work.rows[at], error);
      },
    });
  }

  async perform(task: Task, rows: readonly Row[]): Promise<void> {
    const ahead = this.#ahead?.rows === rows ? this.#ahead.work : undefined;
    const identities = await this.#identify(task, rows);
    const work = Object.assign((await ahead) ?? newWork(task, rows), { identities: identities ?? [] });
    for (let at = 0; at < rows.length;) {
      const isWorthwhile = identities && this.#size >= Math.min(MIN_SIZE, this.#maxSize) && at + 1 < rows.length;
      let done = 0;
      if (isWorthwhile) done = await this.#doSubBatch(work, at);
      else if (!task.lookup && this.#maxSize > 1) done = (await this.#ordered.perform(work, at, rows.length)).done;
      if (!done) {
        await this.#doRow(task, rows[at]);
        if (task.identify !== 'unrelated') forget(work, at + 1, new Set([work.identities[at]]));
        done = 1;
      }
      // After some rows with their own statements, a batch is tried again.
      if (!isWorthwhile && this.#size < MIN_SIZE) this.#size = Math.min(this.#size + done / 4, this.#maxSize);
      at += done;
      await this.rules.pause();
    }
  }

  /**
   * For a task that writes nothing, starts the lookup of the next batch while the current one is still being handled.
   */
  lookAhead(task: Task, rows: readonly Row[]): void {
    if (this.#size < this.#maxSize) return;
    const work = newWork(task, rows);
    const runInTurn = inTurnOn(this.database.share());
    // Waiting for the event loop lets the next query be sent before this result is decoded.
    const lookingUp = lookUp(work, 0, rows.length, async (query) => nextTurn(await runInTurn(query)));
    // If this fails, `perform` looks the rows up again and meets the error at the right row.
    this.#ahead = {
      rows,
      work: lookingUp.then(
        () => work,
        () => newWork(task, rows),
      ),
    };
  }

  async commit(): Promise<void> {
    await this.database.commit();
    this.rules.committed?.();
  }

  /** Gives undefined if the rows must be done one by one. */
  async #identify({ identify, lookup }: Task, rows: readonly Row[]): Promise<Identity[] | undefined> {
    if (this.#maxSize < 2 || rows.length < 2 || (lookup && !lookup.many)) return undefined;
    if (!identify) return lookup && new Array<Identity>(rows.length).fill(SHARED_IDENTITY);
    if (identify === 'unrelated') return new Array<Identity>(rows.length).fill(null);
    return inTurnOn(this.database)(() => identify(rows)).catch((error: unknown) => {
      if (isFatal(error)) throw error;
      return undefined;
    });
  }

  /** Does one row as Kettle does. Every faster way must give the same outcome as this. */
  async #doRow(task: Task, row: Row): Promise<void> {
    const { database, rules } = this;
    const guard = <T>(work: () => Promise<T>): Promise<T> => (rules.survivesFailures ? database.guarded(work) : work());
    let decision: Decision;
    try {
      const probe = task.probe?.(row) ?? row;
      let found = task.fromCache?.(probe);
      if (found === undefined) found = task.lookup ? await guard(() => (task.lookup as Lookup).one(probe)) : null;
      task.onLookup?.(probe, found);
      const { writes, values = row } = (decision = task.decide(row, found));
      if (writes.length > (rules.commitSize > 1 ? 0 : 1)) await database.begin();
      for (const write of writes) {
        await guard(async () => {
          await write.assignKeys?.([values]);
          await write.one(values);
        });
      }
    } catch (error) {
      return rules.fail(row, error);
    }
    decision.finish(row, decision.values ?? row);
    if (this.#written.add(decision)) await this.commit();
  }

  /** Gives the number of rows done, which is 0 if the first row must be done alone. */
  async #doSubBatch(work: Work, start: number): Promise<number> {
    const { task, rows } = work;
    const end = this.#size < this.#maxSize ? Math.min(rows.length, start + Math.floor(this.#size)) : rows.length;
    const mayLoseWork = this.database.inTransaction;
    let subBatch: SubBatch | undefined;
    let goesInOrder = false;
    try {
      await lookUp(work, start, end, inTurnOn(this.database));
      if (task.writes.length) {
        const rules = { ...this.rules, written: this.#written.copy(), mayPredict: this.#mayPredict };
        subBatch = planSubBatch(work, start, end, rules);
        goesInOrder = subBatch.needsOrder && subBatch.decisions.length < MIN_SIZE && !!task.identify;
        if (!goesInOrder) await this.#write(work, subBatch);
      }
    } catch (error) {
      const isDeadlock = error instanceof DatabaseError && error.kind === 'deadlock';
      if (isFatal(error) && (mayLoseWork || !isDeadlock)) throw error;
      if (isDeadlock) await this.database.rollback();
      this.#size = (subBatch?.decisions.length ?? end - start) / 4;
      work.found.length = 0;
      return 0;
    }

    let progress: Progress;
    if (!subBatch) progress = this.#finishLookups(work, start, end);
    else if (goesInOrder) progress = await this.#ordered.perform(work, start, end);
    else progress = await this.#finishAll(work, subBatch);
    const { done, isCut } = progress;
    forget(work, start + done, this.#writtenKeys);
    this.#writtenKeys.clear();
    // Matches may be large, so they are let go.
    work.found.fill(null, start, start + done);
    this.#size = Math.min(this.#nextSize(task, done, isCut), this.#maxSize);
    return done;
  }

  /** For a task that writes nothing, so that there is nothing to plan. */
  #finishLookups(work: Work, start: number, end: number): Progress {
    const { task, rows, found } = work;
    for (let at = start; at < end; at++) {
      let decision: Decision;
      noteLookup(work, at);
      try {
        decision = task.decide(rows[at], found[at] ?? null);
      } catch (error) {
        this.rules.fail(rows[at], error);
        continue;
      }
      decision.finish(rows[at], decision.values ?? rows[at]);
    }
    return { done: end - start, isCut: false };
  }

  async #finishAll(work: Work, { start, decisions, commits, isCut }: SubBatch): Promise<Progress> {
    const isLast = start + decisions.length >= work.found.length;
    decisions.forEach((decision, i) => this.#finish(work, start + i, decision, !isLast));
    if (commits) await this.commit();
    return { done: decisions.length, isCut };
  }

  /** Counts a written row and puts it out. It tells whether a commit is due. */
  #finish(work: Work, at: number, decision: Decision, notesKey = !!work.task.lookup): boolean {
    noteLookup(work, at);
    decision.finish(work.rows[at], decision.values ?? work.rows[at]);
    if (notesKey && decision.writes.length) this.#writtenKeys.add(work.identities[at]);
    return this.#written.add(decision);
  }

  #nextSize(task: Task, done: number, isCut: boolean): number {
    if (!isCut) return 2 * this.#size;
    if (done < 3) return this.#size / 2;
    // Without identities, all that was looked up after a write is wasted, so the size grows more slowly.
    return (task.identify ? 4 : 1.5) * done;
  }

  async #write(work: Work, subBatch: SubBatch): Promise<void> {
    const { decisions, repeats } = subBatch;
    if (!decisions.some(({ writes }) => writes.length)) return;
    const roundOf = (place: number): number => repeats.get(place)?.length ?? 0;
    const rowsFor = (write: Write, round?: number): Row[] => {
      const rows: Row[] = [];
      decisions.forEach(({ writes, values }, place) => {
        if (writes.includes(write) && (round === undefined || !repeats.size || roundOf(place) === round))
          rows.push(values ?? work.rows[subBatch.start + place]);
      });
      return rows;
    };

    await this.database.atomically(async () => {
      for (let round = 0, due: number[] = []; !round || due.length;) {
        if (round && work.task.lookup) await this.#confirm(work, subBatch, due);
        for (const write of work.task.writes) {
          if (write.assignKeys) await write.assignKeys(rowsFor(write));
          await writeAll(write, rowsFor(write, round));
        }
        round++;
        due = [...repeats.keys()].filter((place) => roundOf(place) === round);
      }
    });
  }

  /**
   * Decides the rows of repeated keys by what the table holds now. The order of technical keys and the commit were
   * planned from predictions, so it throws if a prediction was wrong.
   */
  async #confirm(work: Work, { start, decisions, repeats }: SubBatch, places: number[]): Promise<void> {
    const { task, rows, probes, found } = work;
    for (const place of places) {
      const unfinished = repeats.get(place)?.map((earlier) => decisions[earlier]);
      found[start + place] = task.fromCache?.(probes[start + place], unfinished);
    }
    await find(
      work,
      places.map((place) => start + place).filter((at) => found[at] === undefined),
      (query) => query(),
    );
    for (const place of places) {
      const predicted = decisions[place].writes;
      decisions[place] = task.decide(rows[start + place], found[start + place] ?? null);
      const { writes, keepsOrder } = decisions[place];
      if (!keepsOrder && writes.length === predicted.length && writes.every((write, i) => write === predicted[i]))
        continue;
      this.#mayPredict = false;
      throw new Error('A repeated key needs other writes than were predicted.');
    }
  }
}
