import path from 'node:path';
import type { XmlNode } from '../document/xml.js';
import { sameName } from '../values/names.js';

const SCRIPT_USE = /\b(?:fireToDB|findDatabase)\s*\(\s*["']([^"']+)["']/g;

function namedUnder({ name, text, children }: XmlNode): string[] {
  if (children.length)
    return children.flatMap((child) =>
      name === 'connection' && child.name === 'name' ? child.text : namedUnder(child),
    );
  if (/^(\w+_|log)?connection$/.test(name)) return text ? [text] : [];
  return [...text.matchAll(SCRIPT_USE)].map(([, used]) => used);
}

/** The connections that a file defines, or that its steps, entries, log tables and scripts name. */
export const connectionsNamedIn = ({ xml }: { xml: XmlNode }): string[] => namedUnder(xml);

/** Kettle finds a connection by its name in any case. */
export const hasName = (names: Iterable<string>, name: string): boolean =>
  [...names].some((each) => sameName(each, name));

/** URLs by connection name, where each layer overrides those before it. */
export function mergeConnections(...layers: (Record<string, string> | undefined)[]): Record<string, string> {
  const merged = new Map<string, [string, string]>();
  for (const layer of layers) {
    requireOneUrlEach(Object.entries(layer ?? {}));
    for (const [name, url] of Object.entries(layer ?? {})) merged.set(name.toLowerCase(), [name, url]);
  }
  return Object.fromEntries(merged.values());
}

export function requireOneUrlEach(pairs: readonly [string, string][]): void {
  for (const [name, url] of pairs) {
    if (pairs.some(([other, otherUrl]) => hasName([other], name) && otherUrl !== url))
      throw new Error(`The connection "${name}" is given two different URLs.`);
  }
}

/** The path in the URL of an SQLite file. */
export const SQLITE_FILE = /(?<=^(?:jdbc:)?sqlite:)(?!:memory:|file:|\$\{|%%)[^?]+/i;

/** URLs whose SQLite files are found from `folder`, whatever the working folder is. */
export function locatedUrls(urls: Record<string, string> | undefined, folder: string): Record<string, string> {
  const located = (url: string): string =>
    url.replace(SQLITE_FILE, (file) => path.resolve(folder, file.replace(/^\/\//, '')));
  return Object.fromEntries(Object.entries(urls ?? {}).map(([name, url]) => [name, located(url)]));
}
