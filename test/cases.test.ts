import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { check } from '../src/index.js';
import { databaseKinds, isMariadb, useDatabases } from './support/databases.js';
import { scratch } from './support/files.js';
import { command } from './support/run.js';

// Each folder is a file with its inputs, and what Kettle 9.3 did with it.
const root = path.resolve(import.meta.dirname, '../fixtures/cases');
const readJson = (...parts) => JSON.parse(readFileSync(path.join(...parts), 'utf8'));

/** An empty string equals null, a decimal's trailing zeros do not count, and doubles agree to 14 digits. */
function canonical(value, { type, volatile }) {
  if (volatile || value === '' || value === null) return null;
  if (type === 'BigNumber' && value.includes('.')) return value.replace(/\.?0*$/, '');
  return typeof value === 'number' ? value.toPrecision(14) : value;
}

const names = readdirSync(root).filter((name) => !name.includes('.'));
const casesOn = (kind) => names.filter((name) => readJson(root, name, 'case.json').database === kind);

async function expectKettlesResult(name, variables = {}) {
  const [spec, expected] = ['case.json', 'expected.json'].map((file) => readJson(root, name, file));
  const cwd = scratch();
  cpSync(path.join(root, name), cwd, { recursive: true });
  const [launcher, file] = expected.entries ? ['kitchen', 'main.kjb'] : ['pan', 'main.ktr'];
  const parameters = Object.entries(spec.params ?? {}).map(([key, value]) => `-param:${key}=${value}`);
  const env = {
    TZ: spec.timezone ?? 'UTC',
    KETTLE_HOME: cwd,
    PENTAHO_DI_JAVA_OPTIONS: Object.entries({
      'user.language': 'en',
      'user.country': 'US',
      ...spec.variables,
      ...variables,
    })
      .map(([key, value]) => `-D${key}=${value}`)
      .join(' '),
  };
  const { code } = await command(launcher, [`-file=${file}`, '-capture=capture.json', ...parameters], { cwd, env });
  const seen = readJson(cwd, 'capture.json');

  expect(code).toBe(expected.exitCode);
  expect(seen.entries).toEqual(expected.entries);
  for (const [step, { fields = [], rows = [], counters = {} }] of Object.entries(expected.steps ?? {})) {
    const comparable = (all) => all.map((row) => fields.map((field, i) => canonical(row[i], field)));
    expect(comparable(seen.steps[step].rows), step).toEqual(comparable(rows));
    expect(seen.steps[step].counters, step).toMatchObject(counters);
  }
  for (const [written, { text, base64 }] of Object.entries(expected.files)) {
    if (text !== undefined) expect(readFileSync(path.join(cwd, written), 'utf8'), written).toBe(text);
    if (base64 !== undefined) expect(readFileSync(path.join(cwd, written), 'base64'), written).toBe(base64);
  }
}

test.each(casesOn(undefined))('%s gives what Kettle does', (name) => expectKettlesResult(name));

/** Recorded on MariaDB, which cuts off the fraction of a second that MySQL itself rounds. */
const cutFractions = ['db-dimension-punch-through-mysql'];

describe.each(databaseKinds)('on %s', (kind) => {
  const createDatabase = useDatabases(kind);

  test.each(casesOn(kind).filter((name) => isMariadb || !cutFractions.includes(name)))(
    '%s gives what Kettle does',
    async (name) => {
      const setup = path.join(root, name, 'setup.sql');
      const database = await createDatabase(existsSync(setup) ? readFileSync(setup, 'utf8').trim() : '');
      const { hostname, port, username, password } = new URL(database.url);
      await expectKettlesResult(name, {
        DB_HOST: hostname,
        DB_PORT: port,
        DB_NAME: database.name,
        DB_USER: username,
        DB_PASSWORD: password,
      });
      const { queries = {} } = readJson(root, name, 'case.json');
      for (const [table, lines] of Object.entries(readJson(root, name, 'expected.json').tables)) {
        const rows = await database.sql(queries[table] ?? `SELECT * FROM ${table}`);
        expect(
          rows.map((row) => row.map((cell) => cell ?? (kind === 'mysql' ? 'NULL' : '\\N')).join('\t')).sort(),
          table,
        ).toEqual(lines);
      }
    },
  );
});

test('check calls none of these unsupported, since they all run', async () => {
  const { files } = await check(root);
  expect(files.length).toBeGreaterThanOrEqual(names.length);
  expect(files.filter(({ status }) => status === 'unsupported' || status === 'invalid')).toEqual([]);
});
