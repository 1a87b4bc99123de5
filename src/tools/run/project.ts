import path from 'node:path';
import { resolveLocalPath } from '../../io/file-system/file-system.js';
import { existsLocally } from '../../io/local-files.js';
import { requireOneUrlEach } from '../../project/connection-names.js';
import { definesIn, systemProperties } from '../../project/environment.js';
import { FileRepository } from '../../project/repository.js';
import { exposeSecrets, keepSecret, keepSecretsIn, sealing } from '../../project/secrets.js';
import { Variables } from '../../project/variables.js';
import type { WorkspaceOptions } from '../../project/workspace.js';
import type { Runtime } from '../../runtime/runtime.js';
import type { PlatformSettings } from '../../values/platform.js';
import { createRuntime } from './launch.js';
import { addPlugins, type Plugin } from './plugins.js';

/** What surrounds a set of Kettle files, for running and for checking them. */
export interface ProjectOptions {
  /** Variables, which also serve as system properties. They override -D options and kettle.properties. */
  variables?: Record<string, string>;
  /** Database URLs that replace the connections of these names. */
  connections?: Record<string, string>;
  /** Servers that get mail and HTTP requests in place of others, such as `{ mail: 'smtp://localhost:1025' }`. */
  endpoints?: Record<string, string>;
  /** Path prefixes to replace, such as `{ 'C:\\data': './data' }`. */
  paths?: Record<string, string>;
  /** The root folder of a file repository. */
  repository?: string;
  /** Steps and entries of your own, or the modules whose default export has them. */
  plugins?: (Plugin | string)[];
  /** A folder whose samovar.yaml applies, besides the one nearest to the file. By default, the working folder. */
  root?: string;
  /** Set by samovar itself, once a samovar.yaml has been applied. */
  scope?: ProjectScope;
  /** Set by the editor, for the files whose changes are not saved. */
  unsaved?: WorkspaceOptions['unsaved'];
}

/** What the samovar.yaml files around a run say about its connections. It is plain JSON. */
export interface ProjectScope {
  files: string[];
  /** The folders that hold the project's Kettle files. */
  places: string[];
  /** The connections that only the top of a samovar.yaml repoints. They may be defined in any file of the project. */
  connections: string[];
  /** The tasks that would give their files other connections or variables than this run has. */
  tasks: { name: string; file: string; connections: string[]; variables: string[] }[];
}

const projectKeys = ['variables', 'connections', 'endpoints', 'paths', 'repository', 'plugins', 'root'];

/** For callers without a type checker: an option that is misspelt, or a URL that is undefined, must not be ignored. */
export function requireKnownOptions(options: ProjectOptions, otherKeys: readonly string[]): void {
  const known = [...projectKeys, ...otherKeys];
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new Error(`There is no option "${unknown}". The options are: ${known.join(', ')}.`);
  const { connections = {} } = options;
  if (Object.prototype.toString.call(connections) !== '[object Object]')
    throw new Error('The option "connections" takes an object with a URL for each name.');
  if (Object.prototype.toString.call(options.endpoints ?? {}) !== '[object Object]')
    throw new Error('The option "endpoints" takes an object with a URL for each name.');
  for (const [name, url] of Object.entries(connections))
    if (typeof url !== 'string') throw new Error(`The URL for the connection "${name}" is not a string.`);
  requireOneUrlEach(Object.entries(connections));
}

/** A folder's samovar.yaml, under either spelling. */
export function projectFileIn(folder: string): string | undefined {
  const found = ['samovar.yaml', 'samovar.yml'].map((name) => path.join(folder, name)).filter(existsLocally);
  if (found.length > 1) throw new Error(`${folder} has both samovar.yaml and samovar.yml. Keep one.`);
  return found[0];
}

/** Reads `FROM=TO`. */
export function pathMappingOf(text: string): [string, string] {
  const [, from, to] = /^(.+)=(.+)$/s.exec(text) ?? [];
  if (!from) throw new Error(`The path mapping "${text}" is not of the form FROM=TO.`);
  return [from, to];
}

/** Path mappings, where each layer overrides those before it. The first mapping that fits a path is the one used. */
export function mergePaths(...layers: ProjectOptions['paths'][]): Record<string, string> {
  const merged: Record<string, string> = {};
  for (const layer of layers.toReversed()) for (const [from, to] of Object.entries(layer ?? {})) merged[from] ??= to;
  return merged;
}

/** What a JVM would get from its command line, its environment and kettle.properties, overridden by `options`. */
export function platformSettings({ variables = {}, paths = {}, endpoints }: ProjectOptions = {}): PlatformSettings {
  const { PENTAHO_DI_JAVA_OPTIONS = '', OPT = '', SAMOVAR_MAP_PATH = '' } = process.env;
  const properties = systemProperties({ ...definesIn(`${OPT} ${PENTAHO_DI_JAVA_OPTIONS}`), ...variables });
  sealing(() => keepSecretsIn(Object.entries(properties)));
  const configured = (properties.SAMOVAR_MAP_PATH ?? SAMOVAR_MAP_PATH).split(';').filter(Boolean).map(pathMappingOf);
  const pathMappings = [...Object.entries(paths), ...configured].map(([from, to]) => ({ from, to }));
  return { properties, pathMappings, endpoints: endpoints && expandEndpoints(endpoints, properties) };
}

/** Fills in the variables that are set at the start of a run. */
export function expandEndpoints(
  endpoints: Record<string, string>,
  properties: Record<string, string>,
): Record<string, string> {
  const variables = new Variables(Object.entries(properties));
  return Object.fromEntries(Object.entries(endpoints).map(([name, url]) => [name, variables.expand(String(url))]));
}

/** `named` is a repository from repositories.xml, which overrides the one in the options. */
export async function projectRuntime(
  { connections = {}, endpoints = {}, repository, plugins = [], unsaved }: ProjectOptions,
  named?: FileRepository,
): Promise<Runtime> {
  for (const url of [...Object.values(connections), ...Object.values(endpoints)])
    sealing(() => keepSecret(/:\/\/[^/:@]*:(.+)@/.exec(url)?.[1] ?? ''));
  if (Object.keys(endpoints).length) (await import('../../io/network/endpoints.js')).endpoints();
  if (plugins.length) exposeSecrets();
  // Without its connections, a run would fall back on those in the files.
  if (!named && repository && !existsLocally(resolveLocalPath(repository)))
    throw new Error(`There is no repository at ${repository}.`);
  const runtime = createRuntime({
    connections,
    unsaved,
    repository: named ?? (repository ? new FileRepository(resolveLocalPath(repository)) : undefined),
  });
  await addPlugins(plugins, runtime);
  return runtime;
}
