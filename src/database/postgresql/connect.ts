import pg from 'pg';
import { zoneNamed } from '../../values/zone.js';
import type { Address } from '../connection/address.js';
import { setUp } from '../connection/set-up.js';
import { connectSecurely, type TlsOptions } from '../connection/tls.js';
import type { Session } from '../session.js';
import { PostgresBatch } from './batch/index.js';
import { postgresTls } from './options.js';
import { PostgresPipeline } from './pipeline.js';
import { PostgresSession } from './session.js';

type Status = Record<'parameterName' | 'parameterValue', string>;

export async function connect(address: Address, setup: readonly string[]): Promise<Session> {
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
      port: port || (kind === 'redshift' ? 5439 : 5432),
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
  // Redshift and Greenplum lack some of the SQL that batches use.
  if (kind.startsWith('postgres')) {
    session.batch = new PostgresBatch(session);
    session.pipeline = new PostgresPipeline(session);
  }
  return setUp(session, [() => applySettings(address, session), ...setup], session.batch && (() => session.reset()));
}

/** Sets what the JDBC driver sets, and the text formats in which cells are read. */
async function applySettings({ kind, options }: Address, session: PostgresSession): Promise<void> {
  // POSIX counts offsets westward, and Java eastward.
  const zone = zoneNamed().id.replace(/^GMT([+-])/, (_, sign) => (sign === '+' ? 'GMT-' : 'GMT+'));
  const digits = kind === 'redshift' ? '' : '; SET extra_float_digits = 3';
  await session.run({ sql: `SET TIME ZONE ${session.literal(zone)}; SET DateStyle = 'ISO'${digits}` });
  const schemas = options.get('currentSchema').split(',').filter(Boolean);
  const path = schemas.map((name) => /^\s*"(.*)"\s*$/.exec(name)?.[1] ?? name.trim().toLowerCase());
  if (path.length || options.isOn('readOnly')) await session.applyScope({ path, isReadOnly: options.isOn('readOnly') });
}
