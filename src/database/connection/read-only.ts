import type { ConnectionDefinition } from '../../document/connection.js';
import type { Session } from '../session.js';
import type { Statement } from '../statement.js';

/** How a server is made to refuse whatever would change its data. */
export interface ReadOnlyRules {
  /** They run before every statement, so that an earlier one cannot have lifted them. */
  before: readonly string[];
  /** Ends the transaction that they open, if they open one. */
  after?: { keeping: string; undoing: string };
  /** Driver options that outrank the connection's. */
  options?: Record<string, string>;
  /** The statement in a form that cannot end that transaction and then go on. It throws if there is none. */
  confine?(statement: Statement): Statement;
}

export function withOptions(connection: ConnectionDefinition, { options = {} }: ReadOnlyRules): ConnectionDefinition {
  const attributes = { ...connection.attributes };
  for (const [name, value] of Object.entries(options)) attributes[`EXTRA_OPTION_${connection.type}.${name}`] = value;
  return { ...connection, attributes };
}

/** A connection's own first statements, whose settings last while they too can write nothing. */
export const readOnlySetUp = (statements: readonly string[], { before, after }: ReadOnlyRules): string[] =>
  statements.flatMap((sql) => [...before, sql, ...(after ? [after.keeping] : [])]);

/** A session on which no statement can write. It sends each on its own, without batches or pipelines. */
export function readOnlySession(session: Session, rules: ReadOnlyRules): Session {
  return {
    async run(statement, sink) {
      const confined = rules.confine?.(statement) ?? statement;
      for (const sql of rules.before) await session.run({ sql });
      try {
        return await session.run(confined, sink);
      } finally {
        if (rules.after) await session.run({ sql: rules.after.undoing });
      }
    },
    framing: session.framing,
    flow: session.flow,
    literal: (text) => session.literal(text),
    cancel: () => session.cancel(),
    close: () => session.close(),
  };
}
