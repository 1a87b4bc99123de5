// Throwaway database servers, each with a port and a data folder of its own.
import { cpSync, writeFileSync } from 'node:fs';
import { isMariadb, mysqlRelease, prepareMysql } from './real-mysql.js';
import { createServerHome } from './server-process.js';

const USER = 'tester';
const PASSWORD = 'secret-word';

/** Tests need quick commits and the logs that change capture reads. The benchmark needs what Kettle was timed with. */
const tunings = {
  tests: {
    postgresql: ['fsync=off', 'wal_level=logical', 'max_replication_slots=50'],
    innodb: ['--innodb-log-file-size=8M', '--innodb-flush-log-at-trx-commit=2'],
    binlog: ['--log-bin=bin', '--binlog-format=ROW', '--server-id=1', '--log-bin-trust-function-creators'],
  },
  benchmark: {
    postgresql: ['shared_buffers=1GB', 'max_wal_size=8GB'],
    innodb: ['--innodb-log-file-size=512M', '--innodb-buffer-pool-size=1G'],
    binlog: [],
  },
};

/** Gives the options that MariaDB and MySQL have in common, and writes the file that creates the user. */
function mysqlOptions({ folder, port }, { tls, tuning }) {
  const account = `${USER}@'127.0.0.1'`;
  const createUser = `CREATE USER IF NOT EXISTS ${account} IDENTIFIED BY '${PASSWORD}';`;
  writeFileSync(`${folder}/init.sql`, `${createUser}\nGRANT ALL ON *.* TO ${account} WITH GRANT OPTION;`);
  return [
    `--port=${port}`,
    '--bind-address=127.0.0.1',
    '--skip-name-resolve',
    `--socket=${folder}/socket`,
    `--init-file=${folder}/init.sql`,
    '--character-set-server=utf8mb4',
    ...tuning.binlog,
    ...(tls ? [`--ssl-cert=${folder}/cert.pem`, `--ssl-key=${folder}/key.pem`] : []),
  ];
}

/** Each makes a data folder in the server's home, and says how to serve it. */
const products = {
  async postgresql({ folder, port, run }, { tls, tuning }) {
    writeFileSync(`${folder}/password`, PASSWORD);
    await run('initdb', `-D data -U ${USER} --pwfile password -A scram-sha-256 -E UTF8 --locale=C -N`.split(' '));
    const settings = [
      `port=${port}`,
      'listen_addresses=127.0.0.1',
      `unix_socket_directories=${folder}`,
      'timezone=UTC',
      ...tuning.postgresql,
      ...(tls ? ['ssl=on', `ssl_cert_file=${folder}/cert.pem`, `ssl_key_file=${folder}/key.pem`] : []),
    ];
    return {
      command: ['postgres', '-D', 'data', ...settings.flatMap((setting) => ['-c', setting])],
      ready: 'ready to accept connections',
      stopSignal: 'SIGQUIT',
    };
  },

  async mariadb(home, settings) {
    const base = home.root === '/' ? [] : [`--basedir=${home.root}/usr`];
    const storage = ['--no-defaults', ...base, `--datadir=${home.folder}/data`, ...settings.tuning.innodb];
    await home.run('mariadb-install-db', [...storage, '--skip-test-db']);
    const version = settings.version ? [`--version=${settings.version}`] : [];
    return {
      command: ['mariadbd', ...storage, ...mysqlOptions(home, settings), ...version],
      ready: 'ready for connections',
    };
  },

  async mysql(home, settings) {
    const { emptyData, commandFor } = prepareMysql();
    cpSync(emptyData, `${home.folder}/data`, { recursive: true });
    // These are MariaDB's defaults, which the tests of LOAD DATA and SELECT INTO OUTFILE need.
    const files = ['--local-infile', '--secure-file-priv='];
    // 8.4 turns TLS on by itself, and without TLS its default log-in needs the server's key.
    const native = ['--mysql-native-password=ON', '--authentication-policy=mysql_native_password'];
    const plain = mysqlRelease === '8.4' && !settings.tls ? ['--tls-version=', ...native] : [];
    return {
      command: [...commandFor(`${home.folder}/data`), ...mysqlOptions(home, settings), ...files, ...plain],
      ready: 'ready for connections',
    };
  },
};

async function launchIn(home, server) {
  let kill = await home.launch(server);
  return {
    port: home.port,
    /** Starts the server again, as after a crash. */
    async restart() {
      await kill();
      kill = await home.launch(server);
    },
    async stop() {
      await kill();
      home.remove();
    },
  };
}

async function createCertificate({ run }) {
  // MySQL 5.7 reads only the traditional form of a key.
  await run('openssl', 'genrsa -traditional -out key.pem 2048'.split(' '));
  const request = 'req -x509 -key key.pem -subj /CN=test -addext subjectAltName=DNS:localhost -out cert.pem';
  await run('openssl', request.split(' '));
}

/**
 * Starts a 'postgresql' or 'mysql' server. 'mysql' is MariaDB, unless SAMOVAR_TEST_MYSQL names a release of MySQL.
 * MariaDB reports `version` as its own, if that is given.
 */
export async function startServer(kind, { tls = false, version = '', isForBenchmark = false } = {}) {
  const product = kind === 'mysql' && isMariadb ? 'mariadb' : kind;
  // MySQL itself comes from conda-forge, and can run as root.
  const home = await createServerHome(product === 'mysql' ? undefined : product);
  if (tls) await createCertificate(home);
  const tuning = isForBenchmark ? tunings.benchmark : tunings.tests;
  const server = await products[product](home, { tls, version, tuning });
  return {
    ...(await launchIn(home, server)),
    /** With `tls`, a self-signed certificate for localhost. */
    certificate: `${home.folder}/cert.pem`,
    user: USER,
    password: PASSWORD,
  };
}

/** Starts PgBouncer in transaction mode in front of a PostgreSQL server. Each transaction gets the next connection. */
export async function startPooler(serverPort) {
  const home = await createServerHome('pgbouncer');
  writeFileSync(`${home.folder}/users`, `"${USER}" "${PASSWORD}"`);
  const settings = [
    '[databases]',
    `* = host=127.0.0.1 port=${serverPort}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${home.port}`,
    'unix_socket_dir =',
    'auth_type = scram-sha-256',
    'auth_file = users',
    'pool_mode = transaction',
    'server_round_robin = 1',
  ];
  writeFileSync(`${home.folder}/pooler.ini`, settings.join('\n'));
  return launchIn(home, { command: ['pgbouncer', 'pooler.ini'], ready: 'process up' });
}

/** Starts Redis, which keeps nothing on disk. */
export async function startRedis(password = PASSWORD) {
  const home = await createServerHome('redis');
  const listening = ['--port', String(home.port), '--bind', '127.0.0.1', '--requirepass', password];
  const command = ['redis-server', ...listening, '--save', '', '--appendonly', 'no'];
  const { stop } = await launchIn(home, { command, ready: 'Ready to accept' });
  return { url: `redis://:${password}@127.0.0.1:${home.port}`, port: home.port, stop };
}
