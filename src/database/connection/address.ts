import type { ConnectionDefinition } from '../../document/connection.js';
import { UnsupportedError } from '../../values/errors.js';
import { keepSecret } from '../../project/secrets.js';
import { vendorLocation } from './vendor-address.js';

/** A driver's options. Their names are matched in any letter case. */
export class Options {
  readonly #values = new Map<string, string>();

  constructor(pairs: Iterable<readonly [string, string]>) {
    for (const [name, value] of pairs) this.#values.set(name.toLowerCase(), value.trim());
  }

  /** Gives '' for an option that is not set. */
  get(name: string): string {
    return this.#values.get(name.toLowerCase()) ?? '';
  }

  isOn(name: string, otherwise = false): boolean {
    return this.get(name) ? /^(true|yes|1)$/i.test(this.get(name)) : otherwise;
  }

  number(name: string, otherwise: number): number {
    const value = Number(this.get(name) || otherwise);
    if (Number.isNaN(value)) throw new Error(`The connection option "${name}" must be a number.`);
    return value;
  }

  /** Refuses each of these options unless it is unset or its pattern matches. */
  allowOnly(allowed: Record<string, RegExp>): void {
    for (const [name, pattern] of Object.entries(allowed)) {
      if (this.get(name) && !pattern.test(this.get(name)))
        throw new UnsupportedError(`The connection option "${name}=${this.get(name)}"`);
    }
  }
}

/** Where a database is and how to log in, from the connection's fields or from its URL. */
export interface Address {
  /** A URL's scheme or Kettle's database type, in lower case. */
  kind: string;
  host: string;
  /** With 0, the database's default port is used. */
  port: number;
  database: string;
  user: string;
  password: string;
  options: Options;
}

/** The options that Spoon's dialog has for the connection's type. */
export function extraOptionsOf({ type, attributes }: ConnectionDefinition): (readonly [string, string])[] {
  const prefix = `EXTRA_OPTION_${type}.`;
  return Object.entries(attributes).flatMap(([code, value]) =>
    code.toUpperCase().startsWith(prefix) ? [[code.slice(prefix.length), value] as const] : [],
  );
}

export function addressOf(connection: ConnectionDefinition): Address {
  const { type, host, port, user, password, url } = connection;
  // Kettle pastes the connection's fields into a URL, so users put options after the name of the database.
  const vendor = vendorLocation(connection);
  const [locationText, query = ''] = (vendor ? '' : url || connection.database).split(/\?(.*)/s);
  const pairs = query.split('&').map((pair) => pair.split(/=(.*)/s).map(decoded));
  const options = new Options([
    ...pairs.map(([name, value = '']) => [name, value] as const),
    ...(/^jdbc:\w+:https:/i.test(url) ? [['ssl', 'true'] as const] : []),
    ...(vendor?.pairs ?? []),
    ...extraOptionsOf(connection),
  ]);
  const parts: Location =
    vendor?.parts ?? (url ? parseUrl(locationText) : { kind: type.toLowerCase(), host, port, database: locationText });
  if (!/^(-1|\d*)$/.test(parts.port) && !parts.port.includes('${') && !parts.port.includes('%%'))
    throw new Error(`The port "${parts.port}" is not a number.`);
  return {
    ...parts,
    host: parts.host || 'localhost',
    port: Math.max(0, Number(parts.port) || 0),
    user: parts.user || options.get('user') || user,
    password: keepSecret(parts.password || options.get('password') || password),
    options,
  };
}

type Location = Record<'kind' | 'host' | 'port' | 'database', string> & { user?: string; password?: string };

/** Rewrites the forms of URL that only Firebird's and ClickHouse's JDBC drivers have. */
const plainUrl = (url: string): string =>
  url
    .replace(/^(jdbc:firebird(?:sql)?:)(?!\/\/)(?:java:)?([^/:]+)(?:\/(\d+))?:(?!\/\/)/i, '$1//$2:$3/')
    .replace(/^(jdbc:(?:clickhouse|ch):)https?:/i, '$1');

function parseUrl(url: string): Location {
  const [, scheme = '', rest = ''] = /^(?:jdbc:)?([\w-]+):(.*)$/is.exec(plainUrl(url)) ?? [];
  const kind = scheme.toLowerCase();
  const server = /^\/\/(?:([^:@]*)(?::(.*))?@)?(\[.*\]|[^:/,]*)(?::([^/,]*))?(?:\/(.*))?$/s.exec(rest);
  if (kind === 'sqlite' || kind === 'duckdb') return { kind, host: '', port: '', database: rest.replace(/^\/\//, '') };
  if (
    !server &&
    /\/\/|^$/.test(rest) &&
    /^(postgres|mysql|mariadb|redshift|opengauss|kingbase|oceanbase|clickhouse|ch$)/.test(kind)
  )
    throw new UnsupportedError('A connection URL with several hosts or a failover mode');
  if (!server) return { kind, host: '', port: '', database: rest };
  const [user, password, host, port, database] = server.slice(1).map((part = '') => decoded(part));
  return { kind, user, password, host: host.replace(/^\[|\]$/g, ''), port, database };
}

/** Decodes a URL's escapes. A percent sign that starts none stays as it is. */
const decoded = (text: string): string =>
  text.replace(/(%[\da-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll('%', ''), 'hex').toString());
