// Decides where each connection of a trial leads, and writes that into its files.
import { addressOf } from '../../database/connection/address.js';
import type { ConnectionDefinition } from '../../document/connection.js';
import { activeLogTables } from '../../document/log-table.js';
import { insertChild, removeAll } from '../../document/xml-edit.js';
import { findAll, textAt } from '../../document/xml.js';
import { readLocalFile } from '../../io/local-files.js';
import type { PlanningContext } from '../../planner/context.js';
import { referencesIn } from '../../project/variables.js';
import { runsSql, usesTable, type Effect } from '../../sdk/effects.js';
import { attempt, FileError, messageOf, type Place } from '../../values/errors.js';
import { sameName } from '../../values/names.js';
import { connectionXml, databaseTypeOf, identityOf, loginOf, madeReadOnly, withLogin } from './connection-xml.js';
import type { Mirror } from './mirror.js';
import { databaseNamedIn, escapeIn, onlyReads } from './sql.js';
import { connectionOfCall, type Call, type Part } from './survey.js';
import { TestDatabase, type TestDatabaseChoice } from './test-databases.js';

/** One thing that a step, an entry or a log table does on a connection. */
interface Use {
  call: Call;
  place: Place;
  effect: Extract<Effect, { kind: 'table' | 'sql' }>;
  isLog?: boolean;
}

const isWrite = ({ effect }: Use): boolean =>
  effect.action !== 'read' || (effect.kind === 'sql' && !onlyReads(effect.sql ?? ''));

export class Connections {
  readonly testDatabases: TestDatabase[];
  readonly causes: FileError[] = [];
  readonly #uses: Use[];

  constructor(
    calls: readonly Call[],
    choices: Record<string, TestDatabaseChoice>,
    private readonly runtime: PlanningContext,
    private readonly mirror: Mirror,
  ) {
    this.#uses = calls.flatMap((call) => {
      const uses = [
        ...call.parts.flatMap((part) => this.#usesOf(part, call)),
        ...this.#logTablesOf(call),
        ...this.#dateRangeOf(call),
      ];
      const openings = uses.flatMap(({ place, effect: { connection } }) => {
        const sql = connection.attributes.SQL_CONNECT;
        return sql ? { call, place, effect: runsSql('read', connection, { sql }) as Use['effect'] } : [];
      });
      return [...uses, ...openings];
    });
    const used = this.#uses.map(({ effect }) => effect.connection);
    this.testDatabases = Object.entries(choices).map(
      ([name, choice], i) => new TestDatabase(name, i + 1, choice, used),
    );
    for (const file of this.sqliteFiles) mirror.add(file);
  }

  /** The SQLite databases that are copied into the mirror, as any other file is. */
  get sqliteFiles(): string[] {
    return [...new Set(this.#uses.flatMap(({ effect }) => this.#sqliteFileOf(effect.connection) ?? []))];
  }

  /** These hold times and the text of the log, so they are not compared. */
  get logTables(): string[] {
    return this.#uses.flatMap(({ effect, isLog }) => (isLog && effect.kind === 'table' ? effect.table : []));
  }

  /** Adds a cause for each use that may change a real database. */
  async verify(): Promise<void> {
    const neighbours = new Map<TestDatabase, string[]>();
    for (const database of this.testDatabases) neighbours.set(database, await database.neighbours());
    for (const use of this.#uses) {
      const database = this.#testDatabaseOf(use.effect.connection);
      const cause = this.#causeOf(use, database, database && neighbours.get(database));
      if (cause) this.causes.push(new FileError(use.place, cause));
    }
  }

  /** Gives a file the connections that it uses, wherever they came from, and no others. */
  rewrite(call: Call): void {
    const { xml } = call.definition;
    const names = this.#uses.flatMap((use) => (use.call === call ? use.effect.connection.name : []));
    const rewritten = [...new Set(names)].map((name) => this.#rewritten(name, call));
    removeAll(xml, 'connection');
    for (const connection of rewritten) insertChild(xml, connectionXml(connection));
  }

  #usesOf({ place, read }: Part, call: Call): Use[] {
    const { effects, used } = read();
    const scriptFile = used.find(({ setting }) => setting.tag === 'sqlfilename')?.value as string | undefined;
    const script = attempt(() => readLocalFile(this.runtime.files.localPath(scriptFile ?? '')).toString());
    return effects.flatMap((effect) => {
      if (!('connection' in effect) || !effect.connection.name) return [];
      const isScript = effect.kind === 'sql' && script !== undefined;
      return { call, place, effect: isScript ? { ...effect, sql: call.variables.expand(script) } : effect };
    });
  }

  #logTablesOf(call: Call): Use[] {
    const { file, logTables } = call.definition;
    return activeLogTables(logTables, call.variables).flatMap(({ connection: name, schema, table, xml }) => {
      const place = { file, line: xml.line };
      try {
        const effect = usesTable('update', { connection: connectionOfCall(name, call, this.runtime), schema, table });
        return { call, place, effect: effect as Use['effect'], isLog: true };
      } catch (error) {
        this.causes.push(new FileError(place, messageOf(error)));
        return [];
      }
    });
  }

  /** The tables from which a transformation reads its date range. */
  #dateRangeOf(call: Call): Use[] {
    const { file, xml } = call.definition;
    return [...findAll(xml, 'info/maxdate'), ...findAll(xml, 'info/dependencies/dependency')].flatMap((node) => {
      const connection = attempt(() => connectionOfCall(textAt(node, 'connection'), call, this.runtime));
      if (!connection?.name) return [];
      const effect = usesTable('read', { connection, schema: '', table: textAt(node, 'table') });
      return { call, place: { file, line: node.line }, effect: effect as Use['effect'] };
    });
  }

  /** A connection with another name follows the one that leads to the same database. */
  #testDatabaseOf(connection: ConnectionDefinition): TestDatabase | undefined {
    const named = this.testDatabases.find(({ name }) => sameName(name, connection.name));
    return named ?? this.testDatabases.find(({ replaces }) => replaces.has(identityOf(connection)));
  }

  #sqliteFileOf(connection: ConnectionDefinition): string | undefined {
    if (databaseTypeOf(connection) !== 'sqlite' || this.#testDatabaseOf(connection)) return undefined;
    const { database } = addressOf(connection);
    const isFile = !referencesIn(database).length && database !== ':memory:';
    return isFile ? attempt(() => this.runtime.files.localPath(database)) : undefined;
  }

  #causeOf(use: Use, database: TestDatabase | undefined, neighbours: readonly string[] = []): string | undefined {
    const { effect, isLog } = use;
    const { connection } = effect;
    const { name } = connection;
    if (effect.kind === 'sql' && effect.sql === undefined && !effect.once) return 'Only the run knows its SQL.';
    const escape = effect.kind === 'sql' ? escapeIn(effect.sql ?? '') : undefined;
    if (escape || this.#sqliteFileOf(connection)) return escape;

    if (!database) {
      const needsUrl = this.runtime.workspace.isRepointed(name) && !databaseTypeOf(connection);
      if (needsUrl) return `Kettle cannot be given the URL of "${name}". Define the connection in the file.`;
      const writer = isLog ? 'A log table is written' : 'It may write';
      return isWrite(use) ? `${writer} on the connection "${name}", which has no test database.` : undefined;
    }
    if (connection.database !== connectionOfCall(name, use.call, this.runtime).database)
      return `It names the database ${connection.database} itself.`;
    if (database.type !== 'mysql' || !isWrite(use)) return undefined;
    if (effect.kind === 'table' && !effect.table) return 'Only the run knows its table, which may be in any database.';
    const sql = effect.kind === 'sql' ? effect.sql : [effect.schema, effect.table].filter(Boolean).join('.');
    const other = databaseNamedIn(sql ?? '', neighbours);
    return other && `It names the database ${other}, which is not the test database of "${name}".`;
  }

  #rewritten(name: string, call: Call): ConnectionDefinition {
    const { workspace } = this.runtime;
    const stored = workspace.unresolvedConnection(name, call.definition, call.variables) as ConnectionDefinition;
    const resolved = connectionOfCall(name, call, this.runtime);
    const database = this.#testDatabaseOf(resolved);
    if (database) return withLogin(stored, database.type, database.login);
    const file = this.#sqliteFileOf(resolved);
    if (file)
      return withLogin(stored, 'sqlite', { ...loginOf(resolved, 'sqlite'), database: this.mirror.pathOf(file) });
    const type = databaseTypeOf(resolved);
    const isUrl = type && workspace.isRepointed(name);
    return madeReadOnly(isUrl ? withLogin(stored, type, loginOf(resolved, type)) : stored, type);
  }
}
