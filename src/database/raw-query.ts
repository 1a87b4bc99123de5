import { field } from '../values/field.js';
import type { Row } from '../values/value.js';
import { rowDecoder, type RowFormat } from './encoding/cells.js';
import type { SqlColumn } from './encoding/columns.js';
import { textParameter } from './encoding/parameters.js';
import type { Session } from './session.js';
import type { Completion, Statement } from './statement.js';

/**
 * Runs a query on a session. Its rows stay bytes until it has ended, so that no decoding error is thrown inside the
 * driver.
 */
export async function collect(
  session: Pick<Session, 'run'>,
  statement: Statement,
): Promise<Completion & { columns: SqlColumn[]; chunks: Buffer[] }> {
  const result = { columns: [] as SqlColumn[], chunks: [] as Buffer[] };
  const completion = await session.run(statement, {
    columns: (columns) => (result.columns = columns),
    rows: (chunk) => result.chunks.push(chunk),
  });
  return { ...completion, ...result };
}

export function rowsIn(format: RowFormat, chunks: Iterable<Buffer>): Row[] {
  const rows: Row[] = [];
  const decode = rowDecoder(format);
  for (const chunk of chunks) decode(chunk, (row) => rows.push(row));
  return rows;
}

/** Runs a query with text parameters, and gives its rows as text. */
export async function queryCells(
  session: Pick<Session, 'run' | 'framing'>,
  sql: string,
  ...values: (string | null)[]
): Promise<(string | null)[][]> {
  const { columns, chunks } = await collect(session, { sql, parameters: values.map(textParameter) });
  const fields = columns.map(({ name }) => field(name, 'String'));
  return rowsIn({ framing: session.framing, columns, fields }, chunks) as (string | null)[][];
}

/** The same as `queryCells`, with '' for null. */
export const queryTexts = async (
  session: Pick<Session, 'run' | 'framing'>,
  sql: string,
  ...values: (string | null)[]
): Promise<string[][]> => (await queryCells(session, sql, ...values)).map((row) => row.map((cell) => cell ?? ''));
