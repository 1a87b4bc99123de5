import { parseLines } from 'dot-properties';
import type { Step } from '../../../sdk/index.js';
import type { Storage } from '../../../io/spill/budget.js';
import { keyOf } from '../../../io/spill/records.js';
import { RowList } from '../../../io/spill/row-list.js';
import { RowMap } from '../../../io/spill/row-map.js';
import { RowSorter } from '../../../io/spill/row-sorter.js';
import { readWhole, type InputFile } from '../../../io/input-file.js';
import { FileError } from '../../../values/errors.js';
import { CONFLICT, readMarkedText } from '../../../io/text-file.js';
import { ExpansionLimit } from '../../../project/variables.js';
import { field } from '../../../values/field.js';
import { stringHash } from '../../../values/hash.js';
import { Layout } from '../../../values/layout.js';
import { fileText } from '../file-text.js';
import { reading } from './delimited-input.js';
import { HashOrder } from './hash-order.js';

export type Pair = [key: string, value: string];

/** Any number of keys and their values, in the order of Java's Properties. */
export class Properties implements Iterable<Pair> {
  readonly #firstPairs: RowList;
  readonly #keys: RowMap;
  readonly #laterValues: RowMap;
  readonly #sorter: RowSorter;
  #order = new HashOrder();
  #hasLater = false;

  constructor(storage: Storage) {
    const key = keyOf(Layout.empty.add(field('key', 'String')).columns);
    this.#sorter = new RowSorter(storage, Layout.empty.add(field('place', 'Integer')).columns);
    this.#firstPairs = new RowList(storage);
    [this.#keys, this.#laterValues] = [new RowMap(storage, key), new RowMap(storage, key)];
  }

  /** Adds a pair if its key is new, and tells whether it was. */
  add(pair: Pair): boolean {
    if (!this.#keys.add(pair)) return false;
    this.#firstPairs.add(pair);
    this.#order.add(stringHash(pair[0]));
    return true;
  }

  set(pair: Pair): void {
    if (this.add(pair)) return;
    this.#laterValues.set(pair, pair);
    this.#hasLater = true;
  }

  clear(): void {
    for (const held of [this.#firstPairs, this.#keys, this.#laterValues]) held.clear();
    this.#order = new HashOrder();
    this.#hasLater = false;
  }

  *[Symbol.iterator](): Generator<Pair> {
    const places = this.#order.places();
    let number = 0;
    for (const pair of this.#firstPairs)
      this.#sorter.add([places[number++], ...((this.#hasLater ? this.#laterValues.get(pair) : pair) ?? pair)]);
    for (const [, key, value] of this.#sorter.drain()) yield [key, value] as Pair;
  }
}

const [LF, CR, BACKSLASH] = [10, 13, 92];

/** The length up to the last line end that no backslash carries over. */
function wholeEntries(bytes: Buffer): number {
  for (let at = bytes.length - 2; at > 0; at--) {
    const endsLine = bytes[at] === LF || bytes[at] === CR;
    if (endsLine && bytes[at - 1] !== BACKSLASH && bytes[at - 1] !== CR) return at + 1;
  }
  return 0;
}

/**
 * Adds a file's keys, with line marks at invalid bytes; the last of a repeated one wins. As in Java, the file is Latin-1,
 * unless it has a byte order mark. Gives its encoding.
 */
export async function readPropertyFile(file: InputFile, properties: Properties, step: Step): Promise<string> {
  const source = fileText(step, file, 'ISO-8859-1');
  await reading(source, async () => {
    for await (const piece of source.chunks(wholeEntries)) {
      const text = source.lineMarkedTextOf(piece) ?? piece.toString();
      for (const line of parseLines(text.replace(/\r\n?/g, '\n'))) {
        if (!Array.isArray(line)) continue;
        if (line[0] === '<<<<<<<') throw new Error(CONFLICT);
        properties.set(line as Pair);
      }
    }
  });
  return source.encoding;
}

type Section = Map<string, string>;

/** Replaces `${key}` and `${section/key}` by values of the same file. Other references stay as written. */
function resolved(
  sections: Map<string, Section>,
  section: string,
  value: string,
  limit: ExpansionLimit,
  depth = 0,
): string {
  return value.replace(/(?<!\\)\$\{(?:([^}]+)\/)?([^}/]+)}/g, (whole, named: string | undefined, key: string) => {
    const found = sections.get(named ?? section)?.get(key);
    if (found === undefined || found === value) return whole;
    limit.check(`The key ${key}`, found, depth);
    return resolved(sections, named ?? section, found, limit, depth + 1);
  });
}

/** The sections of an INI file, with line marks at invalid bytes. As in Kettle, keys above the first one are in `?`. */
export async function readIniFile(
  file: InputFile,
  declared: string,
): Promise<{ sections: Map<string, Section>; encoding: string }> {
  const { text, encoding } = readMarkedText(file.path, { encoding: declared, bytes: await readWhole(file) });
  const sections = new Map<string, Section>();
  let current = '?';
  const sectionNamed = (name: string): Section =>
    sections.get(name) ?? (sections.set(name, new Map()).get(name) as Section);
  for (const [index, untrimmed] of text.split('\n').entries()) {
    const line = untrimmed.trim();
    if (!line || ';#'.includes(line[0])) continue;
    const heading = /^\[(.+)]$/.exec(line)?.[1];
    const [, key, value = ''] = /^([^=:[][^=:]*)(?:[=:](.*))?$/.exec(line) ?? [];
    if (heading) sectionNamed((current = heading.trim()));
    else if (key) sectionNamed(current).set(key.trim(), value.trim());
    else throw new FileError({ file: file.path, line: index + 1 }, 'The line is neither a section nor a key.');
  }
  const resolvedIn = (name: string, pairs: Section): Section =>
    new Map([...pairs].map(([key, value]) => [key, resolved(sections, name, value, new ExpansionLimit())]));
  return { sections: new Map([...sections].map(([name, pairs]) => [name, resolvedIn(name, pairs)])), encoding };
}

const ESCAPES: Record<string, string> = { '\t': '\\t', '\n': '\\n', '\r': '\\r', '\f': '\\f' };
const unicode = (character: string): string =>
  `\\u${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;

const escaped = (text: string): string =>
  !/[\\=:#!]|^ |[^ -~]/.test(text)
    ? text
    : text.replace(/[\\=:#!]|^ /g, '\\$&').replace(/[^ -~]/g, (character) => ESCAPES[character] ?? unicode(character));

const PART_LENGTH = 1 << 16;

/** The bytes that Java's Properties.store writes. */
export function* propertyFileBytes(properties: Properties, comments: string[]): Generator<Buffer> {
  let text = comments
    .flatMap((comment) => comment.split(/\r\n?|\n/))
    .map((line) => `#${line.replace(/[\u0100-\uffff]/g, unicode)}\n`)
    .join('');
  for (const [key, value] of properties) {
    text += `${escaped(key).replace(/(?<!^\\) /g, '\\ ')}=${escaped(value)}\n`;
    if (text.length < PART_LENGTH) continue;
    yield Buffer.from(text, 'latin1');
    text = '';
  }
  yield Buffer.from(text, 'latin1');
}
