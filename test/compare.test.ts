import { describe, expect, test } from 'vitest';
import { compare } from '../src/tools/compare/compare.js';
import { platform } from '../src/values/platform.js';
import { useDatabases } from './support/databases.js';
import { scratch } from './support/files.js';

const options = { keys: ['id'], ignored: [], limit: 50, signal: new AbortController().signal };

async function changes(a, b, keys = ['id']) {
  platform.configure({ properties: { 'user.timezone': 'Europe/Berlin' } });
  const { differences } = await compare(a, b, { ...options, keys });
  return differences.map(({ column, a: left, b: right }) => [column, left, right]);
}

describe('compare', () => {
  const servers = { mysql: useDatabases('mysql'), postgresql: useDatabases('postgresql') };

  async function table(kind, type, value) {
    const zone = kind === 'mysql' ? "SET time_zone = '+00:00', sql_mode = '';" : '';
    const { url } = await servers[kind](
      `${zone} CREATE TABLE t (id int, v ${type}); INSERT INTO t VALUES (1, ${value})`,
    );
    return `${url}#t`;
  }

  test.each([
    ['mysql', 'TINYINT(1)', '1', '2'],
    ['mysql', 'BIT(9)', '1', '257'],
    ['mysql', 'YEAR', '0', '2024'],
    ['mysql', 'DATE', "'0000-00-00'", 'NULL'],
    ['mysql', 'DATETIME', "'2024-03-31 02:30:00'", "'2024-03-31 03:30:00'"],
    ['mysql', 'TIME(6)', "'100:00:00.000001'", "'100:00:00.000002'"],
    ['mysql', 'TIMESTAMP(6) NULL', "'2024-10-27 00:30:00.000001'", "'2024-10-27 00:30:00.000002'"],
    ['mysql', 'FLOAT', '1.0000001', '1.0000002'],
    ['mysql', 'VARCHAR(9)', "''", 'NULL'],
    ['mysql', 'VARCHAR(9)', "'a '", "'a'"],
    ['mysql', 'VARCHAR(9)', "'1.10'", "'1.1'"],
    ['mysql', 'VARBINARY(9)', "x'ff'", "x'fe'"],
    ['mysql', 'BLOB', "''", 'NULL'],
    ['postgresql', 'timestamptz', "'2024-10-27 00:30:00Z'", "'2024-10-27 01:30:00Z'"],
    ['postgresql', 'time', "'10:00:00.000001'", "'10:00:00.000002'"],
    ['postgresql', 'numeric', '12345678901234567890.000000001', "'NaN'"],
    ['postgresql', 'float8', '0.1', '0.10000000000000002'],
    ['postgresql', 'money', '90000000000000.01', '90000000000000.02'],
    ['postgresql', 'inet', "'10.0.0.1/8'", "'10.0.0.1/16'"],
  ])('on %s tells apart values of %s: %s and %s', async (kind, type, one, other) => {
    const [a, b] = [await table(kind, type, one), await table(kind, type, other)];
    expect(await changes(a, b)).toHaveLength(1);
    expect(await changes(a, b, ['v'])).toHaveLength(2);
    expect(await changes(a, a, ['v'])).toEqual([]);
  });

  test.each([
    ['TINYINT(1)', '1', 'boolean', 'true', 'Y'],
    ['BIT(1)', '0', 'boolean', 'false', 'false'],
    ['YEAR', '2024', 'int', '2024', '2024'],
    ['INT(5) ZEROFILL', '7', 'numeric(5, 2)', '7', '7.0'],
    ['FLOAT', '1.1', 'real', '1.1', '1.10'],
    ['DOUBLE', '1e21', 'numeric', '1e21', '1.0E21'],
    ['DATETIME(3)', "'2024-03-01'", 'date', "'2024-03-01'", '2024-03-01 00:00:00'],
    [
      'TIMESTAMP(3) NULL',
      "'2024-03-01 10:00:00.5'",
      'timestamptz',
      "'2024-03-01 10:00:00.5Z'",
      '2024-03-01T12:00:00.5+02:00',
    ],
    ['DATETIME', "'2024-03-01 11:00:00'", 'timestamptz', "'2024-03-01 10:00:00Z'", '2024-03-01 11:00:00'],
    ['BLOB', "x'00ff'", 'bytea', "'\\x00ff'", '\\x00ff'],
    ['VARBINARY(9)', "'é'", 'text', "'é'", 'é'],
    ['TEXT', "''", 'text', "''", ''],
  ])(
    "takes %s %s on mysql, %s %s on postgresql and a file's %s as one value",
    async (type, value, otherType, other, text) => {
      const [a, b] = [await table('mysql', type, value), await table('postgresql', otherType, other)];
      const file = `${scratch({ 'a.csv': `id,v\n1,${text}\n` })}/a.csv`;
      for (const [left, right] of [
        [a, b],
        [b, file],
        [file, a],
      ])
        expect([await changes(left, right), await changes(left, right, ['v'])]).toEqual([[], []]);
    },
  );

  test('takes what SQLite holds, whatever type a column declares', async () => {
    const side = (value) => `sqlite::memory:#SELECT 1 AS id, ${value} AS v`;
    expect(await changes(side("x'ff'"), side("x'fe'"))).toEqual([['v', '\\xff', '\\xfe']]);
    expect(await changes(side("''"), side('NULL'))).toEqual([['v', '', null]]);
  });

  test('pairs columns of one name in their order', async () => {
    const cwd = scratch({ 'a.csv': 'id,v,v\n1,a,a\n', 'b.csv': 'id,v,v\n1,a,b\n' });
    expect(await changes(`${cwd}/a.csv`, `${cwd}/b.csv`)).toEqual([['v', 'a', 'b']]);
  });
});
