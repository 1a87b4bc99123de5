import { listObjects } from '../../../database/catalog.js';
import { addressOf } from '../../../database/connection/address.js';
import { Database } from '../../../database/database.js';
import type { ObjectKind } from '../../../database/dialect.js';
import { dialectOf } from '../../../database/dialects.js';
import type { Parameter } from '../../../database/encoding/parameters.js';
import { canSelect } from '../../../database/existence.js';
import { callProcedure, statementsOf } from '../../../database/procedure.js';
import { runScript, type ScriptCounts } from '../../../database/script.js';
import type { Call } from '../../../database/sql/call.js';
import { SqlWriter } from '../../../database/sql/sql-writer.js';
import type { ConnectionDefinition } from '../../../document/connection.js';
import type {
  Argument,
  ConnectionChoice,
  DatabaseServices,
  Page,
  Session,
  SqlOutcome,
  SqlRequest,
} from '../../../languages/host/database-services.js';
import { packRows, unpackRows, type PackedRows } from '../../../io/spill/packed-rows.js';
import type { Field } from '../../../values/field.js';
import type { Long } from '../../../values/value.js';
import { Cursors } from './cursors.js';

export interface DatabaseRules {
  resolve: (connection: ConnectionChoice) => ConnectionDefinition;
  /** Closes the connections that the code never gets to close. */
  signal: AbortSignal;
  /** Nothing may change, as in a preview. */
  isDry: boolean;
  skips: (sql: string) => boolean;
}

const parametersOf = (database: Database, values: Argument[] = []): Parameter[] =>
  values.map((each) => ('field' in each ? database.binding(each.field).bind(unpackRows(each.row)[0][0]) : each));

const withMode = ({ connection }: Database, call: Omit<Call, 'mode'>): Call => ({
  ...call,
  mode: addressOf(connection).options.get('escapeSyntaxCallMode').toLowerCase(),
});

/** The connections that users' code opens. */
export class CodeDatabases implements DatabaseServices {
  readonly #open = new Map<number, { database: Database; cancel: () => void }>();
  readonly #cursors = new Cursors();
  #handles = 0;

  constructor(private readonly rules: DatabaseRules) {}

  async quoteName(connection: ConnectionChoice, name: string): Promise<string> {
    return (await this.#writerFor(connection)).names.quote(name);
  }

  async quoteTable(connection: ConnectionChoice, schema: string, table: string): Promise<string> {
    return (await this.#writerFor(connection)).names.table(schema, table);
  }

  async createTableSql(connection: ConnectionChoice, table: string, fields: Field[], key?: string): Promise<string> {
    return (await this.#writerFor(connection)).createTable(table, fields, key ? [key] : []);
  }

  async openDatabase(connection: ConnectionChoice): Promise<number> {
    const { resolve, signal } = this.rules;
    const database = await Database.open(resolve(connection));
    const cancel = (): void => {
      this.#cursors.closeAll(database);
      void database.cancel(signal.reason as Error);
    };
    if (signal.aborted) cancel();
    signal.addEventListener('abort', cancel);
    this.#open.set(++this.#handles, { database, cancel });
    return this.#handles;
  }

  async closeDatabase(handle: number): Promise<void> {
    const open = this.#open.get(handle);
    if (!open) return;
    this.#open.delete(handle);
    this.#cursors.closeAll(open.database);
    this.rules.signal.removeEventListener('abort', open.cancel);
    await open.database.close();
  }

  async endTransaction(handle: number, how: 'commit' | 'rollback'): Promise<void> {
    await this.#open.get(handle)?.database[how]();
  }

  async canSelect(session: Session, columns: string, table: string): Promise<boolean> {
    return canSelect(await this.#use(session), columns, table);
  }

  async listObjects(session: Session, kind: ObjectKind, schema: string): ReturnType<typeof listObjects> {
    return listObjects(await this.#use(session), kind, schema);
  }

  async nextValue(session: Session, schema: string, sequence: string): Promise<Long> {
    return this.rules.isDry ? 0 : (await this.#use(session)).nextValue(schema, sequence);
  }

  async truncate(session: Session, table: string): Promise<void> {
    if (!this.rules.isDry) await (await this.#use(session)).truncate(table);
  }

  async runScript(session: Session, sql: string, isSingle: boolean, values?: Argument[]): Promise<ScriptCounts> {
    const database = await this.#use(session);
    if (this.rules.isDry) return runScript(database, '');
    return runScript(database, sql, { isSingle, parameters: parametersOf(database, values) });
  }

  async runStatement(session: Session, { sql, values, limit, wantsKeys, call }: SqlRequest): Promise<SqlOutcome> {
    if (this.rules.skips(sql)) return { count: 0 };
    const database = await this.#use(session);
    const parameters = parametersOf(database, values);
    const statements = call
      ? statementsOf(database, withMode(database, call), parameters)
      : [{ sql, parameters, keyColumn: wantsKeys && /^\s*insert\b/i.test(sql) ? '*' : undefined }];
    for (const statement of statements.slice(0, -1)) await database.execute(statement);
    return this.#cursors.run(database, { ...statements[statements.length - 1], limit });
  }

  async callProcedure(session: Session, call: Omit<Call, 'mode'>, values: Argument[]): Promise<PackedRows> {
    if (this.rules.isDry) return packRows([call.outputs.map(() => null)]);
    const database = await this.#use(session);
    return packRows([await callProcedure(database, withMode(database, call), parametersOf(database, values))]);
  }

  nextPage(cursor: number): Promise<Page> {
    return this.#cursors.next(cursor);
  }

  closeCursor(cursor: number): void {
    this.#cursors.close(cursor);
  }

  async #use({ handle, inTransaction }: Session): Promise<Database> {
    const { database } = this.#open.get(handle) as { database: Database };
    if (inTransaction) await database.begin();
    return database;
  }

  async #writerFor(choice: ConnectionChoice): Promise<SqlWriter> {
    const connection = this.rules.resolve(choice);
    return new SqlWriter(await dialectOf(connection), connection);
  }
}
