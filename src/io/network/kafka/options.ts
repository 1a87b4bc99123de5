// The options of Kafka's Java client, which are those that Kettle's steps take.
import type { ConnectionOptions } from 'node:tls';
import type { KafkaConfig, SASLOptions } from 'kafkajs';
import { UnsupportedError } from '../../../values/errors.js';
import { clientIdentity, trustedCertificates } from '../trust.js';

/** The options by name, without those that are empty. */
export type KafkaOptions = Readonly<Record<string, string>>;

const ANY = /^/;
const NUMBER = /^\d+$/;
const BOOLEAN = /^(true|false)$/i;
const STANDARD_CLASS = /^org\.apache\.kafka\.common\.serialization\./;

/** The values that each option may have. */
const supported: Record<string, RegExp> = {
  'bootstrap.servers': ANY,
  'client.id': ANY,
  'request.timeout.ms': NUMBER,
  retries: NUMBER,
  'retry.backoff.ms': NUMBER,
  'allow.auto.create.topics': BOOLEAN,
  'security.protocol': /^(SASL_)?(PLAINTEXT|SSL)$/i,
  'sasl.mechanism': /^(PLAIN|SCRAM-SHA-(256|512))$/i,
  'sasl.jaas.config': /(Plain|Scram)LoginModule/,
  'ssl.truststore.location': ANY,
  'ssl.truststore.password': ANY,
  'ssl.truststore.type': /^(JKS|PEM)$/i,
  'ssl.keystore.location': /(?<!\.jks)$/i,
  'ssl.keystore.password': ANY,
  'ssl.keystore.type': /^(PKCS12|PEM)$/i,
  'ssl.key.password': ANY,
  'ssl.endpoint.identification.algorithm': /^https$/i,
  'ssl.protocol': /^TLS/,
  acks: /^(all|-1|0|1)$/,
  'compression.type': /^(none|gzip|snappy|lz4|zstd)$/,
  'enable.idempotence': BOOLEAN,
  'max.request.size': NUMBER,
  'key.serializer': STANDARD_CLASS,
  'value.serializer': STANDARD_CLASS,
  'key.deserializer': STANDARD_CLASS,
  'value.deserializer': STANDARD_CLASS,
  'group.id': ANY,
  'auto.offset.reset': /^(earliest|latest)$/,
  'isolation.level': /^read_(un)?committed$/,
  'session.timeout.ms': NUMBER,
  'heartbeat.interval.ms': NUMBER,
  'max.poll.interval.ms': NUMBER,
  'fetch.min.bytes': NUMBER,
  'fetch.max.bytes': NUMBER,
  'fetch.max.wait.ms': NUMBER,
  'max.partition.fetch.bytes': NUMBER,
};

/** These tune the buffers, threads and timers of Java's client, and change no message. */
const TUNING =
  /^(batch\.size|linger\.ms|buffer\.memory|max\.(block\.ms|poll\.records|in\.flight\..*)|(send|receive)\.buffer\.bytes|(delivery|default\.api)\.timeout\.ms|enable\.auto\.commit|auto\.commit\.interval\.ms|connections\.max\.idle\.ms|metadata\.max\..*|reconnect\.backoff\..*|metrics\..*|client\.dns\.lookup|ssl\.enabled\.protocols)$/;

export const isSecretOption = (name: string): boolean => /password|jaas/.test(name);

/** The value is undefined while it is not known. */
export function verifyOption(name: string, value: string | undefined): void {
  if (TUNING.test(name)) return;
  if (!Object.hasOwn(supported, name)) throw new UnsupportedError(`The Kafka option "${name}"`);
  if (value === undefined || supported[name].test(value)) return;
  throw new UnsupportedError(
    `${isSecretOption(name) ? 'This value' : `The value "${value}"`} of the Kafka option "${name}"`,
  );
}

/** The user and password in the option `sasl.jaas.config`. */
export function loginIn(options: KafkaOptions): { username: string; password: string } {
  const valueOf = (key: string): string => {
    const found = new RegExp(`\\b${key}\\s*=\\s*(?:(["'])((?:\\\\.|.)*?)\\1|([^\\s;]+))`).exec(
      options['sasl.jaas.config'] ?? '',
    );
    return found?.[3] ?? found?.[2].replace(/\\(.)/g, '$1') ?? '';
  };
  return { username: valueOf('username'), password: valueOf('password') };
}

export const usesSasl = (options: KafkaOptions): boolean => /^SASL/i.test(options['security.protocol'] ?? '');

function tlsOf(options: KafkaOptions): ConnectionOptions {
  const ca = trustedCertificates({
    file: options['ssl.truststore.location'],
    password: options['ssl.truststore.password'],
  });
  const file = options['ssl.keystore.location'];
  return { ca, ...(file && clientIdentity(file, options['ssl.keystore.password'], options['ssl.key.password'])) };
}

export const numberIn = (options: KafkaOptions, name: string, fallback: number): number =>
  Number(options[name] ?? fallback);

/** A server may be written with its listener's name, as in `PLAINTEXT://host:9092`. */
export const brokersOf = (options: KafkaOptions): string[] =>
  (options['bootstrap.servers'] ?? '')
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((broker) => broker.replace(/^\w+:\/\//, ''));

export function clientConfig(options: KafkaOptions): KafkaConfig {
  const mechanism = options['sasl.mechanism']?.toLowerCase();
  return {
    brokers: brokersOf(options),
    clientId: options['client.id'] ?? 'samovar',
    ssl: /SSL$/i.test(options['security.protocol'] ?? '') && tlsOf(options),
    sasl: usesSasl(options) ? ({ mechanism, ...loginIn(options) } as SASLOptions) : undefined,
    connectionTimeout: 10_000,
    requestTimeout: numberIn(options, 'request.timeout.ms', 30_000),
    retry: { retries: numberIn(options, 'retries', 5), initialRetryTime: numberIn(options, 'retry.backoff.ms', 300) },
  };
}
