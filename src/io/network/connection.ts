import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { tuning } from '../tuning.js';

export interface Address {
  host: string;
  port: number;
}

export interface Login {
  user: string;
  password: string;
}

export interface Proxy extends Address {
  kind: 'HTTP' | 'SOCKS5';
  login?: Login;
}

/** A setting's timeout in milliseconds, or else the default one. 0 means that there is no limit. */
export const timeLimit = (millis = 0): number => (millis > 0 ? millis : tuning.networkTimeoutMillis);

export class TimeoutError extends Error {}

export const timeoutError = (millis: number): Error =>
  new TimeoutError(`The server did not answer within ${millis} ms.`);

export const basicCredentials = ({ user, password }: Login): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;

/** Runs `work`, and calls `cancel` to make it fail when `signal` fires. It then throws the stop, not the broken connection's error. */
export async function stoppable<T>(signal: AbortSignal, cancel: () => void, work: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  signal.addEventListener('abort', cancel);
  try {
    return await work();
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    signal.removeEventListener('abort', cancel);
  }
}

/** Waits for work that cannot be cancelled, but only until `signal` fires. The caller then closes its client. */
export function untilStopped<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(signal.reason as Error);
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
  });
}

class ProxyLoginRequired extends Error {}

async function tunnelByHttp(socket: net.Socket, { host, port }: Address, login: Login | undefined): Promise<void> {
  const path = `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;
  const headers = {
    Host: path,
    Connection: 'keep-alive',
    ...(login && { 'Proxy-Authorization': basicCredentials(login) }),
  };
  const request = http.request({ method: 'CONNECT', path, headers, createConnection: () => socket }).end();
  const [{ statusCode }, , head] = (await once(request, 'connect')) as [http.IncomingMessage, unknown, Buffer];
  if (statusCode === 407) throw new ProxyLoginRequired('The proxy wants a valid login (407).');
  if (statusCode !== 200) throw new Error(`The proxy answered ${statusCode} when asked for ${path}.`);
  socket.unshift(head);
}

async function tunnelBySocks(socket: net.Socket, destination: Address, { host, port, login }: Proxy): Promise<void> {
  const { SocksClient } = await import('socks');
  const proxy = { host, port, type: 5, userId: login?.user, password: login?.password } as const;
  await SocksClient.createConnection({ command: 'connect', proxy, destination, existing_socket: socket });
}

export interface Route {
  proxy?: Proxy;
  /** The timeout for making the connection. */
  timeout?: number;
  signal: AbortSignal;
}

async function connectOnce({ host, port }: Address, { proxy, timeout, signal }: Route): Promise<net.Socket> {
  if (!host) throw new Error('The server has no name.');
  const socket = net.connect({ host: proxy?.host ?? host, port: proxy?.port ?? port, noDelay: true });
  const failed = new Promise<never>((_, reject) => socket.on('error', reject));
  const limit = timeLimit(timeout);
  const timer = limit ? setTimeout(() => socket.destroy(timeoutError(limit)), limit) : undefined;
  const establish = async (): Promise<void> => {
    await once(socket, 'connect');
    if (proxy?.kind === 'HTTP') await tunnelByHttp(socket, { host, port }, proxy.login);
    else if (proxy) await tunnelBySocks(socket, { host, port }, proxy);
  };
  try {
    const cancel = (): void => {
      socket.destroy(new Error('Stopped.'));
    };
    failed.catch(() => undefined);
    await stoppable(signal, cancel, () => Promise.race([establish(), failed]));
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

/** Opens a TCP connection, direct or through a proxy. An HTTP proxy gets the login only if it asks for one. */
export async function openSocket(address: Address, route: Route): Promise<net.Socket> {
  const { proxy } = route;
  if (proxy?.kind !== 'HTTP' || !proxy.login) return connectOnce(address, route);
  return connectOnce(address, { ...route, proxy: { ...proxy, login: undefined } }).catch((error: unknown) => {
    if (error instanceof ProxyLoginRequired) return connectOnce(address, route);
    throw error;
  });
}
