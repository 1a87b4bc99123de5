import { constants } from 'node:buffer';
import {
  expanded,
  expandedField,
  flag,
  group,
  integer,
  newField,
  onlyIf,
  secret,
  usedIf,
  type Schema,
  type SettingsOf,
  type Step,
} from '../../../sdk/index.js';
import {
  describeUrl,
  HttpClient,
  redirectDifference,
  resourceAt,
  type HttpOptions,
  type HttpRequest,
  type HttpResponse,
  type Pair,
  type Resource,
} from '../../../io/network/http.js';
import { headerDifference } from '../../../io/network/request-text.js';
import { certificateDifference } from '../../../io/network/trust.js';
import { charsetNamed, type Charset } from '../../../values/charset.js';
import { hasInvalid } from '../../../values/charsets/unicode.js';
import { field } from '../../../values/field.js';
import { javaHash } from '../../../values/hash.js';
import type { Layout } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';
import { bucketsFor } from '../rows/hash-map-order.js';
import { validText } from '../invalid-bytes.js';
import { requireNamed, textReader } from './fields.js';

export const callSettings = {
  url: usedIf(({ urlField }: { urlField?: unknown }) => urlField === undefined, expanded('url', { label: 'URL' })),
  urlField: onlyIf(
    flag('urlInField', { label: 'Accept URL from field' }),
    expandedField('urlField', { label: 'URL field name' }),
  ),
  user: expanded('httpLogin', { label: 'HTTP Login' }),
  password: secret('httpPassword', { label: 'HTTP Password' }),
  proxyHost: expanded('proxyHost', { label: 'Proxy Host' }),
  proxyPort: integer('proxyPort', { label: 'Proxy Port', default: 8080 }),
  results: group(
    'result',
    {
      body: newField('name', { label: 'Result field name', expands: true }),
      status: newField('code', { label: 'HTTP status code field name', expands: true }),
      millis: newField('response_time', { label: 'Response time (milliseconds) field name', expands: true }),
      headers: newField('response_header', {
        label: 'Response header field name',
        expands: true,
        about: 'The field gets the headers of the response as JSON.',
      }),
    },
    { label: 'Output fields' },
  ),
} satisfies Schema;

export const timeoutSettings = {
  connectTimeout: integer('connectionTimeout', { label: 'Connection timeout', about: 'The time is in milliseconds.' }),
  readTimeout: integer('socketTimeout', { label: 'Socket timeout', about: 'The time is in milliseconds.' }),
  idleTimeout: integer('closeIdleConnectionsTime', {
    label: 'Connection close wait time',
    about: 'An idle connection is closed after this many milliseconds.',
  }),
} satisfies Schema;

type CallSettings = SettingsOf<typeof callSettings>;

interface ResultSettings {
  results: { body: string; status: string; millis: string; headers?: string };
}

export const callDifferences = [
  certificateDifference,
  redirectDifference,
  headerDifference,
  "Bytes that are invalid in the response's encoding fail the row if its text is kept, where Kettle reads U+FFFD.",
];

/** The URL that the step calls, unless that comes in a row. */
export const fixedUrl = ({ url, urlField }: CallSettings): string | undefined =>
  urlField === undefined ? url : undefined;

export const verifyCall = ({ url, urlField }: CallSettings): void => requireNamed({ URL: urlField ?? url });

export function openClient(step: Step, options: Omit<HttpOptions, 'signal'>): HttpClient {
  const client = new HttpClient({ ...options, signal: step.signal });
  step.onClose(() => client.close());
  return client;
}

/**
 * Opens the client of HTTP client and HTTP post. Their one login is used both for the server and for a proxy that asks
 * for one.
 */
export function startClient(context: {
  settings: CallSettings & SettingsOf<typeof timeoutSettings>;
  step: Step;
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
  // As in Kettle, the socket time-out also applies to connecting.
  const timeouts = {
    connectTimeout: connectTimeout > 0 && readTimeout > 0 ? readTimeout : connectTimeout,
    readTimeout,
    idleTimeout,
  };
  return openClient(context.step, { login, isPreemptive: true, proxy, ...timeouts });
}

export function callLayout({ settings: { results }, input }: { settings: ResultSettings; input: Layout }): Layout {
  const { body, status, millis, headers = '' } = results;
  const added = [field(body, 'String'), field(status, 'Integer'), field(millis, 'Integer'), field(headers, 'String')];
  return input.add(...added.filter(({ name }) => name));
}

export function urlReader({ url, urlField }: CallSettings, input: Layout): (row: Row) => Resource {
  const read = textReader(input, urlField);
  return (row) => resourceAt(urlField ? read(row) : url);
}

/** Reads named values, such as headers or parameters, from their fields. */
export function pairsReader(input: Layout, items: readonly { name: string; field: string }[]): (row: Row) => Pair[] {
  const readers = items.map((item) => input.find(item.field).readerAs('String'));
  return (row) => items.map(({ name }, i) => [name, readers[i](row) ?? '']);
}

export function addQuery({ url, target }: Resource, query: string): Resource {
  if (!query) return { url, target };
  if (!target.includes('?')) return { url, target: `${target}?${query}` };
  return { url, target: target.endsWith('?') ? target + query : `${target}&${query}` };
}

const escapeByte = (byte: string): string =>
  byte === ' ' ? '+' : `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;

/** Encodes names and values as a form does, using the bytes of a charset. */
export function formEncoded(pairs: [name: string, value: string | null][], charset: Charset): string {
  const encode = (text: string): string =>
    charset
      .encode(text)
      .toString('latin1')
      .replace(/[^\w.*-]/g, escapeByte);
  return pairs.map(([name, value]) => encode(name) + (value === null ? '' : `=${encode(value)}`)).join('&');
}

/** Encodes a URL's query again as a form would. Its bytes and semicolons stay the same. */
export function withFormQuery({ url, target }: Resource): Resource {
  const reencode = (text: string): string =>
    text.replace(/%([\da-f]{2})|[^\w.*+;-]/gi, (found, hex?: string) =>
      (hex ? String.fromCharCode(parseInt(hex, 16)) : found).replace(/[^\w.*-]/, escapeByte),
    );
  const reencodePair = (pair: string): string => pair.split(/=(.*)/, 2).map(reencode).join('=');
  return {
    url,
    target: target.replace(/(?<=\?).+/, (query) => query.split('&').filter(Boolean).map(reencodePair).join('&')),
  };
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

/** Writes headers as Kettle's JSON library writes a map: in the order of a HashMap, and with slashes escaped. */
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

interface CallRules {
  /** The encoding of a response that names none. If it is empty, JSON is read as UTF-8 and all else as Latin-1. */
  encoding: string;
  /** Whether `encoding` is ignored for a response that names no encoding and is not valid in it. */
  isEncodingAGuess?: boolean;
  failsOn401: boolean;
}

/** A response's text, with its invalid bytes marked. */
function decodeBody(bytes: Buffer, contentType: string, rules: CallRules): { text: string; encoding: string } {
  const fallback = rules.encoding || (/[/+]json\b/i.test(contentType) ? 'UTF-8' : 'ISO-8859-1');
  const charset = charsetOf(contentType, fallback);
  const text = charset.decodeMarked(bytes);
  if (rules.isEncodingAGuess && hasInvalid(text))
    return decodeBody(bytes, contentType, { ...rules, encoding: '', isEncodingAGuess: false });
  return { text, encoding: charset.name };
}

/** Makes a row's request, and adds the result fields to the row. */
export function caller(
  { started: client, settings: { results }, step }: { started: HttpClient; settings: ResultSettings; step: Step },
  rules: CallRules,
): (row: Row, request: HttpRequest) => Promise<Row> {
  return (row, request) => {
    const start = performance.now();
    return client.request(request, async (response) => {
      const { status, headers, contentType } = response;
      const millis = Math.round(performance.now() - start);
      if (rules.failsOn401 && status === 401) throw new Error(`${describeUrl(request.url)} wants a valid login (401).`);
      const bytes = await wholeBody(response);
      if (results.body) {
        const { text, encoding } = decodeBody(bytes, contentType, rules);
        row.push(validText(text, step, row.length, encoding));
      }
      if (results.status) row.push(status);
      if (results.millis) row.push(millis);
      if (results.headers) row.push(headersAsJson(headers));
      return row;
    });
  };
}
