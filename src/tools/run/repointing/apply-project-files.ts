import path from 'node:path';
import { realLocalPath } from '../../../io/local-files.js';
import { hasName, locatedUrls, mergeConnections } from '../../../project/connection-names.js';
import { attempt } from '../../../values/errors.js';
import { FileRepository } from '../../../project/repository.js';
import { mergePaths, type ProjectOptions, type ProjectScope } from '../project.js';
import { scheduleTimeAt } from '../../../project/task-dates.js';
import {
  readProjectSettings,
  variablesOfLayers,
  type ProjectFile,
  type Settings,
} from '../../../project/project-file.js';
import { scopeOf } from './scope.js';

type Given = ProjectOptions & { parameters?: Record<string, string> };

/** Merges the top-level settings of some samovar.yaml files with `given`. Later files override earlier ones, and `given` overrides all. */
export function applyProjectFiles(files: readonly string[], given: Given): ProjectOptions {
  const scope: ProjectScope = structuredClone(given.scope ?? { files: [], places: [], connections: [], tasks: [] });
  const givenUrls = Object.entries(given.connections ?? {});
  const own = givenUrls.map(([name]) => name).filter((name) => !hasName(scope.connections, name));
  let merged: ProjectOptions = { connections: Object.fromEntries(givenUrls.filter(([name]) => !own.includes(name))) };
  for (const file of files) {
    const written = readProjectSettings(file);
    const top = optionsOf(written, path.dirname(file));
    for (const [name, url] of Object.entries(top.connections ?? {})) {
      if (hasName(own, name)) continue;
      if ((urlOf(merged, name) ?? url) !== url) {
        throw new Error(
          `${scope.files.join(' and ')} and ${file} point the connection "${name}" at different databases. Give it on the command line.`,
        );
      }
      scope.connections.push(name);
    }
    merged = mergeOptions(merged, top);
    scope.files.push(file);
    scope.places.push(...scopeOf(file, written).places);
    scope.tasks.push(...conflictingTasks(file, written, top, given, own));
  }
  return { ...mergeOptions(merged, given), scope };
}

const urlOf = ({ connections = {} }: ProjectOptions, name: string): string | undefined =>
  Object.entries(connections).find(([each]) => hasName([each], name))?.[1];

const mergeOptions = (lower: ProjectOptions, upper: ProjectOptions): ProjectOptions => ({
  variables: { ...lower.variables, ...upper.variables },
  connections: mergeConnections(lower.connections, upper.connections),
  endpoints: { ...lower.endpoints, ...upper.endpoints },
  paths: mergePaths(lower.paths, upper.paths),
  repository: upper.repository ?? lower.repository,
  plugins: [...(lower.plugins ?? []), ...(upper.plugins ?? [])],
});

/** Settings as options that mean the same in any working folder. */
function optionsOf(settings: Settings, folder: string): ProjectOptions {
  const inFolder = (name: string): string => path.resolve(folder, name);
  const paths = Object.entries(settings['map-path'] ?? {}).map(([from, to]) => [from, inFolder(to)] as const);
  return {
    variables: variablesOfLayers([settings], folder, scheduleTimeAt(Date.now(), settings.zone ?? '')),
    connections: locatedUrls(settings.connection, folder),
    endpoints: settings.endpoint,
    paths: Object.fromEntries(paths),
    repository: settings.repository && inFolder(settings.repository),
    plugins: settings.plugin?.map(inFolder),
  };
}

/** The tasks with connections or variables of their own, which are neither those at the top nor given otherwise. */
function conflictingTasks(
  file: string,
  { tasks }: ProjectFile,
  top: ProjectOptions,
  given: Given,
  givenNames: readonly string[],
): ProjectScope['tasks'] {
  const folder = path.dirname(file);
  return Object.entries(tasks).flatMap(([name, task]) => {
    // Another user's task may have an env file that this one cannot read.
    const own = attempt(() => optionsOf(task, folder)) ?? optionsOf({ ...task, 'env-file': [] }, folder);
    const hasOwnRepository = own.repository && own.repository !== top.repository && !given.repository;
    const connections = [
      ...Object.keys(own.connections ?? {}).filter((each) => urlOf(own, each) !== urlOf(top, each)),
      ...(hasOwnRepository ? new FileRepository(own.repository as string).connectionNames() : []).filter(
        (each) => urlOf(top, each) === undefined,
      ),
    ].filter((each) => !hasName(givenNames, each));
    const variables = Object.entries({ ...own.variables, ...task.param })
      .filter(
        ([each, value]) => value !== top.variables?.[each] && !(each in { ...given.variables, ...given.parameters }),
      )
      .map(([each]) => each);
    const taskFile = attempt(() => realLocalPath(path.resolve(folder, task.file)));
    return taskFile && (connections.length || variables.length) ? { name, file: taskFile, connections, variables } : [];
  });
}
