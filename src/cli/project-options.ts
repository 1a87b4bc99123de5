import type { InferredOptionTypes } from 'yargs';
import { pathMappingOf, readEnvFiles, type ProjectOptions } from '../operations/project.js';

/** An option that may be given many times, with one value each. */
export const repeatable = { type: 'string', array: true, nargs: 1 } as const;

/** The options of every command that loads Kettle files. */
export const projectOptions = {
  var: { ...repeatable, describe: 'Set a variable: NAME=value' },
  'env-file': { ...repeatable, describe: 'Read variables from a file of NAME=value lines' },
  connection: { ...repeatable, describe: 'Point a connection at another database: NAME=URL' },
  'map-path': { ...repeatable, describe: "Replace the start of paths: 'C:\\data=./data'" },
  repository: { type: 'string', describe: 'The root folder of a file repository' },
  plugin: { ...repeatable, describe: 'Load steps or entries of your own from a module' },
} as const;

export const parameterOption = {
  param: { ...repeatable, alias: 'p', describe: 'Set a declared parameter: NAME=value' },
} as const;

/** Reads `NAME=value` words. A word may hold a secret, so an error does not repeat it. */
export function assignments(option: string, words: readonly string[] = []): Record<string, string> {
  return Object.fromEntries(
    words.map((word) => {
      const sign = word.indexOf('=');
      if (sign < 1) throw new Error(`--${option} takes NAME=value.`);
      return [word.slice(0, sign), word.slice(sign + 1)];
    }),
  );
}

export function projectOf(argv: Partial<InferredOptionTypes<typeof projectOptions>>): ProjectOptions {
  return {
    variables: { ...readEnvFiles(argv['env-file']), ...assignments('var', argv.var) },
    connections: assignments('connection', argv.connection),
    paths: Object.fromEntries((argv['map-path'] ?? []).map(pathMappingOf)),
    repository: argv.repository,
    plugins: argv.plugin,
  };
}
