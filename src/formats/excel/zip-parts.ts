import { unescape } from 'node:querystring';
import { zipEntries } from '../../io/streams/archive.js';
import type { Chunks } from '../../io/streams/chunks.js';
import { eventParser, localName } from '../xml/events.js';
import { declaredEncoding } from '../../document/xml.js';
import { textsOf } from '../texts.js';

export type Attributes = Record<string, string | undefined>;

/** The parts of a workbook's zip file, by name. */
export type Parts = Map<string, () => Chunks>;

/** Names of parts ignore case and may be percent-encoded. Some tools spell one name in two ways in the same file. */
class NamedParts extends Map<string, () => Chunks> {
  /** The first spelling of each name, by its normalized form. */
  readonly #spellings = new Map<string, string>();

  override set(name: string, chunks: () => Chunks): this {
    const storedName = this.#storedName(name);
    this.#spellings.set(normalized(name), storedName);
    return super.set(storedName, chunks);
  }

  override get(name: string): (() => Chunks) | undefined {
    return super.get(this.#storedName(name));
  }

  override has(name: string): boolean {
    return super.has(this.#storedName(name));
  }

  override delete(name: string): boolean {
    return super.delete(this.#storedName(name));
  }

  #storedName(name: string): string {
    return this.#spellings.get(normalized(name)) ?? name;
  }
}

const normalized = (name: string): string => unescape(name).toLowerCase();

/** `source` is the path of a zip file, or its bytes. */
export async function partsOf(source: string | Buffer): Promise<Parts> {
  const parts = new NamedParts();
  for await (const { name, isFolder, chunks } of zipEntries(source)) if (!isFolder) parts.set(name, chunks);
  return parts;
}

/** Both `open` and `close` get a name without its prefix, and the text since the previous tag. */
interface PartHandlers {
  open?(name: string, attributes: Attributes, text: string): void;
  close?(name: string, text: string): void;
  /**
   * `read` is called after each element with the name `after`. It reads the following elements for as long as they are
   * in their most common form, several times faster than the parser, and returns the offset at which it stopped.
   */
  fastPath?: { after: string; read(text: string, at: number): number };
}

/** The longest text that is held back for the fast path until the next chunk comes. */
const MAX_HELD_LENGTH = 1 << 16;

/** Parses an XML part, and yields after each chunk of it. A missing part counts as empty. */
export async function* parsePart(parts: Parts, name: string, handlers: PartHandlers): AsyncGenerator<void> {
  const chunks = parts.get(name);
  if (!chunks) return;

  const parser = eventParser();
  let content = '';
  let closedCount = 0;
  function addText(text: string): void {
    content += text;
  }
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('opentag', (tag) => {
    handlers.open?.(localName(tag.name), tag.attributes, content);
    content = '';
  });
  parser.on('closetag', (tag) => {
    handlers.close?.(localName(tag.name), content);
    content = '';
    closedCount++;
  });

  const { fastPath } = handlers;
  const endTag = `</${fastPath?.after}>`;
  let held = '';
  let followsEndTag = false;
  for await (const chunk of textsOf(chunks(), declaredEncoding)) {
    const text = held + chunk;
    let at = 0;
    while (fastPath) {
      if (followsEndTag) at = fastPath.read(text, at);
      const end = text.indexOf(endTag, at);
      if (end < 0) break;
      parser.write(text.slice(at, end));
      const closedBefore = closedCount;
      parser.write(endTag);
      at = end + endTag.length;
      // Inside a comment or a CDATA section, the same characters close nothing.
      followsEndTag = closedCount > closedBefore;
    }

    // An element that the chunk cuts in two is held until its end comes, unless it is long.
    followsEndTag &&= text.length - at < MAX_HELD_LENGTH;
    held = followsEndTag ? text.slice(at) : '';
    if (!followsEndTag) parser.write(text.slice(at));
    yield;
  }
  parser.write(held);
  parser.close();
  yield;
}

/** Parses a whole XML part. */
export async function readPart(parts: Parts, name: string, handlers: PartHandlers): Promise<void> {
  const parsing = parsePart(parts, name, handlers);
  while (!(await parsing.next()).done);
}
