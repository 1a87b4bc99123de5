import { SaxesParser } from 'saxes';
import { unescapeXml } from '../../values/escape.js';
import { refuseExternalEntities } from './document.js';

/** Entities may always add this many characters, and beyond that this many times what has been read. */
const [FREE_EXPANSION, MAX_AMPLIFICATION] = [1_000_000, 5];

function declareEntities(parser: SaxesParser, doctype: string): void {
  refuseExternalEntities(doctype);
  let expanded = 0;
  for (const [, name, , text] of doctype.matchAll(/<!ENTITY\s+([^\s%]+)\s+(["'])([^]*?)\2/g)) {
    if (name in parser.ENTITIES) continue;
    let isOpen = false;
    const expand = (): string => {
      expanded += text.length + 20;
      if (isOpen || expanded > Math.max(FREE_EXPANSION, parser.position * MAX_AMPLIFICATION))
        throw new Error(`The entity "${name}" expands out of all proportion.`);
      if (text.includes('<')) throw new Error(`The entity "${name}" holds markup, which cannot be streamed.`);
      isOpen = true;
      const value = text.replace(
        /&([^;]+);/g,
        (reference, inner: string) => parser.ENTITIES[inner] ?? unescapeXml(reference),
      );
      isOpen = false;
      return value;
    };
    Object.defineProperty(parser.ENTITIES, name, { get: expand });
  }
}

/** A streaming parser that knows a document's own entities, within limits, and loads nothing else. */
export function eventParser(): SaxesParser {
  const parser = new SaxesParser();
  parser.on('doctype', (doctype) => declareEntities(parser, doctype));
  parser.on('error', ({ message }) => {
    throw new Error(`Line ${parser.line} of the XML: ${message.replace(/^\d+:\d+: /, '')}`);
  });
  return parser;
}

export const localName = (name: string): string => name.slice(name.indexOf(':') + 1);
