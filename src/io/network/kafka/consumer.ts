import { EventEmitter, once } from 'node:events';
import type { Consumer, EachBatchPayload, KafkaJSError, TopicPartitionOffset } from 'kafkajs';
import { messageOf } from '../../../values/errors.js';
import { KafkaClient } from './client.js';
import { addCodecs } from './codecs.js';
import { numberIn, type KafkaOptions } from './options.js';

/** A member that is held back still sends its heartbeats, and looks this often whether one is due. */
const HEARTBEAT_CHECK_MILLIS = 500;

export interface ReceivedMessage extends TopicPartitionOffset {
  key: Buffer | null;
  value: Buffer | null;
  timestamp: string;
}

export interface ConsumerRules {
  topics: string[];
  /** It stops fetching while this many messages wait. */
  capacity: number;
  log: (text: string) => void;
  signal: AbortSignal;
}

function isRebalance(error: unknown): boolean {
  const { type = '', cause } = error as KafkaJSError & { type?: string };
  return (
    /^(REBALANCE_IN_PROGRESS|ILLEGAL_GENERATION|UNKNOWN_MEMBER_ID)$/.test(type) ||
    (cause !== undefined && isRebalance(cause))
  );
}

const partitionKey = ({ topic, partition }: { topic: string; partition: number }): string => `${partition} ${topic}`;

/** A member of a consumer group. It never commits a message on its own. */
export class KafkaConsumer {
  readonly #client: KafkaClient;
  readonly #consumer: Consumer;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  /** The partitions that have given a message since it last joined the group. */
  readonly #begun = new Set<string>();
  #waiting: ReceivedMessage[] = [];
  #failure: Error | undefined;

  constructor(
    private readonly options: KafkaOptions,
    private readonly rules: ConsumerRules,
  ) {
    addCodecs();
    this.#client = new KafkaClient(options, rules.signal);
    this.#consumer = this.#client.kafka.consumer({
      groupId: options['group.id'],
      allowAutoTopicCreation: !/false/i.test(options['allow.auto.create.topics']),
      readUncommitted: options['isolation.level'] !== 'read_committed',
      sessionTimeout: numberIn(options, 'session.timeout.ms', 30_000),
      heartbeatInterval: numberIn(options, 'heartbeat.interval.ms', 3000),
      rebalanceTimeout: numberIn(options, 'max.poll.interval.ms', 60_000),
      minBytes: numberIn(options, 'fetch.min.bytes', 1),
      maxBytes: numberIn(options, 'fetch.max.bytes', 10 << 20),
      maxWaitTimeInMs: numberIn(options, 'fetch.max.wait.ms', 500),
      maxBytesPerPartition: numberIn(options, 'max.partition.fetch.bytes', 1 << 20),
      retry: { restartOnFailure: () => Promise.resolve(!this.#client.isClosed) },
    });
    this.#consumer.on('consumer.group_join', () => {
      // The group starts again from what is committed, so these would come twice.
      this.#waiting = [];
      this.#begun.clear();
    });
    this.#consumer.on('consumer.crash', ({ payload: { error, restart } }) => {
      if (restart) return rules.log(`The consumer connects again, after this error: ${messageOf(error)}`);
      this.#failure = error;
      this.#changes.emit('change');
    });
  }

  async join(): Promise<void> {
    const fromBeginning = this.options['auto.offset.reset'] === 'earliest';
    await this.#client.wait(this.#consumer.connect());
    await this.#client.wait(this.#consumer.subscribe({ topics: this.rules.topics, fromBeginning }));
    await this.#client.wait(this.#consumer.run({ autoCommit: false, eachBatch: (payload) => this.#receive(payload) }));
  }

  /** Waits until `count` messages are there, or for `millis`. Gives whether they are. */
  async waitFor(count: number, millis: number): Promise<boolean> {
    const deadline = performance.now() + millis;
    while (this.#waiting.length < count && !this.#failure && performance.now() < deadline)
      await this.#client.wait(this.#nextChange(deadline - performance.now()));
    if (this.#failure) throw this.#failure;
    return this.#waiting.length >= count;
  }

  take(most: number): ReceivedMessage[] {
    const taken = this.#waiting.splice(0, most);
    this.#changes.emit('change');
    return taken;
  }

  /** Commits these messages' offsets, so that the consumer group goes on after them. */
  async commit(messages: ReceivedMessage[]): Promise<void> {
    const lasts = [...new Map(messages.map((message) => [partitionKey(message), message])).values()];
    const offsets = lasts.map(({ topic, partition, offset }) => ({
      topic,
      partition,
      offset: String(BigInt(offset) + 1n),
    }));
    try {
      await this.#client.wait(this.#consumer.commitOffsets(offsets));
    } catch (error) {
      if (!isRebalance(error)) throw error;
      this.rules.log('The group was rebalanced before a batch could be committed, so its messages will come again.');
    }
  }

  async close(): Promise<void> {
    const closing = this.#client.close(this.#consumer);
    this.#changes.emit('change');
    await closing;
  }

  async #receive(payload: EachBatchPayload): Promise<void> {
    const { topic, partition, messages } = payload.batch;
    const key = partitionKey({ topic, partition });
    if (messages.length && !this.#begun.has(key)) {
      // Without an offset, a new group whose first batch fails would start its next run at the end of the partition.
      await this.#consumer.commitOffsets([{ topic, partition, offset: messages[0].offset }]);
      this.#begun.add(key);
    }
    for (const { key, value, offset, timestamp } of messages)
      this.#waiting.push({ topic, partition, offset, key, value, timestamp });
    this.#changes.emit('change');

    while (this.#waiting.length >= this.rules.capacity && !this.#client.isClosed) {
      await this.#nextChange(HEARTBEAT_CHECK_MILLIS);
      await payload.heartbeat();
    }
  }

  async #nextChange(mostMillis: number): Promise<void> {
    const timer = setTimeout(() => this.#changes.emit('change'), mostMillis);
    await once(this.#changes, 'change');
    clearTimeout(timer);
  }
}
