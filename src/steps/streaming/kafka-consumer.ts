import { certificateDifference } from '../../io/network/trust.js';
import { importOptional } from '../../io/optional-packages.js';
import { defineStep, expanded, flag, list, required, runsFile, writesUrl } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { invalidTextDifference } from '../shared/network/decoding.js';
import { messageFields, rowOfMessage } from '../shared/kafka/message-fields.js';
import { clusterSettings, optionsOf, packages, topicUrl, verifyCluster } from '../shared/kafka/settings.js';
import {
  batchSettings,
  capacityOf,
  consumeBatches,
  loadBatchChild,
  verifyBatches,
} from '../shared/nested/stream-batches.js';
import { requireNamed } from '../shared/network/fields.js';

const schema = {
  ...clusterSettings,
  topics: required(list('topic', { name: expanded('', { label: 'Name' }) }, { label: 'Topics', inject: 'TOPICS' })),
  group: expanded('consumerGroup', { label: 'Consumer group', inject: 'CONSUMER_GROUP' }),
  ...batchSettings({
    transformation: 'transformationPath',
    millis: 'batchDuration',
    size: 'batchSize',
    parallelism: 'PARALLELISM',
    prefetch: 'prefetchMessageCount',
    resultStep: 'SUB_STEP',
  }),
  commitsWhenRead: flag('AUTO_COMMIT', {
    label: 'Commit when record read',
    default: true,
    inject: 'AUTO_COMMIT',
    about: 'Either way, offsets are committed when their batch has succeeded.',
  }),
  fields: messageFields,
};

export default defineStep({
  type: 'KafkaConsumerInput',
  name: 'Kafka consumer',
  kind: 'source',
  summary: 'Runs a sub-transformation for each batch of messages, until the run is stopped.',
  differences: [
    invalidTextDifference,
    certificateDifference,
    'Offsets are committed only after their batch has succeeded. With "Commit when record read", Kettle loses the messages of a batch that fails.',
    'A sub-transformation that is aborted ends the step, and its batch is not committed. Kettle goes on without those messages.',
  ],
  settings: schema,
  packages,
  // Joining a group takes partitions from its other members, and a commit moves its offsets.
  effects: (settings) => [
    ...settings.topics.map(({ name }) => writesUrl(topicUrl(settings, name))),
    runsFile(settings.transformation),
  ],
  flow: () => ({ keeps: [] }),
  verify(settings) {
    const { topics, group, options } = settings;
    verifyCluster(settings);
    requireNamed({ topic: topics[0]?.name ?? '', 'consumer group': options['group.id'] ?? group });
    verifyBatches(settings);
  },
  async start({ settings, step }) {
    const definition = await loadBatchChild(settings, step);
    const { KafkaConsumer } = await importOptional(packages, () => import('../../io/network/kafka/consumer.js'));
    const consumer = new KafkaConsumer(optionsOf(settings, { 'group.id': settings.group }), {
      topics: settings.topics.map(({ name }) => name),
      capacity: capacityOf(settings),
      log: (text) => step.log.basic(text),
      signal: step.signal,
    });
    step.onClose(() => consumer.close());
    return { definition, consumer };
  },
  layout: ({ settings }) => (settings.resultStep ? undefined : Layout.empty),
  create: ({ settings, started: { definition, consumer }, step }) => ({
    async run() {
      const layout = Layout.empty.add(...settings.fields.map(({ name, type }) => field(name, type)));
      step.input.discard();
      await step.idle(consumer.join());
      await consumeBatches(
        consumer,
        { definition, layout, rowOf: (message) => rowOfMessage(message, settings.fields) },
        settings,
        step,
      );
    },
  }),
});
