import type { SqlColumn } from '../encoding/columns.js';
import { standardTransactions } from '../dialect.js';
import { DatabaseError } from '../errors.js';
import type { Pipeline, PipelineSink } from '../session.js';
import type { Statement } from '../statement.js';
import type { PostgresSession } from './session.js';
import { columnOf } from './types.js';
import { countOf, valueOf, type Wire } from './wire.js';

/** One statement that neither starts nor ends a transaction. */
const PLAIN = /^[\s(]*(select|with|values|insert|update|delete|merge)\b[^;]*;?\s*$/i;

const { begin, commit, rollback, savepoint, rollbackToSavepoint, releaseSavepoint = '' } = standardTransactions;

/** Flags for each reply that is expected. The reply to a BEGIN, SAVEPOINT or the like may have none. */
const enum Reply {
  Statement = 1,
  /** The statement differs from the one before, so the server describes its columns, if it has any. */
  New = 2,
  /** With this reply, the statement has taken effect. */
  Last = 4,
}

/** The statements that are sent around a statement or group, and the one that undoes it after a failure. */
function wrapping(
  session: PostgresSession,
  isIdle: boolean,
  isGuarded: boolean,
): { before: string[]; after: string[]; undo: string } {
  if (isIdle)
    return { before: session.scope ? [begin, session.scope.local] : [begin], after: [commit], undo: rollback };
  if (isGuarded)
    return { before: [savepoint], after: [releaseSavepoint], undo: `${rollbackToSavepoint}; ${releaseSavepoint}` };
  return { before: [], after: [], undo: '' };
}

/**
 * Parses a statement once for as long as it repeats, and sends one Sync at the end. After an error, the server skips
 * everything up to that Sync. Outside a transaction, each statement gets a transaction of its own, as it would if it
 * were sent alone.
 */
export class PostgresPipeline implements Pipeline {
  #lastPlain = '';

  constructor(private readonly session: PostgresSession) {}

  prepare(statement: Statement): Statement | undefined {
    if (statement.sql !== this.#lastPlain && !PLAIN.test(statement.sql)) return undefined;
    this.#lastPlain = statement.sql;
    return { sql: this.session.textOf(statement), parameters: statement.parameters, limit: statement.limit };
  }

  async run(groups: readonly (readonly Statement[])[], sink: PipelineSink, isGuarded: boolean): Promise<void> {
    const { session } = this;
    const expected: number[] = [];
    let replies = 0;
    let count = 0;
    let undoing = '';
    let columns: SqlColumn[] = [];

    function send(wire: Wire, isIdle: boolean): void {
      const { before, after, undo } = wrapping(session, isIdle, isGuarded);
      undoing = undo;
      // These are prepared under names, so that the user's statement can stay the unnamed one. A name may be left over
      // from a round trip that failed.
      const names = [...before, ...after].map((text, i) => {
        const name = `samovar_${i}`;
        wire.close({ type: 'S', name });
        wire.parse({ name, text, types: [] });
        return name;
      });
      const control = (name: string): void => {
        wire.bind({ statement: name, values: [] });
        wire.execute();
        expected.push(0);
      };
      const opening = names.slice(0, before.length);
      const closing = names.slice(before.length);
      let parsed: Statement | undefined;
      for (const group of groups) {
        group.forEach((statement, i) => {
          const { sql: text, parameters = [], limit: rows = 0 } = statement;
          if (isIdle || i === 0) opening.forEach(control);
          const isNew =
            text !== parsed?.sql || parameters.some(({ type }, at) => type !== parsed?.parameters?.[at].type);
          if (isNew) wire.parse({ text, types: parameters.map(({ type }) => session.oids[type]) });
          wire.bind({ values: parameters.map(valueOf) });
          if (isNew) wire.describe({ type: 'P' });
          wire.execute({ rows });
          expected.push(Reply.Statement | (isNew ? Reply.New : 0));
          if (isIdle || i === group.length - 1) closing.forEach(control);
          expected[expected.length - 1] |= Reply.Last;
          parsed = statement;
        });
      }
      for (const name of names) wire.close({ type: 'S', name });
      wire.sync();
    }

    function completed(tag: string): void {
      const kind = expected[replies++];
      if (kind & Reply.Statement) {
        count = countOf(tag);
        sink.columns(columns);
      }
      if (expected[replies] & Reply.New) columns = [];
      if (kind & Reply.Last) sink.done(count);
    }

    try {
      await session.exchange({
        send,
        described: (fields) => (columns = fields.map(columnOf)),
        rows: (chunk) => sink.rows(chunk),
        completed,
      });
    } catch (error) {
      if (undoing && error instanceof DatabaseError && error.kind === 'statement') await session.run({ sql: undoing });
      throw error;
    }
  }
}
