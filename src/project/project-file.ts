// The format of samovar.yaml.
import path from 'node:path';
import { isPair, visit, type Document } from 'yaml';
import { z } from 'zod';
import { FileError } from '../values/errors.js';
import { logLevels } from '../values/log-levels.js';
import { DAY, HOUR, MINUTE, SECOND, zoneNamed } from '../values/zone.js';
import { alertTarget } from './alert-targets.js';
import { readEnvFiles } from './env-files.js';
import { keepSecretsIn } from './secrets.js';
import { expandDates, type ScheduleTime } from './task-dates.js';
import { flag, readDocument, readYaml, texts } from './yaml-file.js';

const units: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };
/** The longest delay that a timer accepts. */
const MAX_DURATION = 24 * DAY;

/** Parses a duration into milliseconds. A number without a unit means seconds. */
const duration = z
  .string()
  .regex(/^\d+(\.\d+)?(ms|s|m|h|d)?$/, 'Write a time such as 90s, 5m or 2h')
  .transform((text) => parseFloat(text) * units[/[a-z]+/.exec(text)?.[0] ?? 's'])
  .refine((millis) => millis <= MAX_DURATION, 'The most is 24d');

/** Parses a time of day into milliseconds after midnight. */
const timeOfDay = z
  .string()
  .regex(/^([01]?\d|2[0-3]):[0-5]\d$/, 'Write a time of day such as 06:30')
  .transform((text) => parseInt(text) * HOUR + Number(text.slice(-2)) * MINUTE);

const wholeNumber = z.string().regex(/^\d+$/, 'Write a whole number').transform(Number);
const oneOrMany = <T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> =>
  z.preprocess((given) => [given].flat(), z.array(item));

/** Every reader of an alert sees this URL, and it must leave room for the message. */
const publicUrl = z
  .string()
  .refine(
    (text) => /^https?:\/\/[^@?#]+$/.test(text) && URL.canParse(text),
    'Write an http(s) URL with no login or query',
  )
  .transform((text) => new URL(text).href)
  .refine((url) => url.length <= 500, 'The most is 500 characters');

function isZone(id: string): boolean {
  try {
    return Boolean(zoneNamed(id));
  } catch {
    return false;
  }
}

/** The settings that `samovar run`, the top level of samovar.yaml and a task have in common. */
export const settingsSchema = z
  .strictObject({
    param: texts,
    var: texts,
    'env-file': oneOrMany(z.string()),
    connection: texts,
    endpoint: texts,
    'map-path': texts,
    repository: z.string(),
    plugin: oneOrMany(z.string()),
    arguments: z.array(z.string()),
    level: z.enum(logLevels),
    retries: wholeNumber,
    'retry-delay': duration,
    timeout: duration,
    lock: flag,
    zone: z.string().refine(isZone, 'This time zone is not known'),
    'date-param': z.string().min(1),
    notify: oneOrMany(alertTarget),
    'notify-on': z.enum(['failure', 'success', 'always']),
    smtp: z.string().regex(/^smtps?:\/\/./, 'Write an smtp:// or smtps:// URL'),
    'mail-from': z.string(),
    'public-url': publicUrl,
    history: z.string().min(1),
    keep: wholeNumber.refine((runs) => runs > 0, 'Keep at least one run'),
    queue: z.string().regex(/^(postgres(ql)?|rediss?):\/\//, 'Write a postgresql:// or redis:// URL'),
    spread: oneOrMany(z.enum(['branches', 'rows', 'partitions'])),
  })
  .partial();

/** A parameter must be declared by its file, so it cannot be set for all tasks. */
const commonSchema = settingsSchema.omit({ param: true, arguments: true });

const taskSchema = settingsSchema.omit({ history: true }).extend({
  file: z.string(),
  schedule: oneOrMany(z.string()).optional(),
  deadline: timeOfDay.optional(),
  after: oneOrMany(z.string()).optional(),
  'catch-up': z.enum(['none', 'last', 'all']).optional(),
});

export type Settings = z.output<typeof settingsSchema>;

export type TaskSettings = z.output<typeof taskSchema>;

const fileSchema = commonSchema.extend({
  tasks: z.record(z.string().regex(/^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u), taskSchema).default({}),
});

/** The content of a samovar.yaml. */
export type ProjectFile = z.output<typeof fileSchema>;

const projectKeys = ['param', 'var', 'env-file', 'connection', 'endpoint', 'map-path', 'repository', 'plugin', 'zone'];

/** Reads only the keys that apply to a run that is not a task. Such a run does not need the secrets in the other keys. */
export function readProjectSettings(file: string): ProjectFile {
  const document = readDocument(file);
  substituteEnvironment(file, document, (topKey) => projectKeys.includes(topKey));
  const content = document.toJS() as { tasks?: Record<string, unknown> };
  const otherKeys = Object.keys(settingsSchema.shape).filter((key) => !projectKeys.includes(key));
  for (const part of [content, ...Object.values(content.tasks ?? {})])
    if (part && typeof part === 'object') for (const key of otherKeys) Reflect.deleteProperty(part, key);
  return readYaml(file, fileSchema, content);
}

export function readProjectFile(file: string): ProjectFile {
  const document = readDocument(file);
  substituteEnvironment(file, document, () => true);
  return readYaml(file, fileSchema, document.toJS());
}

/** Replaces each `${env:NAME}`. A variable that is not set is an error only under the keys that are needed. */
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

/** The variables of one source: the top level of samovar.yaml, a task or the command line. */
export type VariableLayer = Pick<Settings, 'env-file' | 'var'>;

/** Replaces the date placeholders in each value. */
export const withDates = (values: Record<string, string> | undefined, time: ScheduleTime): Record<string, string> =>
  Object.fromEntries(Object.entries(values ?? {}).map(([name, value]) => [name, expandDates(value, time)]));

/** Later layers override earlier ones. Within a layer, `var` overrides the env files. */
export function variablesOfLayers(
  layers: readonly VariableLayer[],
  folder: string,
  time: ScheduleTime,
): Record<string, string> {
  const sets = layers.flatMap((layer) => [
    readEnvFiles(layer['env-file']?.map((file) => path.resolve(folder, file))),
    withDates(layer.var, time),
  ]);
  return Object.assign({}, ...sets) as Record<string, string>;
}
