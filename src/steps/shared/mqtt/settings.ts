// What the MQTT consumer and producer have in common.
import type { ConnectionOptions } from 'node:tls';
import type { MqttSession, Qos } from '../../../io/network/mqtt.js';
import { clientIdentity, trustedCertificates } from '../../../io/network/trust.js';
import { importOptional } from '../../../io/optional-packages.js';
import { decryptPassword, keepSecret } from '../../../project/secrets.js';
import {
  expanded,
  flag,
  integer,
  list,
  required,
  secret,
  text,
  type SettingsOf,
  type Step,
} from '../../../sdk/index.js';
import { UnsupportedError } from '../../../values/errors.js';

export const packages = ['mqtt'];

/** The path of a property's value. */
export const property = (name: string, group = 'group'): string => `step-props/${group}/${name}/value`;

export const spelling = ['true', 'false'] as const;

export const mqttSettings = {
  server: required(
    expanded(property('MQTT_SERVER'), { label: 'Connection', inject: 'MQTT_SERVER', about: 'It is `host:port`.' }),
  ),
  clientId: expanded(property('CLIENT_ID'), { label: 'Client ID', inject: 'CLIENT_ID' }),
  qos: integer(property('QOS'), {
    label: 'Quality of Service',
    default: 0,
    inject: 'QOS',
    suggestions: ['0', '1', '2'],
  }),
  user: expanded(property('USERNAME'), { label: 'Username', inject: 'USERNAME' }),
  password: secret(property('PASSWORD'), { label: 'Password', inject: 'PASSWORD' }),
  usesTls: flag(property('USE_SSL', 'SSL'), { label: 'Use secure protocol', inject: 'USE_SSL', spelling }),
  tlsNames: list(
    property('SSL_KEYS', 'SSL'),
    { name: text('', { label: 'Name' }) },
    { label: 'SSL property names', inject: 'SSL_KEYS' },
  ),
  tlsValues: list(
    property('SSL_VALUES', 'SSL'),
    { value: expanded('', { label: 'Value' }) },
    { label: 'SSL property values', inject: 'SSL_VALUES', about: 'They are in the order of the names.' },
  ),
  keepAlive: integer(property('KEEP_ALIVE_INTERVAL'), {
    label: 'Keep Alive Interval',
    default: 60,
    inject: 'KEEP_ALIVE_INTERVAL',
  }),
  mostInFlight: integer(property('MAX_INFLIGHT'), { label: 'Max Inflight', default: 10, inject: 'MAX_INFLIGHT' }),
  connectSeconds: integer(property('CONNECTION_TIMEOUT'), {
    label: 'Connection Timeout',
    default: 30,
    inject: 'CONNECTION_TIMEOUT',
  }),
  cleanSession: expanded(property('CLEAN_SESSION'), {
    label: 'Clean Session',
    default: 'true',
    inject: 'CLEAN_SESSION',
    suggestions: ['true', 'false'],
  }),
  servers: expanded(property('SERVER_URIS'), {
    label: 'Server URIs',
    inject: 'SERVER_URIS',
    about: 'Servers to try in turn, separated by semicolons. They replace the connection.',
  }),
  version: integer(property('MQTT_VERSION'), {
    label: 'MQTT Version',
    default: 0,
    inject: 'MQTT_VERSION',
    about: 'With 3, it is MQTT 3.1. Otherwise it is 3.1.1.',
  }),
  storage: text(property('STORAGE_LEVEL'), {
    label: 'Storage Level',
    inject: 'STORAGE_LEVEL',
    about: 'It has no effect, since a row is passed on only when its message has been confirmed.',
  }),
  reconnects: text(property('AUTOMATIC_RECONNECT'), {
    label: 'Automatic Reconnect',
    inject: 'AUTOMATIC_RECONNECT',
    about: 'As in Kettle, a lost connection ends the step all the same.',
  }),
};

type Settings = SettingsOf<typeof mqttSettings>;

const serversOf = ({ server, servers }: Settings): string[] =>
  (servers || server).split(';').map((each) => each.trim());

/** The SSL properties that have a value, without the `ssl.` of their names. */
function tlsProperties({ usesTls, tlsNames, tlsValues }: Settings): Partial<Record<string, string>> {
  const pairs = tlsNames.map(({ name }, i) => [
    name.replace(/^ssl\./, ''),
    decryptPassword(tlsValues.at(i)?.value ?? ''),
  ]);
  for (const [name, value] of pairs) if (name.endsWith('Password')) keepSecret(value);
  return usesTls ? (Object.fromEntries(pairs.filter(([, value]) => value)) as Record<string, string>) : {};
}

export function verifyMqtt(settings: Settings): void {
  const wrong = serversOf(settings).find((each) => !/^[^ :/]+:\d+$/.test(each));
  if (wrong !== undefined) throw new Error(`The connection "${wrong}" does not have the form host:port.`);
  if (settings.qos < 0 || settings.qos > 2) throw new Error('The quality of service must be 0, 1 or 2.');
  const properties = tlsProperties(settings);
  const other = Object.keys(properties).find((name) => !/^(protocol|(key|trust)Store(Password|Type)?)$/.test(name));
  if (other) throw new UnsupportedError(`The SSL property "ssl.${other}"`);
  if (/\.jks$/i.test(properties.keyStore ?? ''))
    throw new UnsupportedError('A JKS key store', 'Convert it to PKCS#12 with `keytool -importkeystore`.');
}

export const topicUrl = (settings: Settings, topic: string): string => `mqtt://${serversOf(settings)[0]}/${topic}`;

export const qosOf = ({ qos }: Settings): Qos => qos as Qos;

function tlsOf(settings: Settings): ConnectionOptions {
  const { trustStore = '', trustStorePassword = '', keyStore, keyStorePassword } = tlsProperties(settings);
  const ca = trustedCertificates({ file: trustStore, password: trustStorePassword });
  return { ca, ...(keyStore && clientIdentity(keyStore, keyStorePassword)) };
}

export async function connectMqtt(
  settings: Settings,
  step: Step,
  signal: AbortSignal,
  capacity?: number,
): Promise<MqttSession> {
  const { MqttSession } = await importOptional(packages, () => import('../../../io/network/mqtt.js'));
  const { clientId, user, password, keepAlive, connectSeconds, cleanSession, version } = settings;
  const session = new MqttSession({
    servers: serversOf(settings).map((each) => ({ host: each.split(':')[0], port: Number(each.split(':')[1]) })),
    tls: settings.usesTls ? tlsOf(settings) : undefined,
    client: {
      ...(clientId && { clientId }),
      ...(user && { username: user, password: password || undefined }),
      ...(version === 3 && { protocolId: 'MQIsdp', protocolVersion: 3 }),
      ...(connectSeconds > 0 && { connectTimeout: connectSeconds * 1000 }),
      keepalive: keepAlive,
      clean: /^(true|on|yes|y|t)$/i.test(cleanSession),
    },
    capacity,
    signal,
  });
  step.onClose(() => session.close());
  await session.connect();
  return session;
}
