// Checks the tests that `--init` writes. Each mutant changes one setting, and a real run says whether that alters the result.
// SAMOVAR_TEST_MUTANTS is `all`, or the number of mutants for each project. Without it, a few projects are sampled.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { run } from '../src/index.js';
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
const mutantsOfEach = wanted === 'all' ? Infinity : Number(wanted ?? 20);
const timeout = wanted ? 24 * 3600_000 : 60_000;
const servers = { postgresql: useDatabases('postgresql'), mysql: useDatabases('mysql') };
const outcomes = [];

function sampleOf(mutants) {
  const ranks = fc.sample(fc.noBias(fc.nat()), { seed: 19, numRuns: mutants.length });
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

test.each(projects)(
  'the test that is written for $name passes',
  async (project) => {
    const { connections, reset, resultOf } = await realRuns(project);
    const original = await resultOf();
    expect(JSON.parse(original).ok).toBe(!project.fails);
    expect(await resultOf()).toBe(original);
    if (!project.createsItsTables) await reset();

    const folder = scratch();
    cpSync(project.folder, folder, { recursive: true, filter: (file) => !/\.(yaml|db)$/.test(file) });
    const options = { timeoutSeconds: 20, coverage: new Map() };
    const recording = { connections, parameters: project.parameters, maxRows: 10, masked: [] };
    const [testFile] = (await initTests(path.join(folder, project.file), { ...options, ...recording })).files;
    await runTest(testFile, { ...options, update: true });
    expect((await runTest(testFile, options)).problems).toEqual([]);

    const mutants = findLocalFiles([folder], /\.k(tr|jb)$/).flatMap((file) => {
      const source = readFileSync(file, 'utf8');
      return mutationsOf(source, { withNearValues: true }).map((mutation) => ({ ...mutation, file, source }));
    });
    for (const { file, source, what, text } of sampleOf(mutants)) {
      const name = path.basename(file);
      const altersResult = (await resultOf({ [name]: text() })) !== original;
      if (!altersResult) {
        outcomes.push({ altersResult });
        continue;
      }
      writeFileSync(file, text());
      const { problems } = await runTest(testFile, options);
      writeFileSync(file, source);
      const isCaughtByRun = problems.some((line) => !/^(\s|Settings of)/.test(line));
      outcomes.push({
        altersResult,
        isCaught: problems.length > 0,
        isCaughtByRun,
        what: `${project.name}/${name} ${what}`,
      });
    }
    if (wanted) console.log(`${project.name} has ${mutants.length} mutants. So far:`, JSON.stringify(summary()));
  },
  timeout,
);

function summary() {
  const altering = outcomes.filter(({ altersResult }) => altersResult);
  return {
    mutants: outcomes.length,
    altering: altering.length,
    caught: altering.filter(({ isCaught }) => isCaught).length,
    caughtWithoutSettings: altering.filter(({ isCaughtByRun }) => isCaughtByRun).length,
    missed: altering.filter(({ isCaught }) => !isCaught).map(({ what }) => what),
  };
}

test('those tests catch 95% of the changes that alter a result', () => {
  const { altering, caught, missed } = summary();
  expect(altering).toBeGreaterThan(5);
  expect(caught / altering, missed.join('\n')).toBeGreaterThanOrEqual(0.95);
});
