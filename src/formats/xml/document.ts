import { ParseOption, XmlDocument, XmlLibError } from 'libxml2-wasm';
import { declaredEncoding } from '../../document/xml.js';
import { decodeText, encodingOf, requireText } from '../../io/text/text-file.js';
import { charsetNamed } from '../../values/charset.js';
import { externalEntitiesIn, refuseExternalEntity } from './external-entities.js';

/** Nothing outside a document is ever loaded. libxml2 itself stops entities that expand out of proportion. */
const SAFE =
  ParseOption.XML_PARSE_NOENT |
  ParseOption.XML_PARSE_NO_XXE |
  ParseOption.XML_PARSE_NONET |
  ParseOption.XML_PARSE_DTDATTR |
  ParseOption.XML_PARSE_HUGE |
  ParseOption.XML_PARSE_BIG_LINES |
  ParseOption.XML_PARSE_COMPACT;

export const TOO_LARGE = 'The XML is too large to hold in memory. Set a prune path to stream it.';

/** All the memory that libxml2 can use. */
const HEAP_BYTES = 2 ** 31;
/** The least memory that an element or a text takes. */
const NODE_BYTES = 64;
/** The least memory that an attribute takes, with its value. */
const ATTRIBUTE_BYTES = 112;

const BANG = 33;
const DASH = 45;
const SLASH = 47;
const LESS = 60;
const EQUALS = 61;
const GREATER = 62;
const BRACKET = 91;
const QUOTES = [34, 39];

/** The text that ends a CDATA section, a comment or a declaration, given the character after its `<!`. */
function endOfDeclaration(first: number): string {
  if (first === BRACKET) return ']]>';
  return first === DASH ? '-->' : '>';
}

/** Throws if the tree of some UTF-8 cannot fit in memory. libxml2 would find that out only by filling its memory. */
export function requireRoomForTree(bytes: Buffer, room = HEAP_BYTES): void {
  // A small document always fits: no XML has more nodes for each byte than `<a/>b`.
  if (bytes.length * (NODE_BYTES / 2) < room) return;
  let needed = bytes.length;
  for (let at = 0, isInTag = false; at < bytes.length - 2; at++) {
    const byte = bytes[at];
    if (byte === GREATER) isInTag = false;
    else if (byte === EQUALS && isInTag && QUOTES.includes(bytes[at + 1])) needed += ATTRIBUTE_BYTES;
    else if (byte === LESS && bytes[at + 1] === BANG) {
      at = bytes.indexOf(endOfDeclaration(bytes[at + 2]), at);
      if (at < 0) return;
    } else if (byte === LESS) {
      isInTag = bytes[at + 1] !== SLASH;
      if (isInTag) needed += NODE_BYTES;
      const followsText = bytes[at - 1] !== GREATER;
      if (followsText) needed += NODE_BYTES;
      if (needed > room) throw new Error(TOO_LARGE);
    }
  }
}

/** Turns an error of libxml2 into one that gives its first problem and the line. */
export function xmlError(error: unknown, linesBefore = 0): unknown {
  if (!(error instanceof XmlLibError) || !error.details.length) return error;
  const { line, message } = error.details.find(({ level }) => level > 1) ?? error.details[0];
  // With its memory used up, libxml2 cannot make a message.
  if (!message.trim()) return new Error(TOO_LARGE);
  return new Error(
    `Line ${linesBefore + line} of the XML: ${message.replace(/,? (use|try) XML_PARSE_HUGE.*|, see xmlCtxt.*/, '').trim()}`,
    { cause: error },
  );
}

export interface ParseOptions {
  /** For bytes, this overrides the encoding that the document declares. A byte order mark overrides both. */
  encoding?: string;
  /** The base of relative references. */
  url?: string;
  validatesDtd?: boolean;
  /** Keeps CDATA sections apart from the text around them. */
  keepsCdata?: boolean;
  /** Allows prefixes that are not declared, as Java's parsers do unless they are told about namespaces. */
  ignoresNamespaces?: boolean;
  /** For a part of a longer document, the number to add to its line numbers. */
  linesBefore?: number;
}

function asUtf8(source: string | Buffer, encoding = ''): Buffer {
  if (typeof source === 'string') return Buffer.from(source);
  requireText(source);
  const [name] = encodingOf(source, encoding || declaredEncoding(source));
  return charsetNamed(name).isUtf8 ? source : Buffer.from(decodeText(source, name));
}

const WARNING = 1;
const FATAL = 3;
const MAX_REPORTS = 100;
const UNKNOWN_ENTITY = /^Entity .* not defined/;

/** Whether Java's parser accepts a document about which libxml2 reports this. */
function isHarmless(level: number, message: string, validatesDtd = false, ignoresNamespaces = false): boolean {
  if (level === FATAL || UNKNOWN_ENTITY.test(message)) return false;
  if (level === WARNING || /is not a valid URI|^xml:id :|^colons are forbidden/.test(message)) return true;
  if (/namespace|QName/i.test(message)) return ignoresNamespaces;
  // The rest are rules of a DTD, which libxml2 checks in part even when it does not validate.
  return (
    !validatesDtd &&
    /^(ID .* already defined|Redefinition of element|Element .* has too many ID|Attribute .* invalid default)/.test(
      message,
    )
  );
}

/** The caller must dispose of the document. */
export function parseXml(
  source: string | Buffer,
  { encoding, url, validatesDtd, keepsCdata, ignoresNamespaces, linesBefore = 0 }: ParseOptions = {},
): XmlDocument {
  const bytes = asUtf8(source, encoding);
  requireRoomForTree(bytes);
  const option =
    SAFE |
    ParseOption.XML_PARSE_IGNORE_ENC |
    (validatesDtd ? ParseOption.XML_PARSE_DTDVALID : 0) |
    (keepsCdata ? 0 : ParseOption.XML_PARSE_NOCDATA);

  let document: XmlDocument;
  try {
    document = XmlDocument.fromBuffer(bytes, { option, url });
  } catch (error) {
    if (!(error instanceof XmlLibError)) throw error;
    const problems = error.details.filter(
      ({ level, message }) => !isHarmless(level, message, validatesDtd, ignoresNamespaces),
    );
    // libxml2 stops reporting at a limit, so it may not have reported an entity that only an external DTD declares.
    const mayHideMore = error.details.length >= MAX_REPORTS && bytes.includes('<!DOCTYPE');
    if (problems.length) error.details = problems;
    if (problems.length || mayHideMore || !error.details.length) throw xmlError(error, linesBefore);
    document = XmlDocument.fromBuffer(bytes, { option: option | ParseOption.XML_PARSE_NOERROR, url });
  }

  try {
    const doctype = document.dtd
      ? bytes.toString('utf8', 0, bytes.indexOf('>', bytes.lastIndexOf('<!ENTITY')) + 1)
      : '';
    // An entity's text may write the ampersand of a reference as a character reference.
    const used = externalEntitiesIn(doctype).find(
      (name) => bytes.includes(`&${name};`) || doctype.includes(`;${name};`),
    );
    if (used) refuseExternalEntity(used);
    const unknown = document.warnings.find(({ message }) => UNKNOWN_ENTITY.test(message));
    if (unknown) throw new Error(`Line ${linesBefore + unknown.line} of the XML: ${unknown.message.trim()}`);
    return document;
  } catch (error) {
    document.dispose();
    throw error;
  }
}

export function withXml<T>(source: string | Buffer, options: ParseOptions, use: (document: XmlDocument) => T): T {
  const document = parseXml(source, options);
  try {
    return use(document);
  } finally {
    document.dispose();
  }
}
