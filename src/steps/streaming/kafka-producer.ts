import { certificateDifference } from '../../io/network/trust.js';
import { importOptional } from '../../io/optional-packages.js';
import { defineStep, expanded, expandedField, required, writesUrl } from '../../sdk/index.js';
import type { Row } from '../../values/value.js';
import { clusterSettings, optionsOf, packages, topicUrl, verifyCluster } from '../shared/kafka/settings.js';
import { bytesReader } from '../shared/kafka/values.js';
import { requireNamed } from '../shared/network/fields.js';

export default defineStep({
  type: 'KafkaProducerOutput',
  name: 'Kafka producer',
  kind: 'sink',
  summary: 'Sends a message for each row, and passes the row on once the brokers have confirmed it.',
  differences: [
    certificateDifference,
    'A message that cannot be sent fails the step. Kettle stops without an error.',
    'Without the option `acks`, all replicas in sync must confirm a message. Kettle waits only for the leader.',
  ],
  settings: {
    ...clusterSettings,
    clientId: expanded('clientId', { label: 'Client ID', inject: 'CLIENT_ID' }),
    topic: required(expanded('topic', { label: 'Topic', inject: 'TOPIC' })),
    keyField: expanded('keyField', {
      label: 'Key field',
      inject: 'KEY_FIELD',
      about: 'A message has no key if the field is missing or empty.',
      names: 'field',
    }),
    messageField: required(expandedField('messageField', { label: 'Message field', inject: 'MESSAGE_FIELD' })),
  },
  packages,
  effects: (settings) => [writesUrl(topicUrl(settings, settings.topic))],
  flow: ({ keyField }) => ({ reads: [keyField] }),
  keepsLazy: true,
  verify(settings) {
    verifyCluster(settings);
    requireNamed({ topic: settings.topic, 'message field': settings.messageField });
  },
  checkFields({ settings: { keyField, messageField }, input }) {
    for (const name of [keyField, messageField]) if (input.has(name)) bytesReader(input.find(name));
  },
  async start({ settings, step }) {
    const { KafkaProducer } = await importOptional(packages, () => import('../../io/network/kafka/producer.js'));
    const producer = new KafkaProducer(optionsOf(settings, { 'client.id': settings.clientId }), step.run.undoing);
    step.onClose(() => producer.close());
    return producer;
  },
  create({ settings: { topic, keyField, messageField }, input, started: producer, step }) {
    const keyOf = input.has(keyField) ? bytesReader(input.find(keyField)) : undefined;
    const valueOf = bytesReader(input.find(messageField));
    return {
      async batch(rows: Row[]) {
        const messages = rows.map((row) => {
          const key = keyOf?.(row);
          return { key: key?.length ? key : null, value: valueOf(row) };
        });
        await producer.send(topic, messages);
        step.counters.output += rows.length;
        for (const row of rows) step.put(row);
      },
    };
  },
});
