import type { RowSender } from './many-rows.js';
import type { Session } from './session.js';
import type { Statement } from './statement.js';

const INSERT = /^INSERT INTO (.+?) \(([^?]*)\) VALUES (\(\?(?:, \?)*\))$/s;
const MAX_ROWS = 5000;

type InsertParts = Record<'table' | 'columns' | 'row', string>;

/** The parts of an INSERT of one row that has only parameters. */
export function partsOfInsert({ sql, keyColumn }: Statement): InsertParts | undefined {
  const match = keyColumn ? null : INSERT.exec(sql);
  return match ? { table: match[1], columns: match[2], row: match[3] } : undefined;
}

type Runner = Pick<Session, 'run' | 'framing'>;

export interface InsertRules {
  /** The most parameters in one statement. */
  maxParameters: number;
  failsCleanly: boolean;
  /** Whether a table treats a statement of many rows as it treats many statements. By default, every table does. */
  isPlain?(session: Runner, table: string): Promise<boolean>;
}

/** Joins the inserts of many rows into one statement. */
export function multiRowInserts(session: Runner, rules: InsertRules): RowSender {
  const plain = new Map<string, boolean>();
  return {
    failsCleanly: rules.failsCleanly,
    accepts: (statement) => !!partsOfInsert(statement) && plain.get(statement.sql) !== false,
    maxRows: ({ parameters = [] }) => Math.min(MAX_ROWS, Math.floor(rules.maxParameters / parameters.length)),
    async send(statements) {
      const [first] = statements;
      const { table, columns, row } = partsOfInsert(first) as InsertParts;
      if (rules.isPlain && !plain.has(first.sql)) {
        // If the question fails, it is not asked again.
        plain.set(first.sql, false);
        plain.set(first.sql, await rules.isPlain(session, table));
      }
      if (plain.get(first.sql) === false) return undefined;
      const parameters = statements.flatMap((each) => each.parameters ?? []);
      await session.run({
        sql: `INSERT INTO ${table} (${columns}) VALUES ${statements.map(() => row).join(', ')}`,
        parameters,
      });
      return statements.map(() => 1);
    },
  };
}
