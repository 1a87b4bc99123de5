import { field } from '../../values/field.js';
import { isPlainWrite, type RowSender } from '../many-rows.js';
import { collect, rowsIn } from '../raw-query.js';
import type { Session } from '../session.js';

/** The server takes 2,100 parameters, of which the statement and its declarations are two. */
const MAX_PARAMETERS = 2098;
const MAX_ROWS = 250;

/**
 * Sends the statement of each row with that row's parameters, all in one request, as JDBC does. The server goes on after
 * most errors, so the rows are sent only within a transaction, which can undo them.
 */
export const batchSender = (session: Pick<Session, 'run' | 'framing'>): RowSender => ({
  failsCleanly: false,
  accepts: isPlainWrite,
  maxRows: ({ parameters = [] }) => Math.min(MAX_ROWS, Math.floor(MAX_PARAMETERS / parameters.length)),
  async send(statements, inTransaction) {
    if (!inTransaction) return undefined;
    // The counts that the server reports would include those of triggers.
    const counted = `${statements[0].sql}\n; SET @counts += CAST(@@ROWCOUNT AS varchar(20)) + ' ';\n`;
    const { columns, chunks } = await collect(session, {
      sql: `DECLARE @counts varchar(max) = '';\n${counted.repeat(statements.length)}SELECT @counts`,
      parameters: statements.flatMap(({ parameters = [] }) => parameters),
      readsLastResult: true,
    });
    const [[counts]] = rowsIn({ framing: session.framing, columns, fields: [field('counts', 'String')] }, chunks);
    return (counts as string).trim().split(' ').map(Number);
  },
});
