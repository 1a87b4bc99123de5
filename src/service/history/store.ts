import type { Database } from '../../database/database.js';
import type { Parameter } from '../../database/encoding/parameters.js';
import { maskSecrets } from '../../project/secrets.js';
import { messageOf } from '../../values/errors.js';
import { connect, isDatabaseUrl } from './location.js';
import { migrate } from './migrations.js';
import { restrictLocks } from './privacy.js';
import type { Cell, Sql } from './sql.js';

const MIGRATION_LOCK = 0x73616d6f;

const parameterOf = (value: Cell): Parameter =>
  typeof value === 'number'
    ? { type: 'integer', text: String(Math.round(value)) }
    : { type: 'text', text: value.replaceAll('\0', '\uFFFD') };

/** The history's tables, in SQLite or PostgreSQL. Calls run one at a time, and a lost connection is reopened. */
export class Store {
  #database: Database | undefined;
  #turn: Promise<unknown> = Promise.resolve();

  private constructor(readonly location: string) {}

  static async open(location: string): Promise<Store> {
    const store = new Store(location);
    const isShared = isDatabaseUrl(location);
    if (!isShared) restrictLocks(location);
    await store.transaction(async (sql) => {
      if (isShared) await sql(`SELECT 1 FROM pg_advisory_xact_lock(${MIGRATION_LOCK})`);
      // PostgreSQL asks for the right to create a table before it looks whether the table exists.
      const mayBeNew = !isShared || !(await sql("SELECT 1 WHERE to_regclass('samovar_format') IS NOT NULL")).length;
      if (mayBeNew) await sql('CREATE TABLE IF NOT EXISTS samovar_format (version BIGINT NOT NULL)');
      await migrate(sql);
    });
    if (!isShared) await store.sql('PRAGMA journal_mode = WAL');
    return store;
  }

  readonly sql: Sql = (text, ...values) => this.#inTurn((sql) => sql(text, ...values));

  transaction<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.#inTurn(async (sql) => {
      await sql(isDatabaseUrl(this.location) ? 'BEGIN' : 'BEGIN IMMEDIATE');
      const result = await work(sql);
      await sql('COMMIT');
      return result;
    });
  }

  async close(): Promise<void> {
    await this.#turn;
    await this.#database?.close();
  }

  #inTurn<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    const done = this.#turn.then(async () => {
      const database = (this.#database ??= await connect(this.location));
      try {
        return await work(
          async (sql, ...values) => (await database.query({ sql, parameters: values.map(parameterOf) })).rows as never,
        );
      } catch (error) {
        // Closing also rolls back an open transaction.
        this.#database = undefined;
        await database.close();
        throw new Error(`The history ${maskSecrets(this.location)} cannot be used: ${messageOf(error)}`, {
          cause: error,
        });
      }
    });
    this.#turn = done.catch(() => undefined);
    return done;
  }
}
