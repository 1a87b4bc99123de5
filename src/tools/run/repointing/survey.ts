import path from 'node:path';
import { repointed } from '../../../document/connection.js';
import { variablesSetBy, type NodeDefinition } from '../../../document/definition.js';
import { KETTLE_FILE } from '../../../document/file-names.js';
import { activeLogTables } from '../../../document/log-table.js';
import { readSettings, type FileReference } from '../../../document/settings.js';
import { listLocalFolder } from '../../../io/local-files.js';
import { readXml } from '../../../io/text/xml-file.js';
import { activeNodes } from '../../../planner/graph.js';
import { catalogFor } from '../../../planner/context.js';
import { variablesOf, type RunStart } from '../../../planner/variables.js';
import { connectionsNamedIn, hasName } from '../../../project/connection-names.js';
import { locate } from '../../../project/references.js';
import { sealing } from '../../../project/secrets.js';
import { referencesIn, Variables } from '../../../project/variables.js';
import { definitionOf, type Definition } from '../../../project/workspace.js';
import { attempt } from '../../../values/errors.js';

/** Records the names of the variables that are looked up. */
class AskedVariables extends Variables {
  readonly asked = new Set<string>();

  override get(name: string): string | undefined {
    this.asked.add(name);
    return super.get(name);
  }
}

/** The variables that say where a connection is defined. */
const PLACE_VARIABLES = ['KETTLE_HOME', 'KETTLE_JNDI_ROOT', 'KETTLE_SHARED_OBJECTS'];

/** What can be known, without running them, of the connections of some files and of the files that they run. */
export class Survey {
  readonly files = new Set<string>();
  /** The connections that the files, their shared.xml and the repository define or use. */
  readonly known = new Set<string>();
  /** The connections that a run may open. */
  readonly used = new Set<string>();
  /** The variables that decide which databases those connections reach. */
  readonly connectionVariables = new Set<string>();
  /** The variables that a run sets, or that a child declares as parameters. */
  readonly setLater = new Set<string>();
  readonly #inPaths = new Set<string>();
  #hasUnknownChild = false;

  /** Whether a run can load no other file. */
  get isComplete(): boolean {
    return !this.#hasUnknownChild && ![...this.#inPaths].some((name) => this.setLater.has(name));
  }

  async add(definition: Definition, start: RunStart): Promise<this> {
    if (this.files.has(definition.file)) return this;
    this.files.add(definition.file);
    const { runtime } = start;
    const variables = variablesOf(definition, start);
    const nodes = attempt(() => activeNodes(definition)) ?? [];
    const used = [
      ...nodes.flatMap(connectionsNamedIn),
      ...(attempt(() => activeLogTables(definition.logTables, variables)) ?? []).map((table) => table.connection),
    ];
    const defined = attempt(() => runtime.workspace.connectionNames(definition, variables)) ?? [];
    for (const name of [...defined, ...used]) this.known.add(name);
    for (const name of used) this.#use(name, definition, { runtime, variables });
    for (const node of nodes) {
      for (const name of variablesSetBy(node.xml)) this.setLater.add(name);
      for (const reference of await this.#referencesOf(node, definition, { runtime, variables })) {
        const child = attempt(() => runtime.workspace.load(locate(reference, definition, runtime.workspace)));
        if (!child) this.#hasUnknownChild = true;
        for (const { name } of child?.parameters ?? []) this.setLater.add(name);
        if (child) await this.add(child, { runtime, variables });
      }
    }
    return this;
  }

  #use(name: string, owner: Definition, { runtime, variables }: RunStart): void {
    this.used.add(name);
    const connection = attempt(() => runtime.workspace.unresolvedConnection(name, owner, variables));
    if (!connection) return;
    const watched = new AskedVariables(variables.entries());
    const { host, port, database, url } = connection;
    sealing(() => attempt(() => watched.expand([host, port, database, url].join(' '))));
    const isStored = !runtime.workspace.isRepointed(name);
    for (const variable of [...watched.asked, ...(isStored ? PLACE_VARIABLES : [])])
      this.connectionVariables.add(variable);
  }

  async #referencesOf(node: NodeDefinition, owner: Definition, start: RunStart): Promise<FileReference[]> {
    const catalog = catalogFor(start.runtime, owner);
    const type = await catalog.load(node.type).catch(() => undefined);
    const schema = Object.entries(type?.settings ?? {}).filter(([, { kind }]) => kind === 'reference');
    if (!schema.length) return [];
    const variables = new AskedVariables(start.variables.entries());
    const scope = { variables, connection: (name: string) => repointed(name, '') };
    const read = attempt(() => readSettings(Object.fromEntries(schema), node.xml, scope));
    const references = Object.values(read ?? {}) as FileReference[];
    for (const name of variables.asked) this.#inPaths.add(name);
    if (!read || referencesIn(JSON.stringify(references)).length) this.#hasUnknownChild = true;
    return references;
  }
}

/** Limits the search, in case a file is at the top of a whole disk. */
const MAX_FOLDERS = 20_000;

/** The connections that the Kettle files under some folders define or use. It stops once it has all the `wanted` ones. */
export function connectionsUnder(places: readonly string[], wanted: readonly string[], start: RunStart): Set<string> {
  const found = new Set<string>();
  const folders = new Set(places);
  for (const folder of folders) {
    for (const item of attempt(() => listLocalFolder(folder)) ?? []) {
      const file = path.join(folder, item.name);
      const isSearched = !item.name.startsWith('.') && item.name !== 'node_modules' && folders.size < MAX_FOLDERS;
      if (item.isFolder && isSearched) folders.add(file);
      else if (/\.kdb$/i.test(item.name)) found.add(item.name.slice(0, -4));
      else if (KETTLE_FILE.test(item.name)) for (const name of namesInFile(file, start)) found.add(name);
      if (wanted.every((name) => hasName(found, name))) return found;
    }
  }
  return found;
}

function namesInFile(file: string, { runtime, variables }: RunStart): string[] {
  // The file is not loaded through the workspace, which would keep every file in memory.
  return attempt(() => runtime.workspace.connectionNames(definitionOf(readXml(file), file), variables)) ?? [];
}
