import { isIPv6 } from 'node:net';
import { HttpClient, resourceAt, type HttpOptions, type HttpResponse, type Pair } from '../../network/http.js';
import type { WriteChunk } from '../../network/remote-folder.js';
import { CHANGED } from './download.js';
import { isBusyStatus, isNetworkFault, passing, PassingError } from './retry.js';
import type { OpenStore, ReadRequest, RemoteFacts, RemoteScope, Store } from './store.js';
import { isTrue, vfsVariables } from './vfs-variables.js';

const names = {
  used: ['proxyHost', 'proxyPort', 'connectionTimeout', 'soTimeout', 'preemptiveAuth', 'userAgent'],
  harmless: ['maxTotalConnections', 'maxConnectionsPerHost', 'keepAlive'],
} as const;

const headerOf = ({ headers }: HttpResponse, wanted: string): string =>
  headers.find(([name]) => name.toLowerCase() === wanted)?.[1] ?? '';

/** The client decompresses such a body, so its length and offsets are not the file's. */
const isCompressed = (response: HttpResponse): boolean =>
  !/^(identity)?$/i.test(headerOf(response, 'content-encoding'));

function factsIn(response: HttpResponse): RemoteFacts {
  const size = isCompressed(response) ? -1 : Number(headerOf(response, 'content-length') || -1);
  return {
    kind: 'file',
    size,
    modified: Date.parse(headerOf(response, 'last-modified')) || 0,
    version: headerOf(response, 'etag') || undefined,
    hasRanges: size >= 0 && headerOf(response, 'accept-ranges') === 'bytes',
  };
}

function requireSuccess({ status }: HttpResponse): void {
  if (status >= 200 && status < 300) return;
  const message = `The server answered with the status ${status}.`;
  throw isBusyStatus(status) ? new PassingError(message) : new Error(message);
}

const readOnly = (): Promise<never> => Promise.reject(new Error('A file on a web server can only be read.'));

/** The files of a web server. It has no folders. */
class HttpStore implements Store {
  constructor(
    private readonly origin: string,
    private readonly options: Omit<HttpOptions, 'signal'>,
    private readonly headers: Pair[],
    private readonly scope: RemoteScope,
  ) {}

  identify(path: string): Promise<string> {
    return Promise.resolve(this.origin + path);
  }

  async stat(path: string): Promise<RemoteFacts | undefined> {
    const describe = (response: HttpResponse): RemoteFacts | undefined => {
      if (response.status === 404 || response.status === 410) return undefined;
      requireSuccess(response);
      return factsIn(response);
    };
    // Many services, and all signed URLs, answer only a GET. Its body is then left unread.
    const facts = await this.#request('HEAD', path, [], (response) => response.status < 300 && describe(response));
    return facts || this.#request('GET', path, [], describe);
  }

  async read(path: string, { start, end = Infinity, version }: ReadRequest, write: WriteChunk): Promise<void> {
    const isPart = start > 0 || end < Infinity;
    const range: Pair[] = isPart ? [['Range', `bytes=${start}-${end < Infinity ? end - 1 : ''}`]] : [];
    await this.#request('GET', path, range, async (response) => {
      requireSuccess(response);
      if (version && headerOf(response, 'etag') !== version) throw new Error(CHANGED);
      // A server may answer with the whole file instead.
      let position = response.status === 206 ? Number(/\d+/.exec(headerOf(response, 'content-range'))?.[0]) : 0;
      if (!(position <= start) || (response.status === 206 && isCompressed(response)))
        throw new Error('The server sent another part of it than was asked for.');
      for await (const chunk of response.body) {
        await write(chunk.subarray(Math.max(0, start - position), end - position));
        position += chunk.length;
        if (position >= end) return;
      }
    });
  }

  readonly list = (): Promise<never> => Promise.reject(new Error('A web server has no folders.'));
  readonly upload = readOnly;
  readonly makeFolder = readOnly;
  readonly remove = readOnly;
  readonly removeFolder = readOnly;
  readonly rename = readOnly;
  readonly setModified = readOnly;

  async #request<T>(
    method: string,
    path: string,
    headers: Pair[],
    read: (response: HttpResponse) => T | Promise<T>,
  ): Promise<T> {
    const { connections, signal } = this.scope;
    const client = connections.keep(
      ['http', this.options],
      () => new HttpClient({ ...this.options, signal: connections.closed }),
      (each) => each.close(),
    );
    const request = { ...resourceAt(this.origin + path), method, headers: [...this.headers, ...headers], signal };
    return client.request(request, read).catch((error: unknown) => {
      throw isNetworkFault(error) ? passing(error) : error;
    });
  }
}

export const openStore: OpenStore = (server, scope) => {
  const { scheme, host, port, login } = server;
  const given = vfsVariables(server, scope, names);
  const options = {
    login,
    isPreemptive: isTrue(given.preemptiveauth, false),
    proxy: given.proxyhost ? { host: given.proxyhost, port: Number(given.proxyport) || 80 } : undefined,
    connectTimeout: Number(given.connectiontimeout),
    readTimeout: Number(given.sotimeout),
  };
  const origin = `${scheme}://${isIPv6(host) ? `[${host}]` : host}${port ? `:${port}` : ''}`;
  return new HttpStore(origin, options, given.useragent ? [['User-Agent', given.useragent]] : [], scope);
};
