// Sets up a case's tables, and reads them back in the form in which they were recorded: as psql's COPY and
// `mariadb --batch --binary-as-hex` print them.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import mysql from 'mysql2/promise';
import pg from 'pg';

/** DELIMITER is a command of MariaDB's client. The server itself finds the end of a procedure. */
export function readSetup(folder) {
  const sql = readFileSync(path.join(folder, 'setup.sql'), 'utf8');
  const delimiter = /^DELIMITER ([^;\s]+)$/m.exec(sql)?.[1];
  if (!delimiter) return sql.trim();
  return sql
    .replace(/^DELIMITER .*$/gm, '')
    .replaceAll(delimiter, ';')
    .trim();
}

const ESCAPES = {
  '\\': '\\\\',
  '\0': '\\0',
  '\b': '\\b',
  '\t': '\\t',
  '\n': '\\n',
  '\v': '\\v',
  '\f': '\\f',
  '\r': '\\r',
};
const escape = (text, special) => text.replace(special, (character) => ESCAPES[character]);

async function connectToPostgresql(url) {
  const client = new pg.Client({ connectionString: url, types: { getTypeParser: () => String } });
  await client.connect();
  const print = (cell) => (cell === null ? '\\N' : escape(cell, /[\\\b\t\n\v\f\r]/g));
  return {
    listTables: `SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
      WHERE schemaname NOT IN ('pg_catalog', 'information_schema')`,
    async lines(text) {
      const { rows } = await client.query({ text, rowMode: 'array' });
      return rows.map((row) => row.map(print).join('\t'));
    },
    close: () => client.end(),
  };
}

const BINARY_CHARSET = 63;
const BYTE_TYPES = ['BIT', 'TINY_BLOB', 'BLOB', 'MEDIUM_BLOB', 'LONG_BLOB', 'STRING', 'VAR_STRING', 'GEOMETRY'];

function printMysqlCell(bytes, { characterSet, columnType }) {
  const isBinary = characterSet === BINARY_CHARSET && BYTE_TYPES.includes(mysql.Types[columnType]);
  // The client prints a null in a binary column as it prints an empty value.
  if (isBinary) return `0x${bytes?.toString('hex').toUpperCase() ?? ''}`;
  return bytes === null ? 'NULL' : escape(bytes.toString(), /[\\\0\t\n]/g);
}

async function connectToMysql(url) {
  const connection = await mysql.createConnection({ uri: url, rowsAsArray: true });
  return {
    listTables: `SELECT CONCAT('\`', table_name, '\`') FROM information_schema.tables
      WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE'`,
    async lines(sql) {
      const [rows, columns] = await connection.query({ sql, typeCast: (cell) => cell.buffer() });
      return rows.map((row) => row.map((cell, i) => printMysqlCell(cell, columns[i])).join('\t'));
    },
    close: () => connection.end(),
  };
}

async function queriesOfAllTables(reader) {
  const tables = await reader.lines(reader.listTables);
  return Object.fromEntries(tables.map((table) => [table.replace(/^public\.|`/g, ''), `SELECT * FROM ${table}`]));
}

/** Gives the sorted, tab-separated rows of each of the case's queries, or of every table if it has none. */
export async function readTables(url, { database, queries }) {
  // A new connection has none of the session settings that setup.sql may have made.
  const reader = await (database === 'mysql' ? connectToMysql(url) : connectToPostgresql(url));
  try {
    const tables = {};
    for (const [name, query] of Object.entries(queries ?? (await queriesOfAllTables(reader))))
      tables[name] = (await reader.lines(query)).sort();
    return tables;
  } finally {
    await reader.close();
  }
}
