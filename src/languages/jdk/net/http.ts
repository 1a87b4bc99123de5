import { running } from '../../host/context.js';
import type { HttpAnswer, HttpCall } from '../../host/services.js';
import { MemorySink, Source } from '../io/byte-streams.js';
import { raise, rethrowAs } from '../objects.js';
import { constants, defineClass } from '../types.js';

export const headerIn = (headers: HttpCall['headers'], name: string): string | null =>
  headers.findLast(([each]) => each.toLowerCase() === name.toLowerCase())?.[1] ?? null;

/** A request that code fills in before it is sent. */
export class Request implements HttpCall {
  headers: HttpCall['headers'] = [];
  body: Int8Array | undefined;
  connectTimeout = 0;
  readTimeout = 0;

  constructor(
    readonly url: string,
    public method = 'GET',
  ) {}

  setHeader(name: string, value: string | null): void {
    this.headers = this.headers.filter(([each]) => each.toLowerCase() !== name.toLowerCase());
    if (value !== null) this.headers.push([name, value]);
  }

  /** `contentType` is for a body whose type no header gives. */
  send(contentType?: string): HttpAnswer {
    const { url, method, body, connectTimeout, readTimeout } = this;
    const headers = [...this.headers];
    if (body && contentType && !headerIn(headers, 'Content-Type')) headers.push(['Content-Type', contentType]);
    const call = { url, method, headers, body, connectTimeout, readTimeout };
    return rethrowAs('IOException', () => running.context.run.ask('request', call));
  }
}

/** The request is sent when the code first asks for some part of the answer. */
export class UrlConnection extends Request {
  #output: MemorySink | undefined;
  #answer: (HttpAnswer & { source: Source }) | undefined;

  get output(): MemorySink {
    if (this.#answer) raise('IOException', 'Cannot write output after reading input.');
    if (this.method === 'GET') this.method = 'POST';
    return (this.#output ??= new MemorySink());
  }

  get answer(): HttpAnswer & { source: Source } {
    if (this.#answer) return this.#answer;
    this.body = this.#output?.bytes;
    const answer = this.send('application/x-www-form-urlencoded');
    return (this.#answer = { ...answer, source: Source.of(answer.body) });
  }

  get input(): Source {
    const { status, source } = this.answer;
    // The query may hold a key, so it is left out of the message.
    const [shown] = this.url.split('?');
    if (status === 404 || status === 410) raise('FileNotFoundException', shown);
    if (status >= 400) raise('IOException', `Server returned HTTP response code: ${status} for URL: ${shown}`);
    return source;
  }
}

declare module '../signatures.js' {
  interface Held {
    URLConnection: UrlConnection;
  }
}

const statusCodes = {
  OK: 200,
  CREATED: 201,
  ACCEPTED: 202,
  NO_CONTENT: 204,
  NOT_MODIFIED: 304,
  BAD_REQUEST: 400,
  UNAUTHORIZED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
};

export const statusConstants = (prefix: string): object =>
  constants('int', Object.fromEntries(Object.entries(statusCodes).map(([name, code]) => [prefix + name, code])));

defineClass(
  'URLConnection',
  ['java.net.HttpURLConnection', 'java.net.URLConnection', 'javax.net.ssl.HttpsURLConnection'],
  { heldBy: UrlConnection, hasEffects: true },
  {
    'void setRequestMethod(String)': (self, method) => (self.method = method),
    'String getRequestMethod()': (self) => self.method,
    'void setRequestProperty(String,String?)': (self, name, value) => self.setHeader(name, value),
    'void addRequestProperty(String,String)': (self, name, value) => self.headers.push([name, value]),
    'void setConnectTimeout(int)': (self, millis) => (self.connectTimeout = millis),
    'void setReadTimeout(int)': (self, millis) => (self.readTimeout = millis),
    'void setDoOutput|setDoInput|setUseCaches|setAllowUserInteraction(boolean)': () => undefined,
    'void connect|disconnect()': () => undefined,
    'OutputStream getOutputStream()': (self) => self.output,
    'InputStream getInputStream()': (self) => self.input,
    'InputStream getErrorStream()': ({ answer }) => (answer.status >= 400 ? answer.source : null),
    'int getResponseCode()': ({ answer }) => answer.status,
    'String getResponseMessage()': ({ answer }) => answer.reason,
    'String getHeaderField(String)': ({ answer }, name) => headerIn(answer.headers, name),
    'String getContentType()': ({ answer }) => headerIn(answer.headers, 'Content-Type'),
    'String getContentEncoding()': ({ answer }) => headerIn(answer.headers, 'Content-Encoding'),
    'int getContentLength()': ({ answer }) => Number(headerIn(answer.headers, 'Content-Length') ?? -1),
    ...statusConstants('HTTP_'),
  },
);
