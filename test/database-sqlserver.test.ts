// SQL Server cannot be had for the tests. These see what the real driver sends, and give it a server's replies.
import { describe, expect, test } from 'vitest';
import { addressOf } from '../src/database/connection/address.js';
import { verifyConnection } from '../src/database/dialects.js';
import { placesOf } from '../src/database/sqlserver/connect.js';
import { repointed } from '../src/document/connection.js';
import { grid, ktr } from './support/files.js';
import { run } from './support/run.js';
import { deletion, dimension, integers, tableOutput } from './support/table-steps.js';
import { tdsError, tdsRow, tdsServer, tdsTexts } from './support/tds-server.js';

const read = { name: 'read', type: 'TableInput', connection: 'db', sql: 'SELECT 1' };
const go = (db, steps, more) =>
  run(ktr(steps, more), { connections: { db }, properties: { 'user.timezone': 'America/New_York' } });
const selecting =
  (result) =>
  ({ sql }) =>
    sql.includes('SELECT') ? result : undefined;
const sentTo = ({ requests }, word) => requests.find(({ sql }) => sql.includes(word));
const form = (more) => ({ ...repointed('db', ''), ...more });

describe('values', () => {
  test('wide decimals, money and times are read exactly', async () => {
    const row = tdsRow([
      ['d', '6a 11 26 0a', '11 00 ffffffff3f228a097ac4865aa84c3b4b'],
      ['m', '6e 08', '08 ffffff7f ffffffff'],
      ['i', '26 08', '08 0100000000002000'],
      ['t', '2a 07', '08 87d6120000 80460b'],
      ['o', '2b 00', '08 000000 80460b 3c00'],
      ['n', '6a 05 05 02', '00'],
    ]);
    const { rows, log } = await go((await tdsServer(selecting(row))).url, [read]);
    expect(rows.read, log).toEqual([
      [
        ...['-9999999999999999999999999999.9999999999', '922337203685477.5807', '9007199254740993'],
        ...['2024-02-29T05:00:00.123456700Z', '2024-02-29T00:00:00.000000000Z', null],
      ],
    ]);
  });

  test('values are sent as text under their own types, in a transaction', async () => {
    const server = await tdsServer();
    const values = ['9007199254740993', '-12345678901234567890.0123456789', '2024-02-29 00:30:00.123456', "o'k 中?"];
    await go(server.url, [
      grid('in', ['i:Integer', 'd:BigNumber', 't:Timestamp', 's'], [values]),
      tableOutput('write', 't', [...'idts']),
    ]);
    expect(server.requests.slice(1)).toMatchObject([
      { sql: 'BEGIN TRANSACTION' },
      {
        declared: '@p0 bigint, @p1 decimal(38, 10), @p2 datetime2, @p3 nvarchar(4000)',
        values: values.with(2, '2024-02-29T00:30:00.123456'),
      },
      { sql: 'COMMIT TRANSACTION' },
    ]);
  });

  test.each([
    ['jtdsUrl', '', '2024-02-29 00:30:00.003', 'datetime'],
    ['jtdsUrl', '', '1700-01-01 00:00:00.003', 'datetime2'],
    ['url', '', '2024-02-29 00:30:00.003', 'datetime2'],
    ['url', ';datetimeParameterType=datetime', '2024-02-29 00:30:00.003', 'datetime'],
  ])('%s%s sends %s as %s', async (url, options, time, type) => {
    const server = await tdsServer();
    await go(server[url] + options, [
      grid('in', ['t:Date:yyyy-MM-dd HH:mm:ss.SSS'], [[time]]),
      deletion('drop', 't', 't'),
    ]);
    expect(sentTo(server, 'DELETE')).toMatchObject({ declared: `@p0 ${type}`, values: [time.replace(' ', 'T')] });
  });

  test('a name may be given in quotes or in brackets', async () => {
    const server = await tdsServer();
    const columns = ['[a b]', '"c d"', 'e f', 'no#', 'g]"'];
    const fields = { field: columns.map((column_name) => ({ column_name, stream_name: 'id' })) };
    await go(server.url, [integers(['id'], 1, () => [1]), tableOutput('write', 'shop.[dbo]."t"', [], { fields })]);
    expect(sentTo(server, 'INSERT').sql).toContain('INTO shop.[dbo]."t" ([a b], "c d", "e f", no#, "g]""")');
  });
});

describe('the login', () => {
  test("keeps the login's language", async () => {
    const server = await tdsServer(selecting(tdsTexts('a')));
    await go(server.url, [read]);
    expect(server.requests[0].sql).toMatch(/^(?![^]*(language|dateformat|datefirst))set /);
    expect(server.logins[0].body.includes('us_english', 0, 'utf16le')).toBe(false);
  });

  test.each([
    ['', true, true],
    [';encrypt=false', true, true],
    [';encrypt=true;trustServerCertificate=true', true, true],
    ['', false, false],
  ])('with the options "%s", on a server that encrypts: %s', async (options, encrypts, isEncrypted) => {
    const server = await tdsServer(selecting(tdsTexts('a')), { encrypts });
    const { rows, log } = await go(server.url + options, [read]);
    expect([rows.read, server.logins], log).toMatchObject([[['a']], [{ isEncrypted }]]);
  });

  test.each([
    [true, /certificate/],
    [false, /asks for encryption/],
  ])('is not sent to a server that cannot be trusted (%#)', async (encrypts, message) => {
    const server = await tdsServer(undefined, { encrypts });
    expect((await go(`${server.url};encrypt=true`, [read])).log).toMatch(message);
    expect(server.logins).toEqual([]);
  });

  test.each(['CORP\\etl', 'etl@CORP'])('%s logs in by NTLM', async (user) => {
    const server = await tdsServer(selecting(tdsTexts('a')));
    await go(`${server.url};integratedSecurity=true;user=${user}`, [read]);
    expect(server.logins[0].body.toString('latin1')).toMatch(/NTLMSSP[^]*CORP/);
  });

  test('those that cannot be made are refused', () => {
    const integrated = { type: 'MSSQLNATIVE', attributes: { MSSQLUseIntegratedSecurity: 'true' } };
    expect(() => verifyConnection(form(integrated))).toThrow(/Windows account/);
    const azure = { type: 'AZURESQLDB', attributes: { jdbcAuthMethod: 'Azure Active Directory - Password' } };
    expect(() => verifyConnection(form(azure))).toThrow(/Active Directory - Password" is not supported/);
  });

  test.each([
    [{ type: 'MSSQLNATIVE', host: 'h\\one', port: '1444' }, [{ port: 1444 }]],
    [{ type: 'MSSQLNATIVE', host: 'h\\one', port: '-1' }, [{ instanceName: 'one' }]],
    [
      { type: 'MSSQL', port: '1444', attributes: { 'EXTRA_OPTION_MSSQL.instance': 'one' } },
      [{ instanceName: 'one' }, { port: 1444 }],
    ],
    [{ url: 'jdbc:jtds:sqlserver://h:1444/app;instance=one' }, [{ instanceName: 'one' }, { port: 1444 }]],
  ])('%j is looked for at %j', (given, places) => {
    expect(placesOf(addressOf(form(given)))).toEqual(places);
  });
});

describe('steps', () => {
  test('many rows share a request, and the one that fails takes the error hop', async () => {
    const table = [];
    let saved = 0;
    const server = await tdsServer(({ sql, values }) => {
      if (sql === 'SAVE TRANSACTION samovar') saved = table.length;
      if (sql === 'ROLLBACK TRANSACTION samovar') table.length = saved;
      if (!sql.includes('INSERT')) return undefined;
      // As on the server, the statements after one that fails still run.
      const refused = values.filter((id) => table.includes(id) || !table.push(id));
      if (refused.length) return tdsError(2627, `The duplicate key value is (${refused[0]}).`);
      return sql.endsWith('SELECT @counts') ? tdsTexts('1 '.repeat(values.length)) : undefined;
    });
    const error = { source_step: 'write', target_step: 'bad', is_enabled: true };
    const rows = integers(['id'], 900, (i) => [i === 500 ? 7 : i]);
    const steps = [rows, tableOutput('write', 't', ['id']), { name: 'bad', type: 'Dummy' }];
    const { rejected, log } = await go(server.url, steps, { step_error_handling: { error } });
    expect(rejected.write, log).toEqual([['7']]);
    expect(table.map(Number)).toEqual(Array.from({ length: 900 }, (_, i) => i + 1).filter((id) => id !== 500));
    expect(server.requests.length).toBeLessThan(100);
  });

  test("a procedure's outputs come after its own results", async () => {
    const own = tdsTexts('own');
    // This bit of its last token says that more follows.
    own[own.length - 12] |= 1;
    const server = await tdsServer(selecting(Buffer.concat([own, tdsTexts('3', '42', 'out')])));
    const arg = [
      { name: 's', direction: 'IN' },
      { name: 'n', direction: 'INOUT', type: 'Integer' },
      { name: 'o', direction: 'OUT', type: 'String' },
    ];
    const call = {
      name: 'call',
      type: 'DBProc',
      connection: 'db',
      procedure: 'p',
      lookup: { arg },
      result: { name: 'r', type: 'Integer' },
    };
    const { rows, log } = await go(server.url, [grid('in', ['s', 'n:Integer'], [['a', '41']]), call]);
    expect(rows.call, log).toEqual([['a', '42', '3', 'out']]);
    expect(sentTo(server, 'EXEC')).toMatchObject({
      sql: 'DECLARE @out0 bigint = @p0, @out2 bigint = @p1, @out3 nvarchar(max) = @p2; EXEC @out0 = p @p3, @out2 OUTPUT, @out3 OUTPUT; SELECT @out0, @out2, @out3',
      values: [null, '41', null, 'a'],
    });
  });

  test("the server generates the key of a dimension's unknown row", async () => {
    const server = await tdsServer(({ sql }) => {
      if (sql.includes('SCOPE_IDENTITY')) return tdsTexts('1');
      return sql.includes('SELECT') ? tdsRow(new Array(4).fill(['c', '26 08'])) : undefined;
    });
    const { rows, log } = await go(server.url, [integers(['code'], 1, () => [5]), dimension('keep', 'd', 'autoinc')]);
    expect(rows.keep, log).toEqual([['5', '1']]);
    expect(sentTo(server, 'INSERT').sql).toBe('INSERT INTO d (revision) VALUES (1)');
  });
});
