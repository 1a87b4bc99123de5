import path from 'node:path';
import { isPair, visit, type Document } from 'yaml';
import { z } from 'zod';
import { realLocalPath } from '../../io/local-files.js';
import { FileError } from '../../values/errors.js';
import { keepSecretsIn } from '../../project/secrets.js';
import { historyIn, isDatabaseUrl } from '../history/location.js';
import { projectFileIn, type ProjectScope } from '../../tools/run/project.js';
import { readDocument, readYaml } from '../../project/yaml-file.js';
import { commonSchema, settingsSchema, taskOf, taskSchema, type Settings, type Task } from './task.js';

const fileSchema = commonSchema.extend({
  tasks: z.record(z.string().regex(/^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u), taskSchema).default({}),
});

export type Written = z.output<typeof fileSchema>;

/** A folder's samovar.yaml. */
export interface TaskFile {
  folder: string;
  /** The settings at its top, which hold for every task. */
  common: Settings & { history: string; scope?: ProjectScope };
  tasks: Map<string, Task>;
}

/** A folder without the file has no tasks. `overrides` outrank all that the file says. */
export function readTaskFile(root: string, overrides: Settings = {}): TaskFile {
  const folder = realLocalPath(root);
  const file = projectFileIn(folder);
  const { tasks, ...written }: Written = file ? parse(file) : { tasks: {} };
  const top = { ...written, scope: file ? scopeOf(file, { ...written, tasks }) : undefined };
  const history = overrides.history ?? top.history ?? historyIn(folder);
  const located = { history: isDatabaseUrl(history) ? history : path.resolve(folder, history) };
  const named = new Map(
    Object.entries(tasks).map(([name, own]) => [name, taskOf(name, folder, top, own, overrides, located)]),
  );
  if (file) requireOrder(file, named);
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

export function scopeOf(file: string, { tasks, connection = {} }: Written): ProjectScope {
  const folder = path.dirname(file);
  const places = [folder, ...Object.values(tasks).map((task) => path.dirname(path.resolve(folder, task.file)))];
  return { files: [file], places: [...new Set(places)], connections: Object.keys(connection), tasks: [] };
}

const projectKeys = ['param', 'var', 'env-file', 'connection', 'map-path', 'repository', 'plugin', 'zone'];

/** What a samovar.yaml says of the files beside it. A run that is no task does not need the secrets of its other keys. */
export function readProjectSettings(file: string): Written {
  const document = readDocument(file);
  substituteEnvironment(file, document, (topKey) => projectKeys.includes(topKey));
  const content = document.toJS() as { tasks?: Record<string, unknown> };
  const otherKeys = Object.keys(settingsSchema.shape).filter((key) => !projectKeys.includes(key));
  for (const part of [content, ...Object.values(content.tasks ?? {})])
    if (part && typeof part === 'object') for (const key of otherKeys) Reflect.deleteProperty(part, key);
  return readYaml(file, fileSchema, content);
}

function parse(file: string): Written {
  const document = readDocument(file);
  substituteEnvironment(file, document, () => true);
  return readYaml(file, fileSchema, document.toJS());
}

/** `${env:NAME}` keeps secrets out of the file. One that is not set is an error under the keys that are needed. */
function substituteEnvironment(file: string, document: Document, isNeeded: (topKey: string) => boolean): void {
  visit(document, {
    Scalar(_, node, ancestors) {
      if (typeof node.value !== 'string') return;
      node.value = node.value.replace(/\$\{env:(\w+)}/g, (whole, name: string) => {
        const value = process.env[name];
        if (value === undefined && !isNeeded(String(ancestors.find(isPair)?.key))) return whole;
        if (value === undefined) throw new FileError({ file }, `The environment variable ${name} is not set.`);
        keepSecretsIn([[name, value]]);
        return value;
      });
    },
  });
}

function requireOrder(file: string, tasks: Map<string, Task>): void {
  const sound = new Set<string>();
  const follow = (name: string, trail: string[]): void => {
    const task = tasks.get(name);
    if (!task) throw new FileError({ file }, `tasks.${trail.at(-1)}.after: There is no task "${name}".`);
    if (trail.includes(name))
      throw new FileError({ file }, `Tasks wait for each other: ${[...trail, name].join(' > ')}.`);
    for (const earlier of task.after ?? []) if (!sound.has(earlier)) follow(earlier, [...trail, name]);
    sound.add(name);
  };
  for (const name of tasks.keys()) follow(name, []);
}
