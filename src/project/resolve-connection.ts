import path from 'node:path';
import type { ConnectionDefinition } from '../document/connection.js';
import { existsLocally } from '../io/local-files.js';
import { propertyOrEnvironment } from '../values/platform.js';
import { readProperties } from './environment.js';
import { decryptPassword, keepSecret } from './secrets.js';
import type { Variables } from './variables.js';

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
  const root = propertyOrEnvironment('KETTLE_JNDI_ROOT') || 'simple-jndi';
  const file = path.resolve(root, 'jdbc.properties');
  const sources = existsLocally(file) ? readProperties(file) : {};
  const url = sources[`${name}/url`];
  if (!url) throw new Error(`The JNDI source "${name}" is not in ${file}.`);
  return { url: url.trim(), user: sources[`${name}/user`] ?? '', password: sources[`${name}/password`] ?? '' };
}
