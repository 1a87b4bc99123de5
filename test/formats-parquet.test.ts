// DuckDB is the independent reader and writer.
import fs from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { bytesOfUnits, storedDecimal } from '../src/formats/stored-values.js';
import { grid, ktr, scratch } from './support/files.js';
import { failure, passed } from './support/remote-runs.js';
import { run } from './support/run.js';

let instance;
let duckdb;
beforeAll(async () => {
  instance = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false', threads: '1' });
  duckdb = await instance.connect();
});
afterAll(() => {
  duckdb.closeSync();
  instance.closeSync();
});

const query = async (sql) => (await duckdb.runAndReadAll(sql)).getRowsJson();

/** A column is 'name:type:precision:scale'. */
const output = (columns, settings = {}, more = {}) => ({
  name: 'out',
  type: 'ParquetOutput',
  filename: '${DIR}/new/out',
  extension: 'parquet',
  fields: {
    field: columns.map((column) => {
      const [name, type, precision, scale] = column.split(':');
      return { path: name, name, type, precision, scale, nullable: true, ...more };
    }),
  },
  ...settings,
});

/** A field is 'path:Type:mask'. */
const input = (name, fields, settings = {}) => ({
  name: 'in',
  type: 'ParquetInput',
  file: { name },
  fields: {
    field: fields.map((each) => {
      const [path, type, format] = each.split(':');
      return { path, name: path, type, format };
    }),
  },
  ...settings,
});

const written = async (steps, options = {}) => `${(await passed(run(ktr(steps), options))).folder}/new/out.parquet`;
const rowsIn = async (step, properties = {}) => (await passed(run(ktr([step]), { properties }))).rows.in;

async function fileOf(select, options = '') {
  const file = `${scratch()}/in.parquet`;
  await query(`COPY (${select}) TO '${file}' (FORMAT parquet${options})`);
  return file;
}

describe('Parquet output', () => {
  const TIME = 'yyyy-MM-dd HH:mm:ss.SSS';
  const columns = [
    ['s:String', 's:21', 'é😀', 'VARCHAR', 'é😀'],
    ['y:String', 'y:1', 'ab', 'BLOB', 'ab'],
    ['b:Boolean', 'b:2', 'Y', 'BOOLEAN', 'true'],
    ['d:Number', 'd:3:0:2', '2.675', 'DOUBLE', '2.67'],
    ['f:Number', 'f:4', '0.1', 'FLOAT', '0.1'],
    ['i:Integer', 'i:5', '-2147483648', 'INTEGER', '-2147483648'],
    ['l:Integer', 'l:15', '9223372036854775807', 'BIGINT', '9223372036854775807'],
    ['n:BigNumber', 'n:7:30:4', '-12345678901234567890.12345', 'DECIMAL(30,4)', '-12345678901234567890.1235'],
    ['n4:BigNumber', 'n4:8:5:2', '1.5', 'DECIMAL(5,2)', '1.50'],
    ['n8:Integer', 'n8:9:18:1', '-7', 'DECIMAL(18,1)', '-7.0'],
    [`day:Date:${TIME}`, 'day:11', '1969-12-31 23:30:00.000', 'DATE', '1969-12-31'],
    [`t:Date:${TIME}`, 't:23', '2020-01-02 00:04:05.678', 'TIMESTAMP', '2020-01-01 15:04:05.678'],
    [`t96:Date:${TIME}`, 't96:16', '1960-01-02 00:04:05.678', 'TIMESTAMP', '1960-01-01 15:04:05.678'],
  ];
  const of = (index) => columns.map((column) => column[index]);

  test.each([
    ['None', 'UNCOMPRESSED', false],
    ['Snappy', 'SNAPPY', true],
    ['GZIP', 'GZIP', false],
  ])('writes every type, with the compression %s', async (compression, codec, enableDictionary) => {
    const rows = [...Array(20).fill(of(2)), of(2).map(() => null)];
    const fields = of(0).with(1, 'y:Binary');
    const steps = [grid('rows', fields, rows), output(of(1), { compression, enableDictionary })];
    const file = await written(steps, { properties: { 'user.timezone': 'Asia/Tokyo' } });
    expect((await query(`DESCRIBE FROM '${file}'`)).map((row) => row[1])).toEqual(of(3));
    expect(await query(`SELECT COLUMNS(*)::VARCHAR FROM '${file}'`)).toEqual([...Array(20).fill(of(4)), rows[20]]);
    const chunk = `SELECT compression, encodings LIKE '%DICT%' FROM parquet_metadata('${file}') LIMIT 1`;
    expect(await query(chunk)).toEqual([[codec, enableDictionary]]);
    const times = await rowsIn(input(file, ['t96:Date', 'day:Date']), { 'user.timezone': 'Asia/Tokyo' });
    expect(times[0]).toEqual(['1960-01-01T15:04:05.678Z', '1969-12-30T15:00:00.000Z']);
  });

  test('ends a row group at its size', async () => {
    const steps = [
      {
        name: 'rows',
        type: 'RowGenerator',
        limit: 3000,
        fields: { field: { name: 's', type: 'String', nullif: 'x'.repeat(1000) } },
      },
      {
        name: 'count',
        type: 'Sequence',
        valuename: 'n',
        use_counter: true,
        start_at: 1,
        increment_by: 1,
        max_value: 9999,
      },
      output(['s:21', 'n:15'], { rowGroupSize: 1, dataPageSize: 64 }),
    ];
    const file = await written(steps, { watch: false });
    expect(await query(`SELECT num_row_groups::INT FROM parquet_file_metadata('${file}')`)).toEqual([[3]]);
    expect(await query(`SELECT count(DISTINCT n)::INT, sum(n)::INT FROM '${file}'`)).toEqual([[3000, 4_501_500]]);
  });

  test('writes a file with no rows, and defaults where no null is allowed', async () => {
    const required = output(['n:15'], {}, { nullable: false, default: '7' });
    expect(await query(`FROM '${await written([grid('rows', ['n:Integer'], []), required])}'`)).toEqual([]);
    expect(await query(`FROM '${await written([grid('rows', ['n:Integer'], [[null]]), required])}'`)).toEqual([['7']]);
  });

  test.each([
    ['n:5', '2147483648', 'Row 2: Field "n": 2147483648 does not fit in 32 bits.'],
    ['n:7:4:2', '100', 'Row 2: Field "n": 100 does not fit in 4 digits'],
    ['n:15', null, 'Row 2: Field "n" is null'],
  ])('as %s refuses %s, and leaves the previous file', async (column, value, message) => {
    const folder = scratch({ 'new/out.parquet': 'old' });
    const steps = [
      grid('rows', ['n:Integer'], [[1], [value]]),
      output([column], { overrideOutput: true }, { nullable: false }),
    ];
    expect(await failure(run(ktr(steps), { folder }))).toContain(message);
    expect([fs.readdirSync(`${folder}/new`), fs.readFileSync(`${folder}/new/out.parquet`, 'utf8')]).toEqual([
      ['out.parquet'],
      'old',
    ]);
  });

  test('replaces a file only if it is told to', async () => {
    const folder = scratch({ 'new/out.parquet': 'old' });
    const steps = [grid('rows', ['s'], [['a']]), output(['s:21'])];
    expect(await failure(run(ktr(steps), { folder }))).toContain('out.parquet exists already.');
  });
});

describe('Parquet input', () => {
  test('reads every type exactly, and converts as Kettle does', async () => {
    const columns = [
      ['9223372036854775807::BIGINT', 'Integer', '9223372036854775807'],
      ['4294967295::UINTEGER', 'Integer', '4294967295'],
      ['18446744073709551615::UBIGINT', 'String', '18446744073709551615'],
      ['0.1::FLOAT', 'String', '0.1'],
      ['1e10::DOUBLE', 'String', '1.0E10'],
      ['2.9::DOUBLE', 'Integer', '2'],
      ['-1.50::DECIMAL(4,2)', 'String', '-1.50'],
      ['1234567890123456.78::DECIMAL(18,2)', 'BigNumber', '1234567890123456.78'],
      ['-12345678901234567890.123::DECIMAL(30,3)', 'BigNumber', '-12345678901234567890.123'],
      ["DATE '2020-02-29'", 'String:dd.MM.yyyy', '29.02.2020'],
      ["'29.02.2020'", 'Date:dd.MM.yyyy', '2020-02-29T00:00:00.000Z'],
      ["TIMESTAMP '1969-12-31 23:59:59.123456'", 'Timestamp', '1969-12-31T23:59:59.123456000Z'],
      ["TIMESTAMP '1970-01-01 00:00:01'", 'Integer', '1000000'],
      ["TIMESTAMP_MS '2020-01-02 03:04:05.678'", 'String', '2020/01/02 03:04:05.678'],
      ["'12.7'", 'Integer', '12'],
      ['true', 'String', 'true'],
      ["'ab'::BLOB", 'Binary', 'YWI='],
      ["'00000000-0000-0000-0000-00000000000a'::UUID", 'String', '00000000-0000-0000-0000-00000000000a'],
      ['NULL::INT', 'Integer', null],
    ];
    const file = await fileOf(`SELECT [1] AS list, ${columns.map(([value], i) => `${value} AS c${i}`).join()}`);
    const fields = columns.map(([, type], i) => `c${i}:${type}`);
    expect(await rowsIn(input(file, fields))).toEqual([columns.map(([, , expected]) => expected)]);
  });

  test.each(['snappy', 'gzip', 'zstd, PARQUET_VERSION v2', 'brotli'])(
    'keeps rows together over pages and row groups, with %s',
    async (compression) => {
      const select = `SELECT i, nullif(i % 3, 0)::VARCHAR AS few, repeat(i::VARCHAR, 300) AS long FROM range(5000) r(i)`;
      const file = await fileOf(select, `, ROW_GROUP_SIZE 4000, COMPRESSION ${compression}`);
      const rows = await rowsIn(input(file, ['long:String', 'i:Integer', 'few:String']));
      const wrong = rows.filter(
        ([long, i, few], at) => i !== `${at}` || long !== i.repeat(300) || Number(few) !== at % 3,
      );
      expect([rows.length, wrong]).toEqual([5000, []]);
    },
  );

  test('reads the files under a folder, and one inside an archive', async () => {
    const [first, second] = [await fileOf('SELECT 1 AS n'), await fileOf('SELECT 2 AS n')].map((file) =>
      fs.readFileSync(file),
    );
    const folder = scratch({ 'd/a': first, 'd/x=1/b': second, 'd/_SUCCESS': '', 'd/.a.crc': 'x', 'e/_SUCCESS': '' });
    fs.writeFileSync(`${folder}/a.gz`, process.getBuiltinModule('zlib').gzipSync(first));
    expect(await rowsIn(input(`${folder}/d`, ['n:Integer']))).toEqual([['1'], ['2']]);
    expect(await rowsIn(input(`gz:${folder}/a.gz!/a`, ['n:Integer']))).toEqual([['1']]);
    expect(await rowsIn(input(`${folder}/e`, ['n:Integer'], { ignore_empty_folder: true }))).toEqual([]);
    expect(await failure(run(ktr([input(`${folder}/e`, ['n:Integer'])])))).toContain('has no Parquet file');
  });

  test('names the file and the cause of what it cannot read', async () => {
    const file = await fileOf(`SELECT 'x' AS s, [1] AS list`);
    const errorOf = (name, field) => failure(run(ktr([input(name, [field])])));
    expect(await errorOf(file, 'S:String')).toContain(`${file}: It has no column "S". It has: s, list.`);
    expect(await errorOf(file, 'list:String')).toContain('Only plain columns can be read.');
    expect(await errorOf(file, 's:Integer')).toContain('Field "s": "x" is not a valid Integer.');
    expect(await errorOf(await fileOf('SELECT 1 AS n', ', COMPRESSION lz4'), 'n:Integer')).toContain(
      'LZ4_RAW is not supported',
    );
    fs.truncateSync(file, 50);
    expect(await errorOf(file, 's:String')).toContain('It is not a Parquet file, or its end is missing.');
  });
});

test("a decimal's units come back from their bytes", () => {
  const { decode } = storedDecimal(0);
  const property = fc.property(fc.oneof(fc.bigInt(-70_000n, 70_000n), fc.bigInt()), (units) => {
    expect(decode(bytesOfUnits(units)).toString()).toBe(units.toString());
  });
  fc.assert(property, { seed: 1, numRuns: 1000, examples: [[127n], [128n], [-128n], [-129n], [0n]] });
});
