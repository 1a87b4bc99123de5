import type { InferredOptionTypes } from 'yargs';
import { requireOneUrlEach } from '../project/connection-names.js';
import { readEnvFiles } from '../project/env-files.js';
import { pathMappingOf, type ProjectOptions } from '../tools/run/project.js';

/** An option that may be given many times, with one value each. */
export const repeatable = { type: 'string', array: true, nargs: 1 } as const;

export const rootOption = {
  root: { type: 'string', defaultDescription: '.', describe: 'The folder that has samovar.yaml' },
} as const;

/** The options of every command that loads Kettle files. */
export const projectOptions = {
  var: { ...repeatable, describe: 'Set a variable: NAME=value' },
  'env-file': { ...repeatable, describe: 'Read variables from a file of NAME=value lines' },
  connection: { ...repeatable, describe: 'Point a connection at another database: NAME=URL' },
  endpoint: { ...repeatable, describe: 'Point mail or HTTP at another server: mail=URL, http=URL or URL=URL' },
  'map-path': { ...repeatable, describe: "Replace the start of paths: 'C:\\data=./data'" },
  repository: { type: 'string', describe: 'The root folder of a file repository' },
  plugin: { ...repeatable, describe: 'Load steps or entries of your own from a module' },
  ...rootOption,
} as const;

export const parameterOption = {
  param: { ...repeatable, alias: 'p', describe: 'Set a declared parameter: NAME=value' },
} as const;

/** Reads `NAME=value` words. A word may hold a secret, so an error does not repeat it. */
export function pairsOf(option: string, words: readonly string[] = []): [string, string][] {
  return words.map((word) => {
    const sign = word.indexOf('=');
    // A URL without its name may have an equals sign in its query.
    if (sign < 1 || word.slice(0, sign).includes('://')) throw new Error(`--${option} takes NAME=value.`);
    return [word.slice(0, sign), word.slice(sign + 1)];
  });
}

export const assignments = (option: string, words?: readonly string[]): Record<string, string> =>
  Object.fromEntries(pairsOf(option, words));

/** Reads `FROM=TO` words. Neither URL has a query, so the first equals sign parts them. */
function endpointsOf(words: readonly string[] = []): Record<string, string> {
  const endpoints = new Map<string, string>();
  for (const word of words) {
    const [, from, to] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
    if (!from) throw new Error('--endpoint takes FROM=URL.');
    if ((endpoints.get(from) ?? to) !== to) throw new Error('--endpoint gives two URLs for one name.');
    endpoints.set(from, to);
  }
  return Object.fromEntries(endpoints);
}

export function projectOf(argv: Partial<InferredOptionTypes<typeof projectOptions>>): ProjectOptions {
  const connections = pairsOf('connection', argv.connection);
  requireOneUrlEach(connections);
  return {
    variables: { ...readEnvFiles(argv['env-file']), ...assignments('var', argv.var) },
    connections: Object.fromEntries(connections),
    endpoints: endpointsOf(argv.endpoint),
    paths: Object.fromEntries((argv['map-path'] ?? []).map(pathMappingOf)),
    repository: argv.repository,
    plugins: argv.plugin,
    root: argv.root,
  };
}

const STRAY_ENDPOINT = /^(-[\w-]+[=:])?(mail=smtps?|http=https?):\/\//;

const NAMED_URL =
  /^(?:-[\w-]+[=:])?([^-=][^=]*)=(?:jdbc:|sqlite:|(?:postgres(?:ql)?|mysql|mariadb|redshift|greenplum|mssql|sqlserver|oracle):\/\/)/i;

/**
 * Refuses a positional argument that looks like a connection, if it follows an unknown option or --connection is used.
 */
export function refuseStrayUrls(positional: readonly string[] = [], connections: readonly string[] = []): void {
  positional.forEach((word, i) => {
    if (STRAY_ENDPOINT.test(word))
      throw new Error('An argument looks like an endpoint. Put --endpoint before each FROM=URL.');
    const name = NAMED_URL.exec(word)?.[1];
    if (name && (connections.length || word.startsWith('-') || positional[i - 1]?.startsWith('-')))
      throw new Error(`The argument "${name}=..." looks like a connection. Put --connection before each NAME=URL.`);
  });
}
