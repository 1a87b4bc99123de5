import { constants } from 'node:buffer';
import {
  expanded,
  flag,
  group,
  integer,
  onlyIf,
  secret,
  type Schema,
  type SettingsOf,
} from '../../../engine/settings.js';
import type { StepCopy } from '../../../engine/step-copy.js';
import {
  describeUrl,
  HttpClient,
  httpUrl,
  redirectDifference,
  type HttpOptions,
  type HttpRequest,
  type HttpResponse,
  type Pair,
} from '../../../network/http.js';
import { certificateDifference } from '../../../network/trust.js';
import { charsetNamed, type Charset } from '../../../values/charset.js';
import { field } from '../../../values/field.js';
import { javaHash } from '../../../values/hash.js';
import type { Layout } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';
import { bucketsFor } from '../../rows/shared/hash-map-order.js';
import { expandedField, requireNamed, textReader } from './fields.js';

export const callSettings = {
  url: expanded('url'),
  urlField: onlyIf(flag('urlInField'), expandedField('urlField')),
  user: expanded('httpLogin'),
  password: secret('httpPassword'),
  proxyHost: expanded('proxyHost'),
  proxyPort: integer('proxyPort', { default: 8080 }),
  results: group('result', {
    body: expanded('name'),
    status: expanded('code'),
    millis: expanded('response_time'),
    headers: expanded('response_header', { about: "The field for the response's headers, as JSON." }),
  }),
} satisfies Schema;

export const timeoutSettings = {
  connectTimeout: integer('connectionTimeout', { about: 'In milliseconds, as the other times are.' }),
  readTimeout: integer('socketTimeout'),
  idleTimeout: integer('closeIdleConnectionsTime'),
} satisfies Schema;

type CallSettings = SettingsOf<typeof callSettings>;

export const callDifferences = [certificateDifference, redirectDifference];

export const verifyCall = ({ url, urlField }: CallSettings): void => requireNamed({ URL: urlField ?? url });

export function openClient(step: StepCopy, options: Omit<HttpOptions, 'signal'>): HttpClient {
  const client = new HttpClient({ ...options, signal: step.signal });
  step.onClose(() => client.close());
  return client;
}

/** The client of HTTP and HTTPPOST, whose one login serves the server and a proxy that asks for one. */
export function startClient(context: {
  settings: CallSettings & SettingsOf<typeof timeoutSettings>;
  step: StepCopy;
}): HttpClient {
  const {
    user,
    password,
    proxyHost: host,
    proxyPort: port,
    connectTimeout,
    readTimeout,
    idleTimeout,
  } = context.settings;
  const login = user.trim() ? { user, password } : undefined;
  const proxy = host.trim() ? { host, port, login } : undefined;
  return openClient(context.step, { login, isPreemptive: true, proxy, connectTimeout, readTimeout, idleTimeout });
}

export function callLayout({ settings: { results }, input }: { settings: CallSettings; input: Layout }): Layout {
  const { body, status, millis, headers } = results;
  const added = [field(body, 'String'), field(status, 'Integer'), field(millis, 'Integer'), field(headers, 'String')];
  return input.add(...added.filter(({ name }) => name));
}

export function urlReader({ url, urlField }: CallSettings, input: Layout): (row: Row) => URL {
  const read = textReader(input, urlField);
  return (row) => httpUrl(urlField ? read(row) : url);
}

/** Reads named values, such as headers or parameters, from their fields. */
export function pairsReader(input: Layout, items: readonly { name: string; field: string }[]): (row: Row) => Pair[] {
  const readers = items.map((item) => input.find(item.field).readerAs('String'));
  return (row) => items.map(({ name }, i) => [name, readers[i](row) ?? '']);
}

export function addQuery(url: URL, query: string): URL {
  if (query) url.search += (url.search ? '&' : '') + query;
  return url;
}

/** As a form's fields are written, in the bytes of a charset. */
export function formEncoded(pairs: [name: string, value: string | null][], charset: Charset): string {
  const escape = (byte: string): string =>
    byte === ' ' ? '+' : `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  const encode = (text: string): string =>
    charset
      .encode(text)
      .toString('latin1')
      .replace(/[^\w.*-]/g, escape);
  return pairs.map(([name, value]) => encode(name) + (value === null ? '' : `=${encode(value)}`)).join('&');
}

/** Reads parameters from their fields into a query. As in Kettle, a null one is its name alone. */
export function queryReader(
  input: Layout,
  items: readonly { name: string; field: string }[],
  charset: Charset,
): (row: Row) => string {
  const readers = items.map((item) => input.find(item.field).readerAs('String'));
  return (row) =>
    formEncoded(
      items.map(({ name }, i) => [name, readers[i](row)]),
      charset,
    );
}

export const charsetOf = (contentType: string, fallback: string): Charset =>
  charsetNamed(/;\s*charset\s*=\s*["']?([\w.:-]+)/i.exec(contentType)?.[1] ?? fallback);

/** As Kettle's JSON library writes a map: in a HashMap's order, and with slashes escaped. */
function headersAsJson(headers: Pair[]): string {
  const values = new Map<string, string[]>();
  for (const [name, value] of headers) values.set(name, [...(values.get(name) ?? []), value]);
  const bucketOf = bucketsFor(values.size);
  const place = (name: string): number => bucketOf(javaHash(name, field('', 'String')));
  const members = [...values]
    .sort(([a], [b]) => place(a) - place(b))
    .map(([name, all]) => `${JSON.stringify(name)}:${JSON.stringify(all.length > 1 ? all : all[0])}`);
  return `{${members.join(',')}}`.replaceAll('/', '\\/');
}

async function wholeBody({ body }: HttpResponse): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    if ((size += chunk.length) > constants.MAX_STRING_LENGTH) throw new Error('The answer is too large for a field.');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
}

export interface CallRules {
  /** For a response that names none. Without one, it is UTF-8 for JSON and otherwise Latin-1. */
  encoding: string;
  failsOn401: boolean;
}

/** Makes a row's request, and adds the result fields to the row. */
export function caller(
  client: HttpClient,
  { results }: CallSettings,
  { encoding, failsOn401 }: CallRules,
): (row: Row, request: HttpRequest) => Promise<Row> {
  return (row, request) => {
    const start = performance.now();
    return client.request(request, async (response) => {
      const { status, headers, contentType } = response;
      const millis = Math.round(performance.now() - start);
      if (failsOn401 && status === 401) throw new Error(`${describeUrl(request.url)} wants a valid login (401).`);
      const bytes = await wholeBody(response);
      const fallback = encoding || (/[/+]json\b/i.test(contentType) ? 'UTF-8' : 'ISO-8859-1');
      if (results.body) row.push(charsetOf(contentType, fallback).decode(bytes));
      if (results.status) row.push(status);
      if (results.millis) row.push(millis);
      if (results.headers) row.push(headersAsJson(headers));
      return row;
    });
  };
}
