import type { ConnectionDefinition } from '../../document/connection.js';
import { addressOf } from '../connection/address.js';
import type { Dialect, DialectOverrides } from '../dialect.js';
import { standardSyntax } from '../sql/sql-text.js';
import { catalog } from './catalog.js';
import { connect, withKeywords } from './connect.js';
import { isKnownType, rulesOfType } from './kettle-types.js';
import type { ServerInfo } from './messages.js';
import { callStatements } from './procedure.js';
import { serverNamed, serverOfType } from './servers.js';
import { transactionSqlOf } from './syntax.js';

type Rules = Omit<Dialect, 'connect'>;

/** The rules of a type when it is reached through ODBC. */
async function rulesOf(type: string): Promise<Rules> {
  const server = serverOfType(type);
  const own = (await server?.load?.())?.default;
  const syntax = own?.syntax ?? standardSyntax;
  // These two have no OUT parameters in their protocols, so their own SQL for calls is kept.
  const callsInSql = own?.name === 'PostgreSQL' || own?.name === 'MySQL';
  return {
    ...(own ?? { name: 'ODBC', syntax, catalog, ...rulesOfType(type) }),
    transactionSql: transactionSqlOf(syntax, own?.transactionSql),
    callStatements: callsInSql ? own.callStatements : callStatements,
    sendsOffsets: server?.sendsTimesAsText,
    columnsOf: undefined,
  };
}

/** The server decides how transactions and times work. Where the type says nothing, it decides the rest too. */
async function overridesFor(type: string, { name, quote }: ServerInfo): Promise<DialectOverrides> {
  const server = serverNamed(name);
  const rules = await rulesOf(server?.types[0] ?? 'GENERIC');
  const isGeneric = !isKnownType(type) && !serverOfType(type);
  if (isGeneric) return quote === '`' ? { ...rules, quotes: [quote, quote] } : { truncatesByDelete: true, ...rules };
  // A server with a driver and a name of its own, such as KingbaseES, works as its type says.
  if (!server) return { sendsOffsets: false };
  const { transactionSql, errorsSpoilTransaction, sendsOffsets } = rules;
  return { transactionSql, errorsSpoilTransaction, sendsOffsets };
}

/** The connection's type decides the quoting, the reserved words, the sequences and the column types. */
export async function odbcDialect(connection: ConnectionDefinition): Promise<Dialect> {
  const { kind } = addressOf(connection);
  const type = connection.originalType ?? (kind === 'odbc' ? connection.type : kind.toUpperCase());
  return {
    ...(await rulesOf(type)),
    connect: (address, setup) => connect(withKeywords(address, connection), setup, (info) => overridesFor(type, info)),
  };
}
