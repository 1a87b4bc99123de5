// These fail if a release of pg or mysql2 changes a private part that a driver-internals.ts file uses.
import { Socket } from 'node:net';
import mysql from 'mysql2';
import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import * as mysqlInternals from '../src/database/mysql/driver-internals.js';
import * as pgInternals from '../src/database/postgresql/driver-internals.js';
import { ByteWriter } from '../src/values/byte-writer.js';
import { useDatabases } from './support/databases.js';

describe('pg', () => {
  const database = useDatabases('postgresql');

  async function connect() {
    const client = new pg.Client((await database()).url);
    await client.connect();
    onTestFinished(() => client.end());
    return client;
  }

  test('reads its socket through one listener, from which the rows can be taken', async () => {
    const client = await connect();
    const { stream } = client.connection;
    expect(stream.listeners('data')).toHaveLength(1);

    const chunks = [];
    pgInternals.tapRows(stream, (chunk) => chunks.push(chunk));
    const { rows, rowCount } = await client.query("SELECT 'ab'");
    expect({ rows, rowCount }).toEqual({ rows: [], rowCount: 1 });
    expect(Buffer.concat(chunks).toString('hex')).toBe('440000000c0001000000026162');
  });

  test('keeps the numbers that a request to cancel needs', async () => {
    const client = await connect();
    const { rows } = await client.query('SELECT pg_backend_pid() AS id');
    expect(pgInternals.backendKeyOf(client)).toMatchObject({ processID: rows[0].id, secretKey: expect.any(Number) });
  });
});

describe('mysql2', () => {
  const database = useDatabases('mysql');
  const COM_PING = 14;

  async function connect() {
    const connection = mysql.createConnection((await database()).url);
    await connection.promise().connect();
    onTestFinished(() => connection.destroy());
    return connection;
  }

  test("hands each row's packet to the query's row state", async () => {
    const connection = await connect();
    const events = [];
    const sink = {
      columns: (columns) => events.push(columns.map(({ name }) => name)),
      rows: (chunk) => events.push(chunk.subarray(4).toString('hex')),
      ended: (count) => events.push(count),
    };
    const driverRows = await new Promise((resolve, reject) => {
      const query = connection.query("SELECT 'ab' AS s", (error, rows) => (error ? reject(error) : resolve(rows)));
      mysqlInternals.tapRows(query, sink, { rows: new ByteWriter(), chunkBytes: 1024, limit: Infinity });
    });
    expect({ events, driverRows }).toEqual({ events: [['s'], '026162', 1], driverRows: [] });
  });

  test('takes a command of ours into its queue, and goes on after it', async () => {
    const connection = await connect();
    const firstBytes = [];
    const takeReply = ({ buffer, offset }) => firstBytes.push(buffer[offset]) > 0;
    const error = await new Promise((resolve) =>
      mysqlInternals.sendCommand(connection, Buffer.from([COM_PING]), takeReply, resolve),
    );
    const [rows] = await connection.promise().query('SELECT 1 AS n');
    expect({ error, firstBytes, rows }).toEqual({ error: undefined, firstBytes: [0], rows: [{ n: 1 }] });
  });

  test('keeps its socket', async () => {
    expect(mysqlInternals.socketOf(await connect())).toBeInstanceOf(Socket);
  });
});
