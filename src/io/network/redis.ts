import { Redis } from 'ioredis';
import { messageOf } from '../../values/errors.js';
import { timeLimit, untilStopped, type Address } from './connection.js';

/** Gets and sets the texts of keys, a batch at a time. A lost connection is an error. */
export class RedisClient {
  readonly #redis: Redis;
  #lastError: unknown;
  #opening: Promise<unknown> | undefined;

  constructor(
    private readonly address: Address & { database: number },
    private readonly signal: AbortSignal,
  ) {
    const { host, port } = address;
    const timeout = timeLimit() || undefined;
    const timeouts = { connectTimeout: timeout, commandTimeout: timeout };
    this.#redis = new Redis({ host, port, ...timeouts, lazyConnect: true, retryStrategy: () => null });
    this.#redis.on('error', (error) => (this.#lastError = error));
  }

  /** Unlike MGET, a pipeline of GETs fails for a key that holds no text. */
  async get(keys: string[]): Promise<(Buffer | null)[]> {
    const replies = await this.#ask(async () => this.#redis.pipeline(keys.map((key) => ['getBuffer', key])).exec());
    return (replies ?? []).map(([error, value], i) => {
      if (error) throw new Error(`The key "${keys[i]}" cannot be read: ${error.message}`);
      return value as Buffer | null;
    });
  }

  async set(pairs: [key: string, value: string][]): Promise<void> {
    await this.#ask(() => this.#redis.mset(new Map(pairs)));
  }

  close(): void {
    this.#redis.disconnect();
  }

  async #ask<T>(request: () => Promise<T>): Promise<T> {
    const { host, port, database } = this.address;
    // The client's own option for the database would go on in database 0 if the server has no such one.
    this.#opening ??= this.#redis.connect().then(() => (database ? this.#redis.select(database) : 'OK'));
    try {
      return await untilStopped(this.signal, this.#opening.then(request));
    } catch (cause) {
      this.signal.throwIfAborted();
      throw new Error(`Redis at ${host}:${port} failed: ${messageOf(this.#lastError ?? cause)}`, { cause });
    }
  }
}
