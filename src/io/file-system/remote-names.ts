// The URLs of files on servers. A path is such a URL in which only the percent sign is escaped after the server's name.
import { posix } from 'node:path';

const S3_PACKAGES = ['@aws-sdk/client-s3'];

/** The schemes of files on servers, each with the optional packages that it needs. */
export const remoteSchemes = {
  s3: S3_PACKAGES,
  s3a: S3_PACKAGES,
  s3n: S3_PACKAGES,
  pvfs: S3_PACKAGES,
  sftp: [],
  ftp: [],
  ftps: [],
  http: [],
  https: [],
};

export type RemoteScheme = keyof typeof remoteSchemes;

/** A password may hold an @. It may hold a slash too, as Amazon's keys do, unless it could then be taken for a port. */
const URL_PARTS = /^(\w+):\/+(?:([^/?]*|[^/:@[]*:(?!\d*[/?])[^@]*|[^/:@]*:[^@]*(?=@s3[an]?\/))@)?([^/?]*)(.*)$/s;

export function remoteSchemeOf(name: string): RemoteScheme | undefined {
  const scheme = /^(\w+):\//.exec(name)?.[1].toLowerCase();
  return scheme && Object.hasOwn(remoteSchemes, scheme) ? (scheme as RemoteScheme) : undefined;
}

export const isRemote = (name: string): boolean => remoteSchemeOf(name) !== undefined;

/** Unlike `decodeURIComponent`, it leaves a percent sign that starts no escape. */
export const unescaped = (text: string): string =>
  text.replace(/(%[\da-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll('%', ''), 'hex').toString());

export const escaped = (text: string): string => text.replaceAll('%', '%25');

export interface RemoteUrl {
  scheme: string;
  /** The user and password as they are written, or ''. */
  login: string;
  /** The host and port, or the name of a bucket or connection. */
  server: string;
  /** All that follows the server, as it is written. */
  rest: string;
}

export function splitUrl(url: string): RemoteUrl {
  const [, scheme = '', login = '', server = '', rest = ''] = URL_PARTS.exec(url) ?? [];
  return { scheme: scheme.toLowerCase(), login, server, rest };
}

/** The start of a path. The login's special characters are escaped, so that its password is always found and masked. */
export const originOf = ({ scheme, login, server }: RemoteUrl): string =>
  `${scheme}://${login && `${login.replace(/[@/?!\s"]/g, (sign) => encodeURIComponent(sign).replace('!', '%21'))}@`}${server}`;

/** The path for the name of a remote file. What follows a web server's name is that server's business, and is kept. */
export function remotePath(name: string): string {
  const url = splitUrl(name);
  if (!url.server) throw new Error(`The name "${name}" has no server or bucket.`);
  if (url.scheme.startsWith('http')) return originOf(url) + (url.rest || '/');
  return originOf(url) + escaped(posix.resolve('/', `./${unescaped(url.rest)}`));
}
