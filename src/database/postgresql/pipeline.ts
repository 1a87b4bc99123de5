import type { SqlColumn } from '../encoding/columns.js';
import { standardTransactions } from '../dialect.js';
import { DatabaseError } from '../errors.js';
import type { Pipeline, PipelineSink } from '../session.js';
import type { Statement } from '../statement.js';
import type { PostgresSession } from './session.js';
import { columnOf } from './types.js';
import { countOf, valueOf, type Wire } from './wire.js';

/** One statement that leaves the transaction alone. */
const PLAIN = /^[\s(]*(select|with|values|insert|update|delete|merge)\b[^;]*;?\s*$/i;

const { begin, commit, rollback, savepoint, rollbackToSavepoint, releaseSavepoint = '' } = standardTransactions;

/** Flags for each answer that the server owes. Those to what is sent around a statement may have none. */
const enum Owed {
  Statement = 1,
  /** A statement that is described anew, unless it gives no rows. */
  New = 2,
  /** With this answer, the statement has had its effect. */
  Last = 4,
}

/**
 * Parses a statement once for as long as it repeats, and sends one Sync at the end, up to which the server skips all
 * that follows an error. Outside a transaction each statement is given its own, as it would have alone.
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
    const owed: number[] = [];
    let [answered, count, undoing] = [0, 0, ''];
    let columns: SqlColumn[] = [];

    function send(wire: Wire, isIdle: boolean): void {
      const before = isIdle ? [begin, ...(session.scope ? [session.scope.local] : [])] : isGuarded ? [savepoint] : [];
      const after = isIdle ? [commit] : isGuarded ? [releaseSavepoint] : [];
      undoing = isIdle ? rollback : isGuarded ? `${rollbackToSavepoint}; ${releaseSavepoint}` : '';
      // These have names, so that the statement can stay the unnamed one. A name may be left from a round that failed.
      const names = [...before, ...after].map((text, i) => {
        const name = `samovar_${i}`;
        wire.close({ type: 'S', name });
        wire.parse({ name, text, types: [] });
        return name;
      });
      const control = (name: string): void => {
        wire.bind({ statement: name, values: [] });
        wire.execute();
        owed.push(0);
      };
      const [opening, closing] = [names.slice(0, before.length), names.slice(before.length)];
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
          owed.push(Owed.Statement | (isNew ? Owed.New : 0));
          if (isIdle || i === group.length - 1) closing.forEach(control);
          owed[owed.length - 1] |= Owed.Last;
          parsed = statement;
        });
      }
      for (const name of names) wire.close({ type: 'S', name });
      wire.sync();
    }

    function completed(tag: string): void {
      const kind = owed[answered++];
      if (kind & Owed.Statement) {
        count = countOf(tag);
        sink.columns(columns);
      }
      if (owed[answered] & Owed.New) columns = [];
      if (kind & Owed.Last) sink.done(count);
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
