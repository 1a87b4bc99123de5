import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { withDatabaseAt } from '../src/tools/test/databases.js';
import { startServer } from './support/database-servers.js';
import { mysqlRelease } from './support/databases.js';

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
    cipher: "SHOW STATUS LIKE 'Ssl_cipher'",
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
    withDatabaseAt(
      `${kind}://${server.user}:${server.password}@${host}:${server.port}/${database}?${given.join('&')}`,
      async (connection) => (await connection.query(cipher)).rows[0].at(-1) || '',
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

  describe.runIf(kind === 'mysql')("with Connector/J's older options", () => {
    test.each([
      'useSSL=true',
      'requireSSL=true',
      'useSSL=true&requireSSL=true&verifyServerCertificate=false',
      'sslMode=REQUIRED&useSSL=false',
      'useSSL=true&verifyServerCertificate=false&trustCertificateKeyStoreUrl=file:unused.jks',
    ])('takes any certificate with %s', async (given) => {
      expect(await cipherOf('127.0.0.1', given)).toMatch(/AES|CHACHA/);
    });

    test.each(['verifyServerCertificate=true', 'useSSL=true&requireSSL=true'])('checks it with %s', async (given) => {
      await expect(cipherOf('127.0.0.1', given)).rejects.toThrow(/certificate/);
      expect(await cipherOf('127.0.0.1', given, trusted())).toMatch(/AES|CHACHA/);
    });

    test('offers only the versions that are named', async () => {
      const [known, unknown] = mysqlRelease === '5.7' ? ['TLSv1.1', 'TLSv1.2'] : ['TLSv1.2', 'TLSv1'];
      expect(await cipherOf('127.0.0.1', `enabledTLSProtocols=${known}`)).toMatch(/AES|CHACHA/);
      await expect(cipherOf('127.0.0.1', `enabledTLSProtocols=${unknown}`)).rejects.toThrow('could not be opened');
    });
  });

  test("checks the certificate's host when asked", async () => {
    await expect(cipherOf('127.0.0.1', options.host, trusted())).rejects.toThrow(/certificate|cert's/);
    expect(await cipherOf('localhost', options.host, trusted())).toMatch(/AES|CHACHA/);
  });
});
