import type { Row } from '../values/value.js';
import { rowDecoder } from './encoding/cells.js';
import type { Database } from './database.js';
import type { Parameter } from './encoding/parameters.js';
import { DatabaseError } from './errors.js';
import { collect } from './raw-query.js';
import type { Call } from './sql/call.js';
import type { Statement } from './statement.js';

export function statementsOf({ dialect }: Database, call: Call, given: readonly Parameter[]): Statement[] {
  if (!dialect.callStatements) throw new DatabaseError(`${dialect.name} has no procedures.`);
  return dialect.callStatements(call, given);
}

/** Calls a procedure or function, and gives its outputs. */
export function callProcedure(database: Database, call: Call, given: readonly Parameter[]): Promise<Row> {
  const { name, outputs } = call;
  return database.exclusively(async () => {
    const statements = statementsOf(database, call, given);
    for (const statement of statements.slice(0, outputs.length ? -1 : undefined)) await database.execute(statement);
    if (!outputs.length) return [];
    const { columns, chunks } = await collect(database.session, statements[statements.length - 1]);
    if (columns.length !== outputs.length || !chunks.length)
      throw new DatabaseError(`${name} gave ${chunks.length && columns.length} values, not ${outputs.length}.`);
    const rows: Row[] = [];
    rowDecoder({ framing: database.session.framing, columns, fields: outputs })(chunks[0], (row) => rows.push(row));
    return rows[0];
  });
}
