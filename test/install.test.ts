import { execFile } from 'node:child_process';
import { cpSync, existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { kjb, ktr, scratch } from './support/files.js';

/** As in a user's shell, without the settings that `npm test` hands down. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(?!config_)|^npm_config_(\w+_prefix|globalconfig)$|^SAMOVAR_/.test(name),
  ),
);
const run = (cwd, program, ...args) => promisify(execFile)(program, args, { cwd, env });

/** A git repository of the sources as they are now, without packages or a build. */
async function freshClone() {
  const clone = scratch();
  const names = [
    '.gitignore',
    'bin',
    'data',
    'package-lock.json',
    'package.json',
    'scripts',
    'src',
    'tsconfig.json',
    'web',
  ];
  for (const name of names)
    cpSync(path.resolve(import.meta.dirname, '..', name), path.join(clone, name), { recursive: true });
  await run(clone, 'git', 'init');
  await run(clone, 'git', 'add', '.');
  await run(
    clone,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--quiet',
    '-m',
    'All',
  );
  return clone;
}

test.each(['a fresh clone', 'a git URL'])(
  'a global install from %s gives samovar, pan and kitchen',
  { timeout: 400_000 },
  async (source) => {
    const clone = await freshClone();
    const prefix = scratch();
    const isUrl = source === 'a git URL';
    await run(
      clone,
      'npm',
      'install',
      '-g',
      '--prefix',
      prefix,
      '--prefer-offline',
      isUrl ? `git+file://${clone}` : '.',
    );
    if (isUrl) rmSync(path.join(clone, 'src'), { recursive: true });

    const connection = { name: 'db', type: 'SQLITE', database: 'made.db' };
    const cwd = scratch({
      'a.kjb': kjb([{ name: 'make', type: 'SQL', connection: 'db', sql: 'CREATE TABLE t (n INT)' }], { connection }),
      'a.ktr': ktr([{ name: 'read', type: 'TableInput', connection: 'db', sql: 'SELECT n FROM t' }], { connection }),
    });
    const command = (name, ...args) => run(cwd, path.join(prefix, 'bin', name), ...args);
    await command('kitchen', '-file=a.kjb');
    await command('pan', '-file=a.ktr');
    expect((await command('samovar', 'run', 'a.ktr')).stdout).toContain('succeeded');
    expect(existsSync(path.join(prefix, 'lib/node_modules/samovar/dist/types/index.d.ts'))).toBe(true);
  },
);
