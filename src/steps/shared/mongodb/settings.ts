// The settings that MongoDB's steps share, and the address that they stand for.
import type { MongoClientOptions, TagSet } from 'mongodb';
import type { CollectionAddress } from '../../../io/network/mongodb.js';
import { keepSecret } from '../../../project/secrets.js';
import {
  choice,
  expanded,
  flag,
  integer,
  required,
  secret,
  text,
  usedIf,
  type Setting,
  type SettingsOf,
} from '../../../sdk/index.js';
import { attempt, UnsupportedError } from '../../../values/errors.js';
import { requireNamed } from '../network/fields.js';

export const packages = ['mongodb'];

/** The settings with which every step's form starts. */
export const addressKeys = ['hosts', 'port', 'user', 'password', 'authDatabase', 'database', 'collection'] as const;

interface Tags {
  hosts: string;
  port: string;
  database: string;
  collection: string;
  authDatabase: string;
  user: string;
  password: string;
}

/** A setting of Spoon's "Configure Fields", which has no effect beside a connection string. */
const withoutUrl = <T>(setting: Setting<T>): Setting<T> =>
  usedIf(({ usesUrl }: { usesUrl: boolean }) => !usesUrl, setting);

const commonSettings = {
  usesUrl: flag('use_connection_string', { label: 'Enable Connection String', inject: 'USE_CONNECTION_STRING' }),
  url: usedIf(
    ({ usesUrl }: { usesUrl: boolean }) => usesUrl,
    secret('connection_string', { label: 'Connection String', inject: 'CONNECTION_STRING' }),
  ),
  usesAllMembers: flag('use_all_replica_members', {
    label: 'Use all replica set members/mongos',
    inject: 'USE_ALL_REPLICA_SET_MEMBERS',
  }),
  mechanism: choice('auth_mech', ['', 'SCRAM-SHA-1', 'PLAIN'], {
    label: 'Authenticate Mechanism',
    inject: 'AUTH_MECHANISM',
    otherwise: '',
    synonyms: ['MONGODB-CR', 'SCRAM-SHA-256'],
    about: 'For any other, the server chooses.',
  }),
  usesKerberos: flag('auth_kerberos', {
    label: 'Authenticate using Kerberos',
    inject: 'AUTH_KERBEROS',
    about: 'It is not supported.',
  }),
  usesTls: flag('use_ssl_socket_factory', { label: 'Enable SSL connection', inject: 'USE_SSL_SOCKET_FACTORY' }),
  connectTimeout: withoutUrl(
    integer('connect_timeout', {
      label: 'Connection timeout',
      inject: 'TIMEOUT_CONNECTION',
      about: 'The time is in milliseconds.',
    }),
  ),
  socketTimeout: withoutUrl(
    integer('socket_timeout', {
      label: 'Socket timeout',
      inject: 'TIMEOUT_SOCKET',
      about: 'The time is in milliseconds.',
    }),
  ),
  readPreference: choice(
    'read_preference',
    ['primary', 'primaryPreferred', 'secondary', 'secondaryPreferred', 'nearest'],
    { label: 'Read preference', inject: 'READ_PREFERENCE' },
  ),
};

type ServerSchema = Record<Exclude<keyof Tags, 'port'>, Setting<string>> & {
  port: Setting<number>;
} & typeof commonSettings;

/** MongoDB input has other tags for some of these than the steps that write. */
export const serverSettings = (tags: Tags): ServerSchema => ({
  hosts: withoutUrl(
    expanded(tags.hosts, {
      label: 'Host name(s) or IP address(es)',
      inject: 'HOSTNAME',
      about: 'Commas separate them, and each may have its own port.',
    }),
  ),
  port: withoutUrl(integer(tags.port, { label: 'Port', default: 27017, inject: 'PORT' })),
  authDatabase: withoutUrl(expanded(tags.authDatabase, { label: 'Authentication database', inject: 'AUTH_DATABASE' })),
  user: withoutUrl(expanded(tags.user, { label: 'Username', inject: 'AUTH_USERNAME' })),
  password: withoutUrl(secret(tags.password, { label: 'Password', inject: 'AUTH_PASSWORD' })),
  database: required(expanded(tags.database, { label: 'Database', inject: 'DATABASE_NAME' })),
  collection: required(expanded(tags.collection, { label: 'Collection', inject: 'COLLECTION' })),
  ...commonSettings,
});

export const writerSettings = {
  ...serverSettings({
    hosts: 'mongo_host',
    port: 'mongo_port',
    database: 'mongo_db',
    collection: 'mongo_collection',
    authDatabase: 'mongo_auth_database',
    user: 'mongo_user',
    password: 'mongo_password',
  }),
  writeConcern: text('write_concern', {
    label: 'Write concern (w option)',
    about: 'A number of members, `majority`, or the name of a custom concern.',
    suggestions: ['0', '1', 'majority'],
  }),
  writeTimeout: withoutUrl(integer('w_timeout', { label: 'w Timeout', about: 'The time is in milliseconds.' })),
  isJournaled: flag('journaled_writes', { label: 'Journaled writes' }),
  retries: integer('write_retries', {
    label: 'Number of retries for write operations',
    default: 5,
    inject: 'RETRY_NUMBER',
    about: 'A write that the server has refused is not tried again.',
  }),
  retryDelay: integer('write_retry_delay', {
    label: 'Delay, in seconds, between retry attempts',
    default: 10,
    inject: 'RETRY_DELAY',
  }),
};

export type ServerSettings = SettingsOf<ServerSchema>;
export type WriterSettings = SettingsOf<typeof writerSettings>;

export const writeConcernDifference =
  'The write concern always applies. Kettle takes it for 1 unless there is also a w timeout or a journal.';

export function verifyServer({ usesUrl, url, hosts, usesKerberos, database, collection }: ServerSettings): void {
  if (usesUrl ? /authMechanism=GSSAPI/i.test(url) : usesKerberos)
    throw new UnsupportedError('A Kerberos login to MongoDB');
  requireNamed({ ...(usesUrl ? { 'connection string': url } : { host: hosts }), database, collection });
}

const URL_PARTS = /^(?<scheme>mongodb(?:\+srv)?):\/\/(?:[^:@/]*(?::(?<password>[^/]*))?@)?(?<hosts>[^/?]+)/;

const hostList = ({ hosts, port }: ServerSettings): string[] =>
  hosts.split(',').map((host) => (host.includes(':') ? host.replaceAll(' ', '') : `${host.trim()}:${port}`));

/** The collection as a URL without a login, for `effects`. */
export function collectionUrl(settings: ServerSettings): string | undefined {
  const hosts = settings.usesUrl ? URL_PARTS.exec(settings.url)?.groups?.hosts : hostList(settings).join();
  return hosts && `mongodb://${hosts}/${settings.database}/${settings.collection}`;
}

/** Options that only tune Java's driver, or that a desktop tool has added. Node's driver refuses them. */
const JAVA_OPTION = /(?<=[?&])(safe|streamType|maxLifeTimeMS|waitQueueMultiple|3t\.\w+)=[^&]*&?/gi;

type Server = Pick<CollectionAddress, 'url' | 'options'>;

function serverOfUrl(url: string): Server {
  const { scheme, password = '', hosts = '' } = URL_PARTS.exec(url)?.groups ?? {};
  keepSecret(attempt(() => decodeURIComponent(password)) ?? password);
  // Java's driver talks to a single host directly. Node's would go on to the names that its replica set lists.
  const isDirect =
    scheme === 'mongodb' && !hosts.includes(',') && !/[?&](replicaSet|directConnection|loadBalanced)=/i.test(url);
  return {
    url: url.replace(JAVA_OPTION, '').replace(/[?&]$/, ''),
    options: isDirect ? { directConnection: true } : {},
  };
}

function writeConcernOf({ writeConcern, writeTimeout, isJournaled }: WriterSettings): MongoClientOptions {
  const members = writeConcern.trim() || '1';
  const w = /^-?\d+$/.test(members) ? Math.max(Number(members), 0) : (members as 'majority');
  return {
    writeConcern: { w, ...(writeTimeout > 0 && { wtimeoutMS: writeTimeout }), ...(isJournaled && { journal: true }) },
  };
}

function serverOfFields(settings: ServerSettings | WriterSettings, tagSets: TagSet[]): Server {
  const { user: username, password, mechanism, connectTimeout, socketTimeout, readPreference } = settings;
  const hosts = hostList(settings);
  const login = { auth: { username, password }, authSource: settings.authDatabase.trim() || settings.database };
  const options: MongoClientOptions = {
    directConnection: hosts.length === 1 && !settings.usesAllMembers,
    tls: settings.usesTls,
    readPreference,
    ...(readPreference !== 'primary' && tagSets.length && { readPreferenceTags: tagSets }),
    ...(username && { ...login, ...(mechanism && { authMechanism: mechanism }) }),
    ...(connectTimeout >= 0 && { connectTimeoutMS: connectTimeout }),
    ...(socketTimeout >= 0 && { socketTimeoutMS: socketTimeout }),
    ...('writeConcern' in settings && writeConcernOf(settings)),
  };
  return { url: `mongodb://${hosts.join()}`, options };
}

export function addressOf(settings: ServerSettings | WriterSettings, tagSets: TagSet[] = []): CollectionAddress {
  const { usesUrl, url, database, collection } = settings;
  return { ...(usesUrl ? serverOfUrl(url.trim()) : serverOfFields(settings, tagSets)), database, collection };
}
