// Checks the tests that `--init` writes. Each mutant changes one setting, and a real run says whether that alters the result.
// SAMOVAR_TEST_MUTANTS is `all`, or the number of mutants for each project. Without it, a few projects are sampled.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parseDocument } from 'yaml';
import { run } from '../src/index.js';
import { Survey } from '../src/tools/run/repointing/survey.js';
import { createRuntime, rootVariables } from '../src/tools/run/launch.js';
import { initTests } from '../src/tools/test/init-all.js';
import { runTest } from '../src/tools/test/run-test.js';
import { findLocalFiles } from '../src/io/local-files.js';
import { useDatabases } from './support/databases.js';
import { scratch } from './support/files.js';
import { mutationsOf } from './support/mutations.js';
import { HOST, mailServer } from './support/network-servers.js';
import { testedProjects } from './support/tested-projects.js';

const wanted = process.env.SAMOVAR_TEST_MUTANTS;
const projects = testedProjects.filter(({ name }) => wanted || /^(bank-extract|sync-trigger-log)$/.test(name));
const mutantsOfEach = wanted === 'all' ? Infinity : Number(wanted ?? 12);
const timeout = wanted ? 24 * 3600_000 : 60_000;
const servers = { postgresql: useDatabases('postgresql'), mysql: useDatabases('mysql') };
const outcomes = [];

function sampleOf(mutants) {
  const ranks = fc.sample(fc.noBias(fc.nat()), { seed: 20, numRuns: mutants.length });
  const ranked = mutants.map((mutant, i) => ({ ...mutant, rank: ranks[i] }));
  return ranked.sort((a, b) => a.rank - b.rank).slice(0, mutantsOfEach);
}

/** Gives what resets the project's databases, and what runs it for real and describes all that it leaves behind. */
async function realRuns({ folder, file, kind, parameters, setups, aliases = [] }) {
  const databases = [];
  for (const [name, setup] of Object.entries(setups)) databases.push({ key: name, setup, ...(await servers[kind]()) });
  const connections = Object.fromEntries(databases.map(({ key, url }) => [key, url]));
  for (const alias of aliases) connections[alias] = databases[0].url;
  const endpoints = { mail: `smtp://${HOST}:${(await mailServer()).port}` };
  const work = scratch();
  const before = process.cwd();
  onTestFinished(() => process.chdir(before));
  const isPostgres = kind === 'postgresql';

  async function reset() {
    for (const { name, sql, setup } of databases) {
      const emptying = isPostgres
        ? 'DROP SCHEMA public CASCADE; CREATE SCHEMA public'
        : `DROP DATABASE ${name}; CREATE DATABASE ${name}; USE ${name}`;
      await sql(`${emptying}; ${setup}`);
    }
  }

  async function resultOf(changed = {}) {
    await reset();
    const copy = path.join(work, 'copy');
    process.chdir(work);
    rmSync(copy, { recursive: true, force: true });
    cpSync(folder, copy, { recursive: true });
    for (const [name, text] of Object.entries(changed)) writeFileSync(path.join(copy, name), text as string);
    process.chdir(copy);
    const options = { connections, endpoints, parameters, signal: AbortSignal.timeout(20_000) };
    const { ok } = await run(file, options).catch(() => ({ ok: false }));
    process.chdir(before);

    const result = { ok };
    for (const each of findLocalFiles([copy], /(?<!\.k(tr|jb))$/)) result[each] = readFileSync(each, 'latin1');
    for (const { key, sql, name } of databases) {
      const tables = `SELECT table_name FROM information_schema.tables WHERE table_schema = '${isPostgres ? 'public' : name}'`;
      for (const [table] of await sql(`${tables} ORDER BY 1`)) {
        const quoted = isPostgres ? `"${table}"` : `\`${table}\``;
        result[`${key} ${table}`] = (await sql(`SELECT * FROM ${quoted}`)).map((row) => JSON.stringify(row)).sort();
      }
    }
    // What is stamped with the time of the run differs every time.
    return JSON.stringify(result).replace(new RegExp(`${new Date().getFullYear()}-\\d\\d-\\d\\d [\\d:.]+`, 'g'), 'now');
  }
  return { connections, reset, resultOf };
}

const options = { timeoutSeconds: 20, coverage: new Map() };

/** Writes a test in a copy of a project. With `hasOwnDatabases`, its database steps run and are not mocked. */
async function writeTest(project, connections, hasOwnDatabases) {
  const folder = scratch();
  cpSync(project.folder, folder, { recursive: true, filter: (file) => !/\.(yaml|db)$/.test(file) });
  function write(name, text) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), text);
    return path.join(folder, name);
  }
  const file = path.join(folder, project.file);
  const runtime = createRuntime({ connections });
  const start = { runtime, variables: rootVariables(), parameters: project.parameters };
  const { used, files } = await new Survey().add(runtime.workspace.load(file), start);

  const setups = {};
  for (const name of hasOwnDatabases ? used : []) {
    const owner = project.aliases?.includes(name) ? 'db' : name;
    const sql = name === project.sqlite ? '' : project.setups[owner];
    if (sql !== undefined && !project.recorded?.includes(name)) setups[name] = write(`${owner}-setup.sql`, sql);
  }
  const downloads = (project.downloads ?? []).map(([entry, name, text]) => [entry, write(name, text)]);
  const recording = { connections, parameters: project.parameters, maxRows: 10, masked: [], setups, downloads };
  const [testFile] = (await initTests(file, { ...options, ...recording })).files;
  // A run that the database fails is for the user to accept.
  if (project.fails && hasOwnDatabases) {
    const content = parseDocument(readFileSync(testFile, 'utf8'));
    if (!content.hasIn(['expect', 'failure'])) content.setIn(['expect', 'failure'], true);
    writeFileSync(testFile, content.toString());
  }
  await runTest(testFile, { ...options, update: true });
  expect((await runTest(testFile, options)).problems).toEqual([]);

  /** Whether the test fails on a changed file, and whether it would without its `settings`. */
  async function judge(name, text) {
    const source = readFileSync(path.join(folder, name));
    write(name, text);
    const { problems } = await runTest(testFile, options);
    write(name, source);
    return { isCaught: problems.length > 0, isCaughtByRun: problems.some((line) => !/^(\s|Settings of)/.test(line)) };
  }
  return { judge, names: [...files].map((each) => path.relative(folder, each)) };
}

test.each(projects)(
  'the tests that are written for $name pass',
  async (project) => {
    const { connections, reset, resultOf } = await realRuns(project);
    const original = project.hasNoRealRuns ? undefined : await resultOf();
    if (original) {
      expect(JSON.parse(original).ok).toBe(!project.fails);
      expect(await resultOf()).toBe(original);
    }
    if (!project.createsItsTables) await reset();
    vi.stubEnv(`SAMOVAR_TEST_${project.kind.toUpperCase()}`, (await servers[project.kind]()).url);
    onTestFinished(() => void vi.unstubAllEnvs());
    const mocked = await writeTest(project, connections, false);
    const real = await writeTest(project, connections, true);

    const mutants = mocked.names.flatMap((name) => {
      const source = readFileSync(path.join(project.folder, name), 'utf8');
      return mutationsOf(source, { withNearValues: true }).map((mutation) => ({ ...mutation, name }));
    });
    for (const { name, what, text } of sampleOf(mutants)) {
      const altersResult = !original || (await resultOf({ [name]: text() })) !== original;
      outcomes.push({
        what: `${project.name}/${name} ${what}`,
        isAssumed: !original,
        ...(altersResult && { mocked: await mocked.judge(name, text()), real: await real.judge(name, text()) }),
      });
    }
    if (wanted) {
      const figures = [false, true].flatMap((isAssumed) => ['mocked', 'real'].map((way) => summary(way, isAssumed)));
      console.log(`${project.name} has ${mutants.length} mutants. So far:`, JSON.stringify(figures));
    }
  },
  timeout,
);

function summary(way, isAssumed = false) {
  const tried = outcomes.filter((each) => each.isAssumed === isAssumed);
  const altering = tried.filter((each) => each[way]);
  return {
    way,
    isAssumed,
    mutants: tried.length,
    altering: altering.length,
    caught: altering.filter((each) => each[way].isCaught).length,
    caughtByRun: altering.filter((each) => each[way].isCaughtByRun).length,
    missed: altering.filter((each) => !each[way].isCaught).map(({ what }) => what),
  };
}

test.each(['mocked', 'real'])('with %s databases, those tests catch 95% of the changes that alter a result', (way) => {
  const { altering, caught, missed } = summary(way);
  expect(altering).toBeGreaterThan(5);
  expect(caught / altering, missed.join('\n')).toBeGreaterThanOrEqual(0.95);
});

test('with real databases, the run alone catches more of them than with mocks', () => {
  const unseen = outcomes.filter(({ real, isAssumed }) => real && !isAssumed && !real.isCaughtByRun);
  if (wanted) console.log(unseen.map(({ what }) => what));
  expect(summary('real').caughtByRun).toBeGreaterThan(summary('mocked').caughtByRun);
});
