// Gives each run of a workload an empty database, on servers that start when they are first needed.
import { createReadStream } from 'node:fs';
import mysql from 'mysql2/promise';
import pg from 'pg';
import { startServer } from '../../test/support/database-servers.js';
import { fetchPrograms } from '../../test/support/programs.js';

export type DatabaseKind = 'postgresql' | 'mysql';

interface Client {
  /** Runs a statement. Gives its rows as the server's own client prints them, which is how Kettle's were recorded. */
  query(sql: string): Promise<string[]>;
  close(): Promise<void>;
}

export interface Database extends Client {
  variables: Record<string, string | number>;
}

type Server = Awaited<ReturnType<typeof startServer>>;
type Cell = string | null;

const HOST = '127.0.0.1';
const NAME = 'workload';

async function connectToPostgresql({ port, user, password }: Server, database = 'postgres'): Promise<Client> {
  const client = new pg.Client({ host: HOST, port, user, password, database, types: { getTypeParser: () => String } });
  await client.connect();
  return {
    query: async (text) => (await client.query<Cell[]>({ text, rowMode: 'array' })).rows.map((row) => row.join('|')),
    close: () => client.end(),
  };
}

async function connectToMysql({ port, user, password }: Server, database?: string): Promise<Client> {
  const connection = await mysql.createConnection({
    host: HOST,
    port,
    user,
    password,
    database,
    rowsAsArray: true,
    typeCast: (cell) => cell.string('utf8') ?? 'NULL',
    infileStreamFactory: (file) => createReadStream(file),
  });
  return {
    async query(sql) {
      const [rows] = await connection.query(sql);
      return Array.isArray(rows) ? (rows as Cell[][]).map((row) => row.join('\t')) : [];
    },
    close: () => connection.end(),
  };
}

export class Databases {
  readonly #servers = new Map<DatabaseKind, Server>();

  /** Closing the database drops it. */
  async create(kind: DatabaseKind): Promise<Database> {
    const server = await this.#server(kind);
    const connect = kind === 'mysql' ? connectToMysql : connectToPostgresql;
    const admin = await connect(server);
    await admin.query(`CREATE DATABASE ${NAME}`);
    const client = await connect(server, NAME);
    return {
      variables: {
        DB_HOST: HOST,
        DB_PORT: server.port,
        DB_NAME: NAME,
        DB_USER: server.user,
        DB_PASSWORD: server.password,
      },
      query: client.query,
      async close() {
        await client.close();
        await admin.query(`DROP DATABASE ${NAME}`).finally(admin.close);
      },
    };
  }

  async stop(): Promise<void> {
    for (const server of this.#servers.values()) await server.stop();
  }

  async #server(kind: DatabaseKind): Promise<Server> {
    if (!this.#servers.has(kind)) {
      fetchPrograms([kind === 'mysql' ? 'mariadb' : kind]);
      this.#servers.set(kind, await startServer(kind, { isForBenchmark: true }));
    }
    return this.#servers.get(kind) as Server;
  }
}
