import type { Pipeline, PipelineSink } from '../session.js';
import type { Statement } from '../statement.js';
import type { MysqlSession } from './session.js';
import { joinWithin } from './packet-limit.js';

const PLAIN = /^[\s(]*(select|with|show|insert|update|delete|replace|call)\b/i;
/** Quoted text and comments that end in the same place under every sql_mode. */
const CLOSED = /'[^'\\]*'|"[^"\\]*"|`[^`]*`|(?:--(?=\s)|#)[^\n]*|\/\*(?!M?!)[^]*?\*\/|;\s*$/g;

/** Whether it is one whole statement, which cannot run on into the next. */
const isClosed = (sql: string): boolean => !/['"`;\\]|\/\*/.test(sql.replace(CLOSED, ' '));

/** Joins statements by semicolons. The server commits each as it would alone, and stops at the first that fails. */
export class MysqlPipeline implements Pipeline {
  readonly mayMergeCommits = true;
  #lastPlain = '';
  #isRefused = false;

  constructor(private readonly session: MysqlSession) {}

  prepare(statement: Statement): Statement | undefined {
    const { sql, limit } = statement;
    if (this.#isRefused || (sql !== this.#lastPlain && !(PLAIN.test(sql) && isClosed(sql)))) return undefined;
    this.#lastPlain = sql;
    return { sql: this.session.textOf(statement).replace(/;\s*$/, ''), limit };
  }

  async run(groups: readonly (readonly Statement[])[], sink: PipelineSink): Promise<void> {
    try {
      await this.session.allowScripts(true);
    } catch {
      // A proxy may not have the command. If the connection is lost, the next single statement reports that.
      this.#isRefused = true;
      return;
    }
    const statements = groups.flat();
    let at = 0;
    let isFirst = true;
    for (const script of joinWithin(statements, ({ sql }) => sql, '\n;', this.session.packetBytes)) {
      await this.session.runScript(script, statements[0].limit ?? 0, {
        columns: (columns) => isFirst && sink.columns(columns),
        rows: (chunk) => isFirst && sink.rows(chunk),
        ended(count, hasRows, key) {
          // A procedure may give any number of results before its end.
          isFirst = !hasRows || !/^\s*call/i.test(statements[at].sql);
          if (!isFirst) return;
          at++;
          sink.done(count, key);
        },
      });
    }
  }
}
