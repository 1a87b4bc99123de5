import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type * as dotenv from 'dotenv';
import type { EntryDefinition } from '../engine/define-entry.js';
import type { StepDefinition } from '../engine/define-step.js';
import type { Runtime } from '../engine/execution.js';
import { resolvePath } from '../files/paths.js';
import { definesIn, systemProperties } from '../model/environment.js';
import { FileRepository } from '../model/repository.js';
import { exposeSecrets, keepSecret, keepSecretsIn, sealing } from '../model/secrets.js';
import { readText } from '../model/text-file.js';
import { platform, type PlatformSettings } from '../values/platform.js';
import { createRuntime } from './launch.js';
import { adoptZone } from './process-zone.js';

export type Plugin = StepDefinition | EntryDefinition;

/** What surrounds a set of Kettle files, for running and for checking them. */
export interface ProjectOptions {
  /** Variables, which also serve as system properties. They outrank -D options and kettle.properties. */
  variables?: Record<string, string>;
  /** Database URLs that replace the connections of these names. */
  connections?: Record<string, string>;
  /** Path prefixes to replace, such as `{ 'C:\\data': './data' }`. */
  paths?: Record<string, string>;
  /** The root folder of a file repository. */
  repository?: string;
  /** Steps and entries of your own, or the modules whose default export has them. */
  plugins?: (Plugin | string)[];
}

/** Reads `FROM=TO`. */
export function pathMappingOf(text: string): [string, string] {
  const [, from, to] = /^(.+)=(.+)$/s.exec(text) ?? [];
  if (!from) throw new Error(`The path mapping "${text}" is not of the form FROM=TO.`);
  return [from, to];
}

/** The variables in files of `NAME=value` lines. */
export function readEnvFiles(files: readonly string[] = []): Record<string, string> {
  const library = (): typeof dotenv => createRequire(import.meta.url)('dotenv') as typeof dotenv;
  return Object.fromEntries(files.flatMap((file) => Object.entries(library().parse(readText(file)))));
}

/** What a JVM would get from its command line, its environment and kettle.properties, with `options` over that. */
export function platformSettings({ variables = {}, paths = {} }: ProjectOptions = {}): PlatformSettings {
  const { PENTAHO_DI_JAVA_OPTIONS = '', OPT = '', SAMOVAR_MAP_PATH = '' } = process.env;
  const properties = systemProperties({ ...definesIn(`${OPT} ${PENTAHO_DI_JAVA_OPTIONS}`), ...variables });
  sealing(() => keepSecretsIn(Object.entries(properties)));
  const standing = (properties.SAMOVAR_MAP_PATH ?? SAMOVAR_MAP_PATH).split(';').filter(Boolean).map(pathMappingOf);
  return { properties, pathMappings: [...Object.entries(paths), ...standing].map(([from, to]) => ({ from, to })) };
}

export async function projectRuntime({ connections = {}, repository, plugins = [] }: ProjectOptions): Promise<Runtime> {
  for (const url of Object.values(connections)) sealing(() => keepSecret(/:\/\/[^/:@]*:(.+)@/.exec(url)?.[1] ?? ''));
  if (plugins.length) exposeSecrets();
  const runtime = createRuntime({
    connections,
    repository: repository ? new FileRepository(resolvePath(repository)) : undefined,
  });
  for (const given of plugins) {
    const loaded =
      typeof given === 'string'
        ? ((await import(pathToFileURL(path.resolve(given)).href)) as { default?: Plugin | Plugin[] }).default
        : given;
    for (const plugin of [loaded].flat()) {
      if (!plugin?.type || !plugin.settings)
        throw new Error(`The plugin ${typeof given === 'string' ? given : ''} is not a step or an entry.`);
      if ('run' in plugin) runtime.entries.add(plugin.type, plugin);
      else runtime.steps.add(plugin.type, plugin);
    }
  }
  return runtime;
}

let users = 0;
let restoreZone: () => void;

/** Does some work under platform settings. As in a JVM they are the whole process's, so overlapping work must agree on them. */
export async function withPlatform<T>(settings: PlatformSettings, work: () => Promise<T>): Promise<T> {
  const processWide = ({ properties, ...rest }: PlatformSettings): string =>
    JSON.stringify([
      rest,
      Object.entries(properties).filter(([name]) => /^(KETTLE_|SAMOVAR_|user\.|file\.|java\.)/.test(name)),
    ]);
  if (users && processWide(settings) !== processWide(platform.settings)) {
    throw new Error(
      'Runs that overlap in one process must have the same paths and the same KETTLE_*, SAMOVAR_* and user.* variables.',
    );
  }
  if (users++ === 0) {
    platform.configure(settings);
    restoreZone = adoptZone();
  }
  try {
    return await work();
  } finally {
    if (--users === 0) restoreZone();
  }
}
