import pg from 'pg';
import { zoneNamed } from '../../values/zone.js';
import type { Address } from '../connection/address.js';
import { setUp } from '../connection/set-up.js';
import { connectSecurely, type TlsOptions } from '../connection/tls.js';
import type { OpenedSession } from '../dialect.js';
import { pipelineOf } from '../lookalike.js';
import { queryTexts } from '../raw-query.js';
import { PostgresBatch } from './batch/index.js';
import { lookalikeOf } from './lookalikes.js';
import { postgresTls } from './options.js';
import { PostgresPipeline } from './pipeline.js';
import { PostgresSession } from './session.js';
import { zoneSql } from './settings.js';

const defaultPorts: Record<string, number | undefined> = { redshift: 5439, kingbasees: 54_321, kingbase8: 54_321 };

type Status = Record<'parameterName' | 'parameterValue', string>;

export async function connect(address: Address, setup: readonly string[]): Promise<OpenedSession> {
  const { kind, host, port, database, user, password, options } = address;
  const tls = postgresTls(options);
  const passphrase = options.get('sslpassword') || undefined;
  const hostCheck = tls.mode === 'verify-ca' ? { checkServerIdentity: () => undefined } : {};
  const reported = new Map<string, string>();
  const open = async (ssl: TlsOptions | undefined): Promise<pg.Client> => {
    const client = new pg.Client({
      host,
      user,
      database: database || user,
      port: port || (defaultPorts[kind] ?? 5432),
      // If this were a string, an empty password would make the driver look for another one.
      password: () => password,
      ssl: ssl ? { ...ssl, ...hostCheck, passphrase } : false,
      application_name: options.get('ApplicationName') || 'samovar',
      options: options.get('options'),
      connectionTimeoutMillis: 1000 * options.number('loginTimeout', options.number('connectTimeout', 30)),
      keepAlive: true,
      keepAliveInitialDelayMillis: 60_000,
    });
    client.connection.on('parameterStatus', (status: Status) =>
      reported.set(status.parameterName, status.parameterValue),
    );
    await client.connect().catch((error: unknown) => {
      client.connection.stream.destroy();
      throw error;
    });
    return client;
  };
  const client = await connectSecurely(tls, open, ({ message }) => /does not support SSL|pg_hba.conf/.test(message));
  const session = new PostgresSession(client, {
    reported,
    sendsUntypedText: options.get('stringtype').toLowerCase() === 'unspecified',
    socketTimeoutMillis: 1000 * options.number('socketTimeout', 0),
  });
  const opened = await setUp(session, [() => applySettings(address, session), ...setup], () => session.reset());
  if (session.overrides) opened.reuse = undefined;
  return opened;
}

/** Gives a session the ways to write that its server is known to have. */
async function equip(session: PostgresSession, version: string): Promise<void> {
  const lookalike = await lookalikeOf(version);
  session.batch = lookalike ? undefined : new PostgresBatch(session);
  session.pipeline = lookalike ? pipelineOf(session, lookalike) : new PostgresPipeline(session);
  session.overrides = lookalike?.overrides;
  if (lookalike) session.defer = undefined;
}

/** Asks what the server is, and sets what the JDBC driver sets and the text formats in which cells are read. */
async function applySettings({ options }: Address, session: PostgresSession): Promise<void> {
  // Redshift calls itself version 8, which takes at most 2.
  const digits = session.majorVersion > 8 ? '; SET extra_float_digits = 3' : '';
  const settings = `${zoneSql(zoneNamed().id)}; SET DateStyle = 'ISO'${digits}`;
  // A session that is used again is equipped already.
  if (session.batch) await session.run({ sql: settings });
  else await equip(session, (await queryTexts(session, `SELECT version(); ${settings}`))[0][0]);
  const schemas = options.get('currentSchema').split(',').filter(Boolean);
  const path = schemas.map((name) => /^\s*"(.*)"\s*$/.exec(name)?.[1] ?? name.trim().toLowerCase());
  if (path.length || options.isOn('readOnly')) await session.applyScope({ path, isReadOnly: options.isOn('readOnly') });
}
