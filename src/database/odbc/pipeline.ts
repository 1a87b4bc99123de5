import type { Options } from '../connection/address.js';
import type { OpenedSession } from '../dialect.js';
import { isFatal, unlessRefused } from '../errors.js';
import { amongRows, isPlainWrite, leadingAlike } from '../many-rows.js';
import { partsOfInsert } from '../multi-row-insert.js';
import type { Pipeline, PipelineSink } from '../session.js';
import type { Statement } from '../statement.js';
import type { ConnectionThread } from './connection-thread.js';
import type { Guard, RowsOutcome } from './messages.js';
import { blockOf } from './parameters.js';
import type { InsertJoiner, OdbcServer } from './server.js';

/** Every row of a block has the room of its longest values, so rows are sent together only while those are short. */
const MAX_BLOCK_CHARACTERS = 1 << 20;
const JOINED_ROWS = 500;

const lengthOf = ({ parameters = [] }: Statement): number =>
  parameters.reduce((sum, { text }) => sum + (text?.length ?? 0), 0);

function leadingFit(statements: Statement[]): Statement[] {
  let longest = 0;
  const end = statements.findIndex(
    (each, i) => i * (longest = Math.max(longest, lengthOf(each))) > MAX_BLOCK_CHARACTERS,
  );
  return end < 0 ? statements : statements.slice(0, end);
}

/**
 * Hands the parameters of many rows to the connection's thread at once. Where a failing row ends the transaction anyway,
 * inserts go to the server together. Otherwise the thread sends each row, and stops at the one that fails.
 */
export class OdbcPipeline implements Pipeline {
  /** By the SQL of an INSERT. */
  readonly #joiners = new Map<string, InsertJoiner | undefined>();
  #lastAccepted = '';

  constructor(
    private readonly session: Pick<OpenedSession, 'run' | 'framing' | 'overrides'> & {
      textOf(statement: Statement): string;
    },
    private readonly thread: ConnectionThread,
    private readonly server: Partial<OdbcServer>,
    private readonly options: Options,
  ) {}

  prepare(statement: Statement): Statement | undefined {
    if (statement.keyColumn || !statement.parameters?.length) return undefined;
    if (statement.sql !== this.#lastAccepted && !isPlainWrite(statement)) return undefined;
    this.#lastAccepted = statement.sql;
    return statement;
  }

  async run(
    groups: readonly (readonly Statement[])[],
    sink: PipelineSink,
    isGuarded: boolean,
    inTransaction: boolean,
  ): Promise<void> {
    const statements = leadingFit(leadingAlike(groups));
    if (!statements.length) return;
    const mayJoin = inTransaction && !isGuarded && !!partsOfInsert(statements[0]);
    if (mayJoin && (await this.#sendJoined(statements))) return statements.forEach(() => sink.done(1));

    const asArray = mayJoin && !this.server.avoidsArrays;
    const { counts, failure, isRowUnknown } = await this.#send(
      statements,
      asArray,
      isGuarded ? this.#guard : undefined,
    );
    for (const count of counts) sink.done(count);
    if (!failure) return;
    const error = this.thread.errorOf(failure);
    throw isRowUnknown ? amongRows(error, statements.length - counts.length) : error;
  }

  /** It is undefined if a failing statement leaves the transaction usable. */
  get #guard(): Guard | undefined {
    const { errorsSpoilTransaction, transactionSql } = this.session.overrides ?? {};
    const { savepoint, rollbackToSavepoint: rollback, releaseSavepoint: release } = transactionSql ?? {};
    return errorsSpoilTransaction && savepoint && rollback ? { savepoint, rollback, release } : undefined;
  }

  #send(statements: Statement[], asArray = false, guard?: Guard): Promise<RowsOutcome> {
    const rows = statements.map(({ parameters = [] }) => parameters);
    const block = blockOf(rows, this.server);
    return this.thread.ask('runRows', [this.session.textOf(statements[0]), block, asArray, guard]);
  }

  /** Sends inserts of many rows if the table allows that. It gives false, and leaves nothing, if it does not or one fails. */
  async #sendJoined(statements: Statement[]): Promise<boolean> {
    const { session, server, thread } = this;
    const [first] = statements;
    const guard = this.#guard;
    const isKnown = this.#joiners.has(first.sql);
    if (!guard || !server.insertOfMany || (isKnown && !this.#joiners.get(first.sql))) return false;
    await session.run({ sql: guard.savepoint });
    if (!isKnown) this.#joiners.set(first.sql, await unlessRefused(server.insertOfMany(session, first, this.options)));
    const join = this.#joiners.get(first.sql);

    // The next statement is made while the thread sends the one before.
    const sent: Promise<RowsOutcome>[] = [];
    for (let at = 0; join && at < statements.length; at += JOINED_ROWS)
      sent.push(this.#send([join(statements.slice(at, at + JOINED_ROWS))]));
    const failure = (await Promise.all(sent)).find((outcome) => outcome.failure)?.failure;
    if (failure && isFatal(thread.errorOf(failure))) throw amongRows(thread.errorOf(failure), statements.length);
    const isDone = !!join && !failure;
    if (!isDone) await session.run({ sql: guard.rollback });
    if (guard.release) await session.run({ sql: guard.release });
    return isDone;
  }
}
