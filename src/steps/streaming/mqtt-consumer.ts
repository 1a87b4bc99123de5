import type { MqttMessage } from '../../io/network/mqtt.js';
import { certificateDifference } from '../../io/network/trust.js';
import { choice, defineStep, expanded, list, required, runsFile, writesUrl } from '../../sdk/index.js';
import { charsetNamed } from '../../values/charset.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { namesOf } from '../../values/names.js';
import type { Row } from '../../values/value.js';
import { connectMqtt, mqttSettings, packages, property, qosOf, topicUrl, verifyMqtt } from '../shared/mqtt/settings.js';
import {
  batchSettings,
  capacityOf,
  consumeBatches,
  loadBatchChild,
  verifyBatches,
} from '../shared/nested/stream-batches.js';
import { decodeStrictly, invalidTextDifference } from '../shared/network/decoding.js';
import { requireNamed } from '../shared/network/fields.js';

export default defineStep({
  type: 'MQTTConsumer',
  name: 'MQTT consumer',
  kind: 'source',
  summary: 'Runs a sub-transformation for each batch of messages, until the run is stopped.',
  differences: [
    invalidTextDifference,
    certificateDifference,
    'A broker that cannot be reached fails the step. Kettle stops without an error.',
    'A sub-transformation that is aborted ends the step. Kettle goes on without its messages.',
  ],
  settings: {
    topics: required(
      list(property('TOPICS'), { name: expanded('', { label: 'Name' }) }, { label: 'Topics', inject: 'TOPICS' }),
    ),
    ...batchSettings({
      transformation: property('TRANSFORMATION_PATH'),
      millis: property('DURATION'),
      size: property('NUM_MESSAGES'),
      parallelism: property('PARALLELISM'),
      prefetch: property('PREFETCH_COUNT'),
      resultStep: property('SUB_STEP'),
    }),
    messageField: expanded(property('MSG_OUTPUT_NAME'), {
      label: 'Message field',
      default: 'Message',
      inject: 'MSG_OUTPUT_NAME',
    }),
    messageType: choice(property('MESSAGE_DATA_TYPE'), ['String', 'Binary'], {
      label: 'Message type',
      inject: 'MESSAGE_DATA_TYPE',
    }),
    topicField: expanded(property('TOPIC_OUTPUT_NAME'), {
      label: 'Topic field',
      default: 'Topic',
      inject: 'TOPIC_OUTPUT_NAME',
    }),
    ...mqttSettings,
  },
  packages,
  // Connecting takes a client's session, and the messages that are kept for it.
  effects: (settings) => [
    ...settings.topics.map(({ name }) => writesUrl(topicUrl(settings, name))),
    runsFile(settings.transformation),
  ],
  flow: () => ({ keeps: [] }),
  verify(settings) {
    verifyMqtt(settings);
    requireNamed({ topic: settings.topics[0]?.name ?? '' });
    verifyBatches(settings);
  },
  start: ({ settings, step }) => loadBatchChild(settings, step),
  layout: ({ settings }) => (settings.resultStep ? undefined : Layout.empty),
  create: ({ settings, started: definition, step }) => ({
    async run() {
      const { messageField, messageType, topicField } = settings;
      const layout = Layout.empty.add(field(messageField, messageType), field(topicField, 'String'));
      const utf8 = charsetNamed('UTF-8');
      step.input.discard();
      const session = await connectMqtt(settings, step, step.signal, Math.max(settings.prefetch, capacityOf(settings)));
      session.subscribe(namesOf(settings.topics), qosOf(settings));
      const rowOf = ({ topic, payload }: MqttMessage): Row => [
        messageType === 'String' ? decodeStrictly(payload, utf8) : payload,
        topic,
      ];
      await consumeBatches(session, { definition, layout, rowOf }, settings, step);
    },
  }),
});
