import path from 'node:path';
import type { XmlNode } from '../../document/xml.js';

/** How a test names a step or entry of one file only, where other files have one of the same name. */
export const qualifiedKey = (file: string, name: string): string => `${path.basename(file)}/${name}`;

/** The one of a test's `keys` that names a step or entry of a file. */
export function keyAmong(keys: object, file: string | undefined, name: string): string | undefined {
  const has = (key: string): boolean => (Array.isArray(keys) ? keys.includes(key) : Object.hasOwn(keys, key));
  return [...(file ? [qualifiedKey(file, name)] : []), name].find(has);
}

const COSMETIC = /^(name|description|gui|xloc|yloc|draw|nr|attributes\w*)$/;
const PASSWORD = /password|passphrase|keyfilepass/;

/** What a step or entry is set to, a line for each value, without its place in the drawing and its passwords. */
export function settingLines({ children }: XmlNode): string[] {
  const linesOf = ({ name, text, children: parts }: XmlNode, prefix = ''): string[] => {
    if (parts.length) return parts.flatMap((part) => linesOf(part, `${prefix}${name}/`));
    if (!text || PASSWORD.test(name)) return [];
    return text.split(/\r?\n/).map((line) => `${prefix}${name}=${line}`);
  };
  return children.filter(({ name }) => !COSMETIC.test(name)).flatMap((child) => linesOf(child));
}
