/** The source text of an element. The parts of all elements, in order, add up to the file's text. */
export interface Markup {
  /** What stands between the previous tag and `lead`: comments, blank lines and stray text. */
  readonly before: string;
  /** The line break and the indentation before the element. A new element has none until it is saved. */
  readonly lead: string | undefined;
  readonly startTag: string;
  /** What stands between the last child (or the start tag) and the end tag. */
  readonly content: string;
  /** '' for an element that is written as `<name/>`. */
  readonly endTag: string;
}

/** An element of a Kettle file. Change it only with the functions of xml-edit.ts, which keep its markup in step. */
export interface XmlNode {
  /** In lower case, because Kettle finds tags in any case. */
  readonly name: string;
  /** '' when the element has children. */
  readonly text: string;
  /** Its line in the file as it was loaded, or 0 for a new element. */
  readonly line: number;
  readonly children: readonly XmlNode[];
  readonly markup: Markup;
}

/** A root element, with the file that it was parsed from. */
export interface XmlDocument extends XmlNode {
  readonly source: {
    readonly bytes: Uint8Array;
    readonly text: string;
    /** What follows the root element. */
    readonly after: string;
  };
}

const MAX_CACHED_NAMES = 10_000;
const tagNames = new Map<string, string>();

/** A tag in lower case. Equal tags share one string, which makes comparing them quick. */
export function tagName(written: string): string {
  let name = tagNames.get(written);
  if (name !== undefined) return name;
  // V8 keeps one copy of each property name.
  [name] = Object.keys({ [written.toLowerCase()]: true });
  if (tagNames.size < MAX_CACHED_NAMES) tagNames.set(written, name);
  return name;
}

/** Makes a new element, with text or with children. It is laid out like its neighbours when it is saved. */
export function element(tag: string, content: string | readonly XmlNode[] = ''): XmlNode {
  const isText = typeof content === 'string';
  return {
    name: tagName(tag),
    text: isText ? content : '',
    line: 0,
    children: isText ? [] : [...content],
    markup: { before: '', lead: undefined, startTag: `<${tag}/>`, content: '', endTag: '' },
  };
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
  if (!segments) {
    segments = path.split('/').filter(Boolean).map(tagName);
    segmentsByPath.set(path, segments);
  }
  return searchUnder(node, segments, 0, accepts);
}

export function findAll(node: XmlNode, path: string): XmlNode[] {
  const all: XmlNode[] = [];
  search(node, path, (found) => {
    all.push(found);
  });
  return all;
}

export const find = (node: XmlNode, path: string): XmlNode | undefined => search(node, path, Boolean);

/** The text of the first element at a path that has any; '' if none has. */
export const textAt = (node: XmlNode, path: string): string => search(node, path, ({ text }) => text)?.text ?? '';

export const flagAt = (node: XmlNode, path: string, fallback = false): boolean =>
  /^(y|yes|true)$/i.test(textAt(node, path).trim() || (fallback ? 'Y' : 'N'));

export const joinPaths = (...paths: string[]): string => paths.filter(Boolean).join('/');

/** The encoding that a document's first bytes declare. */
export const declaredEncoding = (start: Uint8Array): string =>
  /^<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)/.exec(String.fromCharCode(...start.subarray(0, 200)))?.[1] ?? 'UTF-8';
