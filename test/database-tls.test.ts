import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { atUrl } from '../src/testing/databases.js';
import { startServer } from './support/database-servers.js';

const servers = {
  postgresql: {
    database: 'postgres',
    cipher: 'SELECT cipher FROM pg_stat_ssl WHERE pid = pg_backend_pid()',
    options: {
      off: 'sslmode=disable',
      any: 'sslmode=require',
      issuer: 'sslmode=verify-ca',
      host: 'sslmode=verify-full',
      trusted: 'sslrootcert',
    },
  },
  mysql: {
    database: 'mysql',
    cipher: "SELECT variable_value FROM information_schema.session_status WHERE variable_name = 'Ssl_cipher'",
    options: {
      off: 'useSSL=false',
      any: 'sslMode=REQUIRED',
      issuer: 'sslMode=VERIFY_CA',
      host: 'sslMode=VERIFY_IDENTITY',
      trusted: 'serverSslCert',
    },
  },
};

describe.each(Object.entries(servers))('TLS on %s', (kind, { database, cipher, options }) => {
  let server;
  beforeAll(async () => (server = await startServer(kind, { tls: true })));
  afterAll(() => server.stop());
  const cipherOf = (host, ...given) =>
    atUrl(
      `${kind}://${server.user}:${server.password}@${host}:${server.port}/${database}?${given.join('&')}`,
      async (connection) => (await connection.query(cipher)).rows[0][0] || '',
    );
  const trusted = () => `${options.trusted}=${server.certificate}`;

  test('is used unless it is turned off', async () => {
    expect(await cipherOf('127.0.0.1')).toMatch(/AES|CHACHA/);
    expect(await cipherOf('127.0.0.1', options.any)).toMatch(/AES|CHACHA/);
    expect(await cipherOf('127.0.0.1', options.off)).toBe('');
  });

  test("checks the certificate's issuer when asked", async () => {
    await expect(cipherOf('localhost', options.issuer)).rejects.toThrow(/certificate/);
    expect(await cipherOf('127.0.0.1', options.issuer, trusted())).toMatch(/AES|CHACHA/);
  });

  test("checks the certificate's host when asked", async () => {
    await expect(cipherOf('127.0.0.1', options.host, trusted())).rejects.toThrow(/certificate|cert's/);
    expect(await cipherOf('localhost', options.host, trusted())).toMatch(/AES|CHACHA/);
  });
});
