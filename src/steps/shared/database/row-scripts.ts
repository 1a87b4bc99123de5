import type { Database } from '../../../database/database.js';
import type { Parameter } from '../../../database/encoding/parameters.js';
import {
  countsOf,
  withStatementText,
  mayEndShared,
  runScript,
  statementsIn,
  type ScriptCounts,
} from '../../../database/script.js';
import type { Statement } from '../../../database/statement.js';
import type { Row } from '../../../values/value.js';
import type { RowStatements } from './row-statements.js';

/** The part of `rowStatements` that runs a script for each row. */
export function rowScripts(
  database: Database,
  isSingle: boolean,
  scriptOf: (row: Row) => string,
  bind?: (row: Row) => Parameter[],
): Omit<RowStatements<ScriptCounts>, 'code' | 'put'> {
  let last: { script: string; statements: Statement[] } | undefined;
  // Any other statement may have begun a transaction of the user's, or locked tables.
  let onlyChangesRows = !database.connection.attributes.SQL_CONNECT;
  function split(row: Row): Statement[] {
    const script = scriptOf(row);
    if (script === last?.script) return last.statements;
    last = { script, statements: statementsIn(database, script, { isSingle }) };
    onlyChangesRows &&= last.statements.every(({ sql }) =>
      /^\s*(insert|update|delete|replace)\b[^;]*;?\s*$/i.test(sql),
    );
    return last.statements;
  }
  return {
    async alone(row) {
      split(row);
      return runScript(database, scriptOf(row), { isSingle, parameters: bind?.(row) });
    },
    mayMergeCommits: () => onlyChangesRows,
    statements(row) {
      const statements = split(row);
      const parameters = bind?.(row);
      if (statements.some((statement) => mayEndShared(database, statement))) return undefined;
      return statements.map(({ sql }) => ({ sql, parameters }));
    },
    fromResults: (row, results) => countsOf(split(row), results, isSingle),
    explain: (error, row, place) => withStatementText(error, split(row)[place]),
  };
}
