import { field } from '../values/field.js';
import type { Row } from '../values/value.js';
import { rowDecoder, type Framing } from './cells.js';
import type { SqlColumn } from './columns.js';
import type { Database } from './database.js';
import type { Completion, Session, Statement } from './dialect.js';
import { textParameter } from './parameters.js';

/** Runs a query on a bare session. Its rows stay bytes until it has ended, so that decoding cannot fail in the driver. */
export async function collect(
  session: Pick<Session, 'run'>,
  statement: Statement,
): Promise<Completion & { columns: SqlColumn[]; pieces: Buffer[] }> {
  const result = { columns: [] as SqlColumn[], pieces: [] as Buffer[] };
  const completion = await session.run(statement, {
    columns: (columns) => (result.columns = columns),
    rows: (piece) => result.pieces.push(piece),
  });
  return { ...completion, ...result };
}

/** A query's rows as text. */
export async function queryCells(
  session: Session,
  framing: Framing,
  statement: Statement,
): Promise<(string | null)[][]> {
  const { columns, pieces } = await collect(session, statement);
  const decode = rowDecoder({ framing, columns, fields: columns.map(({ name }) => field(name, 'String')) });
  const rows: Row[] = [];
  for (const piece of pieces) decode(piece, (row) => rows.push(row));
  return rows as (string | null)[][];
}

/** A query's rows as text, with '' for null. */
export const queryTexts = async (session: Session, framing: Framing, statement: Statement): Promise<string[][]> =>
  (await queryCells(session, framing, statement)).map((row) => row.map((cell) => cell ?? ''));

/** Makes a function that runs queries with text parameters, and gives their rows as `queryTexts` does. */
export const askTexts =
  (database: Database) =>
  (sql: string, ...values: (string | null)[]): Promise<string[][]> =>
    database.exclusively(() =>
      queryTexts(database.session, database.dialect.framing, { sql, parameters: values.map(textParameter) }),
    );
