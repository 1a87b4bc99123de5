import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { withDatabase, type Database } from '../../database/database.js';
import { repointed, type ConnectionDefinition } from '../../document/connection.js';
import type { FileDefinition } from '../../document/definition.js';
import type { XmlNode } from '../../document/xml.js';
import { hasName } from '../../project/connection-names.js';
import type { FileKind } from '../../project/repository.js';
import type { Variables } from '../../project/variables.js';
import { Workspace, type Definition, type WorkspaceOptions } from '../../project/workspace.js';
import { runSetUpScript, type DatabaseType } from './set-up-script.js';

/** Connects to the database at a URL for the duration of `work`. */
export const withDatabaseAt = <T>(url: string, work: (database: Database) => Promise<T>): Promise<T> =>
  withDatabase(repointed('test', url), { signal: new AbortController().signal }, work);

/** A workspace that has only the connections that a test makes or allows, and knows which file each step is in. */
export class ConfinedWorkspace extends Workspace {
  /** The steps and entries of the files loaded so far, with their files. */
  readonly nodes = new Map<XmlNode, { name: string; file: string }>();
  #allowsRepointed = false;

  constructor(
    options: WorkspaceOptions,
    private readonly usable: readonly string[],
  ) {
    super(options);
  }

  override load(file: string): Definition;
  override load<Kind extends FileKind>(file: string, kind: Kind): Extract<Definition, { kind: Kind }>;
  override load(file: string, kind?: FileKind): Definition {
    const definition = kind ? super.load(file, kind) : super.load(file);
    for (const { xml, name } of definition.kind === 'job' ? definition.entries : definition.steps)
      this.nodes.set(xml, { name, file });
    return definition;
  }

  /** Allows `work` to use the repointed connections too. */
  withRepointed<T>(work: () => T): T {
    this.#allowsRepointed = true;
    try {
      return work();
    } finally {
      this.#allowsRepointed = false;
    }
  }

  override connection(name: string, owner: FileDefinition, variables: Variables): ConnectionDefinition {
    if (hasName(this.usable, name) || (this.#allowsRepointed && this.isRepointed(name)))
      return super.connection(name, owner, variables);
    throw new Error(
      `The test may not use the connection "${name}". Give it under \`databases\`, or list it under \`allow.connections\`.`,
    );
  }
}

/** The URL of the server on which databases of a type are made. */
export function testServer(type: string): string {
  const variable = `SAMOVAR_TEST_${type.toUpperCase()}`;
  const server = process.env[variable];
  if (!server) throw new Error(`Set ${variable} to the URL of a server on which the test may create a database.`);
  return server;
}

/** The databases that last for one test. */
export class ThrowawayDatabases {
  readonly #drops: (() => Promise<unknown>)[] = [];

  constructor(private readonly folder: string) {}

  /** Creates a database, runs the scripts in it, and returns its URL. */
  async create(type: DatabaseType, scripts: readonly string[]): Promise<string> {
    const name = `samovar_test_${randomBytes(6).toString('hex')}`;
    const url =
      type === 'sqlite' ? `sqlite:${path.join(this.folder, `${name}.db`)}` : await this.#createOnServer(type, name);
    // Each has a session of its own, because a dump changes the session's settings.
    for (const script of scripts) await withDatabaseAt(url, (database) => runSetUpScript(database, type, script));
    return url;
  }

  async drop(): Promise<void> {
    for (const drop of this.#drops) await drop();
  }

  async #createOnServer(type: string, name: string): Promise<string> {
    const server = testServer(type);
    await withDatabaseAt(server, (database) => database.execute(`CREATE DATABASE ${name}`));
    this.#drops.push(() => withDatabaseAt(server, (database) => database.execute(`DROP DATABASE ${name}`)));
    return Object.assign(new URL(server), { pathname: `/${name}` }).href;
  }
}
