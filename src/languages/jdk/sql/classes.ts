import { repointed } from '../../../document/connection.js';
import type { SqlRequest } from '../../host/database-services.js';
import { packRows } from '../../../io/spill/packed-rows.js';
import type { JavaMap } from '../maps.js';
import { Box, textOf } from '../objects.js';
import { constants, defineClass } from '../types.js';
import { Connection } from './connection.js';
import { ResultSet } from './result-set.js';
import { Statement } from './statement.js';
import { valueTypeOf } from './types.js';
import { argumentOf, cellGetters } from './values.js';

declare module '../signatures.js' {
  interface Held {
    Connection: Connection;
    Statement: Statement;
    PreparedStatement: Statement;
    CallableStatement: Statement;
  }
}

const RETURN_GENERATED_KEYS = 1;

const plain = (sql: string, keys?: number): SqlRequest => ({ sql, wantsKeys: keys === RETURN_GENERATED_KEYS });
const noKeys = (): ResultSet => new ResultSet({ columns: [], fields: [], types: [], rows: packRows([]) });

defineClass(
  'Statement',
  'java.sql.Statement',
  {},
  {
    'boolean execute(String,int=)': (self, sql, keys) => self.execute(plain(sql, keys)),
    'ResultSet executeQuery(String)': (self, sql) => self.query(plain(sql)),
    'int executeUpdate(String,int=)': (self, sql, keys) => self.update(plain(sql, keys)),
    'ResultSet getResultSet()': (self) => self.result,
    'int getUpdateCount()': (self) => self.updateCount,
    'ResultSet getGeneratedKeys()': (self) => self.keys ?? noKeys(),
    'void addBatch(String)': (self, sql) => self.batch.push(plain(sql)),
    'void clearBatch()': (self) => self.batch.splice(0),
    'int[] executeBatch()': (self) => self.batch.splice(0).map((request) => self.update(request)),
    'void setMaxRows(int)': (self, limit) => (self.limit = limit),
    'void setFetchSize|setFetchDirection(int)': () => undefined,
    'Connection getConnection()': (self) => self.connection,
    'void close()': (self) => self.close(),
    ...constants('int', { RETURN_GENERATED_KEYS, NO_GENERATED_KEYS: 2 }),
  },
);

const set = (self: Statement, number: number, object: unknown): unknown => self.values.set(number, argumentOf(object));

defineClass(
  'PreparedStatement',
  'java.sql.PreparedStatement',
  { parents: ['Statement'] },
  {
    'boolean execute()': (self) => self.execute(),
    'ResultSet executeQuery()': (self) => self.query(),
    'int executeUpdate()': (self) => self.update(),
    'void addBatch()': (self) => self.batch.push(self.prepared),
    'void clearParameters()': (self) => self.values.clear(),
    'void setNull(int,int)': (self, number) => set(self, number, null),
    'void setObject(int,Object)': set,
    'void setString|setNString(int,String?)': set,
    'void setBoolean(int,boolean)': set,
    'void setLong|setInt|setShort(int,long)': (self, number, value) => set(self, number, new Box('Long', value)),
    'void setDouble|setFloat(int,double)': set,
    'void setBigDecimal(int,BigDecimal?)': set,
    'void setBytes(int,byte[]?)': set,
    'void setDate(int,SqlDate?)': set,
    'void setTime(int,SqlTime?)': set,
    'void setTimestamp(int,Timestamp?)': set,
  },
);

defineClass(
  'CallableStatement',
  'java.sql.CallableStatement',
  { parents: ['PreparedStatement'], heldBy: Statement },
  {
    'void registerOutParameter(int,int,int=)': (self, number, code) => self.outputTypes.set(number, valueTypeOf(code)),
    ...cellGetters('int'),
  },
);

defineClass(
  'Connection',
  'java.sql.Connection',
  { heldBy: Connection, hasEffects: true },
  {
    'Statement createStatement(int=,int=)': (self) => new Statement(self),
    'PreparedStatement prepareStatement(String,int=)': (self, sql, keys) =>
      new Statement(self, sql, keys === RETURN_GENERATED_KEYS),
    'PreparedStatement prepareStatement(String,int,int)': (self, sql) => new Statement(self, sql),
    'CallableStatement prepareCall(String)': (self, sql) => new Statement(self, sql),
    'boolean getAutoCommit()': (self) => self.autoCommits,
    'void setAutoCommit(boolean)': (self, isOn) => (self.autoCommits = isOn),
    'void commit()': (self) => self.end('commit'),
    'void rollback()': (self) => self.end('rollback'),
    'boolean isClosed()': (self) => self.isClosed,
    'void close()': (self) => self.close(),
  },
);

function connect(url: string, user?: string | null, password?: string | null): Connection {
  const definition = { ...repointed('JDBC', url), user: user ?? '', password: password ?? '' };
  return new Connection(definition.name).open(definition);
}

/** The properties other than the login are the driver's options, which a URL can have too. */
function connectWith(url: string, { entries }: JavaMap): Connection {
  const { user, password, ...options } = Object.fromEntries(
    entries.map(({ key, value }) => [textOf(key), textOf(value)]),
  );
  const pairs = Object.entries(options).map((pair) => pair.join('='));
  if (/^jdbc:(jtds:)?sqlserver:/i.test(url)) return connect([url, ...pairs].join(';'), user, password);
  const query = new URLSearchParams(options).toString();
  const separator = url.includes('?') ? '&' : '?';
  return connect(query ? url + separator + query : url, user, password);
}

defineClass(
  'DriverManager',
  'java.sql.DriverManager',
  { hasEffects: true },
  {
    'static Connection getConnection(String,String?=,String?=)': connect,
    'static Connection getConnection(String,Properties)': connectWith,
  },
);
