import { AMQPClient, type AMQPChannel, type AMQPMessage } from '@cloudamqp/amqp-client';
import { messageOf } from '../../values/errors.js';
import { timeLimit, timeoutError, untilStopped } from './connection.js';
import { tlsOptions } from './trust.js';

export type { AMQPChannel, AMQPMessage };

const CLOSE_MILLIS = 2000;

class Client extends AMQPClient {
  destroy(): void {
    this.closeSocket();
  }
}

/** One channel to a broker. All that it has neither committed nor acknowledged is undone when it closes. */
export class AmqpSession {
  readonly #client: Client;
  readonly #server: string;
  #channel: Promise<AMQPChannel> | undefined;
  /** Why the broker has closed the channel or the connection. */
  failure: Error | undefined;

  constructor(url: string) {
    const { host, hostname, protocol } = new URL(url);
    this.#server = host;
    const checked = protocol === 'amqps:' ? { ...tlsOptions(hostname), rejectUnauthorized: true } : undefined;
    this.#client = new Client(url, checked);
    this.#client.onerror = (error) => (this.failure ??= error);
  }

  /** Connects if it has not yet, and waits for requests that the broker should answer soon. */
  async use<T>(signal: AbortSignal, request: (channel: AMQPChannel) => Promise<T>): Promise<T> {
    const limit = timeLimit();
    let timer: NodeJS.Timeout | undefined;
    const silence = new Promise<never>((_, reject) => {
      if (limit) timer = setTimeout(() => reject(timeoutError(limit)), limit);
    });
    try {
      if (this.failure) throw this.failure;
      return await untilStopped(signal, Promise.race([(this.#channel ??= this.#open()).then(request), silence]));
    } catch (cause) {
      signal.throwIfAborted();
      throw new Error(`The broker ${this.#server} failed: ${messageOf(this.failure ?? cause)}`, { cause });
    } finally {
      clearTimeout(timer);
    }
  }

  async close(): Promise<void> {
    if (!this.#client.closed)
      await untilStopped(AbortSignal.timeout(CLOSE_MILLIS), this.#client.close()).catch(() => undefined);
    this.#client.destroy();
  }

  async #open(): Promise<AMQPChannel> {
    await this.#client.connect();
    const channel = await this.#client.channel();
    channel.onerror = (reason) => (this.failure ??= new Error(reason));
    return channel;
  }
}
