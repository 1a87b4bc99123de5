import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { zipEntries } from '../../../io/streams/archive.js';
import type { Chunks } from '../../../io/streams/chunks.js';
import { eventParser, localName } from '../../xml/events.js';
import { declaredEncoding } from '../../../document/xml.js';
import { textsOf } from '../../texts.js';

export type Attributes = Record<string, string | undefined>;

/** The parts of a workbook's zip file, by name. */
export type Parts = Map<string, () => Chunks>;

/** A part's name has no case and may be percent-encoded, and some tools spell it in two ways in one file. */
class NamedParts extends Map<string, () => Chunks> {
  readonly #spellings = new Map<string, string>();

  override set(name: string, chunks: () => Chunks): this {
    const spelled = this.#spelled(name);
    this.#spellings.set(keyOf(name), spelled);
    return super.set(spelled, chunks);
  }

  override get(name: string): (() => Chunks) | undefined {
    return super.get(this.#spelled(name));
  }

  override has(name: string): boolean {
    return super.has(this.#spelled(name));
  }

  override delete(name: string): boolean {
    return super.delete(this.#spelled(name));
  }

  #spelled(name: string): string {
    return this.#spellings.get(keyOf(name)) ?? name;
  }
}

const keyOf = (name: string): string => unescape(name).toLowerCase();

/** `source` is the path of a zip file, or its bytes. */
export async function partsOf(source: string | Buffer): Promise<Parts> {
  const parts = new NamedParts();
  for await (const { name, isFolder, chunks } of zipEntries(source)) if (!isFolder) parts.set(name, chunks);
  return parts;
}

export interface PartHandlers {
  /** Both get the text since the last tag. */
  open?(name: string, attributes: Attributes, text: string): void;
  close?(name: string, text: string): void;
  /**
   * Takes over after each element of a name. It reads as many more of them as are in their everyday form, several times
   * faster than the parser does, and gives the place where it stopped.
   */
  shortcut?: { after: string; read(text: string, at: number): number };
}

const MAX_WAITING = 1 << 16;

/** Parses a part, which may be missing, and yields after each stretch of it. Names come without their prefixes. */
export async function* parsePart(parts: Parts, name: string, handlers: PartHandlers): AsyncGenerator<void> {
  const chunks = parts.get(name);
  if (!chunks) return;
  const parser = eventParser();
  let content = '';
  const addText = (text: string): void => void (content += text);
  parser.on('opentag', (tag) => {
    handlers.open?.(localName(tag.name), tag.attributes, content);
    content = '';
  });
  parser.on('text', addText);
  parser.on('cdata', addText);
  let closed = 0;
  parser.on('closetag', (tag) => {
    handlers.close?.(localName(tag.name), content);
    content = '';
    closed++;
  });
  const { shortcut } = handlers;
  const endTag = `</${shortcut?.after}>`;
  let [unread, followsEndTag] = ['', false];
  for await (const more of textsOf(chunks(), declaredEncoding)) {
    const text = unread + more;
    let at = 0;
    while (shortcut) {
      if (followsEndTag) at = shortcut.read(text, at);
      const end = text.indexOf(endTag, at);
      if (end < 0) break;
      parser.write(text.slice(at, end));
      const before = closed;
      parser.write(endTag);
      // In a comment or a CDATA section, it is no tag.
      [at, followsEndTag] = [end + endTag.length, closed > before];
    }
    // An element that is cut short waits for its end, unless it is long.
    followsEndTag &&= text.length - at < MAX_WAITING;
    unread = followsEndTag ? text.slice(at) : '';
    if (!followsEndTag) parser.write(text.slice(at));
    yield;
  }
  parser.write(unread);
  parser.close();
}

export async function readPart(parts: Parts, name: string, handlers: PartHandlers): Promise<void> {
  const parsing = parsePart(parts, name, handlers);
  while (!(await parsing.next()).done);
}

export const relationsPartOf = (part: string): string =>
  posix.join(posix.dirname(part), '_rels', `${posix.basename(part)}.rels`);

/** The parts that a part refers to. `type` is the last word of the relationship's own. */
export async function relationsOf(parts: Parts, part: string): Promise<{ id: string; type: string; part: string }[]> {
  const relations: { id: string; type: string; part: string }[] = [];
  await readPart(parts, relationsPartOf(part), {
    open(_, { Id: id, Type: type = '', Target: target = '' }) {
      if (id)
        relations.push({
          id,
          type: posix.basename(type),
          part: posix.resolve('/', posix.dirname(part), target.replaceAll('\\', '/')).slice(1),
        });
    },
  });
  return relations;
}

export interface Contents {
  workbookPart: string;
  stylesPart: string;
  stringsPart: string;
  sheets: { name: string; part: string }[];
  is1904: boolean;
}

export async function contentsOf(parts: Parts): Promise<Contents> {
  const workbookPart =
    (await relationsOf(parts, '')).find(({ type }) => type === 'officeDocument')?.part ?? 'xl/workbook.xml';
  const relations = await relationsOf(parts, workbookPart);
  function ofType(wanted: string): string {
    // POI goes by a part's content type, so it also finds one that no relationship names.
    const usual = posix.join(posix.dirname(workbookPart), `${wanted}.xml`);
    return relations.find(({ type }) => type === wanted)?.part ?? (parts.has(usual) ? usual : '');
  }
  const contents: Contents = {
    workbookPart,
    stylesPart: ofType('styles'),
    stringsPart: ofType('sharedStrings'),
    sheets: [],
    is1904: false,
  };
  await readPart(parts, workbookPart, {
    open(tag, attributes) {
      if (tag === 'workbookPr') contents.is1904 ||= /^(1|true)$/.test(attributes.date1904 ?? '');
      if (tag !== 'sheet') return;
      const wanted = Object.entries(attributes).find(([key]) => localName(key) === 'id')?.[1];
      contents.sheets.push({
        name: attributes.name ?? '',
        part: relations.find(({ id }) => id === wanted)?.part ?? '',
      });
    },
  });
  if (!contents.sheets.length) throw new Error('It is not a workbook: it has no sheets.');
  return contents;
}
