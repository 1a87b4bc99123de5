import { running } from '../host/context.js';
import type { Caller, RunServices } from '../host/services.js';
import { raise, rethrowAs } from '../jdk/objects.js';
import { defineClass } from '../jdk/types.js';
import { packRows } from '../../io/spill/packed-rows.js';
import type { DatabaseMeta } from './database-meta.js';
import { JobResult } from './result.js';

const callDatabase = <T>(work: (run: Caller<RunServices>) => T): T =>
  rethrowAs('KettleDatabaseException', () => work(running.context.run));

/** A connection that users' code opens for itself. Each statement commits. */
class Database {
  #handle: number | undefined;

  constructor(readonly meta: DatabaseMeta) {}

  get name(): string {
    return this.meta.definition.name;
  }

  get handle(): number {
    return this.#handle ?? raise('KettleDatabaseException', `The connection "${this.name}" is not open.`);
  }

  connect(): void {
    this.#handle ??= callDatabase((run) => run.ask('openDatabase', this.name));
    running.context.open.add(this);
  }

  close(): void {
    if (this.#handle !== undefined) running.context.run.ask('closeDatabase', this.#handle);
    this.#handle = undefined;
    running.context.open.delete(this);
  }

  hasTable(quoted: string): boolean {
    return callDatabase((run) => run.ask('hasTable', this.handle, quoted));
  }

  execute(sql: string, isSingle: boolean): JobResult {
    const { inserted, ...otherCounts } = callDatabase((run) => run.ask('runSql', this.handle, sql, isSingle));
    const zeroCounts = { errors: 0, input: 0, written: 0, rejected: 0, filesRetrieved: 0, exitStatus: 0 };
    const counts = { ...zeroCounts, ...otherCounts, output: inserted };
    return new JobResult({ ok: false, entryNumber: 0, counts, rows: { values: packRows([]), fields: [] }, files: [] });
  }
}

declare module '../jdk/signatures.js' {
  interface Held {
    Database: Database;
  }
}

defineClass(
  'Database',
  'org.pentaho.di.core.database.Database',
  { heldBy: Database, hasEffects: true },
  {
    'new(DatabaseMeta)': (meta) => new Database(meta),
    'new(Object,DatabaseMeta)': (_, meta) => new Database(meta),
    'DatabaseMeta getDatabaseMeta()': (self) => self.meta,
    'void connect()': (self) => self.connect(),
    'void disconnect|close()': (self) => self.close(),
    'boolean checkTableExists(String)': (self, quoted) => self.hasTable(quoted),
    'boolean checkTableExists(String?,String)': (self, schema, table) =>
      self.hasTable(callDatabase((run) => run.ask('quoteTable', self.name, schema ?? '', table))),
    'Result execStatement(String)': (self, sql) => self.execute(sql, true),
    'Result execStatements(String)': (self, script) => self.execute(script, false),
    'String getCreateTableStatement(String,RowMeta,String?,boolean,String?,boolean)'(
      self,
      table,
      { fields },
      technicalKey,
      _,
      primaryKey,
      hasSemicolon,
    ) {
      // Rhino converts whatever a script passes to a string, so a key is used only if a field has that name.
      const key = fields.find(({ name }) =>
        [technicalKey, primaryKey].some((each) => each?.toLowerCase() === name.toLowerCase()),
      )?.name;
      const sql = callDatabase((run) => run.ask('createTableSql', self.name, table, fields, key));
      return hasSemicolon ? sql : sql.slice(0, -1);
    },
  },
);
