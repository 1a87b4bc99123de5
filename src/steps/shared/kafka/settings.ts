// The settings that the Kafka consumer and producer share.
import { attributeIn } from '../../../document/xml-content.js';
import { elementAt } from '../../../document/xml-edit.js';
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
import { choice, custom, expanded, type Setting, type SettingsOf, type SettingsScope } from '../../../sdk/index.js';
import { UnsupportedError } from '../../../values/errors.js';
import { elementWith, replaceRows, rowsOf, type TextRow } from './attributes.js';

export const packages = ['kafkajs'];

/** Older files have an element of each option's name. */
const optionOf = ({ name: tag, text, markup }: XmlNode): TextRow => ({
  name: attributeIn(markup.startTag, 'property') ?? tag,
  value: attributeIn(markup.startTag, 'value') ?? text,
});

const writtenOptions = (node: XmlNode): TextRow[] => (find(node, 'advancedConfig')?.children ?? []).map(optionOf);

/** Spoon lists some options without a value. */
function readOptions(node: XmlNode, { variables }: SettingsScope): KafkaOptions {
  const entries = writtenOptions(node).map(
    ({ name, value }) =>
      [name.trim(), isSecretOption(name) ? variables.expandSecret(value) : variables.expand(value).trim()] as const,
  );
  const options = Object.fromEntries(entries.filter(([, value]) => value));
  keepSecret(loginIn(options).password);
  return options;
}

const columns = { name: 'Name', value: 'Value' };

const optionsSetting: Setting<KafkaOptions> = {
  ...custom('advancedConfig', "The [options of Kafka's client](../connectors.md#kafka).", readOptions, {
    written: writtenOptions,
    write(node, rows) {
      const wanted = rowsOf(rows, 'advancedConfig', columns).map(({ name, value }) =>
        elementWith('option', { property: name, value }),
      );
      const holder = elementAt(node, 'advancedConfig');
      replaceRows(holder, holder.children, wanted, optionOf);
    },
  }),
  label: 'Options',
  columns,
};

export const clusterSettings = {
  connectionType: choice('connectionType', ['DIRECT', 'CLUSTER'], {
    label: 'Connection',
    inject: 'CONNECTION_TYPE',
    about: 'A named Hadoop cluster is not supported.',
  }),
  servers: expanded('directBootstrapServers', { label: 'Bootstrap servers', inject: 'DIRECT_BOOTSTRAP_SERVERS' }),
  options: optionsSetting,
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
