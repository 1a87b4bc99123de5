import { createRequire } from 'node:module';
import type { SaxesParser } from 'saxes';
import { MAX_RECORD_BYTES } from '../../io/streams/chunks.js';
import { unescapeXml } from '../../values/escape.js';
import { externalEntitiesIn, refuseExternalEntity } from './external-entities.js';

// To import a CommonJS package, Node first scans all of its source, which takes longer than loading it.
const saxes = createRequire(import.meta.url)('saxes') as typeof import('saxes');

/** Entities may always add this many characters to a document. */
const FREE_EXPANSION = 1_000_000;
/** Beyond that, they may add this many times the length of what has been read. */
const MAX_AMPLIFICATION = 5;

// These two limits are the same as libxml2's.
const MAX_DEPTH = 2048;
const MAX_ENTITY_DEPTH = 40;

function declareEntities(parser: SaxesParser, doctype: string): void {
  for (const name of new Set(externalEntitiesIn(doctype)))
    Object.defineProperty(parser.ENTITIES, name, { get: () => refuseExternalEntity(name), configurable: true });
  let expanded = 0;
  let depth = 0;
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

/** saxes has no limits of its own, so this checks its depth and its buffered text after each write. */
class LimitedParser extends saxes.SaxesParser {
  // If saxes adds the handlers one by one, V8 turns the parser into a dictionary, which is twice as slow.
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

/** A streaming parser that expands a document's own entities, within limits, and loads nothing else. */
export function eventParser(): SaxesParser {
  const parser = new LimitedParser();
  parser.on('doctype', (doctype) => declareEntities(parser, doctype));
  parser.on('error', ({ message }) => {
    throw new Error(`Line ${parser.line} of the XML: ${message.replace(/^\d+:\d+: /, '')}`);
  });
  return parser;
}

export const localName = (name: string): string => name.slice(name.indexOf(':') + 1);
