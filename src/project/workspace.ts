import path from 'node:path';
import { connectionsNamedIn, hasName } from './connection-names.js';
import { connectionOf, repointed, type ConnectionDefinition } from '../document/connection.js';
import type { FileDefinition } from '../document/definition.js';
import { settingsFolder } from './environment.js';
import { FileError } from '../values/errors.js';
import { jobOf, type JobDefinition } from '../document/job.js';
import { activeLogTables } from '../document/log-table.js';
import { namesIn, notePublicNames } from './public-names.js';
import type { FileKind, FileRepository } from './repository.js';
import { resolveConnection } from './resolve-connection.js';
import { isSecretName, sealing } from './secrets.js';
import { slaveServerOf, type SlaveServer } from '../document/slave-server.js';
import {
  partitionSchemaOf,
  transformationOf,
  type PartitionSchema,
  type TransformationDefinition,
} from '../document/transformation.js';
import { referencesIn, type Variables } from './variables.js';
import { findAll, textAt, type XmlDocument, type XmlNode } from '../document/xml.js';
import { parseXml, readXml } from '../io/text/xml-file.js';
import { normalizeName } from '../io/file-system/names.js';
import { isRemote } from '../io/file-system/remote-names.js';
import { existsLocally, localStats } from '../io/local-files.js';
import { sameName } from '../values/names.js';

export type Definition = TransformationDefinition | JobDefinition;

export function definitionOf(root: XmlDocument, file: string): Definition {
  if (root.name === 'transformation') return transformationOf(root, file);
  if (root.name === 'job') return jobOf(root, file);
  throw new FileError({ file, line: root.line }, `This is not a Kettle file: its root element is <${root.name}>.`);
}

/** Resolves a connection. Its password is sealed, because the database never repeats it, and its names are noted as public. */
function resolveWithSecrets(stored: ConnectionDefinition, variables: Variables): ConnectionDefinition {
  const resolve = (): ConnectionDefinition => resolveConnection(stored, variables);
  // Other uses of a variable are tracked only if its name says that it is a secret.
  const connection = referencesIn(stored.password).every(isSecretName) ? sealing(resolve) : resolve();
  const { name, user, host, database, url } = connection;
  notePublicNames(`connection ${name}`, () => {
    const parts = URL.parse(url.replace(/^jdbc:/, ''));
    const inUrl = parts ? [parts.username, parts.hostname, parts.pathname.slice(1)] : [];
    return [name, user, host, database, ...inUrl].map((each) => each.split(/[?;@]/)[0]);
  });
  return connection;
}

export interface WorkspaceOptions {
  repository?: FileRepository;
  /** URLs that replace the connections of these names, in every file. */
  connections?: Record<string, string>;
  /** What the editor has in place of the files at these paths, in base64. */
  unsaved?: Record<string, string>;
}

/** Finds the files of a run and what they share. A file is parsed again only if it changes. */
export class Workspace {
  readonly repository: FileRepository | undefined;
  /** Throws for a job or transformation that must not be loaded. */
  admit: ((file: string) => void) | undefined;
  /** Called when a connection is refused because of `hold`. It must end the run. */
  onRefusal: ((error: Error) => void) | undefined;
  #held: readonly string[] = [];
  readonly #connectionUrls: Map<string, string>;
  readonly #unsaved: Record<string, string>;
  readonly #documents = new Map<string, { version: string; root: XmlDocument; definition?: Definition }>();

  constructor({ repository, connections = {}, unsaved = {} }: WorkspaceOptions = {}) {
    this.repository = repository;
    this.#unsaved = unsaved;
    this.#connectionUrls = new Map(Object.entries(connections).map(([name, url]) => [name.toLowerCase(), url]));
  }

  /** One that finds the same files and connections, and whose use has no effect on the run. */
  detached(): Workspace {
    const connections = Object.fromEntries(this.#connectionUrls);
    return new Workspace({ repository: this.repository, connections, unsaved: this.#unsaved });
  }

  /** Parses a local file, and does not keep it. */
  read(file: string): XmlDocument {
    return file in this.#unsaved ? parseXml(Buffer.from(this.#unsaved[file], 'base64'), file) : readXml(file);
  }

  load(file: string): Definition;
  load<Kind extends FileKind>(file: string, kind: Kind): Extract<Definition, { kind: Kind }>;
  load(file: string, kind?: FileKind): Definition {
    this.admit?.(file);
    const document = this.#document(file);
    const { root } = document;
    if (!document.definition) notePublicNames(file, () => [file, ...namesIn(root)]);
    const definition = (document.definition ??= definitionOf(root, file));
    if (kind && definition.kind !== kind) throw new FileError({ file }, `This is a ${definition.kind}, not a ${kind}.`);
    return definition;
  }

  /** Takes the content of a file that is on a server, so that it can be loaded. */
  receive(url: string, bytes: Buffer): void {
    const version = bytes.toString('latin1');
    if (this.#documents.get(url)?.version !== version)
      this.#documents.set(url, { version, root: parseXml(bytes, url) });
  }

  /** The connection ready to open. */
  connection(name: string, owner: FileDefinition, variables: Variables): ConnectionDefinition {
    const definition = this.unresolvedConnection(name, owner, variables);
    if (!definition) {
      throw new Error(
        name ? `The connection "${name}" is neither in the file nor in shared.xml.` : 'No connection is chosen.',
      );
    }
    if (this.#held.length) this.#requireHeldNamesMatch(name, owner, variables);
    const connection = resolveWithSecrets(definition, variables);
    const [unset] = this.isRepointed(name) && this.onRefusal ? referencesIn(connection.url) : [];
    if (unset) this.#refuse(`The variable ${unset}, in the URL given for the connection "${name}", is not set.`);
    return connection;
  }

  /** A connection with its variables still in it. As in Kettle, a shared one overrides the file's own of that name. */
  unresolvedConnection(name: string, owner: FileDefinition, variables: Variables): ConnectionDefinition | undefined {
    const matches = (candidate: string): boolean => sameName(candidate, name);
    const shared = this.#shared(owner, variables, 'connection').find((node) => matches(textAt(node, 'name')));
    const stored =
      this.repository?.connection(name) ??
      (shared && connectionOf(shared)) ??
      owner.connections.findLast((each) => matches(each.name));
    const url = this.#connectionUrls.get(name.toLowerCase());
    if (url === undefined) return stored;
    const connection = repointed(name, url, stored);
    // A schema of MySQL is a database, so a preferred one would lead back to the database that the file names.
    if (/^(mysql|mariadb)$/i.test(stored?.type ?? '') || /^(jdbc:)?(mysql|mariadb):/i.test(url))
      delete connection.attributes.PREFERRED_SCHEMA_NAME;
    return connection;
  }

  isRepointed(name: string): boolean {
    return this.#connectionUrls.has(name.toLowerCase());
  }

  /** The connections that a file names, and those of its shared.xml and of the repository. */
  connectionNames(owner: FileDefinition, variables: Variables): string[] {
    const shared = this.#shared(owner, variables, 'connection').map((node) => textAt(node, 'name'));
    const logged = activeLogTables(owner.logTables, variables).map((table) => table.connection);
    return [...connectionsNamedIn(owner), ...logged, ...shared, ...(this.repository?.connectionNames() ?? [])];
  }

  /** These names were given a URL and may be misspelt. Until each is found in a file, connections without a URL are refused. */
  hold(names: readonly string[]): void {
    this.#held = names;
  }

  /** The names given to `hold` that no file loaded so far has. */
  get held(): readonly string[] {
    if (!this.#held.length) return this.#held;
    for (const { definition } of this.#documents.values())
      if (definition) this.#release(connectionsNamedIn(definition));
    return this.#held;
  }

  #release(names: readonly string[]): void {
    this.#held = this.#held.filter((name) => !hasName(names, name));
  }

  #requireHeldNamesMatch(name: string, owner: FileDefinition, variables: Variables): void {
    if (this.isRepointed(name)) return this.#release([name]);
    const known = [...new Set(this.connectionNames(owner, variables))];
    this.#release(known);
    const [unmatched] = this.held;
    if (unmatched === undefined) return;
    this.#refuse(
      `The connection "${name}" is not opened, since "${unmatched}" was given a URL and no file so far has a connection of that name (this one has: ${known.join(', ')}). Correct the name, or give "${name}" a URL too.`,
    );
  }

  #refuse(message: string): never {
    const error = new Error(message);
    this.onRefusal?.(error);
    throw error;
  }

  partitionSchema(name: string, owner: TransformationDefinition, variables: Variables): PartitionSchema | undefined {
    const shared = this.#shared(owner, variables, 'partitionschema').map(partitionSchemaOf);
    return [...shared, ...owner.partitionSchemas].find((schema) => sameName(schema.name, name));
  }

  slaveServers(owner: Definition, variables: Variables): SlaveServer[] {
    const own = findAll(owner.xml, `${owner.kind === 'job' ? '' : 'info/'}slaveservers/slaveserver`);
    return [...this.#shared(owner, variables, 'slaveserver'), ...own].map(slaveServerOf);
  }

  #shared(owner: FileDefinition, variables: Variables, tag: string): XmlNode[] {
    const named = variables.expand(owner.sharedObjectsFile) || variables.get('KETTLE_SHARED_OBJECTS');
    const file = named ? path.resolve(normalizeName(named)) : path.join(settingsFolder(), 'shared.xml');
    return existsLocally(file) ? findAll(this.#document(file).root, tag) : [];
  }

  #document(file: string): { root: XmlDocument; definition?: Definition } {
    if (isRemote(file)) {
      const received = this.#documents.get(file);
      if (!received) throw new FileError({ file }, 'A file on a server can be read only by a run.');
      return received;
    }
    const stats = localStats(file);
    const version = `${stats?.modified} ${stats?.size}`;
    let document = this.#documents.get(file);
    if (document?.version !== version) this.#documents.set(file, (document = { version, root: this.read(file) }));
    return document;
  }
}
