import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Row } from '../../values/value.js';
import type { Database } from '../database.js';
import { DatabaseError, isFatal } from '../errors.js';
import type { Identity } from './identity.js';
import { inTurnOn } from './lookup-queries.js';
import type { Lookup } from './lookup.js';
import { OrderedWrites } from './ordered-writes.js';
import type { PackedInsert } from './packed-insert.js';
import { planSubBatch, type Progress, type SubBatch } from './sub-batch.js';
import type { Decision, Task } from './task.js';
import { find, forget, lookUp, newWork, noteLookup, workAhead, type Work, type WorkAhead } from './work.js';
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
  #ahead: WorkAhead | undefined;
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
    const ahead = this.#ahead?.rows === rows && this.#ahead.task === task ? this.#ahead.take() : undefined;
    const work = (await ahead) ?? (await newWork(task, rows, this.#maxSize > 1));
    for (let at = 0; at < rows.length;) {
      const isWorthwhile = work.mayBatch && this.#size >= Math.min(MIN_SIZE, this.#maxSize) && at + 1 < rows.length;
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
   * Writes packed rows in the sub-batches that `perform` would choose, without a look at each row. It stops where they
   * need one, as after a failure, and gives the number of rows done.
   */
  async load(insert: PackedInsert, rows: readonly Row[], finish: (count: number) => void): Promise<number> {
    const { table } = insert.write;
    let at = 0;
    while (at < rows.length && rows.length >= MIN_SIZE && this.#size === this.#maxSize) {
      const count = this.#written.upToCommit(table, rows.length - at, insert.usesCounter ? 'first' : 'last');
      const load =
        insert.usesCounter && this.rules.commitSize < MIN_SIZE ? undefined : insert.loadOf(rows, at, at + count);
      if (!load) break;
      const mayLoseWork = this.database.inTransaction;
      try {
        await this.database.atomically(() => load.send());
      } catch (error) {
        await this.#recover(error, mayLoseWork, count);
        break;
      }
      load.done();
      finish(count);
      at += count;
      if (this.#written.addTo(table, count)) await this.commit();
    }
    return at;
  }

  /** Begins the next batch while the current one is still being handled. */
  lookAhead(task: Task, rows: readonly Row[]): void {
    if (this.#size === this.#maxSize && this.#maxSize > 1) this.#ahead = workAhead(task, rows, this.database);
  }

  async commit(): Promise<void> {
    await this.database.commit();
    this.rules.committed?.();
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
      await this.#recover(error, mayLoseWork, subBatch?.decisions.length ?? end - start);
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

  /** After a sub-batch of `count` rows has failed, has them tried again in smaller parts, or throws if they cannot be. */
  async #recover(error: unknown, mayLoseWork: boolean, count: number): Promise<void> {
    const isDeadlock = error instanceof DatabaseError && error.kind === 'deadlock';
    if (isFatal(error) && (mayLoseWork || !isDeadlock)) throw error;
    if (isDeadlock) await this.database.rollback();
    this.#size = Math.min(count, this.#maxSize) / 4;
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

  async #finishAll(work: Work, { start, decisions, commits, mayFail, isCut }: SubBatch): Promise<Progress> {
    const finish = (): void => decisions.forEach((decision, i) => this.#finish(work, start + i, decision));
    // The rows are finished while the server flushes the commit to disk, unless one of them could still prevent it.
    if (commits && !mayFail) await Promise.all([this.database.commit(), nextTurn().then(finish)]);
    else finish();
    if (commits) await this.commit();
    return { done: decisions.length, isCut };
  }

  /** Counts a written row and puts it out. It tells whether a commit is due. */
  #finish(work: Work, at: number, decision: Decision): boolean {
    noteLookup(work, at);
    decision.finish(work.rows[at], decision.values ?? work.rows[at]);
    if (work.identities[at] !== null && decision.writes.length) this.#writtenKeys.add(work.identities[at]);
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
    const all = decisions.map((_, place) => place);
    const rounds = [repeats.size ? all.filter((place) => !repeats.has(place)) : all];
    for (const [place, { length: round }] of repeats) (rounds[round] ??= []).push(place);

    function rowsFor(write: Write, places: readonly number[]): Row[] {
      const rows: Row[] = [];
      for (const place of places) {
        const { writes, values } = decisions[place];
        if (writes[0] === write || (writes.length > 1 && writes.includes(write)))
          rows.push(values ?? work.rows[subBatch.start + place]);
      }
      return rows;
    }

    await this.database.atomically(async () => {
      for (const [round, places] of rounds.entries()) {
        if (round && work.task.lookup) await this.#confirm(work, subBatch, places);
        for (const write of work.task.writes) {
          if (write.assignKeys) await write.assignKeys(rowsFor(write, all));
          await writeAll(write, rowsFor(write, places));
        }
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
