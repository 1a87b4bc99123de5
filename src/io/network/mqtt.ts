import type { ConnectionOptions } from 'node:tls';
import mqtt, { type IClientOptions, type MqttClient } from 'mqtt';
import { messageOf } from '../../values/errors.js';
import { untilStopped, type Address } from './connection.js';
import { tlsOptions } from './trust.js';

const CLOSE_MILLIS = 2000;

export type Qos = 0 | 1 | 2;

export interface MqttMessage {
  topic: string;
  payload: Buffer;
}

export interface MqttRules {
  /** They are tried in turn. */
  servers: Address[];
  tls: ConnectionOptions | undefined;
  client: IClientOptions;
  /** It stops reading while this many messages wait. */
  capacity?: number;
  signal: AbortSignal;
}

/** A connection to a broker. Once it is lost, every call fails. */
export class MqttSession {
  readonly #waiting: MqttMessage[] = [];
  #client: MqttClient | undefined;
  #lost = new AbortController();
  #onMessage: (() => void) | undefined;
  /** Acknowledges the last message, and reads on. */
  #readOn: (() => void) | undefined;

  constructor(private readonly rules: MqttRules) {}

  async connect(): Promise<void> {
    for (const server of this.rules.servers) {
      try {
        return await this.#connectTo(server);
      } catch (error) {
        this.#client?.end(true);
        if (server === this.rules.servers.at(-1) || this.rules.signal.aborted) throw error;
      }
    }
  }

  /** Ends when the broker has confirmed them, as far as `qos` asks for that. */
  async publish(messages: MqttMessage[], qos: Qos): Promise<void> {
    await this.#wait((client) =>
      Promise.all(messages.map(({ topic, payload }) => client.publishAsync(topic, payload, { qos }))),
    );
  }

  /** It does not wait for the answer, which comes after the messages that the broker has kept. A refusal fails `waitFor`. */
  subscribe(topics: string[], qos: Qos): void {
    this.#client?.subscribeAsync(topics, { qos }).catch((error: unknown) => this.#lost.abort(error));
  }

  /** Waits until `count` messages are there, or for `millis`. Gives whether the batch should end now. */
  async waitFor(count: number, millis: number): Promise<boolean> {
    const { signal: lost } = this.#lost;
    if (this.#waiting.length < count && !lost.aborted) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        timer = setTimeout(resolve, millis);
        this.#onMessage = () => {
          if (this.#waiting.length >= count) resolve();
        };
      });
      clearTimeout(timer);
    }
    // The messages that have come are handled before a lost connection is reported.
    if (!this.#waiting.length) lost.throwIfAborted();
    return this.#waiting.length >= count || lost.aborted;
  }

  take(most: number): MqttMessage[] {
    const taken = this.#waiting.splice(0, most);
    const readOn = this.#readOn;
    this.#readOn = undefined;
    readOn?.();
    return taken;
  }

  async close(): Promise<void> {
    const client = this.#client;
    if (!client) return;
    if (client.connected && !this.#readOn)
      await untilStopped(AbortSignal.timeout(CLOSE_MILLIS), client.endAsync()).catch(() => undefined);
    client.end(true);
    client.stream.destroy();
  }

  async #connectTo({ host, port }: Address): Promise<void> {
    const { tls, client: options, capacity = Infinity } = this.rules;
    const security = tls && { ...tlsOptions(host), ...tls, protocol: 'mqtts', rejectUnauthorized: true };
    const client = mqtt.connect({
      ...options,
      protocol: 'mqtt',
      ...security,
      host,
      port,
      reconnectPeriod: 0,
    } as IClientOptions);
    const lost = new AbortController();
    const fail = (reason: string): void => lost.abort(new Error(`The broker ${host}:${port} failed: ${reason}`));
    client.on('error', (error) => fail(messageOf(error))).on('close', () => fail('The connection was lost.'));
    client.handleMessage = ({ topic, payload }, done) => {
      this.#waiting.push({ topic, payload: Buffer.from(payload) });
      this.#onMessage?.();
      if (this.#waiting.length < capacity) done();
      else this.#readOn = done;
    };
    this.#client = client;
    this.#lost = lost;
    await this.#wait(() => new Promise((resolve) => client.once('connect', resolve)));
  }

  #wait<T>(work: (client: MqttClient) => Promise<T>): Promise<T> {
    this.#lost.signal.throwIfAborted();
    return untilStopped(this.rules.signal, untilStopped(this.#lost.signal, work(this.#client as MqttClient)));
  }
}
