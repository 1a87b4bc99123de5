import { access, constants } from 'node:fs/promises';
import http from 'node:http';
import { pipeline, Readable, type Duplex } from 'node:stream';
import tls from 'node:tls';
import { createUnzip } from 'node:zlib';
import { messageOf } from '../../values/errors.js';
import { resolveLocalPath } from '../file-system/file-system.js';
import { readChunks, type InputFile } from '../file-system/input-file.js';
import { checkExpansion } from '../streams/archive.js';
import { basicCredentials, openSocket, timeLimit, timeoutError, type Address, type Login } from './connection.js';
import { repointedRequest } from './endpoints.js';
import { answerChallenge } from './http-login.js';
import { headerValue, targetOf } from './request-text.js';
import { tlsOptions, trustedCertificates, type TrustStore } from './trust.js';

export type Pair = [name: string, value: string];

export interface HttpOptions {
  signal: AbortSignal;
  login?: Login;
  /** Sends the login with the first request, and not only once the server asks. */
  isPreemptive?: boolean;
  proxy?: Address & { login?: Login; isBypassed?: (host: string) => boolean };
  connectTimeout?: number;
  readTimeout?: number;
  /** How long an unused connection stays open. */
  idleTimeout?: number;
  trustStore?: TrustStore;
}

export interface HttpRequest {
  url: URL;
  /** The path and query as they are sent, if not those of `url`. */
  target?: string;
  method: string;
  headers?: Pair[];
  body?: Buffer | InputFile;
  /** Ends this request, in place of the client's signal. */
  signal?: AbortSignal;
}

export interface HttpResponse {
  status: number;
  /** The headers, in the server's order and spelling. */
  headers: Pair[];
  contentType: string;
  /** The body, decompressed. */
  body: AsyncIterable<Buffer>;
}

const MAX_REDIRECTS = 50;
/** This is shorter than servers allow, so that a request seldom uses a connection that the server is just closing. */
const IDLE_MILLIS = 1000;
/** Any other header may hold a key, so only these follow a redirect to another server. */
const HARMLESS_HEADER = /^(accept(-\w+)?|user-agent|range|cache-control)$/i;

export const redirectDifference =
  'After a redirect to another host, port or scheme, the login is not sent. Of the given headers, only harmless ones such as Accept are.';

export const onlyReads = (method: string): boolean => /^(GET|HEAD|OPTIONS)$/.test(method);

export const contentTypeIn = (headers: Pair[]): string | undefined =>
  headers.find(([name]) => /^content-type$/i.test(name))?.[1];

export function httpUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  const shown = text.split('?')[0].replace(/:[^:]*@/s, ':***@');
  throw new Error(text ? `"${shown}" is not an http or https URL.` : 'The URL is empty.');
}

/** Where a step or entry sends its request. */
export type Resource = Required<Pick<HttpRequest, 'url' | 'target'>>;

export const resourceAt = (text: string): Resource => ({ url: httpUrl(text), target: targetOf(text) });

const sentTarget = ({ url, target }: HttpRequest): string => target ?? url.pathname + url.search;

/** A URL for a message, without the login and query, which may hold secrets. */
export const describeUrl = (url: URL): string => url.origin + url.pathname;

const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');

const loginIn = ({ username, password }: URL): Login | undefined =>
  username ? { user: decodeURIComponent(username), password: decodeURIComponent(password) } : undefined;

/** As in Kettle, a request that changes something is not sent a second time to another place. */
function redirects({ statusCode = 0, headers }: http.IncomingMessage, method: string): boolean {
  if (!headers.location) return false;
  return statusCode === 303 || ([301, 302, 307, 308].includes(statusCode) && /^(GET|HEAD)$/.test(method));
}

async function* bodyOf(message: http.IncomingMessage, { method, url }: HttpRequest): AsyncGenerator<Buffer> {
  const { statusCode, headers } = message;
  const isEmpty = method === 'HEAD' || statusCode === 204 || statusCode === 304 || headers['content-length'] === '0';
  const isCompressed = !isEmpty && /^((x-)?gzip|deflate)$/i.test(headers['content-encoding'] ?? '');
  const unzip = isCompressed ? pipeline(message, createUnzip(), () => undefined) : undefined;
  let size = 0;
  try {
    for await (const chunk of (unzip ?? message) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (unzip) checkExpansion(unzip.bytesWritten, size);
      yield chunk;
    }
  } catch (error) {
    throw new Error(`The answer of ${describeUrl(url)} broke off: ${messageOf(error)}`, { cause: error });
  }
}

/** Makes requests over connections that it keeps open between them. */
export class HttpClient {
  readonly #agents = new Map<string, http.Agent>();
  /** The hosts of endpoints. A proxy that a file names is for the servers that it names. */
  readonly #directHosts = new Set<string>();
  readonly #trusted: string[] | undefined;
  #secureContext: tls.SecureContext | undefined;

  constructor(private readonly options: HttpOptions) {
    this.#trusted = trustedCertificates(options.trustStore);
  }

  /** Follows redirects and answers challenges. `read` gets the last response, whatever its status. */
  async request<T>(request: HttpRequest, read: (response: HttpResponse) => T | Promise<T>): Promise<T> {
    let message: http.IncomingMessage | undefined;
    try {
      message = await this.#follow(request).catch((error: unknown) => {
        throw new Error(`${request.method} ${describeUrl(request.url)} failed: ${messageOf(error)}`, { cause: error });
      });
      const { statusCode = 0, rawHeaders } = message;
      return await read({
        status: statusCode,
        headers: rawHeaders.flatMap((name, i): Pair[] => (i % 2 ? [] : [[name, rawHeaders[i + 1]]])),
        contentType: message.headers['content-type'] ?? '',
        body: bodyOf(message, request),
      });
    } catch (error) {
      (request.signal ?? this.options.signal).throwIfAborted();
      throw error;
    } finally {
      if (message) release(message);
    }
  }

  close(): void {
    for (const agent of this.#agents.values()) agent.destroy();
  }

  async #follow(first: HttpRequest): Promise<http.IncomingMessage> {
    let { url, target, method, body, headers = [] } = { ...first, ...this.#repointed(first) };
    let login = loginIn(url) ?? this.options.login;
    const cookies = new Map<string, string>();
    for (let count = 0; count <= MAX_REDIRECTS; count++) {
      const cookie: Pair[] = cookies.size ? [['Cookie', [...cookies.values()].join('; ')]] : [];
      const message = await this.#logIn(
        { ...first, url, target, method, body, headers: [...headers, ...cookie] },
        login,
      );
      if (!redirects(message, method)) return message;
      release(message);

      for (const line of message.headers['set-cookie'] ?? []) cookies.set(line.split('=')[0], line.split(';')[0]);
      let next = httpUrl(message.headers.location as string, url);
      if (next.origin !== url.origin) next = this.#repointed({ url: next, method })?.url ?? next;
      const isUpgrade = next.protocol === 'https:' && next.host === url.host && !url.port;
      if (next.origin !== url.origin && !isUpgrade) {
        headers = headers.filter(([name]) => HARMLESS_HEADER.test(name));
        login = undefined;
        cookies.clear();
      }
      if (body) headers = headers.filter(([name]) => !/^content-/i.test(name));
      target &&= targetOf(next.href);
      url = next;
      if (method !== 'HEAD') method = 'GET';
      body = undefined;
    }
    throw new Error(`It was redirected over ${MAX_REDIRECTS} times.`);
  }

  #repointed(request: HttpRequest): Resource | undefined {
    const resource = repointedRequest(request.url, sentTarget(request));
    if (resource) this.#directHosts.add(hostOf(resource.url));
    return resource;
  }

  async #logIn(
    request: Required<Pick<HttpRequest, 'headers'>> & HttpRequest,
    given?: Login,
  ): Promise<http.IncomingMessage> {
    const { url, method, headers } = request;
    const { isPreemptive, proxy } = this.options;
    const login = headers.some(([name]) => /^authorization$/i.test(name)) ? undefined : given;
    const credentials: Record<string, string> = login && isPreemptive ? { Authorization: basicCredentials(login) } : {};
    const send = (): Promise<http.IncomingMessage> =>
      this.#send({ ...request, headers: [...headers, ...Object.entries(credentials)] });

    let message = await send();
    const sendAgainWith = (name: string, value: string): Promise<http.IncomingMessage> => {
      release(message);
      credentials[name] = value;
      return send();
    };
    if (message.statusCode === 407 && proxy?.login && this.#isForwarded(url))
      message = await sendAgainWith('Proxy-Authorization', basicCredentials(proxy.login));
    if (message.statusCode !== 401 || !login) return message;
    const answer = answerChallenge(message.headers['www-authenticate'] ?? '', login, method, sentTarget(request));
    return answer && answer !== credentials.Authorization ? sendAgainWith('Authorization', answer) : message;
  }

  #send(outgoing: HttpRequest): Promise<http.IncomingMessage> {
    const { url, method, headers = [], body, signal = this.options.signal } = outgoing;
    const { readTimeout, proxy } = this.options;
    const isForwarded = this.#isForwarded(url);
    const { host, port } = (isForwarded && proxy) || {
      host: hostOf(url),
      port: Number(url.port) || (url.protocol === 'https:' ? 443 : 80),
    };
    const path = (isForwarded ? url.origin : '') + sentTarget(outgoing);
    const timeout = timeLimit(readTimeout);
    return new Promise((resolve, reject) => {
      const sent: Record<string, string[]> = Object.create(null) as Record<string, string[]>;
      for (const [name, value] of headers) (sent[name.trim()] ??= []).push(headerValue(name, value));
      for (const name in sent) http.validateHeaderName(name);

      const request = http.request({ host, port, path, method, signal, agent: this.#agent(url), setHost: false });
      request.setHeader('Host', url.host).setHeader('User-Agent', 'samovar');
      for (const [name, values] of Object.entries(sent)) request.setHeader(name, values);
      request.removeHeader('Content-Length');
      const size = Buffer.isBuffer(body) ? body.length : body?.size;
      if (size !== undefined || /^P/.test(method)) request.setHeader('Content-Length', size ?? 0);

      let answer: http.IncomingMessage | undefined;
      request.setTimeout(timeout, () => timeout && (answer ?? request).destroy(timeoutError(timeout)));
      request.on('response', (message) => {
        answer = message;
        resolve(message);
      });
      request.on('error', (error: NodeJS.ErrnoException) => {
        const metClosedConnection = !answer && request.reusedSocket && error.code === 'ECONNRESET';
        if (metClosedConnection && onlyReads(method)) resolve(this.#send(outgoing));
        else reject(error);
      });

      if (!body || Buffer.isBuffer(body)) request.end(body);
      else pipeline(Readable.from(readChunks(body)), request, (error) => error && reject(error));
    });
  }

  #proxyFor(host: string): HttpOptions['proxy'] {
    const { proxy } = this.options;
    return this.#directHosts.has(host) || proxy?.isBypassed?.(host) ? undefined : proxy;
  }

  /** A proxy forwards plain requests. For encrypted ones it only opens a tunnel. */
  #isForwarded(url: URL): boolean {
    return url.protocol === 'http:' && this.#proxyFor(hostOf(url)) !== undefined;
  }

  #agent({ protocol }: URL): http.Agent {
    let agent = this.#agents.get(protocol);
    if (agent) return agent;
    const { idleTimeout = 0 } = this.options;
    agent = Object.assign(new http.Agent({ keepAlive: true, timeout: idleTimeout > 0 ? idleTimeout : IDLE_MILLIS }), {
      createConnection: (address: Address, done: (error: unknown, socket?: Duplex) => void) => {
        this.#connect(address, protocol === 'https:').then((socket) => done(null, socket), done);
      },
    });
    this.#agents.set(protocol, agent);
    return agent;
  }

  async #connect(address: Address, isSecure: boolean): Promise<Duplex> {
    const { signal, connectTimeout: timeout } = this.options;
    const proxy = isSecure ? this.#proxyFor(address.host) : undefined;
    const socket = await openSocket(address, { signal, timeout, proxy: proxy && { ...proxy, kind: 'HTTP' } });
    if (!isSecure) return socket;
    this.#secureContext ??= tls.createSecureContext({ ca: this.#trusted });
    return tls.connect({ ...tlsOptions(address.host, this.#trusted), socket, secureContext: this.#secureContext });
  }
}

/** Frees a response's connection for the next request, or drops it if more of the body is to come. */
function release(message: http.IncomingMessage): void {
  if (message.complete) message.resume();
  else message.destroy();
}

export const availabilityDifference = 'Only an http, https or file URL can be available.';

/** Throws unless a GET of the URL is answered with a status below 400, or it names a file that can be read. */
export async function requireAvailable(client: HttpClient, address: string): Promise<void> {
  if (/^file:/i.test(address)) return access(resolveLocalPath(address), constants.R_OK);
  const url = httpUrl(address);
  return client.request({ url, method: 'GET' }, ({ status }) => {
    if (status >= 400) throw new Error(`${describeUrl(url)} answered with the status ${status}.`);
  });
}
