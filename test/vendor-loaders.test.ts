// These loaders insert over any connection, so they are tested on PostgreSQL.
import { expect, test } from 'vitest';
import { bulkInsertSql } from '../src/entries/bulk-loading/mssql-bulk-load.js';
import { useDatabases } from './support/databases.js';
import { contentOf, grid, kjb, ktr } from './support/files.js';
import { run } from './support/run.js';

const database = useDatabases('postgresql');
const TABLE = "CREATE TABLE t (id int PRIMARY KEY, seen timestamp); INSERT INTO t VALUES (1, '2000-01-01')";
const rows = grid(
  'in',
  ['id:Integer', 'seen:Date:yyyy-MM-dd HH:mm'],
  [1, 2].map((id) => [id, '2024-02-29 10:30']),
);
const mapping = (date_mask) => [{ stream_name: 'id' }, { stream_name: 'seen', field_name: 'seen', date_mask }];

async function load(step) {
  const db = await database(TABLE);
  const outcome = await run(
    ktr([rows, { name: 'load', connection: 'db', table: 't', ...step }], { connection: db.connection() }),
  );
  const table = await db.sql("SELECT id || to_char(seen, ' YYYY HH24:MI') FROM t ORDER BY id");
  return { ...outcome, table: table.flat() };
}

const OLD = '1 2000 00:00';

test.each([
  [{ load_action: 'TRUNCATE', mapping: mapping('DATETIME') }, true, ['1 2024 10:30', '2 2024 10:30']],
  [{ load_action: 'REPLACE' }, true, ['1 2024 00:00', '2 2024 00:00']],
  [{ load_action: 'INSERT' }, false, [OLD]],
  [{ fail_on_warning: true }, false, [OLD]],
  [{ errors: 0 }, false, [OLD]],
  [{ load_method: 'MANUAL' }, false, [OLD]],
  [{ load_action: 'REPLACE', dbname_override: '//elsewhere/other' }, false, [OLD]],
])('Oracle bulk loader with %j', async (settings, ok, table) => {
  expect(await load({ type: 'OraBulkLoader', mapping: mapping(''), ...settings })).toMatchObject({ ok, table });
});

test('a refused row goes to the bad file and the log, and the others are loaded', async () => {
  const { ok, table, log, folder } = await load({
    type: 'OraBulkLoader',
    mapping: mapping(''),
    bad_file: '${DIR}/out.txt',
  });
  expect([ok, table]).toEqual([true, [OLD, '2 2024 00:00']]);
  expect(log).toContain('Row 1 was not loaded');
  expect(contentOf(folder)).toBe('"1","2024-02-29 10:30"\n');
});

test.each([
  [{ type: 'VerticaBulkLoader', abort_on_error: false }, true, [OLD, '2 2024 10:30']],
  [{ type: 'VerticaBulkLoader', abort_on_error: true }, false, [OLD]],
  [{ type: 'MonetDBBulkLoader', mapping: mapping(''), truncate: true }, true, ['1 2024 10:30', '2 2024 10:30']],
])('%j', async (settings, ok, table) => expect(await load(settings)).toMatchObject({ ok, table }));

test("a text that MonetDB's loader would take for null is refused", async () => {
  const db = await database('CREATE TABLE t (word text)');
  const step = {
    name: 'load',
    type: 'MonetDBBulkLoader',
    connection: 'db',
    table: 't',
    mapping: { stream_name: 'word' },
  };
  const file = ktr([grid('in', ['word'], [['a'], ['null']]), { ...step, null_representation: 'null' }], {
    connection: db.connection(),
  });
  expect((await run(file)).log).toContain('"null_representation") is not supported');
  expect(await db.sql('SELECT * FROM t')).toEqual([]);
});

test("SQL Server's BULK INSERT keeps settings as text, and needs that server", async () => {
  const settings = {
    fileType: 'widechar',
    separator: "'",
    firstRow: 2,
    lastRow: 9,
    codePage: 'Specific',
    specificCodePage: '65001',
  };
  expect(bulkInsertSql('t', "/o'k.csv", { ...settings, keepsNulls: true, orderBy: 'id', direction: 'Desc' })).toBe(
    "BULK INSERT t FROM '/o''k.csv' WITH (DATAFILETYPE = 'widechar', FIELDTERMINATOR = '''', FIRSTROW = 2, LASTROW = 9, " +
      "CODEPAGE = '65001', KEEPNULLS, ORDER (id Desc))",
  );
  const entry = {
    name: 'load',
    type: 'MSSQL_BULK_LOAD',
    connection: 'db',
    tablename: 't',
    filename: 'a',
    fieldterminator: ',',
  };
  expect((await run(kjb([entry], { connection: { name: 'db', type: 'SQLITE' } }))).log).toContain(
    'is not to SQL Server',
  );
});
