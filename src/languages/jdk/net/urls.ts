import { hostname } from 'node:os';
import { running } from '../../host/context.js';
import { raise } from '../objects.js';
import { defineClass } from '../types.js';
import { UrlConnection } from './http.js';
import { urlDecode } from './url-codecs.js';

/** The generic syntax of RFC 3986. */
const PARTS =
  /^(?:(?<scheme>[a-z][a-z\d+.-]*):)?(?:\/\/(?<authority>(?:(?<user>[^/?#]*)@)?(?<host>\[[^\]]*\]|[^/?#:]*)(?::(?<port>\d*))?))?(?<path>[^?#]*)(?:\?(?<query>[^#]*))?(?:#(?<fragment>.*))?$/is;

/** Java's URL and URI. Unlike JavaScript's URL, they keep the text as it is written. */
class Address {
  readonly parts: Partial<Record<string, string>>;

  constructor(readonly text: string) {
    this.parts = PARTS.exec(text)?.groups ?? {};
  }

  equals(other: unknown): boolean {
    return other instanceof Address && other.text === this.text;
  }

  toString(): string {
    return this.text;
  }
}

class Url extends Address {
  constructor(text: string) {
    super(text.trim());
    const { scheme } = this.parts;
    if (!scheme) raise('MalformedURLException', `no protocol: ${text}`);
    if (!/^(https?|ftp|file|jar|mailto)$/i.test(scheme)) raise('MalformedURLException', `unknown protocol: ${scheme}`);
  }
}

class Uri extends Address {
  constructor(text: string, exception = 'URISyntaxException') {
    super(text);
    const at = text.search(/[\s"<>\\^`{|}]|%(?![\da-f]{2})/i);
    if (at >= 0) raise(exception, `Illegal character at index ${at}: ${text}`);
  }
}

class Host {
  constructor(
    readonly name: string,
    readonly address: () => string,
  ) {}
}

declare module '../signatures.js' {
  interface Held {
    URL: Url;
    URI: Uri;
    InetAddress: Host;
  }
}

const part =
  (name: string) =>
  ({ parts }: Address): string | null =>
    parts[name] ?? null;
const decodedPart =
  (name: string) =>
  ({ parts }: Address): string | null =>
    parts[name] === undefined ? null : urlDecode(parts[name].replaceAll('+', '%2B'), 'UTF-8');
const portOf = ({ parts }: Address): number => Number(parts.port || -1);
const resolved = (base: Address, other: string): string => new URL(other, base.text).href;

defineClass(
  'URL',
  'java.net.URL',
  { heldBy: Url },
  {
    'new(String)': (text) => new Url(text),
    'new(URL,String)': (base, text) => new Url(resolved(base, text)),
    'new(String,String,int,String)': (scheme, host, port, file) =>
      new Url(`${scheme}://${host}${port < 0 ? '' : `:${port}`}${file}`),
    'String getProtocol()': ({ parts }) => parts.scheme?.toLowerCase() ?? null,
    'String getHost()': ({ parts }) => parts.host ?? '',
    'int getPort()': portOf,
    'String getAuthority()': part('authority'),
    'String getUserInfo()': part('user'),
    'String getPath()': part('path'),
    'String getQuery()': part('query'),
    'String getRef()': part('fragment'),
    'String getFile()': ({ parts: { path, query } }) => `${path}${query === undefined ? '' : `?${query}`}`,
    'String toExternalForm()': String,
    'URI toURI()': ({ text }) => new Uri(text),
    'URLConnection openConnection()': ({ text }) => new UrlConnection(text),
    'InputStream openStream()': ({ text }) => new UrlConnection(text).input,
  },
);

defineClass(
  'URI',
  'java.net.URI',
  { heldBy: Uri },
  {
    'new(String)': (text) => new Uri(text),
    'static URI create(String)': (text) => new Uri(text, 'IllegalArgumentException'),
    'String getScheme()': part('scheme'),
    'String getHost()': ({ parts }) => parts.host || null,
    'int getPort()': portOf,
    'String getAuthority()': decodedPart('authority'),
    'String getUserInfo()': decodedPart('user'),
    'String getPath()': decodedPart('path'),
    'String getQuery()': decodedPart('query'),
    'String getFragment()': decodedPart('fragment'),
    'String getRawPath()': part('path'),
    'String getRawQuery()': part('query'),
    'boolean isAbsolute()': ({ parts }) => parts.scheme !== undefined,
    'URI resolve(String)': (self, text) => new Uri(resolved(self, text)),
    'URL toURL()': ({ text }) => new Url(text),
  },
);

function addressOf(name: string): string {
  if (/^[\d.]+$|:/.test(name)) return name;
  const address = running.context.run.ask('lookUpHost', name, false);
  return address === '-' ? raise('UnknownHostException', name) : address;
}

defineClass(
  'InetAddress',
  'java.net.InetAddress',
  { heldBy: Host, hasEffects: true },
  {
    'static InetAddress getLocalHost()': () => new Host(hostname(), () => addressOf(hostname())),
    'static InetAddress getByName(String)'(name) {
      const address = addressOf(name);
      return new Host(name, () => address);
    },
    'String getHostName()': (self) => self.name,
    'String getHostAddress()': (self) => self.address(),
  },
);
