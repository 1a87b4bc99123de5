import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Row } from '../../values/value.js';
import type { Database } from '../database.js';
import { DatabaseError, isFatal } from '../errors.js';
import { Pipeliner, type PipelinedWork } from '../pipeline.js';
import type { Turn } from './lookup-queries.js';
import type { Identity } from './identity.js';
import type { Lookup } from './lookup.js';
import { isPlain, planSegment, type Segment, type Work } from './sub-batch.js';
import type { Decision, Task } from './task.js';
import { WriteCounts } from './write-counts.js';
import { writeAll, type Write } from './write.js';

export interface BatcherRules {
  /** The most rows in a segment. */
  batchRows: number;
  /** The writes to a table between two commits. */
  commitSize: number;
  /** Whether `fail` may return. */
  survivesFailures: boolean;
  /** Takes a row that failed, or throws. */
  fail(row: Row, error: unknown): void;
  committed?(): void;
  /** Called whenever some rows are done. */
  pause(): Promise<void>;
}

/** Below this, a batch costs more than its rows would. */
const MIN_SIZE = 8;
/** The one identity of rows whose writes may change any look-up. Those between two writes still go together. */
const ENTANGLED = 0;

/**
 * Does tasks with the outcome of doing them row by row: the same tables, rows, counters and, after a failure, the same
 * committed work. Rows go in segments, and a key that comes again waits for a later round of its segment. A segment
 * that fails is undone and tried in smaller parts, down to the row at fault.
 */
export class Batcher {
  readonly #maxSize: number;
  readonly #pipeliner: Pipeliner;
  #size: number;
  /** Until a guess is wrong, as where a column rounds what it is given. */
  #mayGuess = true;
  #ahead: { rows: readonly Row[]; work: Promise<Work> } | undefined;
  readonly #written: WriteCounts;

  constructor(
    private readonly database: Database,
    private readonly rules: BatcherRules,
  ) {
    this.#size = this.#maxSize = rules.batchRows;
    this.#written = new WriteCounts(rules.commitSize);
    this.#pipeliner = new Pipeliner(database, rules.batchRows, rules.survivesFailures);
  }

  async perform(task: Task, rows: readonly Row[]): Promise<void> {
    const ahead = this.#ahead?.rows === rows ? this.#ahead.work : undefined;
    const identities = await this.#identify(task, rows);
    const work = Object.assign((await ahead) ?? newWork(task, rows), { identities: identities ?? [] });
    const goesInTurn = !task.lookup && !(identities && task.writes.some(isPlain));
    for (let at = 0; at < rows.length;) {
      const isWorthIt = identities && this.#size >= Math.min(MIN_SIZE, this.#maxSize) && at + 1 < rows.length;
      let done = goesInTurn ? await this.#doInTurn(task, rows, at) : isWorthIt ? await this.#doSegment(work, at) : 0;
      if (!done) {
        await this.#doRow(task, rows[at]);
        this.#size += this.#size < MIN_SIZE ? 0.25 : 0;
        if (task.identify !== 'unrelated') forget(work, at + 1, new Set([work.identities[at]]));
        done = 1;
      }
      at += done;
      await this.rules.pause();
    }
  }

  /** Starts the look-up of the rows that `perform` gets next, for a task that writes nothing. It takes turns with this one's. */
  lookAhead(task: Task, rows: readonly Row[]): void {
    if (this.#size < this.#maxSize) return;
    const work = newWork(task, rows);
    const turn = turnOn(this.database.share());
    // The query that has waited its turn goes out before this answer is read.
    const lookingUp = lookUp(work, 0, rows.length, async (ask) => nextTurn(await turn(ask)));
    // What has failed is met again, in its turn.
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

  /** Undefined if the rows must go one by one. */
  async #identify({ identify, lookup }: Task, rows: readonly Row[]): Promise<Identity[] | undefined> {
    if (this.#maxSize < 2 || rows.length < 2 || (lookup && !lookup.many)) return undefined;
    if (!identify) return lookup && new Array<Identity>(rows.length).fill(ENTANGLED);
    if (identify === 'unrelated') return new Array<Identity>(rows.length).fill(null);
    return turnOn(this.database)(() => identify(rows)).catch((error: unknown) => {
      if (isFatal(error)) throw error;
      return undefined;
    });
  }

  /** The definition: what Kettle does. */
  async #doRow(task: Task, row: Row): Promise<void> {
    const { database, rules } = this;
    const guard = <T>(work: () => Promise<T>): Promise<T> => (rules.survivesFailures ? database.guarded(work) : work());
    let decision: Decision;
    try {
      const probe = task.probe?.(row) ?? row;
      let found = task.recall?.(probe);
      if (found === undefined) found = task.lookup ? await guard(() => (task.lookup as Lookup).one(probe)) : null;
      task.lookedUp?.(probe, found);
      const { writes, values = row } = (decision = task.decide(row, found));
      if (writes.length > (rules.commitSize > 1 ? 0 : 1)) await database.begin();
      for (const write of writes) {
        await guard(async () => {
          await write.number?.([values]);
          await write.one(values);
        });
      }
    } catch (error) {
      return rules.fail(row, error);
    }
    decision.finish(row, decision.values ?? row);
    if (this.#written.add(decision)) await this.commit();
  }

  /** Sends each row's own statement, many to a round trip, as far as the next commit. Gives what `#doSegment` does. */
  async #doInTurn(task: Task, rows: readonly Row[], start: number): Promise<number> {
    const { database, rules } = this;
    const { commitSize } = rules;
    if (commitSize > 1 && database.session.pipeline) await database.begin();
    const commitsItself = commitSize === 1 && (!database.inTransaction || database.isShared);
    const most = commitsItself ? Infinity : commitSize - this.#written.highest;
    const decisions: Decision[] = [];
    const work: PipelinedWork = {
      statements(at) {
        const { writes, values = rows[at] } = (decisions[at - start] = task.decide(rows[at], null));
        return writes.length === 1 && writes[0].statement ? [writes[0].statement(values)] : undefined;
      },
      finish: (at) => {
        const decision = decisions[at - start];
        task.lookedUp?.(rows[at], null);
        decision.finish(rows[at], decision.values ?? rows[at]);
        return this.#written.add(decision) ? this.commit() : undefined;
      },
      fail(at, error) {
        task.lookedUp?.(rows[at], null);
        rules.fail(rows[at], error);
      },
    };
    return this.#pipeliner.perform(work, start, Math.min(rows.length, start + most));
  }

  /** Gives the number of rows done, which is 0 if the first must go alone. */
  async #doSegment(work: Work, start: number): Promise<number> {
    const { task, rows, probes, found } = work;
    const end = this.#size < this.#maxSize ? Math.min(rows.length, start + Math.floor(this.#size)) : rows.length;
    const mayLoseWork = this.database.inTransaction;
    let segment: Segment | undefined;
    try {
      await lookUp(work, start, end, turnOn(this.database));
      const rules = { ...this.rules, written: this.#written.copy(), mayGuess: this.#mayGuess };
      await this.#write(work, (segment = planSegment(work, start, end, rules)));
    } catch (error) {
      const isDeadlock = error instanceof DatabaseError && error.kind === 'deadlock';
      if (isFatal(error) && (mayLoseWork || !isDeadlock)) throw error;
      if (isDeadlock) await this.database.rollback();
      this.#size = (segment?.decisions.length ?? end - start) / 4;
      found.length = 0;
      return 0;
    }
    const { decisions, commits, isCut } = segment;
    const written = new Set<Identity>();
    decisions.forEach((decision, i) => {
      const at = start + i;
      task.lookedUp?.(probes[at] ?? rows[at], found[at] ?? null);
      decision.finish(rows[at], decision.values ?? rows[at]);
      this.#written.add(decision);
      if (decision.writes.length && found.length > start + decisions.length) written.add(work.identities[at]);
    });
    forget(work, start + decisions.length, written);
    // Matches may be large.
    found.fill(null, start, start + decisions.length);
    if (commits) await this.commit();
    // What was looked up past an entangled write is wasted.
    const reach = task.identify ? 4 : 1.5;
    const fitting = !isCut ? 2 * this.#size : decisions.length < 3 ? this.#size / 2 : reach * decisions.length;
    this.#size = Math.min(fitting, this.#maxSize);
    return decisions.length;
  }

  async #write(work: Work, segment: Segment): Promise<void> {
    const { decisions, repeats } = segment;
    if (!decisions.some(({ writes }) => writes.length)) return;
    const roundOf = (place: number): number => repeats.get(place)?.length ?? 0;
    const shareOf = (write: Write, round?: number): Row[] => {
      const share: Row[] = [];
      decisions.forEach(({ writes, values }, place) => {
        if (writes.includes(write) && (round === undefined || !repeats.size || roundOf(place) === round))
          share.push(values ?? work.rows[segment.start + place]);
      });
      return share;
    };
    await this.database.atomically(async () => {
      for (let round = 0, due: number[] = []; !round || due.length;) {
        if (round && work.task.lookup) await this.#confirm(work, segment, due);
        for (const write of work.task.writes) {
          if (write.number) await write.number(shareOf(write));
          await writeAll(write, shareOf(write, round));
        }
        round++;
        due = [...repeats.keys()].filter((place) => roundOf(place) === round);
      }
    });
  }

  /** Decides repeated keys by what is there now. The guesses fixed the order of technical keys, and the commit. */
  async #confirm(work: Work, { start, decisions, repeats }: Segment, places: number[]): Promise<void> {
    const { task, rows, probes, found } = work;
    for (const place of places) {
      const unfinished = repeats.get(place)?.map((earlier) => decisions[earlier]);
      found[start + place] = task.recall?.(probes[start + place], unfinished);
    }
    await find(
      work,
      places.map((place) => start + place).filter((at) => found[at] === undefined),
      (ask) => ask(),
    );
    for (const place of places) {
      const guessed = decisions[place].writes;
      const { writes, keepsPlace } = (decisions[place] = task.decide(
        rows[start + place],
        found[start + place] ?? null,
      ));
      if (!keepsPlace && writes.length === guessed.length && writes.every((write, i) => write === guessed[i])) continue;
      this.#mayGuess = false;
      throw new Error('A repeated key needs other writes than were foreseen.');
    }
  }
}

const newWork = (task: Task, rows: readonly Row[]): Work => ({ task, rows, identities: [], probes: [], found: [] });

const turnOn =
  (database: Database): Turn =>
  (work) =>
    database.exclusively(() => database.guarded(work));

/** Finds what is not yet known of some rows. */
async function lookUp(work: Work, start: number, end: number, turn: Turn): Promise<void> {
  const { task, rows, probes, found } = work;
  if (!task.lookup) return;
  const asked: number[] = [];
  for (let at = start; at < end; at++) {
    if (found[at] !== undefined) continue;
    probes[at] = task.probe?.(rows[at]) ?? rows[at];
    if ((found[at] = task.recall?.(probes[at])) === undefined) asked.push(at);
  }
  await find(work, asked, turn);
}

async function find({ task, probes, found }: Work, asked: number[], turn: Turn): Promise<void> {
  const answers = asked.length
    ? await task.lookup?.many?.(
        asked.map((at) => probes[at]),
        turn,
      )
    : [];
  answers?.forEach((answer, i) => (found[asked[i]] = answer));
}

/** Drops what was found for later rows with keys that have just been written. */
function forget({ identities, found }: Work, from: number, written: Set<Identity>): void {
  if (written.has(undefined)) found.length = 0;
  written.delete(null);
  if (written.size) for (let at = from; at < found.length; at++) if (written.has(identities[at])) found[at] = undefined;
}
