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
  /** A JDBC or ordinary URL that replaces `type`, `host`, `port` and `database`; '' if there is none. */
  url: string;
  /** The type that the file gives a connection that is now pointed at another database. */
  originalType?: string;
  /** The server must refuse any write. */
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

/** A connection that is only a URL gets the defaults of a new connection in Spoon, which supports both types. */
export function supportsType({ attributes, url }: ConnectionDefinition, type: 'BOOLEAN' | 'TIMESTAMP'): boolean {
  const otherwise = url && !Object.keys(attributes).length ? 'Y' : 'N';
  return (attributes[`SUPPORTS_${type}_DATA_TYPE`] ?? otherwise).toUpperCase() === 'Y';
}

/** The connection pointed at another database. Its quoting and type settings stay; its driver options do not. */
export function repointed(name: string, url: string, original?: ConnectionDefinition): ConnectionDefinition {
  const kept = Object.entries(original?.attributes ?? {}).filter(
    ([code]) => !/^(EXTRA_OPTION_|SQL_CONNECT)/.test(code),
  );
  const blank = { host: '', port: '', database: '', user: '', password: '' };
  const attributes = Object.fromEntries(kept);
  return { name, type: 'GENERIC', access: 'Native', ...blank, attributes, url, originalType: original?.type };
}
