import path from 'node:path';
import { hasName, mergeConnections } from '../../project/connection-names.js';
import type { Settings, TaskSettings, VariableLayer } from '../../project/project-file.js';
import { mergePaths, type ProjectScope } from '../../tools/run/project.js';
import type { LogLevel } from '../../values/log-levels.js';
import { MINUTE } from '../../values/zone.js';
import { DEFAULT_KEEP } from '../history/recording.js';

const defaults = {
  level: 'Basic' as LogLevel,
  retries: 0,
  'retry-delay': MINUTE,
  zone: '',
  'date-param': 'BUSINESS_DATE',
  'notify-on': 'failure' as NonNullable<Settings['notify-on']>,
  keep: DEFAULT_KEEP,
};

/** A Kettle file with all the settings for running it. */
export type Task = Settings &
  TaskSettings &
  typeof defaults & {
    name: string;
    /** The working folder of the task. Its relative paths start here. */
    folder: string;
    /** The layers are not merged, because env files are read at each run and a task's overrides a top-level `var`. */
    variableLayers: VariableLayer[];
    /** Only the layer with the top-level settings of samovar.yaml has a scope. */
    scope?: ProjectScope;
  };

export const hasSchedule = ({ schedule = [] }: Task): boolean => schedule.length > 0;

/** Later layers override earlier ones. Their parameters, variables, connections, endpoints, paths and plugins are merged. */
export function taskOf(name: string, folder: string, ...layers: Partial<Task>[]): Task {
  const merged = Object.assign({ ...defaults }, ...layers) as Task;
  merged.param = Object.fromEntries(layers.flatMap((layer) => Object.entries(layer.param ?? {})));
  merged['map-path'] = mergePaths(...layers.map((layer) => layer['map-path']));
  merged.connection = mergeConnections(...layers.map((layer) => layer.connection));
  merged.endpoint = Object.fromEntries(layers.flatMap((layer) => Object.entries(layer.endpoint ?? {})));
  merged.plugin = layers.flatMap((layer) => layer.plugin ?? []);
  const ownNames = layers.flatMap((layer) => (layer.scope ? [] : Object.keys(layer.connection ?? {})));
  merged.scope &&= {
    ...merged.scope,
    connections: merged.scope.connections.filter((each) => !hasName(ownNames, each)),
  };
  if (merged.notify?.some((target) => target.format === 'mail') && !(merged.smtp && merged['mail-from']))
    throw new Error(`To send mail for ${name}, set smtp and mail-from.`);
  if (merged.spread?.length && !merged.queue) throw new Error(`To spread ${name} over workers, set queue.`);
  return { ...merged, name, folder, file: path.resolve(folder, merged.file), variableLayers: layers };
}
