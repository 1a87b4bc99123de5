import { newStartTag } from './step-properties.js';
import { hasLineBreak, leadStart, textOfContent } from './xml-content.js';
import { webEncodings, type Encoding, type Encodings } from './xml-encodings.js';
import { TextEscaper } from './xml-escape.js';
import type { XmlDocument, XmlNode } from './xml.js';

/** The bytes of a document. They differ from those that it was parsed from only where it has been edited. */
export function saveDocument(document: XmlDocument, encodings: Encodings = webEncodings): Uint8Array {
  const { source } = document;
  const encoding = encodings.of(source.bytes);
  const text = new Printer(document, encoding).print();
  if (text === source.text) return source.bytes;

  const mark = encoding.encode('\uFEFF');
  const markLength = areEqual(mark, source.bytes.subarray(0, mark.length)) ? mark.length : 0;
  const oldBody = source.bytes.subarray(markLength);
  const isReversible = areEqual(encoding.encode(source.text), oldBody);
  const body = isReversible ? [encoding.encode(text)] : encodeChangedLines(text, oldBody, encoding);
  return concatenate([source.bytes.subarray(0, markLength), ...body]);
}

/** Turns a tree into text, and lays new elements out as the document lays out its own. */
class Printer {
  readonly #lineEnd: string;
  readonly #indentStep: string;
  /** `/>` or ` />`; '' if the document writes an empty element with two tags. */
  readonly #emptyTagEnd: string;
  /** The elements around the one that is being printed. */
  readonly #ancestors: XmlNode[] = [];
  #escaper: TextEscaper | undefined;

  constructor(
    private readonly document: XmlDocument,
    private readonly encoding: Encoding,
  ) {
    const { text } = document.source;
    this.#lineEnd = /\r\n?|\n/.exec(document.markup.content + text)?.[0] ?? '\n';
    this.#indentStep = /[\r\n]([ \t]+)</.exec(text)?.[1] ?? '';
    this.#emptyTagEnd = / ?\/>/.exec(text)?.[0] ?? (/<(\w+)><\/\1>/.test(text) ? '' : '/>');
  }

  print(): string {
    const { markup, source } = this.document;
    const isOneLine = !hasLineBreak(source.text.slice(markup.before.length).trim());
    const root = this.#element(this.document, isOneLine ? '' : this.#lineEnd);
    return markup.before + (markup.lead ?? '') + root + source.after;
  }

  /** `lead` is the line break and indentation before the element, if it starts a line. */
  #element(node: XmlNode, lead: string): string {
    const { endTag, content: oldContent } = node.markup;
    const startTag = node.line ? node.markup.startTag : newStartTag(node, this.#ancestors);
    this.#ancestors.push(node);
    const content = node.children.length ? this.#children(node, lead) : this.#text(node);
    this.#ancestors.pop();
    if (endTag && (content || !oldContent)) return startTag + content + endTag;
    if (!endTag && !content && node.line) return startTag;

    // The element is new, or has been filled or emptied.
    const opening = startTag.replace(/\s*\/?>$/, '');
    if (!content && this.#emptyTagEnd) return opening + this.#emptyTagEnd;
    return `${opening}>${content}</${opening.slice(1).split(/\s/)[0]}>`;
  }

  #children({ children, markup }: XmlNode, parentLead: string): string {
    const firstOldLead = children.find((child) => child.markup.lead !== undefined)?.markup.lead;
    const startsLine = hasLineBreak(parentLead);
    let lead = firstOldLead ?? (startsLine ? parentLead + this.#indentStep : '');
    let text = '';
    for (const child of children) {
      lead = child.markup.lead ?? lead;
      text += child.markup.before + lead + this.#element(child, lead);
    }
    const needsLineForEndTag = firstOldLead === undefined && startsLine && !endsWithLead(markup.content);
    return text + markup.content + (needsLineForEndTag ? parentLead : '');
  }

  #text(node: XmlNode): string {
    if (textOfContent(node.markup.content) === node.text) return node.markup.content;
    this.#escaper ??= new TextEscaper(this.document, this.#lineEnd, (character) => this.#canEncode(character));
    return this.#escaper.contentOf(node);
  }

  #canEncode(character: string): boolean {
    return this.encoding.decode(this.encoding.encode(character)) === character;
  }
}

const endsWithLead = (gap: string): boolean => hasLineBreak(gap.slice(leadStart(gap)));

/**
 * For a file whose text does not give its bytes back: it has invalid bytes, or its encoding has two codes for one
 * character. Each line that is still there keeps its old bytes.
 */
function encodeChangedLines(text: string, oldBytes: Uint8Array, encoding: Encoding): Uint8Array[] {
  const oldLines = new Map<string, Uint8Array[]>();
  for (const bytes of linesOf(oldBytes, encoding.encode('\n'))) {
    const line = encoding.decode(bytes);
    const same = oldLines.get(line);
    if (same) same.push(bytes);
    else oldLines.set(line, [bytes]);
  }
  return text.split(/(?<=\n)/).map((line) => oldLines.get(line)?.shift() ?? encoding.encode(line));
}

function* linesOf(bytes: Uint8Array, lineFeed: Uint8Array): Generator<Uint8Array> {
  let start = 0;
  for (let end = lineFeed.length; end < bytes.length; end += lineFeed.length) {
    if (!lineFeed.every((byte, i) => byte === bytes[end - lineFeed.length + i])) continue;
    yield bytes.subarray(start, end);
    start = end;
  }
  yield bytes.subarray(start);
}

const areEqual = (a: Uint8Array, b: Uint8Array): boolean =>
  a.length === b.length && a.every((byte, i) => byte === b[i]);

function concatenate(parts: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}
