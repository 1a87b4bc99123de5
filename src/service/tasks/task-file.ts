import path from 'node:path';
import { realLocalPath } from '../../io/local-files.js';
import { readProjectFile, type ProjectFile, type Settings } from '../../project/project-file.js';
import { projectFileIn, type ProjectScope } from '../../tools/run/project.js';
import { scopeOf } from '../../tools/run/repointing/scope.js';
import { FileError } from '../../values/errors.js';
import { historyIn, isDatabaseUrl } from '../history/location.js';
import { taskOf, type Task } from './task.js';

/** A folder's samovar.yaml. */
export interface TaskFile {
  folder: string;
  /** The top-level settings, which apply to every task. */
  common: Settings & { history: string; scope?: ProjectScope };
  tasks: Map<string, Task>;
}

/** A folder without the file has no tasks. `overrides` replace the settings in the file. */
export function readTaskFile(root: string, overrides: Settings = {}): TaskFile {
  const folder = realLocalPath(root);
  const file = projectFileIn(folder);
  const { tasks, ...written }: ProjectFile = file ? readProjectFile(file) : { tasks: {} };
  const top = { ...written, scope: file ? scopeOf(file, { ...written, tasks }) : undefined };
  const history = overrides.history ?? top.history ?? historyIn(folder);
  const located = { history: isDatabaseUrl(history) ? history : path.resolve(folder, history) };
  const named = new Map(
    Object.entries(tasks).map(([name, own]) => [name, taskOf(name, folder, top, own, overrides, located)]),
  );
  if (file) verifyDependencies(file, named);
  return { folder, common: { ...top, ...overrides, ...located }, tasks: named };
}

export function taskNamed({ folder, tasks }: TaskFile, name: string): Task {
  const task = tasks.get(name);
  if (task) return task;
  const known = [...tasks.keys()].join(', ') || 'none';
  throw new Error(
    `There is no task "${name}" in ${projectFileIn(folder) ?? path.join(folder, 'samovar.yaml')} (it has: ${known}).`,
  );
}

/** Throws if an `after` names an unknown task, or if tasks wait for each other. */
function verifyDependencies(file: string, tasks: Map<string, Task>): void {
  const verified = new Set<string>();
  const follow = (name: string, chain: string[]): void => {
    const task = tasks.get(name);
    if (!task) throw new FileError({ file }, `tasks.${chain.at(-1)}.after: There is no task "${name}".`);
    if (chain.includes(name))
      throw new FileError({ file }, `Tasks wait for each other: ${[...chain, name].join(' > ')}.`);
    for (const earlier of task.after ?? []) if (!verified.has(earlier)) follow(earlier, [...chain, name]);
    verified.add(name);
  };
  for (const name of tasks.keys()) follow(name, []);
}
