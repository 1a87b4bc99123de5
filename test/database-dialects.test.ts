import { createRequire } from 'node:module';
import oracledb from 'oracledb';
import { describe, expect, test } from 'vitest';
import { addressOf } from '../src/database/connection/address.js';
import { verifyConnection } from '../src/database/dialects.js';
import { cellOf, columnOf } from '../src/database/oracle/types.js';
import { check } from '../src/index.js';
import { repointed } from '../src/document/connection.js';
import { grid, ktr, scratch } from './support/files.js';
import { command, run } from './support/run.js';
import { tdsRow, tdsServer } from './support/tds-server.js';

const read = (sql, more = {}) => ({ name: 'read', type: 'TableInput', connection: 'db', sql, ...more });
const write = (more = {}) => ({
  name: 'write',
  type: 'TableOutput',
  connection: 'db',
  table: 'samovar_dialect',
  ...more,
});
const inNewYork = { 'user.timezone': 'America/New_York' };

const fields = ['i:Integer', 'd:BigNumber', 't:Timestamp', 's'];
const values = ['9007199254740993', '-12345678901234567890.0123456789', '2024-02-29 00:30:00.123456', "o'k 中?"];

describe('the SQL Server driver', () => {
  test('reads wide decimals, money and times exactly', async () => {
    const server = await tdsServer(
      tdsRow([
        ['d', '6a 11 26 0a', '11 00 ffffffff3f228a097ac4865aa84c3b4b'],
        ['m', '6e 08', '08 ffffff7f ffffffff'],
        ['i', '26 08', '08 0100000000002000'],
        ['t', '2a 07', '08 87d6120000 80460b'],
        ['o', '2b 00', '08 000000 80460b 3c00'],
        ['n', '6a 05 05 02', '00'],
      ]),
    );
    const { rows, log } = await run(ktr([read('SELECT 1')]), {
      connections: { db: server.url },
      properties: inNewYork,
    });
    expect(rows.read, log).toEqual([
      [
        ...['-9999999999999999999999999999.9999999999', '922337203685477.5807', '9007199254740993'],
        ...['2024-02-29T05:00:00.123456700Z', '2024-02-29T00:00:00.000000000Z', null],
      ],
    ]);
  });

  test('sends values as text under their own types, in a transaction', async () => {
    const server = await tdsServer();
    const { ok, log } = await run(ktr([grid('in', fields, [values]), write()]), {
      connections: { db: server.url },
      properties: inNewYork,
    });
    expect(ok, log).toBe(true);
    const declared = '@p0 bigint, @p1 decimal(38, 10), @p2 datetime2, @p3 nvarchar(4000)';
    expect(
      [...values, declared, 'BEGIN TRANSACTION', 'COMMIT TRANSACTION'].filter((text) => !server.got(text)),
    ).toEqual([]);
  });
});

describe('the Oracle driver', () => {
  const { ReadPacket } = createRequire(import.meta.url)('oracledb/lib/thin/protocol/packet.js');
  const column = (dbType, more = {}) => columnOf({ name: 'c', dbType, ...more }, false);

  test('keeps the digits of a time, nanoseconds included', () => {
    const bytes = Buffer.from('787c030a031f01075bcd15', 'hex');
    const texts = [true, false].map((isLocal) =>
      cellOf(ReadPacket.prototype.parseOracleDate(bytes, isLocal), column(oracledb.DB_TYPE_TIMESTAMP)),
    );
    expect(texts).toEqual(['2024-03-10 02:30:00.123456789', '2024-03-10T02:30:00.123456789Z']);
  });

  test('reads numbers as digits, and fails on one that no Integer holds', () => {
    const digits = ReadPacket.prototype.parseOracleNumber(Buffer.from('3f3366', 'hex'));
    expect(cellOf(digits, column(oracledb.DB_TYPE_NUMBER, { precision: 0, scale: -127 }))).toBe('-0.5');
    const integer = column(oracledb.DB_TYPE_NUMBER, { precision: 38, scale: 0 });
    expect(() => cellOf('9'.repeat(20), integer)).toThrow(/too large/);
  });
});

describe('addresses', () => {
  const form = (more) => ({ ...repointed('db', ''), ...more });
  const sid = '(DESCRIPTION=(ADDRESS=(PROTOCOL=TCP)(HOST=h)(PORT=1521))(CONNECT_DATA=(SID=XE)))';

  test.each([
    [{ url: 'jdbc:oracle:thin:@h:1521:XE' }, sid],
    [{ url: 'jdbc:oracle:thin:u/p@//h:1522/app' }, '//h:1522/app'],
    [{ type: 'ORACLE', host: 'h', database: 'XE' }, sid],
    [{ type: 'ORACLE', host: 'h', port: '1522', database: '/app' }, 'h:1522/app'],
    [{ type: 'ORACLE', port: '-1', database: 'ALIAS' }, 'ALIAS'],
  ])('Oracle at %j', (given, connectString) => {
    expect(addressOf(form(given)).options.get('connectString')).toBe(connectString);
  });

  test.each([
    { url: 'jdbc:jtds:sqlserver://h:1444/app;instanceName=one' },
    { type: 'MSSQLNATIVE', host: 'h\\one', port: '1444', database: 'app' },
  ])('SQL Server at %j', (given) => {
    const address = addressOf(form(given));
    expect(address).toMatchObject({ kind: 'sqlserver', host: 'h', port: 1444, database: 'app' });
    expect(address.options.get('instanceName')).toBe('one');
  });

  test('logins that cannot be made are refused', () => {
    const attributes = { MSSQLUseIntegratedSecurity: 'true' };
    expect(() => verifyConnection(form({ type: 'MSSQLNATIVE', attributes }))).toThrow(/Windows account/);
    expect(verifyConnection(form({ type: 'MSSQLNATIVE', attributes, user: 'CORP\\etl' })).user).toBe('CORP\\etl');
    expect(() => verifyConnection(form({ url: 'jdbc:oracle:oci:@app' }))).toThrow(/OCI/);
  });
});

describe('what settings foretell', () => {
  const mapping = { stream_name: 'id', field_name: 'id' };
  const fileWith = (type, step) =>
    ktr([grid('in', ['id'], [['1']]), { name: 'step', connection: 'db', table: 't', ...step }], {
      connection: { name: 'db', type, server: '127.0.0.1', database: 'app' },
    });

  test.each([
    ['ORACLE', { type: 'TableOutput', return_keys: true, return_field: 'key' }, 'generated key from Oracle'],
    ['MYSQL', { type: 'PGBulkLoader', mapping }, 'not to PostgreSQL'],
    ['POSTGRESQL', { type: 'MySQLBulkLoader', mapping }, 'not to MySQL'],
    ['POSTGRESQL', { type: 'MySQLChangeInput', capture_name: 'a', position_connection: 'db' }, 'not to MySQL'],
    ['SQLITE', { type: 'DBProc', procedure: 'p' }, 'no procedures'],
  ])('check sees that %s cannot do %j', async (type, step, message) => {
    const { files } = await check(scratch({ 'main.ktr': fileWith(type, step) }));
    expect(JSON.stringify(files[0].findings)).toContain(message);
  });

  test.each([
    { KETTLE_COMPATIBILITY_USE_JDBC_METADATA: 'true' },
    { KETTLE_RETURN_ESCAPED_URI_STRINGS: 'Y' },
    { KETTLE_XML_EMPTY_TAG_YIELDS_EMPTY_VALUE: 'Y', KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL: 'Y' },
  ])('%j is refused by name', async (properties) => {
    const source = fileWith('SQLITE', { type: 'TableExists', tablenamefield: 'id', resultfieldname: 'is' });
    const settings = Object.entries(properties).map((pair) => pair.join('='));
    const cwd = scratch({ 'main.ktr': source, '.kettle/kettle.properties': settings.join('\n') });
    const { code, stdout, stderr } = await command('samovar', ['run', 'main.ktr'], { cwd, env: { KETTLE_HOME: cwd } });
    expect(code).not.toBe(0);
    expect(stdout + stderr).toMatch(new RegExp(`${settings[0]}.* is not supported`));
  });
});

test("JSON input's legacy mode reads $[41] as a character's code", async () => {
  const fields = { field: { name: 'value', path: '$.$[41]', type: 'String' } };
  const step = { name: 'read', type: 'JsonInput', IsInFields: true, valueField: 'json', fields };
  const properties = { KETTLE_COMPATIBILITY_JSON_INPUT_LEGACY_MODE: 'Y' };
  const { rows } = await run(ktr([grid('in', ['json'], [['{"A": "a"}']]), step]), { properties });
  expect(rows.read[0][1]).toBe('a');
});
