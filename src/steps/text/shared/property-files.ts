import { parseLines } from 'dot-properties';
import { readChunks, type InputFile } from '../../../files/input-file.js';
import { utf8Chunks } from '../../../files/transcode.js';
import { FileError } from '../../../model/errors.js';

/** Keys and their values, in the order of the file. The last of a repeated key wins. */
export type Properties = Map<string, string>;

async function textOf(file: InputFile, encoding: string): Promise<string> {
  const chunks: Buffer[] = [];
  for await (const chunk of utf8Chunks(readChunks(file), encoding)) chunks.push(chunk);
  return Buffer.concat(chunks).toString();
}

/** As in Java, the file is Latin-1, unless it has a byte order mark. */
export async function readPropertyFile(file: InputFile): Promise<Properties> {
  const lines = parseLines(await textOf(file, 'ISO-8859-1'));
  return new Map(lines.filter((line) => Array.isArray(line)) as [string, string][]);
}

const MAX_DEPTH = 50;

/** Replaces `${key}` and `${section/key}` by values of the same file. Other references stay as written. */
function resolved(sections: Map<string, Properties>, section: string, value: string, depth = 0): string {
  return value.replace(/(?<!\\)\$\{(?:([^}]+)\/)?([^}/]+)}/g, (whole, named: string | undefined, key: string) => {
    const found = sections.get(named ?? section)?.get(key);
    if (found === undefined || found === value) return whole;
    if (depth > MAX_DEPTH) throw new Error(`The key ${key} refers to itself.`);
    return resolved(sections, named ?? section, found, depth + 1);
  });
}

/** The sections of an INI file. As in Kettle, keys above the first one are in the section `?`. */
export async function readIniFile(file: InputFile, encoding: string): Promise<Map<string, Properties>> {
  const sections = new Map<string, Properties>();
  let current = '?';
  const sectionNamed = (name: string): Properties =>
    sections.get(name) ?? (sections.set(name, new Map()).get(name) as Properties);
  for (const [index, untrimmed] of (await textOf(file, encoding)).split(/\r\n?|\n/).entries()) {
    const line = untrimmed.trim();
    if (!line || ';#'.includes(line[0])) continue;
    const heading = /^\[(.+)]$/.exec(line)?.[1];
    const [, key, value = ''] = /^([^=:[][^=:]*)(?:[=:](.*))?$/.exec(line) ?? [];
    if (heading) sectionNamed((current = heading.trim()));
    else if (key) sectionNamed(current).set(key.trim(), value.trim());
    else throw new FileError({ file: file.path, line: index + 1 }, 'The line is neither a section nor a key.');
  }
  const resolvedIn = (name: string, pairs: Properties): Properties =>
    new Map([...pairs].map(([key, value]) => [key, resolved(sections, name, value)]));
  return new Map([...sections].map(([name, pairs]) => [name, resolvedIn(name, pairs)]));
}

const ESCAPES: Record<string, string> = { '\t': '\\t', '\n': '\\n', '\r': '\\r', '\f': '\\f' };
const unicode = (character: string): string =>
  `\\u${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;

const escaped = (text: string): string =>
  !/[\\=:#!]|^ |[^ -~]/.test(text)
    ? text
    : text.replace(/[\\=:#!]|^ /g, '\\$&').replace(/[^ -~]/g, (character) => ESCAPES[character] ?? unicode(character));

/** The bytes that Java's Properties.store writes. */
export function propertyFileBytes(properties: Properties, comments: string[]): Buffer {
  const heading = comments
    .flatMap((comment) => comment.split(/\r\n?|\n/))
    .map((line) => `#${line.replace(/[\u0100-\uffff]/g, unicode)}\n`);
  const pairs = Array.from(
    properties,
    ([key, value]) => `${escaped(key).replace(/(?<!^\\) /g, '\\ ')}=${escaped(value)}\n`,
  );
  return Buffer.from([...heading, ...pairs].join(''), 'latin1');
}
