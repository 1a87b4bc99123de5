import path from 'node:path';
import { z } from 'zod';
import { logLevels } from '../../sdk/log.js';
import { hasName, mergeConnections } from '../../project/connection-names.js';
import { DAY, HOUR, MINUTE, SECOND, zoneNamed } from '../../values/zone.js';
import { DEFAULT_KEEP } from '../history/recording.js';
import { mergePaths, readEnvFiles, type ProjectScope } from '../../tools/run/project.js';
import { flag, texts } from '../../project/yaml-file.js';
import { expandDates, type ScheduleTime } from './dates.js';

const units: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };
/** The longest delay that a timer takes. */
const LONGEST = 24 * DAY;

/** In milliseconds. A bare number is seconds. */
const duration = z
  .string()
  .regex(/^\d+(\.\d+)?(ms|s|m|h|d)?$/, 'Write a time such as 90s, 5m or 2h')
  .transform((text) => parseFloat(text) * units[/[a-z]+/.exec(text)?.[0] ?? 's'])
  .refine((millis) => millis <= LONGEST, 'The most is 24d');

const amount = z.string().regex(/^\d+$/, 'Write a whole number').transform(Number);
const many = <T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> =>
  z.preprocess((given) => [given].flat(), z.array(item));

function isZone(id: string): boolean {
  try {
    return Boolean(zoneNamed(id));
  } catch {
    return false;
  }
}

/** What the options of `samovar run`, the top of samovar.yaml and a task can all say. */
export const settingsSchema = z
  .strictObject({
    param: texts,
    var: texts,
    'env-file': many(z.string()),
    connection: texts,
    'map-path': texts,
    repository: z.string(),
    plugin: many(z.string()),
    arguments: z.array(z.string()),
    level: z.enum(logLevels),
    retries: amount,
    'retry-delay': duration,
    timeout: duration,
    lock: flag,
    zone: z.string().refine(isZone, 'This time zone is not known'),
    'date-param': z.string().min(1),
    notify: many(z.string().regex(/^(mailto:.+@|https?:\/\/)./, 'Write mailto:ADDRESS or an http(s) URL')),
    'notify-on': z.enum(['failure', 'success', 'always']),
    smtp: z.string().regex(/^smtps?:\/\/./, 'Write an smtp:// or smtps:// URL'),
    'mail-from': z.string(),
    history: z.string().min(1),
    keep: amount.refine((runs) => runs > 0, 'Keep at least one run'),
    queue: z.string().regex(/^(postgres(ql)?|rediss?):\/\//, 'Write a postgresql:// or redis:// URL'),
    spread: many(z.enum(['branches', 'rows', 'partitions'])),
  })
  .partial();

/** A parameter must be declared by its file, so it cannot be set for all tasks. */
export const commonSchema = settingsSchema.omit({ param: true, arguments: true });

export const taskSchema = settingsSchema.omit({ history: true }).extend({
  file: z.string(),
  schedule: z.string().optional(),
  after: many(z.string()).optional(),
  'catch-up': z.enum(['none', 'last', 'all']).optional(),
});

export type Settings = z.output<typeof settingsSchema>;

const defaults = {
  level: 'Basic' as (typeof logLevels)[number],
  retries: 0,
  'retry-delay': MINUTE,
  zone: '',
  'date-param': 'BUSINESS_DATE',
  'notify-on': 'failure' as NonNullable<Settings['notify-on']>,
  keep: DEFAULT_KEEP,
};

/** The variables that the top of samovar.yaml, a task or the command line gives. */
type VariableLayer = Pick<Settings, 'env-file' | 'var'>;

/** A file with all that says how to run it. */
export type Task = Settings &
  z.output<typeof taskSchema> &
  typeof defaults & {
    name: string;
    /** Where it runs, and what its relative paths start from. */
    folder: string;
    /** Kept apart, since a task's env file outranks a `var` at the top and is read at each run. */
    variableLayers: VariableLayer[];
    /** It comes with the layer that is the top of samovar.yaml. */
    scope?: ProjectScope;
  };

/** Later settings outrank earlier ones; their parameters, variables, connections, paths and plugins add up. */
export function taskOf(name: string, folder: string, ...layers: Partial<Task>[]): Task {
  const merged = Object.assign({ ...defaults }, ...layers) as Task;
  merged.param = Object.fromEntries(layers.flatMap((layer) => Object.entries(layer.param ?? {})));
  merged['map-path'] = mergePaths(...layers.map((layer) => layer['map-path']));
  merged.connection = mergeConnections(...layers.map((layer) => layer.connection));
  merged.plugin = layers.flatMap((layer) => layer.plugin ?? []);
  const ownNames = layers.flatMap((layer) => (layer.scope ? [] : Object.keys(layer.connection ?? {})));
  merged.scope &&= {
    ...merged.scope,
    connections: merged.scope.connections.filter((each) => !hasName(ownNames, each)),
  };
  if (merged.notify?.some((target) => target.startsWith('mailto:')) && !(merged.smtp && merged['mail-from']))
    throw new Error(`To send mail for ${name}, set smtp and mail-from.`);
  if (merged.spread?.length && !merged.queue) throw new Error(`To spread ${name} over workers, set queue.`);
  return { ...merged, name, folder, file: path.resolve(folder, merged.file), variableLayers: layers };
}

/** The values with their date placeholders replaced. */
export const dated = (values: Record<string, string> | undefined, time: ScheduleTime): Record<string, string> =>
  Object.fromEntries(Object.entries(values ?? {}).map(([name, value]) => [name, expandDates(value, time)]));

export function variablesOfLayers(
  layers: readonly VariableLayer[],
  folder: string,
  time: ScheduleTime,
): Record<string, string> {
  const sets = layers.flatMap((layer) => [
    readEnvFiles(layer['env-file']?.map((file) => path.resolve(folder, file))),
    dated(layer.var, time),
  ]);
  return Object.assign({}, ...sets) as Record<string, string>;
}
