import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { cacheFolder, fetchPrograms, findProgram } from './programs.js';

/** conda-forge's packages of each release, which are built for x86-64 only. */
const packages = { 5.7: ['mysql=5.7.20', 'libxcrypt1'], 8.4: ['mysql-server=8.4.2'] };

/** The release of MySQL that the 'mysql' tests run on, or '' for MariaDB. */
export const mysqlRelease = process.env.SAMOVAR_TEST_MYSQL ?? '';
export const isMariadb = !mysqlRelease;
if (mysqlRelease && !(mysqlRelease in packages))
  throw new Error(`SAMOVAR_TEST_MYSQL is "${mysqlRelease}". It may be ${Object.keys(packages).join(' or ')}.`);

const cache = path.join(cacheFolder, `mysql-${mysqlRelease}`);
const isEmulated = process.arch !== 'x64';
const execute = promisify(execFile);

/** Calls `make` to fill a folder of the cache, unless it exists. Other test files see the folder only when it is complete. */
async function cached(name, make) {
  const folder = path.join(cache, name);
  if (existsSync(folder)) return folder;
  mkdirSync(cache, { recursive: true });
  const draft = mkdtempSync(`${folder}-`);
  try {
    await make(path.join(draft, name));
    if (!existsSync(folder)) renameSync(path.join(draft, name), folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return folder;
}

async function install(folder) {
  console.warn(`The tests need MySQL ${mysqlRelease}. Installing conda-forge's into ${cache}.`);
  const from = ['--platform', 'linux-64', '--override-channels', '--channel', 'conda-forge'];
  // Debian 12's glibc, which the emulated server gets.
  const env = { ...process.env, ...(isEmulated && { CONDA_OVERRIDE_GLIBC: '2.36' }) };
  try {
    await execute('micromamba', ['create', '-qy', '--prefix', folder, ...from, ...packages[mysqlRelease]], { env });
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
    throw new Error('MySQL is installed with micromamba, which is not on the PATH. Install it first.', {
      cause: error,
    });
  }
}

/** The program and arguments that run the server on a data folder. */
function commandOf(server, data) {
  const own =
    mysqlRelease === '5.7' ? ['--innodb-log-file-size=8M'] : ['--innodb-redo-log-capacity=16M', '--mysqlx=OFF'];
  return [
    ...(isEmulated ? [findProgram('emulator').file, '-L', path.dirname(findProgram('emulated-libc').file)] : []),
    ...[`${server}/bin/mysqld`, '--no-defaults', `--basedir=${server}`, `--datadir=${data}`],
    ...[`--lc-messages-dir=${server}/share/mysql`, `--plugin-dir=${server}/lib/plugin`],
    ...(process.getuid?.() === 0 ? ['--user=root'] : []),
    ...['--innodb-use-native-aio=0', '--innodb-flush-log-at-trx-commit=2', '--innodb-doublewrite=0', ...own],
  ];
}

/** Installs MySQL and makes a data folder to copy, both once. Gives that folder, and the command for a copy of it. */
export async function prepareMysql() {
  if (isEmulated) fetchPrograms(['emulator', 'emulated-libc']);
  const server = await cached('server', install);
  const emptyData = await cached('data', async (data) => {
    const [program, ...options] = commandOf(server, data);
    await execute(program, [...options, '--initialize-insecure']);
  });
  return { emptyData, commandFor: (data) => commandOf(server, data) };
}
