// Finds the servers and other programs that the tests and the benchmark need. One that is installed is used as it is.
// Otherwise, Debian's or conda-forge's packages of it are put into .cache/programs.
import { existsSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { installCondaPackages } from './conda-packages.js';
import { unpackPackages } from './debian-packages.js';

export const cacheFolder = path.join(path.dirname(createRequire(import.meta.url).resolve('#package')), '.cache');
const programsFolder = path.join(cacheFolder, 'programs');

/**
 * `files` are the names that a program may have. Those with a slash are paths from the root, and not on the PATH.
 * `packages` are Debian's, and `conda` are conda-forge's. A program that `isX64Only` is emulated on other processors.
 */
const programs = {
  postgresql: { files: ['initdb'], packages: ['postgresql'] },
  mariadb: { files: ['mariadbd'], packages: ['mariadb-server', 'mariadb-server-core', 'mariadb-client-core'] },
  pg_dump: { files: ['pg_dump'], packages: ['postgresql-client'] },
  'mariadb-dump': { files: ['mariadb-dump'], packages: ['mariadb-client'] },
  pgbouncer: { files: ['pgbouncer'], packages: ['pgbouncer'] },
  redis: { files: ['redis-server'], packages: ['redis-server', 'redis-tools'] },
  odbc: {
    files: [`usr/lib/${process.arch === 'x64' ? 'x86_64' : 'aarch64'}-linux-gnu/odbc/libsqlite3odbc.so`],
    packages: ['libodbc2', 'odbc-postgresql', 'odbc-mariadb', 'libsqliteodbc'],
  },
  h2: { files: ['usr/share/java/h2.jar'], packages: ['libh2-java'] },
  firebird: { files: ['firebird'], packages: ['firebird3.0-server', 'firebird3.0-utils'] },
  clickhouse: { files: ['clickhouse-server'], packages: ['clickhouse-server'] },
  chromium: {
    // Debian's /usr/bin/chromium is a script that works only when it is installed.
    files: ['usr/lib/chromium/chromium', 'chromium', 'chromium-browser', 'google-chrome'],
    packages: ['chromium', 'fonts-dejavu-core'],
  },
  'mysql-5.7': { files: ['bin/mysqld'], conda: ['mysql=5.7.20', 'libxcrypt1'], isX64Only: true },
  'mysql-8.4': { files: ['bin/mysqld'], conda: ['mysql-server=8.4.2'], isX64Only: true },
  minio: { files: ['bin/minio'], conda: ['minio-server=2025.01.20.14.49.07'], isX64Only: true },
  mongodb: { files: ['bin/mongod'], conda: ['mongodb=7.0.34'], isX64Only: true },
  kcat: { files: ['kcat'], packages: ['kcat'] },
  dovecot: { files: ['dovecot'], packages: ['dovecot-imapd', 'dovecot-pop3d', 'dovecot-core'] },
  slapd: { files: ['slapd'], packages: ['slapd'] },
  rabbitmq: { files: ['usr/lib/rabbitmq/bin/rabbitmq-server'], packages: ['rabbitmq-server', 'erlang-base'] },
  mosquitto: { files: ['mosquitto'], packages: ['mosquitto'] },
  pandas: { files: ['usr/lib/python3/dist-packages/pandas'], packages: ['python3-pandas', 'python3-pandas-lib'] },
  gpg: { files: ['gpg'], packages: ['gpg', 'gpg-agent'] },
  'sftp-server': { files: ['usr/lib/openssh/sftp-server'], packages: ['openssh-sftp-server'] },
  actionlint: { files: ['bin/actionlint'], conda: ['actionlint=1.7.12'], isX64Only: true },
  kubectl: { files: ['bin/kubectl'], conda: ['kubernetes-client=1.34.3'], isX64Only: true },
  'systemd-analyze': { files: ['systemd-analyze'], packages: ['systemd'] },
  time: { files: ['time'], packages: ['time'] },
  emulator: { files: ['qemu-x86_64-static'], packages: ['qemu-user-static'] },
  'emulated-libc': { files: ['usr/x86_64-linux-gnu/lib64'], packages: ['libc6-amd64-cross'] },
};

const EMULATOR = ['emulator', 'emulated-libc'];

export const isFromConda = (name) => 'conda' in programs[name];
const isEmulated = (name) => programs[name].isX64Only === true && process.arch !== 'x64';

const foldersIn = (parent) => (existsSync(parent) ? readdirSync(parent).map((name) => path.join(parent, name)) : []);

/** The first of the files that exists under `root`, which is / or a folder of unpacked packages. */
export function findUnder(root, files) {
  const folders = [
    ...foldersIn(path.join(root, 'usr/lib/postgresql'))
      .map((version) => path.join(version, 'bin'))
      .reverse(),
    ...(root === '/' ? process.env.PATH.split(path.delimiter) : [path.join(root, 'usr/bin'), path.join(root, 'bin')]),
    path.join(root, 'usr/sbin'),
  ];
  const placesOf = (file) => (file.includes('/') ? [root] : folders).map((folder) => path.join(folder, file));
  return files.flatMap(placesOf).find((file) => existsSync(file));
}

/** The variables with which unpacked programs find their libraries. */
export function environmentUnder(root) {
  if (root === '/') return {};
  const libraries = ['lib', 'usr/lib']
    .flatMap((parent) => foldersIn(path.join(root, parent)))
    .filter((folder) => folder.includes('-linux-gnu'))
    .flatMap((folder) => [folder, path.join(folder, 'pulseaudio')]);
  return { LD_LIBRARY_PATH: [path.join(root, 'usr/lib'), ...libraries].join(path.delimiter) };
}

function locate(name) {
  if (name === 'chromium' && process.env.CHROMIUM) return { root: '/', file: process.env.CHROMIUM };
  // A program from conda-forge is wanted in one release, so one that is installed does not count.
  return [...(isFromConda(name) ? [] : ['/']), path.join(programsFolder, name)]
    .map((root) => ({ root, file: findUnder(root, programs[name].files) }))
    .find(({ file }) => file);
}

function howToInstall(names) {
  const packages = names.flatMap((name) => programs[name].packages).join(' ');
  return `Install ${names.join(', ')} and try again. On Debian, the command is: sudo apt-get install ${packages}`;
}

/** Gives a program's `file`, the `root` that it is under, and the `emulator`: the words to put before it in a command. */
export function findProgram(name) {
  const found = locate(name);
  if (!found) {
    const advice = isFromConda(name) ? '' : ` ${howToInstall([name])}`;
    throw new Error(`${name} was not found. \`npm test\` fetches what it needs.${advice}`);
  }
  if (!isEmulated(name)) return { ...found, emulator: [] };
  const [qemu, libraries] = EMULATOR.map((part) => findProgram(part).file);
  return { ...found, emulator: [qemu, '-L', path.dirname(libraries)] };
}

/** Fetches those of the programs that are missing. If it cannot, it fails with what to install. */
export function fetchPrograms(names) {
  fetchFromDebian([...names.filter((name) => !isFromConda(name)), ...(names.some(isEmulated) ? EMULATOR : [])]);
  for (const name of names.filter((each) => isFromConda(each) && !locate(each))) {
    console.error(`Installing conda-forge's ${name} into ${programsFolder}.`);
    installCondaPackages(
      path.join(programsFolder, name),
      programs[name].conda,
      isEmulated(name) ? 'linux-64' : undefined,
    );
  }
}

function fetchFromDebian(names) {
  const findMissing = () => names.filter((name) => !locate(name));
  const missing = findMissing();
  if (!missing.length) return;

  let reason = 'This system has no apt-get to fetch them with.';
  if (findUnder('/', ['apt-get'])) {
    console.error(`Unpacking Debian's ${missing.join(', ')} into ${programsFolder}. Nothing is installed.`);
    try {
      unpackPackages(programsFolder, Object.fromEntries(missing.map((name) => [name, programs[name].packages])));
      reason = "This system's packages do not hold them.";
    } catch (error) {
      reason = error.message;
    }
  }
  const left = findMissing();
  if (left.length) throw new Error(`Some programs are missing. ${reason}\n${howToInstall(left)}`);
}
