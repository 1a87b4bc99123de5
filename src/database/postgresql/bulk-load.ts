import type { Row } from '../../values/value.js';
import { tabText } from '../batch/tab-text.js';
import type { Operand } from '../batch/terms.js';
import type { Session } from '../session.js';
import type { PostgresSession } from './session.js';

export const copySql = (table: string, values: readonly Operand[]): string =>
  `COPY ${table} (${values.map(({ column }) => column).join(', ')}) FROM STDIN`;

/** Makes a function that loads rows with COPY. The connection must have passed `requireDialect`. */
export function copyLoader(
  session: Session,
  table: string,
  values: readonly Operand[],
): (rows: readonly Row[]) => Promise<unknown> {
  const sql = copySql(table, values);
  const encode = tabText(values);
  return (rows) => (session as PostgresSession).copy(sql, encode(rows));
}
