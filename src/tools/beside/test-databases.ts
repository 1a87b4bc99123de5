// The databases that take the place of those that a run writes.
import { listObjects } from '../../database/catalog.js';
import { repointed, type ConnectionDefinition } from '../../document/connection.js';
import { readLocalFile } from '../../io/local-files.js';
import { sameName } from '../../values/names.js';
import { testServer, withDatabaseAt, type ThrowawayDatabases } from '../test/databases.js';
import { scriptText, type DatabaseType } from '../test/set-up-script.js';
import { databaseTypeOf, identityOf, loginOf, type Login } from './connection-xml.js';
import { engines, type Engine } from './engines.js';

/** For a connection, the SQL files that set up a throwaway database, or the URL of a database for each engine. */
export type TestDatabaseChoice = { setupFiles: string[] } | Record<Engine, string>;

const LOGIN_FIELDS = ['host', 'port', 'database', 'user', 'password'] as const;

/** A database for each engine. Files name it by variables, so that both engines run the same files. */
export class TestDatabase {
  readonly type: DatabaseType;
  readonly urls: Partial<Record<Engine, string>> = {};
  /** The identities of the real databases that it stands for. */
  readonly replaces: Set<string>;

  constructor(
    readonly name: string,
    private readonly number: number,
    private readonly choice: TestDatabaseChoice,
    used: readonly ConnectionDefinition[],
  ) {
    const named = used.filter((each) => sameName(each.name, name));
    if (!named.length) throw new Error(`A test database is given for "${name}", but the run uses no such connection.`);
    this.replaces = new Set(named.map(identityOf));
    const given = 'setupFiles' in choice ? [] : engines.map((engine) => repointed(name, choice[engine]));
    const types = new Set((given.length ? given : named).map(databaseTypeOf));
    const [type] = types;
    if (!type || types.size > 1)
      throw new Error(`The test databases for "${name}" must both be PostgreSQL, MySQL or SQLite.`);
    this.type = type;

    const identities = given.map(identityOf);
    if (identities.some((identity) => used.some((each) => identityOf(each) === identity)))
      throw new Error(`A test database for "${name}" is one that the files themselves use.`);
    if (new Set(identities).size < identities.length)
      throw new Error(`Kettle and samovar are given the same database for "${name}".`);
  }

  get login(): Login {
    return Object.fromEntries(LOGIN_FIELDS.map((field) => [field, `\${${this.#variable(field)}}`])) as Login;
  }

  /** On MySQL, SQL can name the other databases of the server. */
  async neighbours(): Promise<string[]> {
    if (this.type !== 'mysql') return [];
    const { choice } = this;
    const servers = 'setupFiles' in choice ? [testServer(this.type)] : engines.map((engine) => choice[engine]);
    const names: string[] = [];
    for (const url of servers)
      for (const { name } of await withDatabaseAt(url, (database) => listObjects(database, 'CATALOG', '')))
        if (!/^(information|performance)_schema$/i.test(name)) names.push(name);
    return names;
  }

  /** Makes an engine's database if it is a throwaway one, and gives the variables that lead to it. */
  async prepare(engine: Engine, throwaways: ThrowawayDatabases): Promise<Record<string, string>> {
    const { choice, type } = this;
    const scripts =
      'setupFiles' in choice ? choice.setupFiles.map((file) => scriptText(readLocalFile(file), type)) : [];
    const url = 'setupFiles' in choice ? await throwaways.create(type, scripts) : choice[engine];
    this.urls[engine] = url;
    const login = loginOf(repointed(this.name, url), type);
    return Object.fromEntries(LOGIN_FIELDS.map((field) => [this.#variable(field), login[field]]));
  }

  #variable(field: keyof Login): string {
    return `SAMOVAR_BESIDE_${this.number}_${field.toUpperCase()}`;
  }
}
