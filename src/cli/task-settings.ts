import path from 'node:path';
import type { InferredOptionTypes } from 'yargs';
import { settingsSchema, type Settings } from '../project/project-file.js';
import { isDatabaseUrl } from '../service/history/location.js';
import { assignments, projectOf, type parameterOption, type projectOptions } from './project-options.js';
import { supervisionOptions } from './task-options.js';

export type TaskArguments = Partial<
  InferredOptionTypes<typeof supervisionOptions & typeof projectOptions & typeof parameterOption>
> & { level?: string; arguments?: string[] };

/** The task settings on the command line. Their paths start at the working folder, wherever the task runs. */
export function settingsOf(argv: TaskArguments): Settings {
  const { variables, connections, endpoints, paths = {} } = projectOf(argv);
  const { history, repository, lock } = argv;
  const given = {
    ...Object.fromEntries(Object.keys(supervisionOptions).map((key) => [key, argv[key as keyof TaskArguments]])),
    lock: lock === undefined ? undefined : String(lock),
    history: history && (isDatabaseUrl(history) ? history : path.resolve(history)),
    param: assignments('param', argv.param),
    var: variables,
    connection: connections,
    endpoint: endpoints,
    'map-path': Object.fromEntries(Object.entries(paths).map(([from, to]) => [from, path.resolve(to)])),
    repository: repository && path.resolve(repository),
    plugin: argv.plugin?.map((file) => path.resolve(file)),
    level: argv.level,
    arguments: argv.arguments?.length ? argv.arguments : undefined,
  };
  const isGiven = (value: unknown): boolean =>
    value !== undefined && (typeof value !== 'object' || Object.keys(value as object).length > 0);
  const parsed = settingsSchema.safeParse(
    Object.fromEntries(Object.entries(given).filter(([, value]) => isGiven(value))),
  );
  if (parsed.success) return parsed.data;
  throw new Error(parsed.error.issues.map(({ path: [key], message }) => `--${String(key)}: ${message}.`).join('\n'));
}
