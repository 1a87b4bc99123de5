import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import mysql from 'mysql2/promise';
import pg from 'pg';
import { afterAll, onTestFinished } from 'vitest';
import { startServer } from './database-servers.js';
import { isMariadb } from './real-mysql.js';

export { isMariadb, mysqlRelease } from './real-mysql.js';

export const databaseKinds = ['postgresql', 'mysql'];

/** A table for a FROM clause, whose column `seq` has the whole numbers between two bounds. */
export function series(kind, from, to) {
  if (kind === 'postgresql') return `generate_series(${from}, ${to}) seq`;
  if (isMariadb) return `seq_${from}_to_${to}`;
  const digits = `(${Array.from({ length: 10 }, (_, digit) => `SELECT ${digit} d`).join(' UNION ALL ')})`;
  const places = [...String(to - from)].map((_, place) => place);
  const sum = places.map((place) => `${10 ** place} * p${place}.d`).join(' + ');
  const tables = places.map((place) => `${digits} p${place}`).join(', ');
  return `(SELECT ${from} + ${sum} seq FROM ${tables} ORDER BY seq LIMIT ${to - from + 1}) numbers`;
}

/** An idle connection may see its server go. Its next query still fails. */
const ignoreRestart = () => undefined;

/** A plain driver connection, so that tests read tables without the code under test. Cells are text or null. */
async function client(kind, { port, user, password }, database) {
  const place = { host: '127.0.0.1', port, user, password, database };
  if (kind === 'mysql') {
    const connection = await mysql.createConnection({ ...place, multipleStatements: true, rowsAsArray: true });
    connection.on('error', ignoreRestart);
    const typeCast = (cell) => cell.string('utf8');
    return { sql: async (sql) => (await connection.query({ sql, typeCast }))[0], end: () => connection.destroy() };
  }
  const connection = new pg.Client({
    ...place,
    database: database ?? 'postgres',
    types: { getTypeParser: () => String },
  });
  await connection.on('error', ignoreRestart).connect();
  return {
    sql: async (text) => (await connection.query({ text, rowMode: 'array' })).rows,
    end: () => connection.end(),
  };
}

/**
 * Call in a `describe`. Gives a function that makes an empty database for one test and runs `setup` in it. The server
 * starts when it is first needed, and stops after the suite.
 */
export function useDatabases(kind, options = {}) {
  let starting;
  let count = 0;
  afterAll(async () => (await starting)?.stop());
  return async (setup = '') => {
    const server = await (starting ??= startServer(kind, options));
    const name = `test${++count}`;
    const admin = await client(kind, server);
    await admin.sql(`CREATE DATABASE ${name}`).finally(admin.end);
    let own = await client(kind, server, name);
    const sql = (text) => own.sql(text);
    onTestFinished(() => own.end());
    if (setup) await sql(setup);
    const { port, user, password } = server;
    return {
      name,
      port,
      /** Runs SQL, and gives a query's rows. */
      sql,
      /** Another connection, for a transaction of its own. */
      async session() {
        const other = await client(kind, server, name);
        onTestFinished(other.end);
        return other.sql;
      },
      async restart() {
        await own.end();
        await server.restart();
        own = await client(kind, server, name);
      },
      url: `${kind}://${user}:${password}@127.0.0.1:${port}/${name}`,
      /** A `connection` element, named db, for `ktr` or `kjb`. */
      connection(attributes = {}, changes = {}) {
        const all = { SUPPORTS_BOOLEAN_DATA_TYPE: 'Y', SUPPORTS_TIMESTAMP_DATA_TYPE: 'Y', ...attributes };
        return {
          ...{ name: 'db', type: kind.toUpperCase(), access: 'Native', server: '127.0.0.1', port, database: name },
          ...{ username: user, password, ...changes },
          attributes: { attribute: Object.entries(all).map(([code, attribute]) => ({ code, attribute })) },
        };
      },
    };
  };
}

/** A port that leads to a server's. For each connection, `watch` makes a function that tells whether a chunk may pass. */
async function listeningProxy(port, watch) {
  const proxy = createServer({ noDelay: true }, (client) => {
    const server = connect({ port, host: '127.0.0.1', noDelay: true });
    const mayPass = watch();
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      from.on('data', (chunk) => (mayPass(chunk, from === client) ? to.write(chunk) : from.destroy()));
      from.on('error', () => to.destroy()).on('close', () => to.destroy());
    }
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  onTestFinished(() => proxy.close());
  return proxy.address().port;
}

/** A port that leads to a server's, and cuts each connection once so many bytes have crossed it. */
export const cuttingProxy = (port, bytes) =>
  listeningProxy(port, () => {
    let crossed = 0;
    return (chunk) => (crossed += chunk.length) <= bytes;
  });

/** A port that leads to a server's. It counts the connections, and how often a client speaks after the server has. */
export async function countingProxy(port) {
  const counts = { port: 0, connections: 0, requests: 0 };
  const proxy = await listeningProxy(port, () => {
    let isClientsTurn = true;
    counts.connections++;
    return (_, isFromClient) => {
      if (isFromClient && isClientsTurn) counts.requests++;
      isClientsTurn = !isFromClient;
      return true;
    };
  });
  return Object.assign(counts, { port: proxy });
}
