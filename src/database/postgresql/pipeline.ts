import type pg from 'pg';
import type { SqlColumn } from '../encoding/columns.js';
import type { Parameter } from '../encoding/parameters.js';
import { standardTransactions } from '../dialect.js';
import { DatabaseError } from '../errors.js';
import type { Pipeline, PipelineSink } from '../session.js';
import type { Statement } from '../statement.js';
import { Executions } from './executions.js';
import type { PostgresSession } from './session.js';
import { columnOf } from './types.js';
import { countOf, type Wire } from './wire.js';

/** One statement that neither starts nor ends a transaction. */
const PLAIN = /^[\s(]*(select|with|values|insert|update|delete|merge)\b[^;]*;?\s*$/i;

const { begin, commit, rollback, savepoint, rollbackToSavepoint, releaseSavepoint = '' } = standardTransactions;

/** A statement that the server has parsed for this round trip. */
interface Parsed {
  name: string;
  types: readonly Pick<Parameter, 'type'>[];
  columns: SqlColumn[];
}

/** What the server will answer next. */
interface Reply {
  /** It is missing for a BEGIN, SAVEPOINT or the like. */
  statement: Parsed | undefined;
  /** Whether the user's statement has taken effect with this reply. */
  isLast: boolean;
}

/** SQL that is made anew for each row is parsed as the unnamed statement, which the next one replaces. */
const MAX_NAMES = 12;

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
 * Parses each statement once, and sends one Sync at the end. After an error, the server skips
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
    const expected: Reply[] = [];
    let replies = 0;
    let count = 0;
    let undoing = '';

    function send(wire: Wire, isIdle: boolean): void {
      const { before, after, undo } = wrapping(session, isIdle, isGuarded);
      undoing = undo;
      const executions = new Executions(wire);
      const known = new Map<string, Parsed>();
      const names: string[] = [];
      let unnamed = '';

      function parse(text: string, types: Parsed['types']): Parsed {
        executions.flush();
        const name = names.length < MAX_NAMES ? `samovar_${names.length}` : '';
        if (name) {
          names.push(name);
          // It may be left over from a round trip that failed.
          wire.close({ type: 'S', name });
        } else {
          if (known.get(unnamed)?.name === '') known.delete(unnamed);
          unnamed = text;
        }
        wire.parse({ name, text, types: types.map(({ type }) => session.oids[type]) });
        wire.describe({ type: 'S', name });
        const parsed = { name, types, columns: [] };
        known.set(text, parsed);
        return parsed;
      }

      function execute({ sql, parameters = [], limit: rows = 0 }: Statement, isUsers: boolean): void {
        let parsed = known.get(sql);
        if (!parsed || parameters.some(({ type }, at) => type !== parsed?.types[at].type))
          parsed = parse(sql, parameters);
        executions.add(parsed.name, parameters, rows);
        expected.push({ statement: isUsers ? parsed : undefined, isLast: false });
      }

      for (const group of groups) {
        group.forEach((statement, i) => {
          if (isIdle || i === 0) for (const sql of before) execute({ sql }, false);
          execute(statement, true);
          if (isIdle || i === group.length - 1) for (const sql of after) execute({ sql }, false);
          expected[expected.length - 1].isLast = true;
        });
      }
      executions.flush();
      for (const name of names) wire.close({ type: 'S', name });
      wire.sync();
    }

    function described(fields: pg.FieldDef[]): void {
      const { statement } = expected[replies];
      if (statement) statement.columns = fields.map(columnOf);
    }

    function completed(tag: string): void {
      const { statement, isLast } = expected[replies++];
      if (statement) {
        count = countOf(tag);
        sink.columns(statement.columns);
      }
      if (isLast) sink.done(count);
    }

    try {
      await session.exchange({
        send,
        described,
        rows: (chunk) => sink.rows(chunk),
        completed,
      });
    } catch (error) {
      if (undoing && error instanceof DatabaseError && error.kind === 'statement') await session.run({ sql: undoing });
      throw error;
    }
  }
}
