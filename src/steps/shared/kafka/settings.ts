// The settings that the Kafka consumer and producer share.
import { attributeIn } from '../../../document/xml-content.js';
import { find, type XmlNode } from '../../../document/xml.js';
import {
  brokersOf,
  isSecretOption,
  loginIn,
  usesSasl,
  verifyOption,
  type KafkaOptions,
} from '../../../io/network/kafka/options.js';
import { keepSecret } from '../../../project/secrets.js';
import { referencesIn } from '../../../project/variables.js';
import { choice, custom, expanded, labelled, type SettingsOf, type SettingsScope } from '../../../sdk/index.js';
import { UnsupportedError } from '../../../values/errors.js';

export const packages = ['kafkajs'];

/** Older files have an element of each option's name. Spoon lists some options without a value. */
function readOptions(node: XmlNode, { variables }: SettingsScope): KafkaOptions {
  const entries = (find(node, 'advancedConfig')?.children ?? []).map(({ name: tag, text, markup }) => {
    const name = attributeIn(markup.startTag, 'property') ?? tag;
    const value = attributeIn(markup.startTag, 'value') ?? text;
    return [
      name.trim(),
      isSecretOption(name) ? variables.expandSecret(value) : variables.expand(value).trim(),
    ] as const;
  });
  const options = Object.fromEntries(entries.filter(([, value]) => value));
  keepSecret(loginIn(options).password);
  return options;
}

export const clusterSettings = {
  connectionType: choice('connectionType', ['DIRECT', 'CLUSTER'], {
    label: 'Connection',
    inject: 'CONNECTION_TYPE',
    about: 'A named Hadoop cluster is not supported.',
  }),
  servers: expanded('directBootstrapServers', { label: 'Bootstrap servers', inject: 'DIRECT_BOOTSTRAP_SERVERS' }),
  options: labelled(
    'Options',
    custom('advancedConfig', "The [options of Kafka's client](../connectors.md#kafka).", readOptions),
  ),
};

type ClusterSettings = SettingsOf<typeof clusterSettings>;

/** All the client's options. As in Kettle, those in the list outrank the step's other settings. */
export function optionsOf(
  { connectionType, servers, options }: ClusterSettings,
  more: KafkaOptions = {},
): KafkaOptions {
  const own = Object.entries({ 'bootstrap.servers': connectionType === 'DIRECT' ? servers : '', ...more });
  return { ...Object.fromEntries(own.filter(([, value]) => value)), ...options };
}

export function verifyCluster(settings: ClusterSettings): void {
  const options = optionsOf(settings);
  for (const [name, value] of Object.entries(options))
    verifyOption(name, referencesIn(value).length ? undefined : value);
  if (usesSasl(options) && !options['sasl.mechanism']) throw new UnsupportedError('A Kerberos login to Kafka');
  if (options['bootstrap.servers']) return;
  if (settings.connectionType === 'DIRECT') throw new Error('The step names no bootstrap server.');
  throw new UnsupportedError('A named Hadoop cluster', 'Choose the direct connection, and give its bootstrap servers.');
}

export const topicUrl = (settings: ClusterSettings, topic: string): string =>
  `kafka://${brokersOf(optionsOf(settings)).join()}/${topic}`;
