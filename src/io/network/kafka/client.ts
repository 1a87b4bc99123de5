import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import tls from 'node:tls';
import { Kafka, logLevel, type ISocketFactory } from 'kafkajs';
import { untilStopped } from '../connection.js';
import { tlsOptions } from '../trust.js';
import { clientConfig, type KafkaOptions } from './options.js';

/** How long a consumer or producer may take to say goodbye. */
const CLOSE_MILLIS = 2000;
const KEEP_ALIVE_MILLIS = 60_000;

/** KafkaJS cannot cancel a request, so this keeps its sockets, to close them at the end. */
export class KafkaClient {
  readonly kafka: Kafka;
  isClosed = false;
  readonly #sockets = new Set<net.Socket>();

  constructor(
    options: KafkaOptions,
    private readonly signal: AbortSignal,
  ) {
    const socketFactory: ISocketFactory = ({ host, port, ssl, onConnect }) => {
      if (this.isClosed) throw new Error('The client is closed.');
      const socket = ssl
        ? tls.connect({ ...tlsOptions(host), ...ssl, port }, onConnect)
        : net.connect({ host, port }, onConnect);
      this.#sockets.add(socket);
      return socket.setKeepAlive(true, KEEP_ALIVE_MILLIS).on('close', () => this.#sockets.delete(socket));
    };
    this.kafka = new Kafka({ ...clientConfig(options), socketFactory, logLevel: logLevel.NOTHING });
  }

  wait<T>(work: Promise<T>): Promise<T> {
    return untilStopped(this.signal, work);
  }

  /** All that was sent or committed has been confirmed by now, so a failure to disconnect loses nothing. */
  async close(user: { disconnect(): Promise<void> }): Promise<void> {
    this.isClosed = true;
    await Promise.race([user.disconnect().catch(() => undefined), sleep(CLOSE_MILLIS, undefined, { ref: false })]);
    for (const socket of this.#sockets) socket.destroy(new Error('The client is closed.'));
  }
}
