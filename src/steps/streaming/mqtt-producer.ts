import { certificateDifference } from '../../io/network/trust.js';
import {
  defineStep,
  expanded,
  expandedField,
  flag,
  fromSettings,
  onlyIf,
  required,
  writesUrl,
} from '../../sdk/index.js';
import { ValueError, type Row } from '../../values/value.js';
import {
  connectMqtt,
  mqttSettings,
  packages,
  property,
  qosOf,
  spelling,
  topicUrl,
  verifyMqtt,
} from '../shared/mqtt/settings.js';
import { requireNamed } from '../shared/network/fields.js';
import { bodyReader, nativeTextReader } from '../shared/network/message-body.js';

export default defineStep({
  type: 'MQTTProducer',
  name: 'MQTT producer',
  kind: 'sink',
  summary: 'Publishes a message for each row, and then passes the row on.',
  differences: [
    certificateDifference,
    'A broker that cannot be reached fails the step, and a null is sent as an empty message. Kettle stops at both without an error.',
  ],
  settings: {
    topic: expanded(property('TOPIC'), { label: 'Topic name', inject: 'TOPIC' }),
    topicField: onlyIf(
      flag(property('TOPIC_IN_FIELD'), { label: 'Get topic from field', inject: 'TOPIC_IN_FIELD', spelling }),
      required(expandedField(property('FIELD_TOPIC'), { label: 'Field name', inject: 'FIELD_TOPIC' })),
    ),
    messageField: required(
      expandedField(property('MESSAGE_FIELD'), { label: 'Message field', inject: 'MESSAGE_FIELD' }),
    ),
    ...mqttSettings,
  },
  packages,
  effects: (settings) => [writesUrl(topicUrl(settings, settings.topicField === undefined ? settings.topic : ''))],
  flow: fromSettings,
  keepsLazy: true,
  verify(settings) {
    verifyMqtt(settings);
    requireNamed({ topic: settings.topicField ?? settings.topic, 'message field': settings.messageField });
  },
  start: ({ settings, step }) => connectMqtt(settings, step, step.run.undoing),
  create({ settings, input, started: session, step }) {
    const { topicField, mostInFlight } = settings;
    const topicOf = topicField === undefined ? (): string => settings.topic : nativeTextReader(input.find(topicField));
    const payloadOf = bodyReader(input.find(settings.messageField));
    function messageOf(row: Row): { topic: string; payload: Buffer } {
      const topic = topicOf(row);
      if (!/^[^#+]+$/.test(topic)) throw new ValueError(`The topic "${topic}" is empty or has a wildcard.`);
      return { topic, payload: payloadOf(row) };
    }

    return {
      async batch(rows: Row[]) {
        const size = settings.qos ? Math.max(mostInFlight, 1) : rows.length;
        for (let start = 0; start < rows.length; start += size) {
          const some = rows.slice(start, start + size);
          await session.publish(some.map(messageOf), qosOf(settings));
          step.counters.output += some.length;
          for (const row of some) step.put(row);
        }
      },
    };
  },
});
