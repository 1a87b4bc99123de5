import { SaxesParser } from 'saxes';
import { unescapeXml } from '../../values/escape.js';
import { MAX_RECORD_BYTES } from '../../io/pieces.js';
import { externalEntitiesIn, refuseExternalEntity } from './document.js';

/** Entities may always add this many characters, and beyond that this many times what has been read. */
const [FREE_EXPANSION, MAX_AMPLIFICATION] = [1_000_000, 5];

/** As in libxml2. */
const [MAX_DEPTH, MAX_ENTITY_DEPTH] = [2048, 40];

function declareEntities(parser: SaxesParser, doctype: string): void {
  for (const name of new Set(externalEntitiesIn(doctype)))
    Object.defineProperty(parser.ENTITIES, name, { get: () => refuseExternalEntity(name), configurable: true });
  let [expanded, depth] = [0, 0];
  for (const [, name, , text] of doctype.matchAll(/<!ENTITY\s+([^\s%]+)\s+(["'])([^]*?)\2/g)) {
    if (name in parser.ENTITIES) continue;
    const expand = (): string => {
      expanded += text.length + 20;
      if (++depth > MAX_ENTITY_DEPTH || expanded > Math.max(FREE_EXPANSION, parser.position * MAX_AMPLIFICATION))
        throw new Error(`The entity "${name}" expands out of all proportion.`);
      if (text.includes('<')) throw new Error(`The entity "${name}" holds markup, which cannot be streamed.`);
      const value = text.replace(
        /&([^;]+);/g,
        (reference, inner: string) => parser.ENTITIES[inner] ?? unescapeXml(reference),
      );
      depth--;
      return value;
    };
    Object.defineProperty(parser.ENTITIES, name, { get: expand });
  }
}

const HANDLERS = ['xmldecl', 'text', 'pi', 'doctype', 'comment', 'attribute', 'openTag', 'closeTag', 'cdata', 'error'];

/** The library limits nothing, so what it holds is looked at after each write. */
class LimitedParser extends SaxesParser {
  // Left for the library to add one by one, the handlers make V8 turn the parser into a dictionary, twice as slow.
  constructor() {
    super();
    for (const name of HANDLERS) Object.defineProperty(this, `${name}Handler`, { writable: true });
  }

  override write(chunk: string | object | null): this {
    super.write(chunk);
    const { tags, text } = this as unknown as { tags: unknown[]; text: string };
    if (tags.length > MAX_DEPTH) this.fail(`Elements are nested over ${MAX_DEPTH} deep.`);
    if (text.length > MAX_RECORD_BYTES) this.fail(`A text is over ${MAX_RECORD_BYTES >> 20} MB.`);
    return this;
  }
}

/** A streaming parser that knows a document's own entities, within limits, and loads nothing else. */
export function eventParser(): SaxesParser {
  const parser = new LimitedParser();
  parser.on('doctype', (doctype) => declareEntities(parser, doctype));
  parser.on('error', ({ message }) => {
    throw new Error(`Line ${parser.line} of the XML: ${message.replace(/^\d+:\d+: /, '')}`);
  });
  return parser;
}

export const localName = (name: string): string => name.slice(name.indexOf(':') + 1);
