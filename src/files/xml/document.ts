import { ParseOption, XmlDocument, XmlLibError } from 'libxml2-wasm';
import { charsetNamed } from '../../values/charset.js';

/** Nothing outside a document is ever loaded. libxml2 itself stops entities that expand out of proportion. */
const SAFE =
  ParseOption.XML_PARSE_NOENT |
  ParseOption.XML_PARSE_NO_XXE |
  ParseOption.XML_PARSE_NONET |
  ParseOption.XML_PARSE_DTDATTR |
  ParseOption.XML_PARSE_NOCDATA |
  ParseOption.XML_PARSE_BIG_LINES |
  ParseOption.XML_PARSE_COMPACT;

/** The encoding that a document's first bytes declare. */
export const declaredEncoding = (bytes: Buffer): string =>
  /^<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)/.exec(bytes.toString('latin1', 0, 200))?.[1] ?? 'UTF-8';

/** What libxml2 found first, with its line. */
export function xmlFault(error: unknown): unknown {
  if (!(error instanceof XmlLibError) || !error.details.length) return error;
  const { line, message } = error.details.find(({ level }) => level > 1) ?? error.details[0];
  // With its memory used up, libxml2 cannot make a message.
  if (!message.trim()) return new Error('The XML is too large to hold in memory. Set a prune path to stream it.');
  return new Error(`Line ${line} of the XML: ${message.trim()}`, { cause: error });
}

/** An entity whose text is elsewhere would read as nothing, which is worse than an error. */
export function refuseExternalEntities(doctype: string): void {
  const name = /<!ENTITY\s+([^\s%]+)\s+(?:SYSTEM|PUBLIC)\s(?![^>]*NDATA)/.exec(doctype)?.[1];
  if (name) throw new Error(`The XML declares the external entity "${name}". External entities are not read.`);
}

export interface ParseOptions {
  /** For bytes, in place of the declared one. A byte order mark outranks both. */
  encoding?: string;
  /** What relative references start from. */
  url?: string;
  validatesDtd?: boolean;
}

function asUtf8(source: string | Buffer, encoding = ''): Buffer {
  if (typeof source === 'string') return Buffer.from(source);
  const marked = { fffe: 'UTF-16LE', feff: 'UTF-16BE', efbb: 'UTF-8' }[source.toString('hex', 0, 2)];
  const charset = charsetNamed(marked ?? (encoding || declaredEncoding(source)));
  return charset.isUtf8 ? source : Buffer.from(charset.decode(source));
}

/** The caller disposes of the document. */
export function parseXml(source: string | Buffer, { encoding, url, validatesDtd }: ParseOptions = {}): XmlDocument {
  const bytes = asUtf8(source, encoding);
  const option = SAFE | ParseOption.XML_PARSE_IGNORE_ENC | (validatesDtd ? ParseOption.XML_PARSE_DTDVALID : 0);
  let document: XmlDocument;
  try {
    document = XmlDocument.fromBuffer(bytes, { option, url });
  } catch (error) {
    throw xmlFault(error);
  }
  try {
    if (document.dtd)
      refuseExternalEntities(bytes.toString('utf8', 0, bytes.indexOf('>', bytes.lastIndexOf('<!ENTITY')) + 1));
    const unknown = document.warnings.find(({ message }) => /^Entity .* not defined/.test(message));
    if (unknown) throw new Error(`Line ${unknown.line} of the XML: ${unknown.message.trim()}`);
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
