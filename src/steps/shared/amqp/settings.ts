import { keepSecret } from '../../../project/secrets.js';
import {
  choice,
  expanded,
  flag,
  group,
  integer,
  list,
  required,
  secret,
  usedIf,
  type SettingsOf,
} from '../../../sdk/index.js';
import { requireNamed } from '../network/fields.js';

const isConsumer = ({ mode }: { mode: string }): boolean => mode === 'consumer';
const hasNoUri = ({ uri }: { uri: string }): boolean => !uri;
const declares = ({ declares }: { declares: boolean }): boolean => declares;

export const amqpSettings = {
  mode: choice('mode', ['consumer', 'producer'], { label: 'Mode' }),
  uri: expanded('uri', { label: 'URI', about: 'If it is given, it decides the server and the login.' }),
  host: usedIf(hasNoUri, expanded('host', { label: 'Host' })),
  port: usedIf(hasNoUri, integer('port', { label: 'Port' })),
  virtualHost: usedIf(hasNoUri, expanded('vhost', { label: 'Virtual host' })),
  user: usedIf(hasNoUri, expanded('username', { label: 'Username' })),
  password: usedIf(hasNoUri, secret('password', { label: 'Password' })),
  usesTls: usedIf(hasNoUri, flag('usessl', { label: 'Use SSL' })),
  target: required(expanded('target', { label: 'Exchange/Queue name' })),
  bodyField: required(expanded('body_field', { label: 'Body field', names: 'field' })),
  routingField: expanded('routing', { label: 'Routing key field', names: 'field' }),
  tagField: usedIf(isConsumer, expanded('deliverytag_field', { label: 'Delivery tag field', names: 'new field' })),
  isTransactional: flag('transactional', {
    label: 'Transactional',
    about: 'Messages are published, or acknowledged, only once the whole transformation has succeeded.',
  }),
  limit: usedIf(isConsumer, integer('limit', { label: 'Limit', default: 10_000 })),
  waits: usedIf(isConsumer, flag('waiting_consumer', { label: 'Wait for messages' })),
  waitMillis: usedIf(isConsumer, integer('waiting_timout', { label: 'Wait timeout (ms)', default: 60_000 })),
  prefetch: usedIf(isConsumer, integer('prefetchCount', { label: 'Prefetch count', default: 0 })),
  requeues: usedIf(isConsumer, flag('requeue', { label: 'Requeue', about: 'The messages stay in the queue.' })),
  acknowledger: usedIf(
    isConsumer,
    group('', {
      step: expanded('ack_stepname', {
        label: 'Acknowledge step',
        names: 'step',
        about: 'A message is acknowledged when this step puts out its delivery tag.',
      }),
      field: expanded('ack_deliverytag_field', { label: 'Acknowledge delivery tag field' }),
    }),
  ),
  rejecter: usedIf(
    isConsumer,
    group('', {
      step: expanded('reject_stepname', {
        label: 'Reject step',
        names: 'step',
        about: 'A message is rejected when this step puts out its delivery tag.',
      }),
      field: expanded('reject_deliverytag_field', { label: 'Reject delivery tag field' }),
    }),
  ),
  declares: flag('declare', { label: 'Declare', about: 'Makes the exchange or queue, and its bindings.' }),
  isDurable: usedIf(declares, flag('durable', { label: 'Durable' })),
  autoDeletes: usedIf(declares, flag('autodel', { label: 'Auto delete' })),
  isExclusive: usedIf(declares, flag('exclusive', { label: 'Exclusive' })),
  exchangeType: usedIf(
    declares,
    expanded('exchtype', {
      label: 'Exchange type',
      default: 'direct',
      suggestions: ['direct', 'fanout', 'headers', 'topic'],
    }),
  ),
  bindings: usedIf(
    declares,
    list(
      'binding/line',
      {
        other: expanded('target_value', { label: 'Target' }),
        kind: expanded('target_type_value', { label: 'Target type', suggestions: ['queue', 'exchange'] }),
        key: expanded('routing_value', { label: 'Routing key' }),
      },
      { label: 'Bindings' },
    ),
  ),
};

export type AmqpSettings = SettingsOf<typeof amqpSettings>;

export function brokerUrl({ uri, host, port, virtualHost, user, password, usesTls }: AmqpSettings): string {
  if (uri) return uri;
  const login = `${encodeURIComponent(user)}:${keepSecret(encodeURIComponent(password))}`;
  return `${usesTls ? 'amqps' : 'amqp'}://${login}@${host}${port < 0 ? '' : `:${port}`}/${encodeURIComponent(virtualHost)}`;
}

/** The exchange or queue, without the login. */
export const targetUrl = (settings: AmqpSettings): string =>
  `${brokerUrl(settings).replace(/(?<=\/\/).*@|\?.*/g, '')}#${settings.target}`;

export function verifyAmqp(settings: AmqpSettings): void {
  const { uri, host, target, bodyField, mode, isTransactional, prefetch } = settings;
  requireNamed({ server: uri || host, 'exchange or queue': target, 'body field': bodyField });
  const url = brokerUrl(settings);
  if (!/^amqps?:\/\//.test(url) || !URL.canParse(url)) throw new Error('The server is not a valid amqp or amqps URI.');
  if (mode === 'consumer' && isTransactional && prefetch > 0)
    throw new Error('A transactional consumer cannot have a prefetch count.');
}
