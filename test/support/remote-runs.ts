// Small transformations and jobs for the tests of remote files.
import { expect } from 'vitest';
import { kjb, ktr } from './files.js';
import { run } from './run.js';

export const reader = (filename, settings = {}) => ({
  name: 'in',
  type: 'CsvInput',
  filename,
  separator: ',',
  fields: { field: [{ name: 'a', type: 'String' }] },
  ...settings,
});

export const writer = (name, file = {}, settings = {}) => ({
  name: 'out',
  type: 'TextFileOutput',
  separator: ',',
  format: 'UNIX',
  file: { name, ...file },
  ...settings,
});

export const lister = (name, filemask = '.*') => ({
  name: 'list',
  type: 'GetFileNames',
  filter: { filterfiletype: 'only_files' },
  file: { name, filemask, include_subfolders: true },
});

export const transfer = (type, source_filefolder, destination_filefolder, settings = {}) => ({
  name: `${type} ${destination_filefolder.slice(-8)}`,
  type,
  include_subfolders: true,
  create_destination_folder: true,
  fields: { field: [{ source_filefolder, destination_filefolder, wildcard: '' }] },
  ...settings,
});

/** `${URL}` names the server's folder. */
const on = (server, { properties = {}, ...options } = {}) => ({
  ...options,
  properties: { URL: server.url, ...server.properties, ...properties },
});

export const runSteps = (server, steps, options = {}) => run(ktr(steps), on(server, options));
export const runEntries = (server, entries, options = {}) => run(kjb(entries), on(server, options));

export async function passed(running) {
  const outcome = await running;
  expect(outcome.ok, outcome.log).toBe(true);
  return outcome;
}

/** The log of a run that must fail. */
export async function failure(running) {
  const { ok, log } = await running;
  expect(ok, log).toBe(false);
  return log;
}

/** The values of the one column of a file. */
export const linesIn = async (server, name, options = {}) =>
  (await passed(runSteps(server, [reader(name)], options))).rows.in.flat();

/** Lines that all differ, so that a byte too many or too few shows. */
export const numberedLines = (count) => Array.from({ length: count }, (_, i) => `${i}`.padEnd(99, '.') + '\n').join('');
