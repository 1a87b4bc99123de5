// Holds one ODBC connection. Its calls block, so each connection has a thread, and a wait for a lock stops no other.
import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import type { Reply, Requests } from '../messages.js';
import { Connection } from './connection.js';
import { failureOf } from './driver.js';

const port = parentPort as MessagePort;
const send = (reply: Reply): void =>
  port.postMessage(reply, 'chunk' in reply ? [reply.chunk.buffer as ArrayBuffer] : []);
let connection: Connection | undefined;

port.on('message', ([name, ...args]: [keyof Requests, ...unknown[]]) => {
  try {
    connection ??= new Connection(workerData as BigInt64Array, send);
    send({ result: (connection[name] as (...args: unknown[]) => unknown)(...args) });
  } catch (error) {
    send({ failure: failureOf(error) });
  }
});
