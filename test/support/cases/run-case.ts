// Runs one case with pan or kitchen, in a copy of its folder, and reports what the run did.
import { cpSync, existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { scratch } from '../files.js';
import { start } from '../run.js';
import { readJson } from './catalog.js';
import { changedFiles, readTree } from './changed-files.js';
import { readTables } from './tables.js';

export function databaseVariables(database) {
  if (!database) return {};
  const { hostname, port, username, password } = new URL(database.url);
  return { DB_HOST: hostname, DB_PORT: port, DB_NAME: database.name, DB_USER: username, DB_PASSWORD: password };
}

function environmentOf(spec, { home, work }, database) {
  const [language, country] = (spec.locale ?? 'en_US').split('_');
  const properties = {
    'user.language': language,
    'user.country': country,
    'java.io.tmpdir': path.join(home, 'tmp'),
    ...databaseVariables(database),
    ...spec.variables,
  };
  return {
    LC_ALL: 'C.UTF-8',
    TZ: spec.timezone ?? 'UTC',
    KETTLE_HOME: existsSync(path.join(work, '.kettle')) ? work : home,
    KETTLE_JNDI_ROOT: path.join(work, 'simple-jndi'),
    PENTAHO_DI_JAVA_OPTIONS: Object.entries(properties)
      .map(([name, value]) => `-D${name}=${value}`)
      .join(' '),
    // Node would read these certificates at every start, and no case needs them.
    NODE_EXTRA_CA_CERTS: undefined,
  };
}

function copyInputs({ folder, spec }) {
  const home = scratch();
  const work = path.join(home, 'work');
  cpSync(folder, work, { recursive: true, filter: (file) => !/[\\/](case|expected)\.json$/.test(file) });
  for (const name of ['../tmp', ...(spec.folders ?? [])]) mkdirSync(path.join(work, name), { recursive: true });
  return { home, work };
}

/** Gives the run's `log`, and its results in the form of expected.json. With an `origin`, the case is run from that server. */
export async function runCase(testCase, database) {
  const { spec, file, origin = '' } = testCase;
  const { home, work } = copyInputs(testCase);
  const before = readTree(work);

  const captureFile = path.join(home, 'capture.json');
  const args = [
    ...(spec.options ?? [`-file=${origin}${path.join(work, file)}`]),
    `-capture=${captureFile}`,
    ...Object.entries(spec.params ?? {}).map(([name, value]) => `-param:${name}=${value}`),
    ...(spec.args ?? []),
  ];
  const env = { ...environmentOf(spec, { home, work }, database), ...testCase.environment };
  const { child, done } = start(file.endsWith('.kjb') ? 'kitchen' : 'pan', args, { cwd: work, env });
  onTestFinished(() => child.kill('SIGKILL'));
  const { code, stdout, stderr } = await done;

  const results = {
    exitCode: code,
    ...(existsSync(captureFile) && readJson(captureFile)),
    ...changedFiles(before, readTree(work)),
    ...(database && { tables: await readTables(database.url, spec) }),
  };
  const portable = JSON.stringify(results)
    .replaceAll(origin + work, '${CASE}')
    .replaceAll(work, '${CASE}')
    .replaceAll(home, '${SCRATCH}');
  return { ...JSON.parse(portable), log: stdout + stderr };
}
