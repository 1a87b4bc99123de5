import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { installPackages } from './packages.js';

const isRoot = process.getuid?.() === 0;
/** Neither server runs as root. */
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

const recipes = {
  postgresql(home, port, tls) {
    const initdb = installed('initdb', 'postgresql');
    const logical = '-c wal_level=logical -c max_replication_slots=50';
    const secure = tls ? ` -c ssl=on -c ssl_cert_file=${home}/cert.pem -c ssl_key_file=${home}/key.pem` : '';
    writeFileSync(`${home}/password`, 'secret-word');
    return {
      create: [initdb, `-D data -U tester --pwfile password -A scram-sha-256 -E UTF8 --locale=C -N`],
      serve: [find('postgres'), `-D data -p ${port} -k ${home} -h 127.0.0.1 -F -c timezone=UTC ${logical}${secure}`],
      ready: 'ready to accept connections',
      stop: 'SIGQUIT',
    };
  },
  mysql(home, port, tls, version) {
    const mariadbd = installed('mariadbd', 'mariadb-server');
    const grant = "GRANT ALL ON *.* TO tester@'127.0.0.1' IDENTIFIED BY 'secret-word' WITH GRANT OPTION;";
    writeFileSync(`${home}/init.sql`, grant);
    const common = `--no-defaults --datadir=${home}/data --innodb-log-file-size=8M --innodb-flush-log-at-trx-commit=2`;
    const binlog = '--log-bin=bin --binlog-format=ROW --server-id=1 --log-bin-trust-function-creators';
    const secure = tls ? ` --ssl-cert=${home}/cert.pem --ssl-key=${home}/key.pem` : '';
    const network = `--port=${port} --bind-address=127.0.0.1 --skip-name-resolve --socket=${home}/socket${secure}`;
    return {
      create: [find('mariadb-install-db'), `${common} --skip-test-db`],
      serve: [
        mariadbd,
        `${common} ${network} ${binlog} --init-file=${home}/init.sql --character-set-server=utf8mb4${version && ` --version=${version}`}`,
      ],
      ready: 'ready for connections',
      stop: 'SIGKILL',
    };
  },
};

/** Gives what kills the server again. */
async function launch({ serve, ready, stop }, options) {
  const server = spawn(serve[0], serve[1].split(' '), { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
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
    serve: [installed('redis-server', 'redis-server'), settings],
    ready: 'Ready to accept',
    stop: 'SIGKILL',
  };
  return { url: `redis://:secret-word@127.0.0.1:${port}`, stop: await launch(recipe, { ...owner, cwd: tmpdir() }) };
}

/** Starts a throwaway 'postgresql' or 'mysql' (MariaDB) server, with its own port and data folder. MariaDB can give out another `version`. */
export async function startServer(kind, { tls = false, version = '' } = {}) {
  const home = mkdtempSync(path.join(tmpdir(), `samovar-${kind}-`));
  if (isRoot) chownSync(home, owner.uid, owner.gid);
  const port = await freePort();
  const { create, ...recipe } = recipes[kind](home, port, tls, version);
  const options = { ...owner, cwd: home, env: { PATH: process.env.PATH, TMPDIR: home } };
  const request =
    'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=DNS:localhost -keyout key.pem -out cert.pem';
  if (tls) await promisify(execFile)('openssl', request.split(' '), options);
  await promisify(execFile)(create[0], create[1].split(' '), options);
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
