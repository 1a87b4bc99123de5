import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { entryRegistry } from '../src/entries/registry.js';
import { importOptional, withVersion } from '../src/io/optional-packages.js';
import { typesIn } from '../src/sdk/registry.js';
import { stepRegistry } from '../src/steps/registry.js';
import { grid, kjb, ktr, scratch } from './support/files.js';

const root = path.resolve(import.meta.dirname, '..');
const manifest = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));
const optional = Object.keys(manifest.peerDependencies);

/** A copy of the built product that has none of the optional packages, with the files beside it. */
function defaultInstall(files) {
  const folder = scratch(files);
  for (const name of ['dist', 'package.json'])
    cpSync(path.join(root, name), path.join(folder, name), { recursive: true });
  mkdirSync(path.join(folder, 'node_modules'));
  symlinkSync(path.join(root, 'data'), path.join(folder, 'data'));
  const leftOut = optional.map((name) => name.split('/')[0]);
  for (const name of readdirSync(path.join(root, 'node_modules')).filter((each) => !leftOut.includes(each)))
    symlinkSync(path.join(root, 'node_modules', name), path.join(folder, 'node_modules', name));
  const node = (...args) => spawnSync(process.execPath, args, { cwd: folder, env: { HOME: folder }, encoding: 'utf8' });
  return { folder, node };
}

const query = (name, connection) => ({ name, type: 'TableInput', connection, sql: 'SELECT 1' });
const database = (name, type) => ({ name, type, server: 'nowhere.invalid', database: 'shop' });
const runs = (name) => ({ name, type: 'TRANS', filename: `\${Internal.Entry.Current.Directory}/${name}` });
const files = {
  'write.ktr': ktr([grid('in', ['id'], [['1']]), { name: 'write', type: 'TextFileOutput', file: { name: 'out' } }]),
  'read.ktr': ktr([query('first', 'a'), query('again', 'a'), query('second', 'b')], {
    connection: [database('a', 'ORACLE'), database('b', 'MSSQL')],
  }),
  'main.kjb': kjb([runs('write.ktr'), runs('read.ktr')]),
};
const command = `Run "npm install ${withVersion('oracledb')} ${withVersion('tedious')}"`;

test('check gives one command for all that a file needs', () => {
  const { stdout } = defaultInstall(files).node('dist/samovar.js', 'check', 'read.ktr', '--json');
  const [{ status, findings }] = JSON.parse(stdout).files;
  expect(status).toBe('needs-setup');
  expect(findings.filter(({ code }) => code === 'missing-driver')).toMatchObject([
    { step: 'first', message: expect.stringContaining(command) },
    { step: 'second', message: expect.stringContaining(command) },
  ]);
});

test('a run is refused before any row moves if a file that it runs lacks a package', () => {
  const { folder, node } = defaultInstall(files);
  const { status, stdout, stderr } = node('dist/kitchen.js', '-file=main.kjb');
  expect(status).not.toBe(0);
  expect(stdout + stderr).toContain(`[first]: The package oracledb is not installed. ${command}`);
  expect(existsSync(path.join(folder, 'out'))).toBe(false);
});

test('every step and entry can be checked without its packages', () => {
  const nodesOf = (registry) => Object.keys(typesIn(registry)).map((type) => ({ name: type, type }));
  const source = { hostname: 'nowhere.invalid', db_name: 'a', collection: 'b' };
  const mongodb = { name: 'm', type: 'MongoDbInput', ...source, json_field_name: 'json' };
  const { node } = defaultInstall({
    'steps.ktr': ktr(nodesOf(stepRegistry), { hops: [] }),
    'entries.kjb': kjb(nodesOf(entryRegistry)),
    'one.ktr': ktr([mongodb]),
  });
  const { stdout } = node('dist/samovar.js', 'check', 'one.ktr', 'steps.ktr', 'entries.kjb', '--json');
  const one = JSON.parse(stdout).files.find((file) => file.path === 'one.ktr');
  expect(one.findings.map(({ code }) => code).sort()).toEqual(['differs-from-kettle', 'missing-driver']);
  expect(stdout).toContain(withVersion('ldapts'));
  expect(stdout).not.toMatch(/Cannot find (package|module)/);
});

test('a missing package is named when it is first loaded', async () => {
  await expect(importOptional(['absent'], async () => 1)).rejects.toThrow('not one of samovar');
  const { stderr } = defaultInstall(files).node('dist/samovar.js', 'preview', 'read.ktr', '--step', 'first');
  expect(stderr).toContain(`Run "npm install ${withVersion('oracledb')}"`);
});

test.each(optional)('%s is optional, and is tested in the version that users are told to install', (name) => {
  expect(manifest.peerDependenciesMeta[name]).toEqual({ optional: true });
  expect(manifest.devDependencies[name]).toBe(manifest.peerDependencies[name]);
});
