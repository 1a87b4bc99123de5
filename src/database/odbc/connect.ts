import type { ConnectionDefinition } from '../../document/connection.js';
import { importOptional } from '../../io/optional-packages.js';
import { messageOf } from '../../values/errors.js';
import { extraOptionsOf, type Address } from '../connection/address.js';
import { setUp } from '../connection/set-up.js';
import { semicolonPairs } from '../connection/vendor-address.js';
import type { DialectOverrides, OpenedSession } from '../dialect.js';
import { queryTexts } from '../raw-query.js';
import { ConnectionThread } from './connection-thread.js';
import type { ServerInfo } from './messages.js';
import { serverNamed } from './servers.js';
import { OdbcSession } from './session.js';

/** The server that each connection string has led to. */
const knownServers = new Map<string, string>();

const braced = (value: string): string => (/[;{}]|^\s|\s$/.test(value) ? `{${value.replaceAll('}', '}}')}}` : value);

/** As in Kettle, the options of a connection become keywords of its connection string. */
export function withKeywords(address: Address, connection: ConnectionDefinition): Address {
  const keywords = extraOptionsOf(connection).map(([name, value]) => `;${name}=${braced(value)}`);
  return { ...address, database: address.database.replace(/;$/, '') + keywords.join('') };
}

/** Adds the login and a server's keywords to a connection string, unless it has them. */
function connectionString({ database, user, password }: Address, server: string): string {
  const given = semicolonPairs(`;${database}`).map(([name]) => name.toLowerCase());
  const keywords = Object.entries({ UID: user, PWD: password, ...serverNamed(server)?.keywords });
  const added = keywords.filter(([name, value]) => value && !given.includes(name.toLowerCase()));
  return [database, ...added.map(([name, value]) => `${name}=${braced(value)}`)].join(';');
}

async function open(address: Address): Promise<{ thread: ConnectionThread; info: ServerInfo }> {
  const text = connectionString(address, knownServers.get(address.database) ?? '');
  const thread = await importOptional(['koffi'], () => Promise.resolve(new ConnectionThread()));
  const info = await thread
    .ask('connect', [text, address.options.number('loginTimeout', 30)])
    .catch(async (cause: unknown) => {
      await thread.close();
      throw new Error(messageOf(cause).replace(/^The connection to the database was lost: /, ''), { cause });
    });
  knownServers.set(address.database, info.name);
  // Only a connection tells which driver a data source has, and so which keywords that needs.
  if (text === connectionString(address, info.name)) return { thread, info };
  await thread.close();
  return open(address);
}

export async function connect(
  address: Address,
  setup: readonly string[],
  overridesFor: (info: ServerInfo) => Promise<DialectOverrides>,
): Promise<OpenedSession> {
  const { thread, info } = await open(address);
  const server = serverNamed(info.name);
  const session = new OdbcSession(thread, server ?? {}, await overridesFor(info), address.options);
  if (server?.reading) await thread.ask('setReading', [server.reading]);
  async function equip(): Promise<void> {
    if (server?.idSql) session.id = Number((await queryTexts(session, server.idSql))[0][0]);
    session.batch = await server?.batchOf?.(session, address.options);
  }
  return setUp(session, [...(server?.settings?.() ?? []), equip, ...setup]);
}
