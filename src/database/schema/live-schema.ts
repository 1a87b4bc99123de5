import { repointed, type ConnectionDefinition } from '../../document/connection.js';
import { resolveLocalPath } from '../../io/file-system/file-system.js';
import { existsLocally } from '../../io/local-files.js';
import { materialized, type Field } from '../../values/field.js';
import { addressOf } from '../connection/address.js';
import { Database } from '../database.js';
import type { Constraints } from '../dialect.js';
import { dialectOf } from '../dialects.js';
import type { SqlColumn } from '../encoding/columns.js';
import type { Parameter } from '../encoding/parameters.js';
import { DatabaseError, isFatal, unlessRefused } from '../errors.js';
import { countPlaceholders } from '../sql/sql-text.js';

/** What a server says of a statement that it has not run. It has neither part if the server cannot tell. */
export interface Answer {
  columns?: SqlColumn[];
  refusal?: string;
}

const UNTYPED: Parameter = { type: 'untyped', text: null };
const QUERY = /^[\s(]*(select|with)\b/i;

/** An embedded database would make its file on opening it, so an empty one in memory stands in for a missing one. */
async function withoutCreating(connection: ConnectionDefinition): Promise<ConnectionDefinition> {
  if (!(await dialectOf(connection)).isEmbedded) return connection;
  const { kind, database } = addressOf(connection);
  if (database && existsLocally(resolveLocalPath(database))) return connection;
  return repointed(connection.name, `${kind}::memory:`, connection);
}

/** Asks a database about its tables and about statements, on a connection that cannot write. It reads no rows of users. */
export class LiveSchema {
  readonly #answers = new Map<string, Answer>();

  private constructor(readonly database: Database) {}

  static async open(connection: ConnectionDefinition): Promise<LiveSchema> {
    return new LiveSchema(await Database.open({ ...(await withoutCreating(connection)), isReadOnly: true }));
  }

  /** Describes one statement. `fields` fill its question marks in turn. Without any, the server picks their types. */
  async describe(sql: string, fields: readonly Field[] = []): Promise<Answer> {
    const given = fields.map((each) => this.database.binding(materialized(each)).bind(null));
    const length = countPlaceholders(sql, this.database.dialect.syntax);
    const parameters = Array.from({ length }, (_, i) => given[i % given.length] ?? UNTYPED);
    const answer = await this.#ask(sql, parameters);
    if (!answer.refusal || !length || fields.length) return answer;
    // Without values, PostgreSQL takes a question mark as an operator.
    const plain = await this.#ask(sql, []);
    return plain.refusal ? answer : plain;
  }

  /** Describes some columns of a table, or all of them. The table's name is as SQL has it. */
  async columns(table: string, names?: readonly string[]): Promise<Answer> {
    const list = names?.map((name) => this.database.names.quote(name)).join(', ') ?? '*';
    const sql = `SELECT ${list} FROM ${table} WHERE 1 = 0`;
    return this.#remembered(sql, async () => {
      const prepared = await this.database.session.prepare?.({ sql });
      return prepared ?? (await this.database.query(sql)).format.columns;
    });
  }

  /** Gives undefined if the dialect cannot read them, or the server does not show them. */
  async constraints(table: string): Promise<Constraints | undefined> {
    const { dialect, session } = this.database;
    return dialect.constraintsOf && unlessRefused(dialect.constraintsOf(session, table));
  }

  /** The server's answer to drawing from a sequence, which is not done. */
  async sequence(schema: string, name: string): Promise<Answer> {
    const { dialect, names, session } = this.database;
    const sql = session.prepare && dialect.nextValueSql?.(names.table(schema, name), 1);
    return sql ? this.#ask(sql, []) : {};
  }

  #ask(sql: string, parameters: Parameter[]): Promise<Answer> {
    const { database } = this;
    return this.#remembered(JSON.stringify([sql, parameters]), async () => {
      if (database.session.prepare) return database.session.prepare({ sql, parameters });
      if (!QUERY.test(sql)) return undefined;
      // A query that is valid on its own may not be valid inside another, so a refusal proves nothing.
      const empty = { sql: `SELECT * FROM (${sql}\n) described WHERE 1 = 0`, parameters };
      return (await unlessRefused(database.query(empty)))?.format.columns;
    });
  }

  async #remembered(key: string, ask: () => Promise<readonly SqlColumn[] | undefined>): Promise<Answer> {
    let answer = this.#answers.get(key);
    if (answer) return answer;
    try {
      answer = { columns: (await ask())?.slice() };
    } catch (error) {
      if (isFatal(error) || !(error instanceof DatabaseError)) throw error;
      answer = { refusal: error.message };
    }
    this.#answers.set(key, answer);
    return answer;
  }
}

/** Opens each connection once, when it is first asked for. One that fails to open is not tried again. */
export class LiveSchemas {
  readonly #opened = new Map<string, Promise<LiveSchema>>();

  of(connection: ConnectionDefinition): Promise<LiveSchema> {
    const key = JSON.stringify(connection);
    const opening = this.#opened.get(key) ?? LiveSchema.open(connection);
    this.#opened.set(key, opening);
    return opening;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#opened.values()].map(async (opening) => (await opening).database.close()));
  }
}
