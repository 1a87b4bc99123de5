// Apache HttpClient 4, which comes with Kettle.
import type { HttpAnswer } from '../../host/services.js';
import { Source } from '../io/byte-streams.js';
import { Reader } from '../io/text-streams.js';
import { bytesOf } from '../strings.js';
import { constants, defineClass, typeNamed } from '../types.js';
import { headerIn, Request, statusConstants } from './http.js';
import { urlEncode } from './url-codecs.js';

class Entity {
  constructor(
    readonly bytes: Uint8Array | Int8Array,
    public contentType: string | null,
  ) {}

  /** `charset` is for an entity whose type names none. */
  text(charset = 'ISO-8859-1'): string {
    const assumed = /^application\/json/i.test(this.contentType ?? '') ? 'UTF-8' : charset;
    return Reader.over(Source.of(this.bytes), charsetIn(this.contentType) ?? assumed).take();
  }
}

class Pair {
  constructor(
    readonly name: string,
    readonly value: string,
  ) {}
}

class HttpRequest extends Request {
  entity: Entity | undefined;
}

/** It also serves as its own status line. */
class Response {
  constructor(readonly answer: HttpAnswer) {}

  toString(): string {
    return `HTTP/1.1 ${this.answer.status} ${this.answer.reason}`;
  }
}

declare module '../signatures.js' {
  interface Held {
    HttpEntity: Entity;
    UrlEncodedFormEntity: Entity;
    ContentType: string;
    NameValuePair: Pair;
    HttpRequest: HttpRequest;
    HttpResponse: Response;
  }
}

const charsetIn = (contentType: string | null): string | undefined =>
  /charset="?([\w.:-]+)/i.exec(contentType ?? '')?.[1];
const textEntity = (text: string, charset = 'ISO-8859-1'): Entity =>
  new Entity(bytesOf(text, charset), `text/plain; charset=${charset}`);

function formEntity({ items }: { items: readonly unknown[] }, charset?: string): Entity {
  const encoded = (text: string): string => urlEncode(text, charset ?? 'ISO-8859-1');
  const text = (items as Pair[]).map(({ name, value }) => `${encoded(name)}=${encoded(value)}`).join('&');
  return new Entity(
    bytesOf(text, 'UTF-8'),
    `application/x-www-form-urlencoded${charset ? `; charset=${charset}` : ''}`,
  );
}

function execute(_: unknown, request: HttpRequest): Response {
  request.body = request.entity && new Int8Array(request.entity.bytes);
  return new Response(request.send(request.entity?.contentType ?? undefined));
}

const inPackage = (...names: string[]): string[] => names.map((name) => `org.apache.http.${name}`);
const newClient = (): object => ({ javaType: typeNamed('HttpClient') });

defineClass(
  'HttpClient',
  inPackage(
    'client.HttpClient',
    ...['CloseableHttpClient', 'DefaultHttpClient', 'HttpClients', 'HttpClientBuilder'].map(
      (name) => `impl.client.${name}`,
    ),
  ),
  { hasEffects: true },
  {
    'new()': newClient,
    'static HttpClient createDefault|create|custom()': newClient,
    'HttpClient build()': newClient,
    'HttpResponse execute(HttpRequest)': execute,
    'void close()': () => undefined,
  },
);

defineClass(
  'HttpRequest',
  inPackage('client.methods.HttpUriRequest', 'client.methods.HttpRequestBase'),
  {},
  {
    'void setHeader(String,String?)': (self, name, value) => self.setHeader(name, value),
    'void addHeader(String,String)': (self, name, value) => self.headers.push([name, value]),
    'void setEntity(HttpEntity)': (self, entity) => (self.entity = entity),
    'void releaseConnection()': () => undefined,
  },
);

for (const method of ['Get', 'Post', 'Put', 'Patch', 'Delete', 'Head']) {
  const id = `Http${method}`;
  const create = (url: unknown): HttpRequest =>
    Object.assign(new HttpRequest(String(url), method.toUpperCase()), { javaType: typeNamed(id) });
  defineClass(
    id as 'HttpRequest',
    inPackage(`client.methods.${id}`),
    { parents: ['HttpRequest'] },
    { 'new(String)': create, 'new(URI)': create },
  );
}

defineClass(
  'HttpResponse',
  inPackage('HttpResponse', 'client.methods.CloseableHttpResponse', 'StatusLine'),
  { heldBy: Response },
  {
    'HttpResponse getStatusLine()': (self) => self,
    'int getStatusCode()': ({ answer }) => answer.status,
    'String getReasonPhrase()': ({ answer }) => answer.reason,
    'HttpEntity getEntity()': ({ answer: { status, body, headers } }) =>
      status === 204 || status === 304 ? null : new Entity(body, headerIn(headers, 'Content-Type')),
    'NameValuePair getFirstHeader|getLastHeader(String)'({ answer }, name) {
      const value = headerIn(answer.headers, name);
      return value === null ? null : new Pair(name, value);
    },
    'void close()': () => undefined,
  },
);

defineClass(
  'NameValuePair',
  inPackage('NameValuePair', 'message.BasicNameValuePair', 'Header'),
  { heldBy: Pair },
  {
    'new(String,String)': (name, value) => new Pair(name, value),
    'String getName()': (self) => self.name,
    'String getValue()': (self) => self.value,
  },
);

defineClass(
  'HttpEntity',
  inPackage('HttpEntity', 'entity.StringEntity'),
  { heldBy: Entity },
  {
    'new(String,String=)': textEntity,
    'new(String,Charset)': textEntity,
    'new(String,ContentType)': (text, type) => new Entity(bytesOf(text, charsetIn(type) ?? 'ISO-8859-1'), type),
    'void setContentType(String)': (self, type) => (self.contentType = type),
    'InputStream getContent()': ({ bytes }) => Source.of(bytes),
    'long getContentLength()': ({ bytes }) => bytes.length,
  },
);

defineClass(
  'UrlEncodedFormEntity',
  inPackage('client.entity.UrlEncodedFormEntity'),
  { parents: ['HttpEntity'] },
  { 'new(List,String=)': formEntity, 'new(List,Charset)': formEntity },
);

defineClass(
  'ContentType',
  inPackage('entity.ContentType'),
  {},
  {
    'static ContentType create(String,String=)': (type, charset) => (charset ? `${type}; charset=${charset}` : type),
    ...constants('ContentType', {
      APPLICATION_JSON: 'application/json; charset=UTF-8',
      APPLICATION_XML: 'application/xml; charset=ISO-8859-1',
      TEXT_PLAIN: 'text/plain; charset=ISO-8859-1',
    }),
  },
);

defineClass(
  'EntityUtils',
  inPackage('util.EntityUtils'),
  {},
  {
    'static String toString(HttpEntity,String=)': (entity, charset) => entity.text(charset),
    'static String toString(HttpEntity,Charset)': (entity, charset) => entity.text(charset),
    'static byte[] toByteArray(HttpEntity)': ({ bytes }) => new Int8Array(bytes),
    'static void consume|consumeQuietly(HttpEntity?)': () => undefined,
  },
);

defineClass('HttpStatus', inPackage('HttpStatus'), {}, statusConstants('SC_'));
