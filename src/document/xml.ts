import { readFileSync, statSync } from 'node:fs';
import { XMLParser, XMLValidator, type X2jOptions } from 'fast-xml-parser';
import { asBuffer } from '../values/byte-writer.js';
import { FileError, messageOf } from '../values/errors.js';
import { isPlainXml } from './plain-xml.js';
import { readText } from '../io/text-file.js';

/** An element of a Kettle file. Kettle finds tags in any case, so `name` is in lower case. */
export interface XmlNode {
  name: string;
  /** '' when the element has children. */
  text: string;
  line: number;
  children: XmlNode[];
}

/** A new element, with text or with children. */
export const element = (name: string, content: string | XmlNode[] = ''): XmlNode =>
  typeof content === 'string'
    ? { name, text: content, line: 0, children: [] }
    : { name, text: '', line: 0, children: content };

const MAX_FILE_BYTES = 128 << 20;
const MAX_NESTING = 200;
const MAX_TAGS = 2_000_000;

const MAX_KEPT_NAMES = 10_000;
const tagNames = new Map<string, string>();

/** A tag in lower case. Equal tags share one string, which makes comparing them quick. */
function tagName(written: string): string {
  let name = tagNames.get(written);
  if (name !== undefined) return name;
  // V8 keeps one copy of each property name.
  [name] = Object.keys({ [written.toLowerCase()]: true });
  if (tagNames.size < MAX_KEPT_NAMES) tagNames.set(written, name);
  return name;
}

const segmentsByPath = new Map<string, string[]>();

type Test = (found: XmlNode) => unknown;

function searchUnder(parent: XmlNode, segments: string[], depth: number, accepts: Test): XmlNode | undefined {
  if (depth === segments.length) return accepts(parent) ? parent : undefined;
  const name = segments[depth];
  for (const child of parent.children) {
    const found = child.name === name && searchUnder(child, segments, depth + 1, accepts);
    if (found) return found;
  }
  return undefined;
}

/** The first element at a path, such as `fields/field`, that `accepts` takes. */
function search(node: XmlNode, path: string, accepts: Test): XmlNode | undefined {
  let segments = segmentsByPath.get(path);
  if (!segments) segmentsByPath.set(path, (segments = path.split('/').filter(Boolean).map(tagName)));
  return searchUnder(node, segments, 0, accepts);
}

export function findAll(node: XmlNode, path: string): XmlNode[] {
  const all: XmlNode[] = [];
  search(node, path, (found) => void all.push(found));
  return all;
}

export const find = (node: XmlNode, path: string): XmlNode | undefined => search(node, path, Boolean);

/** The text of the first element at a path that has any; '' if none has. */
export const textAt = (node: XmlNode, path: string): string => search(node, path, ({ text }) => text)?.text ?? '';

export const flagAt = (node: XmlNode, path: string, fallback = false): boolean =>
  /^(y|yes|true)$/i.test(textAt(node, path).trim() || (fallback ? 'Y' : 'N'));

export function readXml(file: string): XmlNode {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) throw new FileError({ file }, 'There is no such file.');
  if (stats.size > MAX_FILE_BYTES) throw new FileError({ file }, `The file is over ${MAX_FILE_BYTES >> 20} MB.`);
  return parseXml(readFileSync(file), file);
}

export function parseXml(bytes: Uint8Array, file: string): XmlNode {
  try {
    const source = readText(file, { encoding: declaredEncoding(asBuffer(bytes)), bytes: asBuffer(bytes) }).trimEnd();
    checkWellFormed(source, file);
    return treeOf(source);
  } catch (error) {
    if (error instanceof FileError) throw error;
    const reason = messageOf(error).replace(/^Maximum nested tags.*/, `Elements are nested over ${MAX_NESTING} deep.`);
    throw new FileError({ file }, reason);
  }
}

/** The encoding that a document's first bytes declare. */
export const declaredEncoding = (start: Buffer): string =>
  /^<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)/.exec(start.toString('latin1', 0, 200))?.[1] ?? 'UTF-8';

function checkWellFormed(source: string, file: string): void {
  if (!source) throw new FileError({ file, line: 1 }, 'The file is empty.');
  const fail = (at: number, reason: string): never => {
    throw new FileError({ file, line: lineCounter(source)(at) }, reason);
  };
  const doctype = /<!DOCTYPE[^>]*\[/.exec(source.slice(0, source.search(/<[^!?]|$/)));
  if (doctype) fail(doctype.index, 'The file declares entities, which a Kettle file never does.');
  for (let count = 0, at = 0; (at = source.indexOf('<', at) + 1);)
    if (++count > MAX_TAGS) fail(at, `The file has over ${MAX_TAGS.toLocaleString('en')} tags.`);
  const verdict = isPlainXml(source) || XMLValidator.validate(source);
  if (verdict === true) return;
  if (!source.trimStart().startsWith('<')) fail(0, 'The file is not XML, so it is not a Kettle file.');
  if (/^\s*<(!DOCTYPE )?html/i.test(source)) fail(0, 'The file is a web page, so it is not a Kettle file.');
  const { line, msg } = verdict.err;
  // The library's message would quote the password.
  const isSecret = /<(\w*pass(?:word)?)>[^<&]*(&|<(?!\/\1>))/i.test(source.split('\n', line).at(-1) ?? '');
  throw new FileError(
    { file, line },
    `The XML is not well-formed: ${isSecret ? 'Write < as &lt; and & as &amp;.' : msg}`,
  );
}

// Entities are decoded here: the library's own decoding also takes HTML's, and drops some control characters.
const options: X2jOptions = {
  preserveOrder: true,
  captureMetaData: true,
  parseTagValue: false,
  trimValues: false,
  processEntities: false,
  ignoreDeclaration: true,
  ignorePiTags: true,
  cdataPropName: '#cdata',
  maxNestedTags: MAX_NESTING,
  jPath: false,
  // Leaves out the indentation between elements, which would otherwise be half of all nodes.
  tagValueProcessor: (_tag, text, _path, _hasAttributes, isLeaf) => (isLeaf || text.trim() ? undefined : ''),
};
const metadata = XMLParser.getMetaDataSymbol() as symbol;

type ParsedItem = Record<string | symbol, unknown>;

function treeOf(source: string): XmlNode {
  const [names, lineAt] = [[] as string[], lineCounter(source)];
  // The library keys each element by its tag. Under one key they all have one shape, which V8 handles far quicker.
  const updateTag = (tag: string): string => (names.push(tagName(tag)), 'element');
  let count = 0;
  function toNodes(items: ParsedItem[]): XmlNode[] {
    const nodes: XmlNode[] = [];
    for (const item of items) {
      const content = item.element as ParsedItem[] | undefined;
      if (!content) continue;
      const name = names[count++];
      const line = lineAt((item[metadata] as { startIndex: number }).startIndex);
      const children = toNodes(content);
      nodes.push({ name, text: children.length ? '' : content.map(textOf).join(''), line, children });
    }
    return nodes;
  }
  return toNodes(new XMLParser({ ...options, updateTag }).parse(source) as ParsedItem[])[0];
}

const entities: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

function textOf(item: ParsedItem): string {
  const cdata = item['#cdata'] as ParsedItem[] | undefined;
  if (cdata) return cdata.map((part) => part['#text'] as string).join('');
  const text = item['#text'] as string;
  if (!text.includes('&')) return text;
  return text.replace(/&(?:#(x[\da-f]+|\d+)|(\w+));/gi, (whole, code: string | undefined, name: string) =>
    code ? String.fromCodePoint(Number(`0${code}`)) : Object.hasOwn(entities, name) ? entities[name] : whole,
  );
}

/** Gives the line of each index, asked in rising order. */
function lineCounter(source: string): (index: number) => number {
  let line = 1;
  let lineEnd = source.indexOf('\n');
  return (index) => {
    for (; lineEnd >= 0 && lineEnd < index; lineEnd = source.indexOf('\n', lineEnd + 1)) line++;
    return line;
  };
}
