import { existsSync } from 'node:fs';
import path from 'node:path';
import { platform } from '../values/platform.js';
import { readProperties } from '../project/environment.js';
import { decryptPassword, keepSecret } from '../project/secrets.js';
import type { Variables } from '../project/variables.js';
import { findAll, textAt, type XmlNode } from './xml.js';

/** A database connection as a Kettle file describes it. */
export interface ConnectionDefinition {
  name: string;
  /** Such as POSTGRESQL, MYSQL or GENERIC. */
  type: string;
  /** Native, JNDI, ODBC, OCI or Plugin. */
  access: string;
  host: string;
  port: string;
  database: string;
  user: string;
  password: string;
  /** By code, such as `EXTRA_OPTION_MYSQL.useSSL` or `QUOTE_ALL_FIELDS`. */
  attributes: Record<string, string>;
  /** A JDBC or ordinary URL that stands in place of `type`, `host`, `port` and `database`; '' if there is none. */
  url: string;
  /** The server is to refuse any write. */
  isReadOnly?: boolean;
}

export function connectionOf(node: XmlNode): ConnectionDefinition {
  const pairs = findAll(node, 'attributes/attribute').map((each) => [textAt(each, 'code'), textAt(each, 'attribute')]);
  const attributes = Object.fromEntries(pairs.filter(([, value]) => value)) as Record<string, string>;
  const type = textAt(node, 'type').toUpperCase();
  return {
    name: textAt(node, 'name'),
    type,
    access: textAt(node, 'access'),
    host: textAt(node, 'server'),
    port: attributes.PORT_NUMBER ?? textAt(node, 'port'),
    database: textAt(node, 'database'),
    user: textAt(node, 'username'),
    password: textAt(node, 'password'),
    attributes,
    url: type === 'GENERIC' ? (attributes.CUSTOM_URL ?? '') : '',
  };
}

/** The connection pointed at another database. Its quoting and type settings stay; its driver options do not. */
export function repointed(name: string, url: string, original?: ConnectionDefinition): ConnectionDefinition {
  const kept = Object.entries(original?.attributes ?? {}).filter(
    ([code]) => !/^(EXTRA_OPTION_|SQL_CONNECT)/.test(code),
  );
  const blank = { host: '', port: '', database: '', user: '', password: '' };
  return { name, type: 'GENERIC', access: 'Native', ...blank, attributes: Object.fromEntries(kept), url };
}

/** The connection ready to open: variables replaced, the password decrypted, and a JNDI name looked up. */
export function resolveConnection(stored: ConnectionDefinition, variables: Variables): ConnectionDefinition {
  const expand = (text: string): string => variables.expand(text);
  const attributes = Object.entries(stored.attributes).map(([code, value]) => [code, expand(value)] as const);
  const resolved = {
    ...stored,
    host: expand(stored.host).trim(),
    port: expand(stored.port).trim(),
    database: expand(stored.database),
    user: expand(stored.user),
    password: expand(decryptPassword(stored.password)),
    url: expand(stored.url).trim(),
    attributes: Object.fromEntries(attributes),
  };
  if (stored.access.toUpperCase() === 'JNDI') Object.assign(resolved, lookUpJndi(resolved.database));
  return { ...resolved, password: keepSecret(decryptPassword(resolved.password)) };
}

function lookUpJndi(name: string): Pick<ConnectionDefinition, 'url' | 'user' | 'password'> {
  const root = platform.property('KETTLE_JNDI_ROOT') || process.env.KETTLE_JNDI_ROOT || 'simple-jndi';
  const file = path.resolve(root, 'jdbc.properties');
  const sources = existsSync(file) ? readProperties(file) : {};
  const url = sources[`${name}/url`];
  if (!url) throw new Error(`The JNDI source "${name}" is not in ${file}.`);
  return { url: url.trim(), user: sources[`${name}/user`] ?? '', password: sources[`${name}/password`] ?? '' };
}
