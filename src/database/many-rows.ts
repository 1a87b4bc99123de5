import { messageOf } from '../values/errors.js';
import type { TransactionSql } from './dialect.js';
import { DatabaseError, isFatal } from './errors.js';
import type { Pipeline, PipelineSink, Session } from './session.js';
import type { Statement } from './statement.js';

/** Sends one statement with the parameters of many rows. */
export interface RowSender {
  accepts(statement: Statement): boolean;
  /** The most rows that it takes at once. */
  maxRows(first: Statement): number;
  /** Whether a failure leaves none of the rows, and the transaction usable. */
  readonly failsCleanly: boolean;
  /** The statements have the same SQL. It gives the count of each, or undefined if it declines to send them. */
  send(statements: readonly Statement[], inTransaction: boolean): Promise<number[] | undefined>;
}

/** Whether a statement is one write that gives no rows. */
export const isPlainWrite = ({ sql }: Statement): boolean =>
  /^(insert|update|delete)\b(?![^]*(;|\b(returning|output)\b))/i.test(sql);

/** The statements of the first groups that each consist of the same SQL. */
export function leadingAlike(groups: readonly (readonly Statement[])[]): Statement[] {
  const end = groups.findIndex((group) => group.length !== 1 || group[0].sql !== groups[0][0].sql);
  return groups.slice(0, end < 0 ? undefined : end).map(([statement]) => statement);
}

/** The error of one of some rows, where it cannot be known which. */
export const amongRows = (error: unknown, count: number): DatabaseError =>
  new DatabaseError(`${messageOf(error)} (in this row or one of the next ${count - 1})`, 'fatal');

/**
 * The pipeline of a server that takes many rows at once, but does not say which one it refuses. Rows that fail together
 * are undone and left unsent. The caller then sends fewer, until the row that fails goes alone and gets its own error.
 */
export class ManyRows implements Pipeline {
  #lastAccepted = '';

  constructor(
    private readonly session: Pick<Session, 'run'>,
    private readonly transactionSql: TransactionSql,
    private readonly sender: RowSender,
  ) {}

  prepare(statement: Statement): Statement | undefined {
    if (statement.keyColumn || !statement.parameters?.length) return undefined;
    if (statement.sql !== this.#lastAccepted && !this.sender.accepts(statement)) return undefined;
    this.#lastAccepted = statement.sql;
    return statement;
  }

  async run(
    groups: readonly (readonly Statement[])[],
    sink: PipelineSink,
    _isGuarded: boolean,
    inTransaction: boolean,
  ): Promise<void> {
    const statements = leadingAlike(groups);
    const size = statements.length && this.sender.maxRows(statements[0]);
    for (let at = 0; size > 1 && at < statements.length; at += size) {
      const counts = await this.#attempt(statements.slice(at, at + size), inTransaction);
      if (!counts) return;
      for (const count of counts) sink.done(count);
    }
  }

  async #attempt(statements: Statement[], inTransaction: boolean): Promise<number[] | undefined> {
    const { savepoint, rollbackToSavepoint, releaseSavepoint } = this.transactionSql;
    const needsUndo = inTransaction && !this.sender.failsCleanly;
    const control = async (sql: string | undefined): Promise<unknown> => needsUndo && sql && this.session.run({ sql });
    await control(savepoint);
    let counts: number[] | undefined;
    try {
      counts = await this.sender.send(statements, inTransaction);
    } catch (error) {
      if (isFatal(error) || (needsUndo && !savepoint)) throw amongRows(error, statements.length);
      await control(rollbackToSavepoint);
    }
    await control(releaseSavepoint);
    // The sender may have learnt that it cannot take this statement.
    if (!counts) this.#lastAccepted = '';
    return counts;
  }
}
