import type { TransformationDefinition } from '../../document/transformation.js';
import type { KafkaConsumer } from '../../io/network/kafka/consumer.js';
import { certificateDifference } from '../../io/network/trust.js';
import { importOptional } from '../../io/optional-packages.js';
import {
  defineStep,
  expanded,
  fetchReference,
  flag,
  integer,
  list,
  reference,
  required,
  Result,
  runsFile,
  writesUrl,
  type RowWatcher,
  type SettingsOf,
  type Step,
  type StepStatus,
} from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { invalidTextDifference } from '../shared/network/decoding.js';
import { messageFields, rowOfMessage } from '../shared/kafka/message-fields.js';
import { clusterSettings, optionsOf, packages, topicUrl, verifyCluster } from '../shared/kafka/settings.js';
import { failureOf, stepIn } from '../shared/nested/sub-transformation.js';
import { requireNamed } from '../shared/network/fields.js';

/** While it waits for messages, it looks this often whether the run wants any more. */
const POLL_MILLIS = 200;

const schema = {
  ...clusterSettings,
  topics: required(list('topic', { name: expanded('', { label: 'Name' }) }, { label: 'Topics', inject: 'TOPICS' })),
  group: expanded('consumerGroup', { label: 'Consumer group', inject: 'CONSUMER_GROUP' }),
  transformation: reference(
    'transformation',
    { file: 'transformationPath', name: 'trans_name', directory: 'directory_path' },
    { label: 'Transformation' },
  ),
  batchMillis: integer('batchDuration', {
    label: 'Duration (ms)',
    inject: 'DURATION',
    about: 'A batch ends after this time, unless it is 0.',
  }),
  batchSize: integer('batchSize', {
    label: 'Number of records',
    inject: 'NUM_MESSAGES',
    about: 'A batch ends at this many messages, unless it is 0.',
  }),
  parallelism: integer('PARALLELISM', {
    label: 'Maximum concurrent batches',
    default: 1,
    inject: 'PARALLELISM',
    about:
      'Batches run one at a time, to keep their offsets in order. For more at once, run several copies of the step.',
  }),
  prefetch: integer('prefetchMessageCount', {
    label: 'Message prefetch limit',
    default: 100_000,
    inject: 'PREFETCH_COUNT',
    about: 'It limits a batch that has only a duration.',
  }),
  commitsWhenRead: flag('AUTO_COMMIT', {
    label: 'Commit when record read',
    default: true,
    inject: 'AUTO_COMMIT',
    about: 'Either way, offsets are committed when their batch has succeeded.',
  }),
  fields: messageFields,
  resultStep: expanded('SUB_STEP', { label: 'Return fields from', inject: 'SUB_STEP' }),
};

type Settings = SettingsOf<typeof schema>;

const capacityOf = ({ batchSize, prefetch }: Settings): number => batchSize || Math.max(prefetch, 1);

async function waitForBatch(consumer: KafkaConsumer, settings: Settings, step: Step): Promise<void> {
  const deadline = performance.now() + (settings.batchMillis || Infinity);
  for (let isFull = false; !isFull && performance.now() < deadline;) {
    isFull = await step.idle(
      consumer.waitFor(capacityOf(settings), Math.min(deadline - performance.now(), POLL_MILLIS)),
    );
    await step.flush();
  }
}

interface BatchOutcome {
  /** The rows of the result step. */
  results: Row[];
  /** Whether the sub-transformation has stopped itself. */
  hasStopped: boolean;
  /** It is false if that happened before it had handled all the messages. */
  isWhole: boolean;
}

/** Runs the sub-transformation on a batch. It throws if the run fails. */
async function runBatch(
  definition: TransformationDefinition,
  rows: Row[],
  { fields, resultStep }: Settings,
  step: Step,
): Promise<BatchOutcome> {
  const layout = Layout.empty.add(...fields.map(({ name, type }) => field(name, type)));
  const previous = Object.assign(new Result(), { rows: rows.map((row) => ({ layout, row })) });
  const results: Row[][] = [];
  const watcher: RowWatcher = {
    onRows(batch, given) {
      step.announce(given);
      results.push(batch);
    },
  };
  const watchers = resultStep ? [[stepIn(definition, resultStep).name, watcher] as const] : [];
  const putBySource = new Map<StepStatus, number>();
  function countSources(): Promise<void> {
    for (const source of child.steps.filter(({ inputHops }) => !inputHops.length))
      source.watch({ onRows: ({ length }) => putBySource.set(source, (putBySource.get(source) ?? 0) + length) });
    return Promise.resolve();
  }
  const child = step.child(definition, {
    previous,
    watchers,
    onReady: countSources,
    variables: step.run.variables,
    arguments: step.run.arguments,
    log: step.log,
  });
  const { counters } = await step.idle(child.execute());
  if (step.signal.aborted) await step.flush();
  if (counters.errors) throw new Error(failureOf(child));

  // A source that takes the messages counts all of them as read before it puts any out.
  const isCutShort = child.steps.some(
    (each) => !each.inputHops.length && (putBySource.get(each) ?? 0) < each.counters.read,
  );
  const isAborted = child.state !== 'running';
  return {
    results: results.flat(),
    hasStopped: isAborted || child.sourcesStopped,
    isWhole: !isAborted && !(child.sourcesStopped && isCutShort),
  };
}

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
    const { batchMillis, batchSize, topics, group, options } = settings;
    verifyCluster(settings);
    requireNamed({ topic: topics[0]?.name ?? '', 'consumer group': options['group.id'] ?? group });
    if (batchMillis < 0 || batchSize < 0 || batchMillis + batchSize === 0)
      throw new Error('The duration and the number of records must be whole numbers, and one of them must be above 0.');
  },
  async start({ settings, step }) {
    const definition = await fetchReference(settings.transformation, 'transformation', step.run);
    if (settings.resultStep) stepIn(definition, settings.resultStep);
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
      step.input.discard();
      await step.idle(consumer.join());
      for (;;) {
        await waitForBatch(consumer, settings, step);
        const messages = consumer.take(capacityOf(settings));
        if (!messages.length) continue;
        step.counters.input += messages.length;
        const rows = messages.map((message) => rowOfMessage(message, settings.fields));
        const { results, hasStopped, isWhole } = await runBatch(definition, rows, settings, step);
        if (isWhole) await consumer.commit(messages);
        await step.send(results);
        if (hasStopped) return step.run.stopSources();
      }
    },
  }),
});
