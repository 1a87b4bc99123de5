import { FileError, messageOf } from '../values/errors.js';
import { propertyName } from './step-properties.js';
import { leadStart, textOfContent } from './xml-content.js';
import { webEncodings, type Encodings } from './xml-encodings.js';
import { requireWellFormed } from './xml-well-formed.js';
import { tagName, type XmlDocument, type XmlNode } from './xml.js';

const MAX_NESTING = 200;

/** An element whose end tag has not been read yet. */
interface OpenElement extends XmlNode {
  text: string;
  children: XmlNode[];
  markup: { before: string; lead: string; startTag: string; content: string; endTag: string };
}

/** Parses a Kettle file, and keeps all of its text. `file` is only used in error messages. */
export function parseDocument(bytes: Uint8Array, file: string, encodings: Encodings = webEncodings): XmlDocument {
  try {
    const text = encodings.read(bytes, file);
    requireWellFormed(text, file);
    const { root, end } = parseRoot(text);
    return { ...root, source: { bytes, text, after: text.slice(end) } };
  } catch (error) {
    throw error instanceof FileError ? error : new FileError({ file }, messageOf(error));
  }
}

/** A tag, whose attributes may hold `>`, or else a comment, a CDATA section, an instruction or a declaration. */
const MARKUP =
  /<(\/?)([^\s!?/>][^\s/>]*)(?=[\s/>])[^"'>]*(?:(?:"[^"]*"|'[^']*')[^"'>]*)*>|<!--[^]*?-->|<!\[CDATA\[[^]*?\]\]>|<\?[^]*?\?>|<![^>]*>/y;

function parseRoot(source: string): { root: XmlNode; end: number } {
  const lineAt = lineCounter(source);
  const open: OpenElement[] = [];
  let previousTagEnd = 0;

  for (let start = source.indexOf('<'); start >= 0; start = source.indexOf('<', MARKUP.lastIndex)) {
    MARKUP.lastIndex = start;
    const match = MARKUP.exec(source);
    if (!match) break;
    // Comments and the like stay in the text between two tags.
    if (!match[2]) continue;
    const tag = match[0];
    const gap = source.slice(previousTagEnd, start);
    previousTagEnd = MARKUP.lastIndex;

    let node: OpenElement | undefined;
    if (match[1]) {
      node = open.pop();
      if (!node) break;
      node.markup.content = gap;
      node.markup.endTag = tag;
      if (!node.children.length) node.text = textOfContent(gap);
    } else {
      const split = leadStart(gap);
      const markup = { before: gap.slice(0, split), lead: gap.slice(split), startTag: tag, content: '', endTag: '' };
      node = {
        name: tagName(propertyName(tag, open) ?? match[2]),
        text: '',
        line: lineAt(start),
        children: [],
        markup,
      };
      open.at(-1)?.children.push(node);
      if (!tag.endsWith('/>')) open.push(node);
      if (open.length > MAX_NESTING + 1) throw new Error(`Elements are nested over ${MAX_NESTING} deep.`);
    }
    if (!open.length) return { root: node, end: previousTagEnd };
  }
  throw new Error('The XML is not well-formed: it has no complete root element.');
}

/** Gives the line of each index. The indexes must be asked in rising order. */
function lineCounter(text: string): (index: number) => number {
  const source = text.replace(/\r(?!\n)/g, '\n');
  let line = 1;
  let lineEnd = source.indexOf('\n');
  return (index) => {
    for (; lineEnd >= 0 && lineEnd < index; lineEnd = source.indexOf('\n', lineEnd + 1)) line++;
    return line;
  };
}
