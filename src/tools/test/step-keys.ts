import path from 'node:path';
import type { XmlNode } from '../../document/xml.js';

/** The key for a step or entry in one file only. It is needed if other files use the same name. */
export const qualifiedKey = (file: string, name: string): string => `${path.basename(file)}/${name}`;

/** Finds the key among a test's `keys` that names a step or entry of a file. */
export function keyAmong(keys: object, file: string | undefined, name: string): string | undefined {
  const has = (key: string): boolean => (Array.isArray(keys) ? keys.includes(key) : Object.hasOwn(keys, key));
  return [...(file ? [qualifiedKey(file, name)] : []), name].find(has);
}

const COSMETIC = /^(name|description|gui|xloc|yloc|draw|nr|attributes\w*)$/;
const PASSWORD = /password|passphrase|keyfilepass/;

/**
 * Lists the settings of a step or entry, one on each line. Its position in the diagram and its passwords are left out.
 */
export function settingLines({ children }: XmlNode): string[] {
  const linesOf = ({ name, text, children: parts }: XmlNode, prefix = ''): string[] => {
    if (parts.length) return parts.flatMap((part) => linesOf(part, `${prefix}${name}/`));
    if (!text || PASSWORD.test(name)) return [];
    return text.split(/\r?\n/).map((line) => `${prefix}${name}=${line}`);
  };
  return children.filter(({ name }) => !COSMETIC.test(name)).flatMap((child) => linesOf(child));
}
