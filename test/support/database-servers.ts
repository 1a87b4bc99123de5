import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, cpSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { installPackages } from './packages.js';
import { isMariadb, mysqlRelease, prepareMysql } from './real-mysql.js';

const isRoot = process.getuid?.() === 0;
/** Debian's servers do not run as root. */
const owner = isRoot ? { uid: 65534, gid: 65534 } : {};

function find(program) {
  const debian = '/usr/lib/postgresql';
  const versions = existsSync(debian) ? readdirSync(debian).map((version) => `${debian}/${version}/bin`) : [];
  const folders = [...versions.reverse(), ...process.env.PATH.split(path.delimiter), '/usr/sbin'];
  return folders.map((folder) => path.join(folder, program)).find(existsSync);
}

function installed(program, debianPackage) {
  if (!find(program)) installPackages(debianPackage);
  return find(program);
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

const execute = promisify(execFile);

const mysqlOptions = (home, port, tls) => [
  ...[`--port=${port}`, '--bind-address=127.0.0.1', '--skip-name-resolve', `--socket=${home}/socket`],
  ...['--log-bin=bin', '--binlog-format=ROW', '--server-id=1', '--log-bin-trust-function-creators'],
  ...[`--init-file=${home}/init.sql`, '--character-set-server=utf8mb4'],
  ...(tls ? [`--ssl-cert=${home}/cert.pem`, `--ssl-key=${home}/key.pem`] : []),
];

const TESTER = `CREATE USER IF NOT EXISTS tester@'127.0.0.1' IDENTIFIED BY 'secret-word';
GRANT ALL ON *.* TO tester@'127.0.0.1' WITH GRANT OPTION;`;

/** Each makes a data folder in `home`, and says how to serve it. `options` are those of the processes that it runs. */
const recipes = {
  async postgresql({ home, port, tls }, options) {
    const initdb = installed('initdb', 'postgresql');
    const logical = '-c wal_level=logical -c max_replication_slots=50';
    const secure = tls ? ` -c ssl=on -c ssl_cert_file=${home}/cert.pem -c ssl_key_file=${home}/key.pem` : '';
    writeFileSync(`${home}/password`, 'secret-word');
    const create = '-D data -U tester --pwfile password -A scram-sha-256 -E UTF8 --locale=C -N';
    await execute(initdb, create.split(' '), options);
    const settings = `-D data -p ${port} -k ${home} -h 127.0.0.1 -F -c timezone=UTC ${logical}${secure}`;
    return {
      serve: [find('postgres'), ...settings.split(' ')],
      ready: 'ready to accept connections',
      stop: 'SIGQUIT',
    };
  },
  async mariadb({ home, port, tls, version }, options) {
    const mariadbd = installed('mariadbd', 'mariadb-server');
    writeFileSync(`${home}/init.sql`, TESTER);
    const storage = [`--datadir=${home}/data`, '--innodb-log-file-size=8M', '--innodb-flush-log-at-trx-commit=2'];
    await execute(find('mariadb-install-db'), ['--no-defaults', ...storage, '--skip-test-db'], options);
    const posing = version ? [`--version=${version}`] : [];
    return {
      serve: [mariadbd, '--no-defaults', ...storage, ...mysqlOptions(home, port, tls), ...posing],
      ready: 'ready for connections',
      stop: 'SIGKILL',
    };
  },
  async mysql({ home, port, tls }) {
    const { emptyData, commandFor } = await prepareMysql();
    writeFileSync(`${home}/init.sql`, TESTER);
    cpSync(emptyData, `${home}/data`, { recursive: true });
    // These are MariaDB's defaults, which the tests of LOAD DATA and SELECT INTO OUTFILE need.
    const files = ['--local-infile', '--secure-file-priv='];
    // 8.4 turns TLS on by itself, and without TLS its default log-in needs the server's key.
    const native = ['--mysql-native-password=ON', '--authentication-policy=mysql_native_password'];
    const plain = mysqlRelease === '8.4' && !tls ? ['--tls-version=', ...native] : [];
    return {
      serve: [...commandFor(`${home}/data`), ...mysqlOptions(home, port, tls), ...files, ...plain],
      ready: 'ready for connections',
      stop: 'SIGKILL',
    };
  },
};

/** Gives what kills the server again. */
async function launch({ serve, ready, stop }, options) {
  const server = spawn(serve[0], serve.slice(1), { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = once(server, 'exit');
  let log = '';
  await new Promise((resolve, reject) => {
    for (const output of [server.stdout, server.stderr])
      output.on('data', (text) => (log = log.slice(-4000) + text).includes(ready) && resolve());
    exited.then(() => reject(new Error(`${serve[0]} did not start:\n${log}`)), reject);
  });
  return () => (server.kill(stop), exited);
}

/** Starts PgBouncer in transaction mode before a throwaway PostgreSQL. Each transaction gets the next connection. */
export async function startPooler(serverPort) {
  const home = mkdtempSync(path.join(tmpdir(), 'samovar-pooler-'));
  if (isRoot) chownSync(home, owner.uid, owner.gid);
  const port = await freePort();
  writeFileSync(`${home}/users`, '"tester" "secret-word"');
  const settings = `[databases]\n* = host=127.0.0.1 port=${serverPort}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = ${port}
unix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users\npool_mode = transaction\nserver_round_robin = 1`;
  writeFileSync(`${home}/pooler.ini`, settings);
  const recipe = { serve: [installed('pgbouncer', 'pgbouncer'), 'pooler.ini'], ready: 'process up', stop: 'SIGKILL' };
  const kill = await launch(recipe, { ...owner, cwd: home });
  return { port, stop: () => kill().then(() => rmSync(home, { recursive: true })) };
}

/** Starts a throwaway Redis, which keeps nothing on disk. */
export async function startRedis() {
  const port = await freePort();
  const settings = `--port ${port} --bind 127.0.0.1 --requirepass secret-word --save  --appendonly no`;
  const recipe = {
    serve: [installed('redis-server', 'redis-server'), ...settings.split(' ')],
    ready: 'Ready to accept',
    stop: 'SIGKILL',
  };
  return { url: `redis://:secret-word@127.0.0.1:${port}`, stop: await launch(recipe, { ...owner, cwd: tmpdir() }) };
}

/**
 * Starts a throwaway 'postgresql' or 'mysql' server, with its own port and data folder. 'mysql' is MariaDB, which can
 * give out another `version`, unless SAMOVAR_TEST_MYSQL names a release of MySQL.
 */
export async function startServer(kind, { tls = false, version = '' } = {}) {
  const product = kind === 'mysql' && isMariadb ? 'mariadb' : kind;
  const home = mkdtempSync(path.join(tmpdir(), `samovar-${kind}-`));
  // MySQL itself is inside the checkout, which another user may be unable to read.
  const user = product === 'mysql' ? {} : owner;
  if ('uid' in user) chownSync(home, user.uid, user.gid);
  const port = await freePort();
  const options = { ...user, cwd: home, env: { PATH: process.env.PATH, TMPDIR: home, TZ: 'UTC' } };
  if (tls) {
    // MySQL 5.7 reads only the traditional form of a key.
    await execute('openssl', 'genrsa -traditional -out key.pem 2048'.split(' '), options);
    const request = 'req -x509 -key key.pem -subj /CN=test -addext subjectAltName=DNS:localhost -out cert.pem';
    await execute('openssl', request.split(' '), options);
  }
  const recipe = await recipes[product]({ home, port, tls, version }, options);
  let kill = await launch(recipe, options);
  return {
    port,
    /** With `tls`, a self-signed certificate for localhost. */
    certificate: `${home}/cert.pem`,
    user: 'tester',
    password: 'secret-word',
    /** As after a crash. */
    async restart() {
      await kill();
      kill = await launch(recipe, options);
    },
    async stop() {
      await kill();
      rmSync(home, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
