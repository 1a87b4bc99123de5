import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { fillOnce } from './conda-packages.js';
import { cacheFolder, fetchPrograms, findProgram } from './programs.js';

const RELEASES = ['5.7', '8.4'];

/** The release of MySQL that the 'mysql' tests run on, or '' for MariaDB. */
export const mysqlRelease = process.env.SAMOVAR_TEST_MYSQL ?? '';
export const isMariadb = !mysqlRelease;
if (mysqlRelease && !RELEASES.includes(mysqlRelease))
  throw new Error(`SAMOVAR_TEST_MYSQL is "${mysqlRelease}". It may be ${RELEASES.join(' or ')}.`);

const program = `mysql-${mysqlRelease}`;

/** The program and arguments that run the server on a data folder. */
function commandFor(data) {
  const { emulator, file, root } = findProgram(program);
  const own =
    mysqlRelease === '5.7' ? ['--innodb-log-file-size=8M'] : ['--innodb-redo-log-capacity=16M', '--mysqlx=OFF'];
  return [
    ...[...emulator, file, '--no-defaults', `--basedir=${root}`, `--datadir=${data}`],
    ...[`--lc-messages-dir=${root}/share/mysql`, `--plugin-dir=${root}/lib/plugin`],
    ...(process.getuid?.() === 0 ? ['--user=root'] : []),
    ...['--innodb-use-native-aio=0', '--innodb-flush-log-at-trx-commit=2', '--innodb-doublewrite=0', ...own],
  ];
}

/** Installs MySQL and makes a data folder to copy, both once. Gives that folder, and the command for a copy of it. */
export function prepareMysql() {
  fetchPrograms([program]);
  const emptyData = path.join(cacheFolder, program, 'data');
  fillOnce(emptyData, (data) => {
    const [file, ...options] = commandFor(data);
    execFileSync(file, [...options, '--initialize-insecure'], { stdio: 'pipe' });
  });
  return { emptyData, commandFor };
}
