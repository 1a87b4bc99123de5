// Oracle cannot be had for the tests. These stand in for the driver's connection, and use the driver's own parsers.
import { createRequire } from 'node:module';
import fc from 'fast-check';
import oracledb from 'oracledb';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { addressOf } from '../src/database/connection/address.js';
import { cellOf, columnOf, valueOf } from '../src/database/oracle/types.js';
import { repointed } from '../src/document/connection.js';
import { javaDoubleText } from '../src/values/digits.js';
import { grid, ktr } from './support/files.js';
import { run } from './support/run.js';
import { deletion, dimension, integers, tableOutput } from './support/table-steps.js';

const column = (dbType, more = {}) => columnOf({ name: 'c', dbType, ...more }, false);

function spy(name, implementation) {
  const spied = vi.spyOn(oracledb, name).mockImplementation(implementation);
  onTestFinished(() => spied.mockRestore());
  return spied;
}

/** Gives the calls that a connection gets. `answer` takes each, with a list of rows even for a single statement. */
function connected(answer = () => undefined, oracleServerVersion = 1_903_000_000) {
  const calls = [];
  async function take(sql, rows, options) {
    calls.push({ sql, rows, options });
    return answer(calls.at(-1)) ?? { rowsAffected: 1 };
  }
  spy('getConnection', async () => ({
    oracleServerVersion,
    execute: (sql, binds, options) => take(sql, [binds.map(({ val }) => val)], { ...options, binds }),
    executeMany: take,
    isHealthy: () => true,
    close: async () => undefined,
  }));
  return calls;
}

const go = (steps, more, db = 'oracle://u:p@oracle.invalid:1522/app') => run(ktr(steps, more), { connections: { db } });
const sentAs = (calls, word) => calls.filter(({ sql }) => sql.includes(word));
const oneRow = integers(['id'], 1, () => [1]);

describe('values', () => {
  const { ReadPacket } = createRequire(import.meta.url)('oracledb/lib/thin/protocol/packet.js');

  test('a time keeps its digits, nanoseconds included', () => {
    const bytes = Buffer.from('787c030a031f01075bcd15', 'hex');
    const texts = [true, false].map((isLocal) =>
      cellOf(ReadPacket.prototype.parseOracleDate(bytes, isLocal), column(oracledb.DB_TYPE_TIMESTAMP)),
    );
    expect(texts).toEqual(['2024-03-10 02:30:00.123456789', '2024-03-10T02:30:00.123456789Z']);
  });

  test('numbers are read as digits, and one that no Integer holds fails', () => {
    const digits = ReadPacket.prototype.parseOracleNumber(Buffer.from('3f3366', 'hex'));
    expect(cellOf(digits, column(oracledb.DB_TYPE_NUMBER, { precision: 0, scale: -127 }))).toBe('-0.5');
    const integer = column(oracledb.DB_TYPE_NUMBER, { precision: 38, scale: 0 });
    expect(() => cellOf('9'.repeat(20), integer)).toThrow(/too large/);
  });

  test("thick mode's Dates and decimal commas are read", () => {
    const date = new Date(2024, 2, 10, 2, 30, 0, 123);
    expect(cellOf(date, column(oracledb.DB_TYPE_DATE))).toBe('2024-03-10T02:30:00.123');
    expect(cellOf(date, column(oracledb.DB_TYPE_TIMESTAMP_TZ))).toBe(date.toISOString());
    expect(cellOf('-,5', column(oracledb.DB_TYPE_NUMBER, { precision: 5, scale: 2 }))).toBe('-0.5');
  });

  test('a double without its point is the same number', () => {
    const isSame = (value) => {
      const sent = valueOf({ type: 'double', text: javaDoubleText(value) });
      return !sent.includes('.') && Number(sent) === value;
    };
    fc.assert(fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), isSame), { seed: 1 });
  });

  test('numbers are sent without a decimal separator, and no NLS setting is changed', async () => {
    const calls = connected();
    const rows = grid('in', ['d:BigNumber', 'f:Number', 'no#:Integer'], [['-0.050', '0.00000125', '7']]);
    await go([rows, tableOutput('write', 't', ['d', 'f', 'no#'])]);
    expect(sentAs(calls, 'INSERT')).toMatchObject([
      {
        sql: 'INSERT INTO t (d, f, no#) VALUES (TO_NUMBER(:1), TO_NUMBER(:2), :3)',
        rows: [['-0050E-3', '125E-8', 7n]],
      },
    ]);
    expect(sentAs(calls, 'NLS')).toEqual([]);
  });
});

describe('connecting', () => {
  const sid = '(DESCRIPTION=(ADDRESS=(PROTOCOL=TCP)(HOST=h)(PORT=1521))(CONNECT_DATA=(SID=XE)))';

  test.each([
    [{ url: 'jdbc:oracle:thin:@h:1521:XE' }, sid],
    [{ url: 'jdbc:oracle:thin:u/p@//h:1522/app' }, '//h:1522/app'],
    [{ type: 'ORACLE', host: 'h', database: 'XE' }, sid],
    [{ type: 'ORACLE', host: 'h', port: '1522', database: '/app' }, 'h:1522/app'],
    [{ type: 'ORACLE', port: '-1', database: 'ALIAS' }, 'ALIAS'],
  ])('the address of %j', (given, connectString) => {
    expect(addressOf({ ...repointed('db', ''), ...given }).options.get('connectString')).toBe(connectString);
  });

  test.each([
    ['', undefined, []],
    ['', 'jdbc:oracle:oci:u/p@ALIAS', [[{}]]],
    ['Y', undefined, [[{}]]],
    ['/opt/client', undefined, [[{ libDir: '/opt/client' }]]],
  ])('SAMOVAR_ORACLE_CLIENT=%s and the URL %s load the client with %j', async (setting, url, loads) => {
    connected();
    const load = spy('initOracleClient', () => undefined);
    vi.stubEnv('SAMOVAR_ORACLE_CLIENT', setting);
    onTestFinished(() => vi.unstubAllEnvs());
    expect((await go([oneRow, tableOutput('write', 't', ['id'])], {}, url)).ok).toBe(true);
    expect(load.mock.calls).toEqual(loads);
  });

  test('the error for an old server says what to install', async () => {
    const errors = createRequire(import.meta.url)('oracledb/lib/errors.js');
    spy('getConnection', async () => errors.throwErr(errors.ERR_SERVER_VERSION_NOT_SUPPORTED));
    expect((await go([oneRow, tableOutput('write', 't', ['id'])])).log).toMatch(
      /NJS-138.*Install Oracle Instant Client/,
    );
  });
});

describe('steps', () => {
  test('many rows share a call, and the one that fails takes the error hop', async () => {
    const table = [];
    let saved = 0;
    const calls = connected(({ sql, rows }) => {
      if (sql === 'SAVEPOINT samovar') saved = table.length;
      if (sql === 'ROLLBACK TO SAVEPOINT samovar') table.length = saved;
      for (const [id] of sql.startsWith('INSERT') ? rows : []) {
        if (table.includes(id))
          throw Object.assign(new Error('ORA-00001: unique constraint violated'), { errorNum: 1 });
        table.push(id);
      }
    });
    const error = { source_step: 'write', target_step: 'bad', is_enabled: true };
    const steps = [
      integers(['id'], 900, (i) => [i === 500 ? 7 : i]),
      tableOutput('write', 't', ['id']),
      { name: 'bad', type: 'Dummy' },
    ];
    const { rejected, log } = await go(steps, { step_error_handling: { error } });
    expect(rejected.write, log).toEqual([['7']]);
    expect(table.map(Number)).toEqual(Array.from({ length: 900 }, (_, i) => i + 1).filter((id) => id !== 500));
    expect(calls.length).toBeLessThan(100);
    expect(sentAs(calls, 'INSERT').some(({ options }) => options.autoCommit)).toBe(false);
  });

  test.each([
    [1_903_000_000, 2],
    [1_102_000_400, 1],
  ])('the release %i, which may have no counts for each row, deletes %i at first', async (version, count) => {
    const calls = connected(({ rows }) => ({ dmlRowCounts: rows.map(() => 1) }), version);
    await go([integers(['id'], 5, (i) => [i]), deletion('drop', 't', 'id', { commit: 100 })]);
    expect(sentAs(calls, 'DELETE')[0].rows).toHaveLength(count);
  });

  test("a procedure's outputs come back as text", async () => {
    const calls = connected(({ sql }) =>
      sql.startsWith('DECLARE') ? { outBinds: ['-.5', '2024-02-29 00:30:00.123456789'] } : undefined,
    );
    const arg = [
      { name: 'id', direction: 'IN' },
      { name: 't', direction: 'OUT', type: 'Timestamp' },
    ];
    const call = {
      name: 'call',
      type: 'DBProc',
      connection: 'db',
      procedure: 'p',
      lookup: { arg },
      result: { name: 'r', type: 'BigNumber' },
    };
    const { rows, log } = await go([oneRow, call]);
    expect(rows.call, log).toEqual([['1', '-0.5', '2024-02-29T00:30:00.123456789Z']]);
    const [{ sql, options }] = sentAs(calls, 'DECLARE');
    expect(sql).toMatch(
      /^DECLARE samovar_0 NUMBER := TO_NUMBER\(:1\); .* BEGIN samovar_0 := p\(:3, samovar_2\); :4 := TO_CHAR.*; :5 := /,
    );
    expect(options.binds.map(({ dir }) => dir === oracledb.BIND_OUT)).toEqual([false, false, false, true, true]);
  });

  test("a dimension that asks for auto-increment counts on from the table's highest key", async () => {
    const number = { name: 'N', dbType: oracledb.DB_TYPE_NUMBER, precision: 9, scale: 0 };
    const calls = connected(({ sql }) => {
      const rows = sql.includes('MAX(') ? [['41']] : [];
      const resultSet = {
        metaData: new Array(rows.length || 4).fill(number),
        getRows: async () => rows.splice(0),
        close: async () => undefined,
      };
      return sql.startsWith('SELECT') ? { resultSet } : undefined;
    });
    const { rows, log } = await go([integers(['code'], 1, () => [5]), dimension('keep', 'd', 'autoinc')]);
    expect(rows.keep, log).toEqual([['5', '42']]);
    expect(sentAs(calls, 'INSERT')[0].sql).toBe('INSERT INTO d (id, revision) VALUES (0, 1)');
  });
});
