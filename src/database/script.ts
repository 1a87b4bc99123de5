import type { FileSystem } from '../io/file-system/file-system.js';
import { readWhole } from '../io/file-system/input-file.js';
import { messageOf } from '../values/errors.js';
import { requireValid, unmarked } from '../values/invalid-bytes.js';
import { readMarkedText } from '../io/text/text-file.js';
import { withoutPassword } from './connection/statement-log.js';
import type { Database } from './database.js';
import type { Parameter } from './encoding/parameters.js';
import { DatabaseError } from './errors.js';
import { splitScript, withoutLeadingComments, type SqlSyntax } from './sql/sql-text.js';
import type { Completion, Statement } from './statement.js';

/** The number of rows that a script's statements touched. The first word of a statement decides where it counts. */
export type ScriptCounts = Record<'updated' | 'inserted' | 'deleted' | 'read', number>;

const counted: Record<string, keyof ScriptCounts | undefined> = {
  UPDATE: 'updated',
  INSERT: 'inserted',
  DELETE: 'deleted',
  SELECT: 'read',
};

/** Reads a script. Only its comments may hold bytes that are not valid in its encoding. */
export async function readScript(files: FileSystem, name: string, { quoted, comment }: SqlSyntax): Promise<string> {
  const { text, encoding } = readMarkedText(name, { bytes: await readWhole(await files.find(name)) });
  if (text.isWellFormed()) return text;
  requireValid(text.replace(new RegExp(`(${quoted.source})|${comment.source}`, 'g'), '$1'), name, encoding);
  return unmarked(text);
}

interface ScriptOptions {
  /** Whether the whole text is one statement. */
  isSingle?: boolean;
  /** As in Kettle, each statement gets all the parameters. */
  parameters?: readonly Parameter[];
}

export function statementsIn(
  { dialect }: Database,
  script: string,
  { isSingle, parameters }: ScriptOptions,
): Statement[] {
  const { syntax } = dialect;
  const texts = isSingle ? [withoutLeadingComments(script, syntax)].filter(Boolean) : splitScript(script, syntax);
  return texts.map((sql) => ({ sql, parameters }));
}

/** Adds the start of the failed statement to a database error. */
export function withStatementText(error: unknown, { sql }: Statement): unknown {
  if (!(error instanceof DatabaseError)) return error;
  const start = withoutPassword(sql.replace(/\s+/g, ' ')).slice(0, 120);
  return new DatabaseError(`${messageOf(error)} (in: ${start})`, error.kind);
}

const counterOf = ({ sql }: Statement): keyof ScriptCounts | undefined => counted[sql.slice(0, 6).toUpperCase()];

/** Whether a statement may end the transaction that a run's steps share, so that it has to be opened again. */
export const mayEndShared = (database: Database, statement: Statement): boolean =>
  database.isShared && !counterOf(statement);

export function countsOf(
  statements: readonly Statement[],
  completions: readonly Completion[],
  isSingle = false,
): ScriptCounts {
  const counts = { updated: 0, inserted: 0, deleted: 0, read: 0 };
  statements.forEach((statement, i) => {
    const counter = counterOf(statement);
    if (counter && !(isSingle && counter === 'read')) counts[counter] += completions[i].count;
  });
  return counts;
}

/** Runs a script's statements in turn. */
export async function runScript(
  database: Database,
  script: string,
  options: ScriptOptions = {},
): Promise<ScriptCounts> {
  const statements = statementsIn(database, script, options);
  const { resume } = database.dialect.transactionSql;
  const completions: Completion[] = [];
  for (const statement of statements) {
    completions.push(
      await database.execute(statement).catch((error: unknown) => {
        throw withStatementText(error, statement);
      }),
    );
    if (resume && mayEndShared(database, statement)) await database.execute(resume);
  }
  return countsOf(statements, completions, options.isSingle);
}
