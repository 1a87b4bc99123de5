// Makes sure that the servers and the browser of the tests are there, before the tests start.
import { fetchPrograms } from '../test/support/programs.js';

try {
  fetchPrograms([
    'postgresql',
    'mariadb',
    'pg_dump',
    'mariadb-dump',
    'pgbouncer',
    'redis',
    'odbc',
    'h2',
    'firebird',
    'clickhouse',
    'chromium',
    'minio',
    'sftp-server',
    'mongodb',
    'dovecot',
    'kcat',
    'slapd',
    'gpg',
    'rabbitmq',
    'mosquitto',
    'pandas',
  ]);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
