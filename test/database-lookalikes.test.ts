// None of these servers can be had for the tests. Here PostgreSQL and MariaDB give their names, and a relay sees what is sent.
import net from 'node:net';
import { describe, expect, test } from 'vitest';
import { withDatabase } from '../src/database/database.js';
import { lookalikeOf as mysqlLookalike } from '../src/database/mysql/lookalikes.js';
import { lookalikeOf as postgresLookalike } from '../src/database/postgresql/lookalikes.js';
import { repointed } from '../src/document/connection.js';
import { isMariadb, useDatabases } from './support/databases.js';
import { contentOf, grid, ktr } from './support/files.js';
import { HOST, listen } from './support/network-servers.js';
import { run } from './support/run.js';
import { integers, tableOutput } from './support/table-steps.js';

const COUNT = 300;
const FAILING = 177;

/** Stands before a database's server. `edit` may change what the client sends, but not its length. */
async function watch({ url, port }, edit = (text) => text) {
  const seen = { sent: '' };
  const relay = net.createServer({ noDelay: true }, (near) => {
    const far = net.connect({ port, host: HOST, noDelay: true });
    near.on('data', (chunk) => {
      seen.sent += chunk.toString('latin1');
      far.write(edit(chunk.toString('latin1')), 'latin1');
    });
    far.on('error', () => near.destroy()).pipe(near);
    near.on('error', () => far.destroy()).on('close', () => far.destroy());
  });
  return Object.assign(seen, { url: url.replace(`:${port}/`, `:${(await listen(relay)).port}/`) });
}

/** Loads rows of which one fails, and expects it on the error hop and the others in the table. */
async function load(database, { url }) {
  const error = { source_step: 'write', target_step: 'bad', is_enabled: true };
  const rows = integers(['id'], COUNT, (i) => [i === FAILING ? 1 : i]);
  const steps = [rows, tableOutput('write', 't', ['id'], { commit: 1000 }), { name: 'bad', type: 'Dummy' }];
  const { rejected, log } = await run(ktr(steps, { step_error_handling: { error } }), { connections: { db: url } });
  expect(rejected.write, log).toEqual([['1']]);
  expect(await database.sql('SELECT count(*) FROM t')).toEqual([[String(COUNT - 1)]]);
}

const insertsIn = ({ sent }) => sent.split('INSERT INTO').length - 1;

describe("servers that speak postgresql's protocol", () => {
  const database = useDatabases('postgresql');
  const REDSHIFT = 'PostgreSQL 8.0.2 on i686-pc-linux-gnu, compiled by GCC gcc (GCC) 3.4.2, Redshift 1.0.77467';
  const GREENPLUM = 'PostgreSQL 9.4.26 (Greenplum Database 6.26.4 build dev) on x86_64-unknown-linux-gnu, 64-bit';

  async function calling(version, more = '') {
    const made = await database(`CREATE TABLE t (id int PRIMARY KEY); ${more}
      CREATE FUNCTION public.version() RETURNS text AS $$ SELECT '${version}' $$ LANGUAGE sql`);
    await made.sql(`ALTER DATABASE ${made.name} SET search_path = public, pg_catalog`);
    return made;
  }

  test.each([
    'PostgreSQL 15.18 (Debian 15.18-0+deb12u1) on aarch64-unknown-linux-gnu, compiled by gcc (Debian 12.2.0-14) 12.2.0, 64-bit',
    'PostgreSQL 16.2 on x86_64-pc-linux-gnu, compiled by gcc (GCC) 7.3.1 20180712 (Red Hat 7.3.1-12), 64-bit',
    'PostgreSQL 12.3, compiled by Visual C++ build 1914, 64-bit',
    'PostgreSQL 18beta1 (Homebrew) on aarch64-apple-darwin23.4.0, compiled by Apple clang version 15.0.0, 64-bit',
  ])('%s is the real one', async (version) => {
    expect(await postgresLookalike(version)).toBeUndefined();
  });

  test.each([
    REDSHIFT,
    GREENPLUM,
    '(openGauss 5.0.0 build a07d57c3) compiled at 2023',
    'KingbaseES V008R006C009B0014 on x86_64',
  ])('%s gets inserts of many rows', async (version) => {
    const made = await calling(version);
    const seen = await watch(made);
    await load(made, seen);
    expect(seen.sent).not.toMatch(/COPY |unnest/);
    expect(insertsIn(seen)).toBeLessThan(40);
    expect(seen.sent.includes('SAVEPOINT')).toBe(version !== REDSHIFT);
  });

  test('a table with a trigger gets each row on its own', async () => {
    const trigger =
      'CREATE TRIGGER g BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();';
    const made = await calling(GREENPLUM, trigger);
    const seen = await watch(made);
    await load(made, seen);
    expect(insertsIn(seen)).toBe(COUNT);
  });

  test.each(['CockroachDB CCL v23.1.11', 'PostgreSQL 11.2-YB-2.18.0.0-b0 on x86_64-pc-linux-gnu, 64-bit'])(
    'the unknown %s gets each row on its own',
    async (version) => {
      const made = await calling(version);
      const seen = await watch(made);
      await load(made, seen);
      expect(insertsIn(seen)).toBe(COUNT);
    },
  );

  test("Redshift's scripts have no E'' strings", async () => {
    const output = {
      name: 'sql',
      type: 'SQLFileOutput',
      connection: 'db',
      table: 't',
      file: { name: '${DIR}/out', extention: 'txt' },
    };
    const connection = { name: 'db', type: 'REDSHIFT', server: 'cluster.invalid', port: 5439, database: 'dev' };
    const { folder, log } = await run(ktr([grid('in', ['s'], [["a\\'"]]), output], { connection }));
    expect(contentOf(folder), log).toContain("('a\\\\''')");
  });
});

describe('mysql itself', () => {
  const database = useDatabases('mysql');

  test('is recognised, and gets batches', async () => {
    const connection = repointed('db', (await database()).url);
    const { signal } = new AbortController();
    await withDatabase(connection, { signal }, async ({ session }) => expect(session.batch).toBeDefined());
  });
});

describe.runIf(isMariadb)("servers that speak mysql's protocol", () => {
  const database = useDatabases('mysql');

  async function calling(comment) {
    const made = await database('CREATE TABLE t (id int PRIMARY KEY)');
    const facts = /@@version_comment, @@max.*\*\//;
    const seen = await watch(made, (text) =>
      text.replace(facts, (asked) => `'${comment}', 1048576, 1, ''`.padEnd(asked.length)),
    );
    await load(made, seen);
    expect(seen.sent).not.toMatch(/LOAD DATA|SAVEPOINT/);
    return seen;
  }

  test.each([
    ['8.4.2', 'MySQL Community Server - GPL', '8.4.2', true],
    ['8.0.35-27', 'Percona Server (GPL)', '8.0.35-27', true],
    ['5.6.51-log', 'MySQL Community Server (GPL)', '', true],
    ['8.0.30-Vitess', 'Version: 18.0.0', '8.0.36', false],
    ['5.7.32', 'SingleStoreDB source distribution', '', false],
  ])('whether %s is the real one', async (version, comment, proof, isReal) => {
    expect(!(await mysqlLookalike({ version, comment, proof }))).toBe(isReal);
  });

  test.each(['TiDB Server (Apache License 2.0)', 'OceanBase_CE 4.3.5'])(
    '%s gets inserts of many rows',
    async (comment) => {
      const seen = await calling(comment);
      expect(insertsIn(seen)).toBeLessThan(40);
      expect(seen.sent).toContain('START TRANSACTION');
    },
  );

  test.each(['Doris version 2.1.7', 'StarRocks version 3.3.0'])(
    '%s gets no settings and no transaction',
    async (comment) => {
      const seen = await calling(comment);
      expect(insertsIn(seen)).toBeLessThan(40);
      expect(seen.sent).not.toMatch(/SET |TRANSACTION|COMMIT/);
    },
  );

  test('an unknown server gets each row on its own', async () => {
    expect(insertsIn(await calling('Dolt'))).toBe(COUNT);
  });
});
