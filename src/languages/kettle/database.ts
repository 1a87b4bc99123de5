import type { ObjectKind } from '../../database/dialect.js';
import type { Argument, SqlRequest } from '../host/database-services.js';
import { List } from '../jdk/collections.js';
import { Box, raise } from '../jdk/objects.js';
import type { Implementations } from '../jdk/signatures.js';
import { asKettle, callDatabase, Connection } from '../jdk/sql/connection.js';
import type { ResultSet } from '../jdk/sql/result-set.js';
import { Statement } from '../jdk/sql/statement.js';
import { kettleArgument } from '../jdk/sql/values.js';
import { defineClass } from '../jdk/types.js';
import { packRows } from '../../io/spill/packed-rows.js';
import { cellAs, type DatabaseMeta } from './database-meta.js';
import { JobResult } from './result.js';
import { resizedCopy, RowMeta, RowMetaAndData, type ValueMeta } from './rows.js';

const argumentFor = (meta: ValueMeta, object: unknown): Argument => kettleArgument(meta.field, meta.valueOf(object));
const argumentsFor = (meta?: RowMeta | null, data?: unknown[] | null): Argument[] =>
  meta?.values.map((value, i) => argumentFor(value, data?.[i])) ?? [];

function setValues(statement: Statement, meta: RowMeta, data: unknown[]): void {
  argumentsFor(meta, data).forEach((value, i) => statement.values.set(i + 1, value));
}

/** Kettle's wrapper of a JDBC connection. */
class Database {
  readonly connection: Connection;
  /** The fields of the last query. */
  rowMeta: RowMeta | null = null;
  limit = 0;
  commitSize = 0;
  #insert: Statement | undefined;
  #inserted = 0;

  constructor(readonly meta: DatabaseMeta) {
    this.connection = new Connection(meta.definition.name);
  }

  get insert(): Statement {
    return this.#insert ?? raise('KettleDatabaseException', 'No insert has been prepared.');
  }

  /** As in Kettle, what is left of a transaction is committed. */
  disconnect(): void {
    try {
      if (!this.connection.isClosed) this.connection.end('commit');
    } finally {
      this.connection.close();
    }
  }

  canSelect(columns: string, table: string): boolean {
    return callDatabase((services) => services.ask('canSelect', this.connection.session, columns, table));
  }

  execute(sql: string, isSingle: boolean, values?: Argument[]): JobResult {
    const { session } = this.connection;
    const { inserted, ...others } = callDatabase((services) =>
      services.ask('runScript', session, sql, isSingle, values),
    );
    const zeroCounts = { errors: 0, input: 0, written: 0, rejected: 0, filesRetrieved: 0, exitStatus: 0 };
    const counts = { ...zeroCounts, ...others, output: inserted };
    const rows = { values: packRows([]), fields: [] };
    return new JobResult({ ok: false, entryNumber: 0, counts, rows, files: [], logText: null });
  }

  open(request: SqlRequest, limit = this.limit): ResultSet {
    const statement = Object.assign(new Statement(this.connection), { limit });
    const result = statement.query(request);
    this.rowMeta = new RowMeta(result.meta.result.fields);
    return result;
  }

  rowOf(result: ResultSet): unknown[] | null {
    if (!result.next()) return null;
    const { values } = this.rowMeta ?? new RowMeta(result.meta.result.fields);
    const objects = values.map((meta, i) => cellAs(meta, result.cell(i + 1)));
    return resizedCopy(objects, objects.length);
  }

  /** Reads at most `limit` rows, or all if that is 0, and closes the result. */
  rowsOf(result: ResultSet, limit: number): List {
    const rows = new List();
    while (limit <= 0 || rows.size < limit) {
      const row = this.rowOf(result);
      if (!row) break;
      rows.add(row);
    }
    result.close();
    return rows;
  }

  oneRow(request: SqlRequest): RowMetaAndData {
    const [row] = this.rowsOf(this.open(request, 1), 1).items as unknown[][];
    return Object.assign(new RowMetaAndData(this.rowMeta as RowMeta), { data: row ?? null });
  }

  fieldsOf(sql: string): RowMeta {
    this.open({ sql }, 1).close();
    return this.rowMeta as RowMeta;
  }

  names(kind: ObjectKind, schema: string | null, addsSchema = false): string[] {
    const objects = callDatabase((services) =>
      services.ask('listObjects', this.connection.session, kind, schema ?? ''),
    );
    return objects.map((each) => (addsSchema ? this.meta.quoteTable(each.schema, each.name) : each.name));
  }

  prepareInsert({ fields }: RowMeta, schema: string | null, table: string): void {
    const columns = fields.map(({ name }) => this.meta.quoteName(name)).join(', ');
    const marks = fields.map(() => '?').join(', ');
    const sql = `INSERT INTO ${this.meta.quoteTable(schema, table)} (${columns}) VALUES (${marks})`;
    this.#insert = new Statement(this.connection, sql);
  }

  insertRow(): void {
    this.insert.execute();
    if (this.commitSize > 0 && ++this.#inserted % this.commitSize === 0) this.connection.end('commit');
  }

  insertOne(schema: string | null, table: string, meta: RowMeta, data: unknown[]): void {
    this.prepareInsert(meta, schema, table);
    setValues(this.insert, meta, data);
    this.insertRow();
  }

  createTableSql(table: string, { fields }: RowMeta, keyNames: (string | null)[]): string {
    // Rhino converts whatever a script passes to a string, so a key is used only if a field has that name.
    const key = fields.find(({ name }) => keyNames.some((each) => each?.toLowerCase() === name.toLowerCase()))?.name;
    return callDatabase((services) => services.ask('createTableSql', this.meta.choice, table, fields, key));
  }
}

declare module '../jdk/signatures.js' {
  interface Held {
    Database: Database;
  }
}

/** Has every member throw Kettle's exception in place of JDBC's. */
const withKettleErrors = <Signature extends string>(members: Implementations<Database, Signature>): object =>
  Object.fromEntries(
    Object.entries(members as Record<string, (...values: unknown[]) => unknown>).map(([signature, run]) => [
      signature,
      (...values: unknown[]) => asKettle(() => run(...values)),
    ]),
  );

defineClass('Database', 'org.pentaho.di.core.database.Database', { heldBy: Database, hasEffects: true }, () =>
  withKettleErrors({
    'new(DatabaseMeta)': (meta) => new Database(meta),
    'new(Object,DatabaseMeta)': (_, meta) => new Database(meta),
    'DatabaseMeta getDatabaseMeta()': (self) => self.meta,
    // The connection's settings already have the values of the step's variables.
    'void shareVariablesWith|initializeVariablesFrom(Object)': () => undefined,
    'void connect()': (self) => self.connection.open(self.meta.choice),
    'void disconnect|close()': (self) => self.disconnect(),
    'Connection getConnection()': ({ connection }) => (connection.isClosed ? null : connection),

    'void setCommit(int)'(self, size) {
      self.commitSize = size;
      self.connection.autoCommits = size <= 0;
    },
    'void setAutoCommit(boolean)': ({ connection }, isOn) => (connection.autoCommits = isOn),
    'boolean isAutoCommit()': ({ connection }) => connection.autoCommits,
    'void commit(boolean=)': ({ connection }) => connection.end('commit'),
    'void rollback(boolean=)': ({ connection }) => connection.end('rollback'),

    'Result execStatement(String,RowMeta?=,Object[]?=)': (self, sql, meta, data) =>
      self.execute(sql, true, argumentsFor(meta, data)),
    'Result execStatements(String,RowMeta?=,Object[]?=)': (self, script, meta, data) =>
      self.execute(script, false, argumentsFor(meta, data)),
    'void truncateTable(String)': (self, table) =>
      callDatabase((services) => services.ask('truncate', self.connection.session, self.meta.quoteTable(null, table))),
    'Long getNextSequenceValue(String,String?)': (self, sequence) =>
      new Box(
        'Long',
        callDatabase((services) => services.ask('nextValue', self.connection.session, '', sequence)),
      ),

    'void setQueryLimit(int)': (self, limit) => (self.limit = limit),
    'ResultSet openQuery(String,RowMeta?=,Object[]?=)': (self, sql, meta, data) =>
      self.open({ sql, values: argumentsFor(meta, data) }),
    'void closeQuery(ResultSet?)': (_, result) => result?.close(),
    'Object[] getRow(ResultSet)': (self, result) => self.rowOf(result),
    'RowMeta getReturnRowMeta()': (self) => self.rowMeta,
    'RowMeta getMetaFromRow(Object[]?,ResultSetMetaData)': (_, __, { result }) => new RowMeta(result.fields),
    'List getRows(String,int)': (self, sql, limit) => self.rowsOf(self.open({ sql }, Math.max(0, limit)), limit),
    'List getRows(ResultSet,int,Object)': (self, result, limit) => self.rowsOf(result, limit),
    'List getFirstRows(String,int)': (self, table, limit) =>
      self.rowsOf(self.open({ sql: `SELECT * FROM ${table}` }, Math.max(0, limit)), limit),
    'RowMetaAndData getOneRow(String,RowMeta?=,Object[]?=)': (self, sql, meta, data) =>
      self.oneRow({ sql, values: argumentsFor(meta, data) }),

    'PreparedStatement prepareSQL(String,boolean=)': ({ connection }, sql, wantsKeys) =>
      new Statement(connection, sql, wantsKeys),
    'void setValues(RowMeta,Object[],PreparedStatement)': (_, meta, data, statement) =>
      setValues(statement, meta, data),
    'void setValue(PreparedStatement,ValueMeta,Object,int)': (_, statement, meta, object, number) =>
      statement.values.set(number, argumentFor(meta, object)),
    'void closePreparedStatement(PreparedStatement?)': (_, statement) => statement?.close(),
    'void prepareInsert(RowMeta,String)': (self, meta, table) => self.prepareInsert(meta, null, table),
    'void prepareInsert(RowMeta,String?,String)': (self, meta, schema, table) =>
      self.prepareInsert(meta, schema, table),
    'void setValuesInsert(RowMeta,Object[])': (self, meta, data) => setValues(self.insert, meta, data),
    'void insertRow(boolean=)': (self) => self.insertRow(),
    'void insertRow(String,RowMeta,Object[])': (self, ...values) => self.insertOne(null, ...values),
    'void insertRow(String?,String,RowMeta,Object[])': (self, ...values) => self.insertOne(...values),
    'void insertFinished(boolean)': ({ connection }) => connection.end('commit'),
    'void closeInsert()': () => undefined,

    'boolean checkTableExists(String)': (self, quoted) => self.canSelect('1', quoted),
    'boolean checkTableExists(String?,String)': (self, schema, table) =>
      self.canSelect('1', self.meta.quoteTable(schema, table)),
    'boolean checkColumnExists(String,String)': (self, column, table) => self.canSelect(column, table),
    'RowMeta getQueryFields(String,boolean)': (self, sql) => self.fieldsOf(sql),
    'RowMeta getTableFields(String)': (self, table) => self.fieldsOf(`SELECT * FROM ${table} WHERE 1 = 0`),
    'RowMeta getTableFieldsMeta(String?,String)': (self, schema, table) =>
      self.fieldsOf(`SELECT * FROM ${self.meta.quoteTable(schema, table)} WHERE 1 = 0`),
    'String[] getTablenames(boolean=)': (self, addsSchema) => self.names('TABLE', null, addsSchema),
    'String[] getTablenames(String?,boolean)': (self, schema, addsSchema) => self.names('TABLE', schema, addsSchema),
    'String[] getViews(boolean=)': (self, addsSchema) => self.names('VIEW', null, addsSchema),
    'String[] getSchemas()': (self) => self.names('SCHEMA', null),
    'String getCreateTableStatement(String,RowMeta,String?,boolean,String?,boolean)'(
      self,
      table,
      meta,
      technicalKey,
      _,
      primaryKey,
      hasSemicolon,
    ) {
      const sql = self.createTableSql(table, meta, [technicalKey, primaryKey]);
      return hasSemicolon ? sql : sql.slice(0, -1);
    },
  }),
);
