import type { ConnectionDefinition } from '../../document/connection.js';
import { DatabaseError } from '../errors.js';
import type { Session } from '../session.js';
import { splitScript, type SqlSyntax } from '../sql/sql-text.js';
import type { Statement } from '../statement.js';

/** How a server is made to refuse whatever would change its data. */
export interface ReadOnlyRules {
  /** These run before every statement, because an earlier statement may have turned them off. */
  before: readonly string[];
  /** The statements that end the transaction, if `before` opens one. */
  after?: { commit: string; rollback: string };
  /** Driver options that override those of the connection. */
  options?: Record<string, string>;
  /** Rewrites a statement so that it cannot end that transaction and then go on. It throws if that is not possible. */
  restrict?(statement: Statement): Statement;
}

/** A `restrict` for servers on which some statements commit themselves, even in a read-only transaction. */
export const onlyQueries =
  (syntax: SqlSyntax) =>
  (statement: Statement): Statement => {
    const [first, ...more] = splitScript(statement.sql, syntax);
    if (!more.length && /^[\s(]*(select|with)\b/i.test(first)) return statement;
    throw new DatabaseError('On this database, a connection that may not write runs only queries.');
  };

export function withOptions(connection: ConnectionDefinition, { options = {} }: ReadOnlyRules): ConnectionDefinition {
  const attributes = { ...connection.attributes };
  for (const [name, value] of Object.entries(options)) attributes[`EXTRA_OPTION_${connection.type}.${name}`] = value;
  return { ...connection, attributes };
}

/** Wraps the statements that run on connecting, so that they cannot write but their settings last. */
export const readOnlySetUp = (statements: readonly string[], { before, after }: ReadOnlyRules): string[] =>
  statements.flatMap((sql) => [...before, sql, ...(after ? [after.commit] : [])]);

/** A session on which no statement can write. It sends each on its own, without batches or pipelines. */
export function readOnlySession(session: Session, rules: ReadOnlyRules): Session {
  async function guarded<T>(work: () => Promise<T>): Promise<T> {
    for (const sql of rules.before) await session.run({ sql });
    try {
      return await work();
    } finally {
      if (rules.after) await session.run({ sql: rules.after.rollback });
    }
  }
  const prepare = session.prepare?.bind(session);
  return {
    async run(statement, sink) {
      const restricted = rules.restrict?.(statement) ?? statement;
      return guarded(() => session.run(restricted, sink));
    },
    prepare: prepare && ((statement) => guarded(() => prepare(statement))),
    framing: session.framing,
    flow: session.flow,
    literal: (text) => session.literal(text),
    cancel: () => session.cancel(),
    close: () => session.close(),
  };
}
