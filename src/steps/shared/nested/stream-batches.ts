// What the consumers of a stream have in common: they run a sub-transformation for each batch of messages.
import type { TransformationDefinition } from '../../../document/transformation.js';
import {
  expanded,
  fetchReference,
  integer,
  reference,
  Result,
  type FileReference,
  type RowWatcher,
  type Setting,
  type Step,
  type StepStatus,
} from '../../../sdk/index.js';
import type { Layout } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';
import { failureOf, stepIn } from './sub-transformation.js';

/** While it waits for messages, it looks this often whether the run wants any more. */
const POLL_MILLIS = 200;

interface BatchSettings {
  transformation: FileReference;
  batchMillis: number;
  batchSize: number;
  parallelism: number;
  prefetch: number;
  resultStep: string;
}

type BatchTags = Record<'transformation' | 'millis' | 'size' | 'parallelism' | 'prefetch' | 'resultStep', string>;

export const batchSettings = (tags: BatchTags): { [Name in keyof BatchSettings]: Setting<BatchSettings[Name]> } => ({
  transformation: reference(
    'transformation',
    { file: tags.transformation, name: 'trans_name', directory: 'directory_path' },
    { label: 'Transformation' },
  ),
  batchMillis: integer(tags.millis, {
    label: 'Duration (ms)',
    inject: 'DURATION',
    about: 'A batch ends after this time, unless it is 0.',
  }),
  batchSize: integer(tags.size, {
    label: 'Number of records',
    inject: 'NUM_MESSAGES',
    about: 'A batch ends at this many messages, unless it is 0.',
  }),
  parallelism: integer(tags.parallelism, {
    label: 'Maximum concurrent batches',
    default: 1,
    inject: 'PARALLELISM',
    about:
      'Batches run one at a time, to keep their messages in order. For more at once, run several copies of the step.',
  }),
  prefetch: integer(tags.prefetch, {
    label: 'Message prefetch limit',
    default: 100_000,
    inject: 'PREFETCH_COUNT',
    about: 'It limits a batch that has only a duration.',
  }),
  resultStep: expanded(tags.resultStep, { label: 'Return fields from', inject: 'SUB_STEP' }),
});

export function verifyBatches({ batchMillis, batchSize }: BatchSettings): void {
  if (batchMillis < 0 || batchSize < 0 || batchMillis + batchSize === 0)
    throw new Error('The duration and the number of records must be whole numbers, and one of them must be above 0.');
}

export async function loadBatchChild(settings: BatchSettings, step: Step): Promise<TransformationDefinition> {
  const definition = await fetchReference(settings.transformation, 'transformation', step.run);
  if (settings.resultStep) stepIn(definition, settings.resultStep);
  return definition;
}

interface MessageSource<Message> {
  /** Waits until `count` messages are there, or for `millis`. Gives whether they are. */
  waitFor(count: number, millis: number): Promise<boolean>;
  take(most: number): Message[];
  /** Called once the sub-transformation has handled all of them. */
  commit?(messages: Message[]): Promise<void>;
}

export const capacityOf = ({ batchSize, prefetch }: BatchSettings): number => batchSize || Math.max(prefetch, 1);

async function waitForBatch(
  consumer: Pick<MessageSource<unknown>, 'waitFor'>,
  settings: BatchSettings,
  step: Step,
): Promise<void> {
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
  { layout, rows }: { layout: Layout; rows: Row[] },
  { resultStep }: BatchSettings,
  step: Step,
): Promise<BatchOutcome> {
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

interface Consumption<Message> {
  definition: TransformationDefinition;
  layout: Layout;
  rowOf: (message: Message) => Row;
}

/** Runs the sub-transformation on each batch of messages, until it or the run is stopped. */
export async function consumeBatches<Message>(
  consumer: MessageSource<Message>,
  { definition, layout, rowOf }: Consumption<Message>,
  settings: BatchSettings,
  step: Step,
): Promise<void> {
  for (;;) {
    await waitForBatch(consumer, settings, step);
    const messages = consumer.take(capacityOf(settings));
    if (!messages.length) continue;
    step.counters.input += messages.length;
    const rows = messages.map(rowOf);
    const { results, hasStopped, isWhole } = await runBatch(definition, { layout, rows }, settings, step);
    if (isWhole) await consumer.commit?.(messages);
    await step.send(results);
    if (hasStopped) return step.run.stopSources();
  }
}
