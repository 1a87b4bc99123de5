import type { OpenedSession } from '../dialect.js';
import { amongRows, isPlainWrite, leadingAlike } from '../many-rows.js';
import { partsOfInsert } from '../multi-row-insert.js';
import type { Pipeline, PipelineSink } from '../session.js';
import type { Statement } from '../statement.js';
import type { ConnectionThread } from './connection-thread.js';
import type { Guard } from './messages.js';
import { blockOf } from './parameters.js';
import type { OdbcServer } from './server.js';

/** Every row of a block has the room of its longest values, so rows are sent together only while those are short. */
const MAX_BLOCK_CHARACTERS = 1 << 20;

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
  #lastAccepted = '';

  constructor(
    private readonly session: Pick<OpenedSession, 'overrides'> & {
      textOf(statement: Statement): string;
    },
    private readonly thread: ConnectionThread,
    private readonly server: Partial<OdbcServer>,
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
    const { session, server, thread } = this;
    const asArray = inTransaction && !isGuarded && !server.avoidsArrays && !!partsOfInsert(statements[0]);
    const block = blockOf(
      statements.map(({ parameters = [] }) => parameters),
      server,
    );
    const guard = isGuarded ? this.#guard : undefined;
    const { counts, failure, isRowUnknown } = await thread.ask('runRows', [
      session.textOf(statements[0]),
      block,
      asArray,
      guard,
    ]);
    for (const count of counts) sink.done(count);
    if (!failure) return;
    const error = thread.errorOf(failure);
    throw isRowUnknown ? amongRows(error, statements.length - counts.length) : error;
  }

  /** It is undefined if a failing statement leaves the transaction usable. */
  get #guard(): Guard | undefined {
    const { errorsSpoilTransaction, transactionSql } = this.session.overrides ?? {};
    const { savepoint, rollbackToSavepoint: rollback, releaseSavepoint: release } = transactionSql ?? {};
    return errorsSpoilTransaction && savepoint && rollback ? { savepoint, rollback, release } : undefined;
  }
}
