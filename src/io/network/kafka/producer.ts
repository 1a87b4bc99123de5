import kafkajs, { type Producer } from 'kafkajs';
import { KafkaClient } from './client.js';
import { numberIn, type KafkaOptions } from './options.js';

const { CompressionTypes, Partitioners } = kafkajs;

/** The most bytes that a message takes in a request besides its key and value. */
const MESSAGE_OVERHEAD = 32;

export interface Message {
  key: Buffer | null;
  value: Buffer | null;
}

function* requestsOf(messages: Message[], mostBytes: number): Generator<Message[]> {
  let start = 0;
  let bytes = 0;
  for (const [index, { key, value }] of messages.entries()) {
    const size = (key?.length ?? 0) + (value?.length ?? 0) + MESSAGE_OVERHEAD;
    if (index > start && bytes + size > mostBytes) {
      yield messages.slice(start, index);
      start = index;
      bytes = 0;
    }
    bytes += size;
  }
  if (start < messages.length) yield messages.slice(start);
}

/** Sends messages in order. A key goes to the same partition as with Java's client. */
export class KafkaProducer {
  readonly #client: KafkaClient;
  readonly #producer: Producer;
  #connecting: Promise<void> | undefined;

  constructor(
    private readonly options: KafkaOptions,
    signal: AbortSignal,
  ) {
    this.#client = new KafkaClient(options, signal);
    this.#producer = this.#client.kafka.producer({
      createPartitioner: Partitioners.DefaultPartitioner,
      allowAutoTopicCreation: !/false/i.test(options['allow.auto.create.topics']),
      idempotent: /true/i.test(options['enable.idempotence']),
    });
  }

  /** Ends when the brokers have confirmed all the messages. */
  async send(topic: string, all: Message[]): Promise<void> {
    const { acks = 'all', 'compression.type': codec = 'none' } = this.options;
    const compression = codec === 'none' ? CompressionTypes.None : CompressionTypes.GZIP;
    await this.#client.wait((this.#connecting ??= this.#producer.connect()));
    for (const messages of requestsOf(all, numberIn(this.options, 'max.request.size', 1_000_000)))
      await this.#client.wait(
        this.#producer.send({ topic, messages, compression, acks: acks === 'all' ? -1 : Number(acks) }),
      );
  }

  close(): Promise<void> {
    return this.#client.close(this.#producer);
  }
}
