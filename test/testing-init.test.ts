import { cpSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { Masks } from '../src/tools/test/masks.js';
import { layoutOf } from '../src/tools/test/rows.js';
import { runTest } from '../src/tools/test/run-test.js';
import { isMariadb, useDatabases } from './support/databases.js';
import { contentOf, grid, kjb, ktr, scratch } from './support/files.js';
import { environmentUnder, findProgram } from './support/programs.js';
import { samovar } from './support/tasks.js';

const postgres = useDatabases('postgresql');
const mariadb = useDatabases('mysql');
const problemsOf = async (cwd, name = 'a.test.yaml') =>
  (await runTest(path.join(cwd, name), { timeoutSeconds: 30, coverage: new Map() })).problems;
const edit = (cwd, name, from, to) => writeFileSync(path.join(cwd, name), contentOf(cwd, name).replace(from, to));
const query = (name, sql) => ({ name, type: 'TableInput', connection: 'db', sql });
const write = { name: 'write', type: 'TableOutput', connection: 'db', table: 'fact' };

describe('--init', () => {
  test('on a folder writes a test for each file that no other runs, and goes on after a broken one', async () => {
    const { url } = await postgres("CREATE TABLE t AS SELECT generate_series(1, 30) AS id, 'x' AS word");
    const ifNull = { name: 'fill', type: 'IfNull', replaceAllByValue: 'none' };
    const cwd = scratch({
      'main.kjb': kjb([{ name: 'child', type: 'TRANS', filename: 'child.ktr' }]),
      'child.ktr': ktr([query('read', 'SELECT word FROM t ORDER BY id FOR UPDATE'), ifNull, write]),
      'alone.ktr': ktr([grid('in', ['id'], [[1]]), { name: 'stop', type: 'Abort', abort_option: 'ABORT_WITH_ERROR' }]),
      'broken.ktr': '<transformation',
    });
    const { stdout } = await samovar(cwd, 'test', '--init', '.', '--connection', `db=${url}`, '--rows', '3');
    expect(stdout).toMatch(/FAIL +broken\.ktr[^]*2 passed, 1 failed/);
    expect(readdirSync(cwd).filter((name) => name.includes('.test.'))).toEqual(['alone.test.yaml', 'main.test.yaml']);
    expect(parse(contentOf(cwd, 'main.test.yaml')).inputs.read.rows).toHaveLength(3);
    expect(parse(contentOf(cwd, 'alone.test.yaml')).expect.failure).toBe('stop');

    // No recorded row has a null, so only the step's settings can show this.
    edit(cwd, 'child.ktr', '<replaceAllByValue>none', '<replaceAllByValue>unknown');
    expect(await problemsOf(cwd, 'main.test.yaml')).toContain('  now replaceallbyvalue=unknown');
  });

  test('with --setup runs the database steps, and expects the tables that they change', async () => {
    vi.stubEnv('SAMOVAR_TEST_POSTGRESQL', (await postgres()).url);
    onTestFinished(() => void vi.unstubAllEnvs());
    const connection = { name: 'db', type: 'POSTGRESQL', access: 'Native' };
    const cwd = scratch({
      'a.ktr': ktr([query('read', 'SELECT id FROM t WHERE id > 1'), write], { connection }),
      'dump.sql': `CREATE TABLE t AS SELECT generate_series(1, 3) AS id;
        CREATE TABLE fact (id int, day date DEFAULT current_date, luck float DEFAULT random())`,
    });
    expect((await samovar(cwd, 'test', '--init', 'a.ktr', '--setup', 'bd=dump.sql')).stderr).toContain('"bd"');
    expect((await samovar(cwd, 'test', '--init', 'a.ktr', '--setup', 'db=dump.sql')).stdout).toContain('1 passed');
    const { inputs, record, expect: expected } = parse(contentOf(cwd, 'a.test.yaml'));
    expect([inputs, record]).toEqual([undefined, undefined]);
    expect(expected.tables).toEqual({
      fact: { connection: 'db', fields: [{ id: 'Integer' }], rows: 'snapshot', ordered: false },
    });
    edit(cwd, 'a.ktr', 'WHERE id', 'WHERE id - 1');
    expect(await problemsOf(cwd)).toContain('Table "fact":');
  });

  test('records a change input from its table, and leaves no position behind', async () => {
    const { url, sql } = await postgres('CREATE TABLE t AS SELECT generate_series(1, 30) AS id');
    const changes = { name: 'changes', type: 'PostgreSQLChangeInput', table: 't', capture_name: 'c' };
    const cwd = scratch({ 'a.ktr': ktr([{ ...changes, connection: 'db', position_connection: 'dw' }, write]) });
    const { stdout } = await samovar(cwd, 'test', '--init', 'a.ktr', '--connection', `db=${url}`, '--rows', '2');
    expect(stdout).toContain('1 passed');
    expect(parse(contentOf(cwd, 'a.test.yaml')).inputs.changes.rows.join(' ')).toBe('1,deleted 1,new');
    expect(await sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")).toEqual([['t']]);
  });

  test('with --download lets a mocked entry deliver a file, and writes no secret parameter', async () => {
    const cwd = scratch({ 'daily-feed-work/stock.csv': 'sku,quantity,price\nkettle,3,19.90\n' });
    cpSync(path.resolve(import.meta.dirname, '../examples/daily-feed'), cwd, { recursive: true });
    const init = (entry) =>
      samovar(
        cwd,
        'test',
        '--init',
        'daily-feed.kjb',
        '--download',
        `${entry}=daily-feed-work/stock.csv`,
        '-p',
        'SFTP_PASSWORD=open-sesame',
      );
    expect((await init('Fetsh')).stderr).toContain('It mocks: Fetch');
    expect((await init('Fetch')).stdout).toContain('1 passed');
    expect(JSON.parse((await samovar(cwd, 'test', '--json')).stdout)).toMatchObject({
      tests: [{ problems: [] }],
      coverage: [{ steps: { Load: true, Abort: false } }, { steps: { 'Stock file': true } }],
    });
    expect(contentOf(cwd, 'daily-feed.snapshot.yaml')).toContain('kettle');
    expect(contentOf(cwd, 'daily-feed.test.yaml')).not.toContain('open-sesame');
  });

  test('masks a field wherever its values go, and keys still join', async () => {
    const { url } = await postgres(`
      CREATE TABLE people AS SELECT 70000 + n AS id, 'private' || n || '@mail.test' AS email FROM generate_series(1, 5) n;
      CREATE TABLE orders AS SELECT id::numeric(9, 0) AS person, id - 70000 AS amount FROM people`);
    const shout = { in_stream_name: 'email', out_stream_name: 'loud', lower_upper: 'upper' };
    const lookup = { table: 'orders', key: { name: 'id', field: 'person', condition: '=' } };
    const join = {
      join_type: 'INNER',
      step1: 'look up',
      step2: 'orders',
      keys_1: { key: 'id' },
      keys_2: { key: 'person' },
    };
    const steps = [
      query('people', 'SELECT * FROM people ORDER BY id'),
      { name: 'shout', type: 'StringOperations', fields: { field: shout } },
      {
        name: 'look up',
        type: 'DBLookup',
        connection: 'db',
        lookup: { ...lookup, value: { name: 'amount', type: 'Integer' } },
      },
      query('orders', 'SELECT person, amount AS again FROM orders ORDER BY person'),
      { name: 'join', type: 'MergeJoin', ...join },
    ];
    const hops = [
      ['people', 'shout'],
      ['shout', 'look up'],
      ['look up', 'join'],
      ['orders', 'join'],
    ];
    const cwd = scratch({ 'a.ktr': ktr(steps, { hops }) });
    const init = (...names) =>
      samovar(
        cwd,
        'test',
        '--init',
        'a.ktr',
        '--connection',
        `db=${url}`,
        ...names.flatMap((name) => ['--mask', name]),
      );

    expect((await init('id', 'e_mail')).stderr).toContain('no recorded field is named "e_mail"');
    expect(existsSync(path.join(cwd, 'a.test.yaml'))).toBe(false);
    expect((await init('id', 'person', 'email')).stdout).toMatch(/1 passed/);
    expect(contentOf(cwd, 'a.test.yaml') + contentOf(cwd, 'a.snapshot.yaml')).not.toMatch(/private|7000\d/i);
    const { rows } = parse(contentOf(cwd, 'a.snapshot.yaml')).rows.join;
    expect(rows).toHaveLength(5);
    for (const [id, email, loud, amount, person, again] of rows) {
      expect(email).toMatch(/^[a-z]{7}\d@[a-z]{4}\.[a-z]{4}$/);
      expect([person, loud, again]).toEqual([id, email.toUpperCase(), amount]);
    }
  });

  test('masked values are equal just where the real ones are', () => {
    const values = {
      String: fc.stringMatching(/^[ab1][ab1-]{0,2}$/),
      Integer: fc.integer({ min: -12, max: 120 }),
      Date: fc.nat(20).map((day) => day * 86_400_000),
    };
    for (const [type, value] of Object.entries(values)) {
      const property = fc.property(fc.array(value, { maxLength: 60, size: 'max' }), (given) => {
        const masks = new Masks();
        const maskedOf = (each) =>
          masks.apply({ layout: layoutOf([{ v: type as 'String' }]), rows: [[each]] }, [0]).rows[0][0];
        const masked = given.map(maskedOf);
        expect(masked.map((each) => masked.indexOf(each))).toEqual(given.map((each) => given.indexOf(each as never)));
        expect(masked.filter((each, i) => each === given[i])).toEqual([]);
      });
      fc.assert(property, { seed: 4, numRuns: 30 });
    }
  });
});

describe('set-up SQL', () => {
  function dump(program, args) {
    const { file, root } = findProgram(program);
    return execFileSync(file, args, { env: { PATH: process.env.PATH, ...environmentUnder(root) } });
  }

  /** The trigger has to survive the dump for the added row to get its text. */
  function problemsWith(type, url, setUp, hex) {
    vi.stubEnv(`SAMOVAR_TEST_${type.toUpperCase()}`, url);
    onTestFinished(() => void vi.unstubAllEnvs());
    const rows = [
      ['1', "a;b\n\\.\n'q' \t é🎁 -- x", 'ff0027005c80'],
      ['2', null, null],
      ['3', 'set; by trigger', null],
    ];
    const content = {
      file: 'a.ktr',
      databases: { db: { type, setupFile: 'dump.sql', setup: 'INSERT INTO t (id) VALUES (3)' } },
      expect: { rows: { read: rows } },
    };
    const reader = query('read', `SELECT id, words, ${hex} AS bytes FROM v ORDER BY id`);
    return problemsOf(scratch({ 'a.ktr': ktr([reader]), 'dump.sql': setUp, 'a.test.yaml': JSON.stringify(content) }));
  }

  test('may be the output of pg_dump', async () => {
    const { url, sql } = await postgres(String.raw`CREATE TABLE t (id serial PRIMARY KEY, words text, bytes bytea);
      CREATE TABLE empty (id int); CREATE VIEW v AS SELECT * FROM t; CREATE ROLE live_owner; ALTER TABLE t OWNER TO live_owner;
      INSERT INTO t VALUES (1, E'a;b\n\\.\n''q'' \t é🎁 -- x', '\xff0027005c80'), (2, NULL, NULL);
      CREATE FUNCTION words() RETURNS text LANGUAGE sql BEGIN ATOMIC SELECT CASE WHEN true THEN 'set; by trigger' END; END;
      CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.words := words(); RETURN NEW; END $$;
      CREATE TRIGGER f BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()`);
    const dumps = [[], ['--create', '--clean'], ['--inserts']].map((options) => dump('pg_dump', [...options, url]));
    expect(String(dumps[0])).toContain('FROM stdin;');
    await sql('DROP OWNED BY live_owner CASCADE; DROP ROLE live_owner');
    const problemsOfDump = (text) => problemsWith('postgresql', url, text, "encode(bytes, 'hex')");
    for (const each of dumps) expect(await problemsOfDump(each)).toEqual([]);
    expect(await sql("SELECT to_regclass('t')")).toEqual([[null]]);
    expect((await problemsOfDump(String(dumps[0]).replace(/\n\\\.\n[^]*/, '\n'))).join()).toContain('ends inside');
  });

  test.runIf(isMariadb)('may be the output of mariadb-dump, and never reaches the database that it names', async () => {
    const { url, sql, name } = await mariadb(String.raw`CREATE TABLE t (id int PRIMARY KEY, words text, bytes blob);
      INSERT INTO t VALUES (1, 'a;b\n\\.\n''q'' \t é🎁 -- x', X'ff0027005c80'), (2, NULL, NULL);
      CREATE DEFINER = gone@nowhere VIEW v AS SELECT * FROM t;
      CREATE FUNCTION words() RETURNS text DETERMINISTIC BEGIN DECLARE w text; SET w = 'set; by trigger'; RETURN w; END;
      CREATE TRIGGER f BEFORE INSERT ON t FOR EACH ROW BEGIN SET NEW.words = words(); SET NEW.bytes = NULL; END`);
    const { hostname, port, username, password } = new URL(url);
    const login = ['--no-defaults', `-h${hostname}`, `-P${port}`, `-u${username}`, `-p${password}`];
    const options = [...login, '--routines', '--skip-lock-tables', '--default-character-set=utf8mb4'];
    const dumps = [[name], ['--add-drop-database', '--databases', name]].map((rest) =>
      dump('mariadb-dump', [...options, ...rest]),
    );
    expect(String(dumps[0])).toContain('DELIMITER ;;');
    await sql('DELETE FROM t WHERE id = 1');
    for (const each of dumps) expect(await problemsWith('mysql', url, each, 'lower(hex(bytes))')).toEqual([]);
    expect(await sql('SELECT id FROM t')).toEqual([['2']]);
  });
});
