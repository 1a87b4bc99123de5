import { createConnection, isIP, type Socket } from 'node:net';
import mysql, { type Connection, type QueryError } from 'mysql2';
import { resolveLocalPath } from '../../io/file-system/file-system.js';
import { readLocalFile } from '../../io/local-files.js';
import type { Address } from '../connection/address.js';
import { queryTexts } from '../raw-query.js';
import { setUp } from '../connection/set-up.js';
import { connectSecurely, type TlsOptions } from '../connection/tls.js';
import type { OpenedSession } from '../dialect.js';
import { unlessRefused } from '../errors.js';
import { pipelineOf } from '../lookalike.js';
import { MysqlBatch } from './batch/index.js';
import { lookalikeOf } from './lookalikes.js';
import { conversionOf, mysqlTls, requireRunsZone } from './options.js';
import { MysqlPipeline } from './pipeline.js';
import { MysqlSession } from './session.js';
import { tlsOffer } from './tls-versions.js';

const DEFAULT_PORT = 3306;
const CANCEL_MILLIS = 2000;
const STRICT_MODE = "sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_TRANS_TABLES')";
const NEEDS_KEY =
  "Without TLS, the password must be encrypted with the server's key. Turn TLS on, name the key with the option serverRSAPublicKeyFile, or set allowPublicKeyRetrieval=true.";

/**
 * Connects, and waits for the server's first packet, which is left in the socket for the driver to read. That packet
 * has the server's version, which decides the versions of TLS that the driver must offer.
 */
function openSocket({ host, port }: Address, timeout: number): Promise<{ socket: Socket; serverVersion: string }> {
  const socket = createConnection({
    host,
    port: port || DEFAULT_PORT,
    timeout,
    noDelay: true,
    keepAlive: true,
    keepAliveInitialDelay: 60_000,
  });
  return new Promise((resolve, reject) => {
    socket.once('error', reject);
    socket.once('timeout', () => socket.destroy(new Error('connect ETIMEDOUT')));
    socket.once('close', () => reject(new Error('Connection lost: The server closed the connection.')));
    socket.once('data', (greeting: Buffer) => {
      socket.pause().setTimeout(0).unshift(greeting);
      // The version comes after a header of four bytes and the protocol's number.
      resolve({ socket, serverVersion: greeting.toString('latin1', 5).split('\0')[0] });
    });
  });
}

function open(address: Address, connectTimeout: number): Promise<Connection> {
  const { kind, host, port, database, user, password, options } = address;
  const tls = mysqlTls(options, kind);
  // For an IP address, mysql2 would check the certificate against "localhost".
  if (tls.mode === 'verify-host' && isIP(host))
    throw new Error("A certificate's host can be verified only for a host name, not an IP address.");
  const keyFile = options.get('serverRSAPublicKeyFile');

  async function attempt(ssl: TlsOptions | undefined): Promise<Connection> {
    const serverPublicKey = keyFile ? readLocalFile(resolveLocalPath(keyFile)) : undefined;
    const { socket, serverVersion } = await openSocket(address, connectTimeout);
    const connection = mysql.createConnection({
      stream: socket,
      host,
      port: port || DEFAULT_PORT,
      database,
      user,
      password,
      connectTimeout,
      ssl: ssl && { ...ssl, ...tlsOffer(options, serverVersion), verifyIdentity: tls.mode === 'verify-host' },
      allowPublicKeyRetrieval: options.isOn('allowPublicKeyRetrieval'),
      serverPublicKey,
      // For PAM, LDAP and IAM accounts. As in Connector/J, never without TLS.
      enableCleartextPlugin: !!ssl,
      charset: 'UTF8MB4_GENERAL_CI',
      supportBigNumbers: true,
      disableEval: true,
      multipleStatements: options.isOn('allowMultiQueries'),
      flags: ['-IGNORE_SPACE', ...(options.isOn('useAffectedRows') ? ['-FOUND_ROWS'] : [])],
    });
    socket.resume();

    return new Promise((resolve, reject) => {
      const fail = (error: Error): void => {
        connection.destroy();
        reject(error.message.includes('allowPublicKeyRetrieval') ? new Error(NEEDS_KEY) : error);
      };
      connection.on('error', fail).connect((error) => (error ? fail(error) : resolve(connection)));
    });
  }

  return connectSecurely(tls, attempt, (error) => (error as QueryError).code === 'HANDSHAKE_NO_SSL_SUPPORT');
}

/** MySQL from 5.7 runs only the first of the two comments, and MariaDB only the second. */
const FACTS =
  "SELECT VERSION(), @@version_comment, @@max_allowed_packet, @@local_infile, @@init_connect /*!50700 , @@innodb_version */ /*M! , 'MariaDB' */";

/** A server that lacks one of the variables is asked only what it is. */
const factsOf = async (session: MysqlSession): Promise<string[]> =>
  ((await unlessRefused(queryTexts(session, FACTS))) ??
    (await queryTexts(session, 'SELECT VERSION(), @@version_comment')))[0];

export async function connect(address: Address, setup: readonly string[]): Promise<OpenedSession> {
  const { options } = address;
  const connection = await open(address, options.number('connectTimeout', 30_000));
  const session = new MysqlSession(connection, options, () => open(address, CANCEL_MILLIS));
  const collation = /^utf8(?:mb[34])?(_\w+)$/.exec(options.get('connectionCollation'))?.[1];
  const names = `NAMES utf8mb4${collation ? ` COLLATE utf8mb4${collation}` : ''}`;
  // A reader may keep the server waiting for as long as the steps after it need.
  const timeout = options.number('netTimeoutForStreamingResults', 86_400);
  const settings = `${names}, autocommit = 1, sql_notes = 0, net_write_timeout = ${timeout}`;
  // Connector/J makes a value that does not fit an error, whatever the server's own mode.
  const strictMode = options.isOn('jdbcCompliantTruncation', true) ? [STRICT_MODE] : [];
  const variables = options.get('sessionVariables');
  const assignments = variables ? [settings, variables, ...strictMode] : [[settings, ...strictMode].join(', ')];
  const statements = [...assignments.map((each) => `SET ${each}`), ...setup];
  if (variables || setup.length) statements.push(`SET ${names}`);

  let hasInitConnect = false;
  async function reset(): Promise<void> {
    if (hasInitConnect) throw new Error('The server runs init_connect only for a new connection.');
    await session.reset();
  }
  let facts: string[] | undefined;
  async function start(): Promise<void> {
    facts ??= await factsOf(session);
    const [version, comment, packet, infile, initConnect, proof = ''] = facts;
    const lookalike = await lookalikeOf({ version, comment, proof });
    hasInitConnect = initConnect !== '';
    session.packetBytes = Number(packet) || Infinity;
    const mayLoad = /^(1|ON)$/.test(infile) && options.isOn('allowLoadLocalInfile', true);
    session.batch = lookalike ? undefined : new MysqlBatch(session, mayLoad);
    session.pipeline ??= lookalike ? pipelineOf(session, lookalike) : new MysqlPipeline(session);
    session.overrides = lookalike?.overrides;
    const usersOwn = variables ? [`SET ${variables}`, ...setup] : setup;
    for (const sql of lookalike?.refusesSettings ? usersOwn : statements) await session.run({ sql });
  }
  async function checkZone(): Promise<void> {
    const conversion = conversionOf(options);
    if (conversion?.zone !== 'SERVER') return;
    const sql = "SELECT IF(@@time_zone = 'SYSTEM', @@system_time_zone, @@time_zone)";
    const [[zone]] = await queryTexts(session, sql);
    requireRunsZone(zone, `the server's, by ${conversion.option}`);
  }
  const opened = await setUp(session, [start, checkZone], reset);
  if (session.overrides) opened.reuse = undefined;
  return opened;
}
