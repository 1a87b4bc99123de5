import { ParseOption, XmlDocument, XmlLibError } from 'libxml2-wasm';
import { decodeText, encodingOf, requireText } from '../../io/text-file.js';
import { declaredEncoding } from '../../document/xml.js';
import { charsetNamed } from '../../values/charset.js';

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

/** libxml2's memory, and the least that it takes for an element or a text, and for an attribute with its value. */
const [HEAP_BYTES, NODE_BYTES, ATTRIBUTE_BYTES] = [2 ** 31, 64, 112];
const [BANG, DASH, SLASH, LESS, EQUALS, GREATER, BRACKET] = [33, 45, 47, 60, 61, 62, 91];
const QUOTES = [34, 39];

/** Refuses UTF-8 whose tree cannot fit, which libxml2 would find only by filling its memory. */
export function requireRoomForTree(bytes: Buffer, room = HEAP_BYTES): void {
  // Nothing is denser than `<a/>b`.
  if (bytes.length * (NODE_BYTES / 2) < room) return;
  let needed = bytes.length;
  for (let at = 0, isInTag = false; at < bytes.length - 2; at++) {
    const byte = bytes[at];
    if (byte === GREATER) isInTag = false;
    else if (byte === EQUALS && isInTag && QUOTES.includes(bytes[at + 1])) needed += ATTRIBUTE_BYTES;
    else if (byte === LESS && bytes[at + 1] === BANG) {
      at = bytes.indexOf(bytes[at + 2] === BRACKET ? ']]>' : bytes[at + 2] === DASH ? '-->' : '>', at);
      if (at < 0) return;
    } else if (byte === LESS) {
      isInTag = bytes[at + 1] !== SLASH;
      needed += NODE_BYTES * (Number(isInTag) + Number(bytes[at - 1] !== GREATER));
      if (needed > room) throw new Error(TOO_LARGE);
    }
  }
}

/** What libxml2 found first, with its line. */
export function xmlFault(error: unknown, linesBefore = 0): unknown {
  if (!(error instanceof XmlLibError) || !error.details.length) return error;
  const { line, message } = error.details.find(({ level }) => level > 1) ?? error.details[0];
  // With its memory used up, libxml2 cannot make a message.
  if (!message.trim()) return new Error(TOO_LARGE);
  return new Error(
    `Line ${linesBefore + line} of the XML: ${message.replace(/,? (use|try) XML_PARSE_HUGE.*|, see xmlCtxt.*/, '').trim()}`,
    { cause: error },
  );
}

export const externalEntitiesIn = (doctype: string): string[] =>
  [...doctype.matchAll(/<!ENTITY\s+([^\s%]+)\s+(?:SYSTEM|PUBLIC)\s(?![^>]*NDATA)/g)].map(([, name]) => name);

/** An entity whose text is elsewhere would read as nothing, which is worse than an error. */
export function refuseExternalEntity(name: string): never {
  throw new Error(`The XML uses the external entity "${name}". External entities are not read.`);
}

export interface ParseOptions {
  /** For bytes, in place of the declared one. A byte order mark outranks both. */
  encoding?: string;
  /** What relative references start from. */
  url?: string;
  validatesDtd?: boolean;
  /** Keeps CDATA sections apart from the text around them. */
  keepsCdata?: boolean;
  /** Allows prefixes that are not declared, as Java's parsers do unless they are told about namespaces. */
  ignoresNamespaces?: boolean;
  /** For a part of a longer document, what to add to its line numbers. */
  linesBefore?: number;
}

function asUtf8(source: string | Buffer, encoding = ''): Buffer {
  if (typeof source === 'string') return Buffer.from(source);
  requireText(source);
  const [name] = encodingOf(source, encoding || declaredEncoding(source));
  return charsetNamed(name).isUtf8 ? source : Buffer.from(decodeText(source, name));
}

const [WARNING, FATAL, MAX_REPORTS] = [1, 3, 100];
const UNKNOWN_ENTITY = /^Entity .* not defined/;

/** Whether Java's parser accepts what libxml2 complains of. */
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

/** The caller disposes of the document. */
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
    const faults = error.details.filter(
      ({ level, message }) => !isHarmless(level, message, validatesDtd, ignoresNamespaces),
    );
    // Past its limit, libxml2 would not tell of an entity that an external DTD should have declared.
    const mayHideMore = error.details.length >= MAX_REPORTS && bytes.includes('<!DOCTYPE');
    if (faults.length) error.details = faults;
    if (faults.length || mayHideMore || !error.details.length) throw xmlFault(error, linesBefore);
    document = XmlDocument.fromBuffer(bytes, { option: option | ParseOption.XML_PARSE_NOERROR, url });
  }
  try {
    const doctype = document.dtd
      ? bytes.toString('utf8', 0, bytes.indexOf('>', bytes.lastIndexOf('<!ENTITY')) + 1)
      : '';
    // An entity's text may spell the ampersand of a reference as a character's code.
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
