import { posix } from 'node:path';
import { zipEntries, type Chunks } from '../../../../files/archive.js';
import { eventParser, localName } from '../../../../files/xml/events.js';
import { textsOf } from '../texts.js';

export type Attributes = Record<string, string | undefined>;

/** The parts of a workbook's zip file, by name. */
export type Parts = Map<string, () => Chunks>;

export async function partsOf(path: string): Promise<Parts> {
  const parts: Parts = new Map();
  for await (const { name, isFolder, chunks } of zipEntries(path)) if (!isFolder) parts.set(name, chunks);
  return parts;
}

export interface PartHandlers {
  open?(name: string, attributes: Attributes): void;
  /** Gets the text since the last tag. */
  close?(name: string, text: string): void;
}

/** Parses a part, which may be missing, and yields after each stretch of it. Names come without their prefixes. */
export async function* parsePart(parts: Parts, name: string, handlers: PartHandlers): AsyncGenerator<void> {
  const chunks = parts.get(name);
  if (!chunks) return;
  const parser = eventParser();
  let content = '';
  const addText = (text: string): void => void (content += text);
  parser.on('opentag', (tag) => {
    content = '';
    handlers.open?.(localName(tag.name), tag.attributes);
  });
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('closetag', (tag) => handlers.close?.(localName(tag.name), content));
  for await (const text of textsOf(chunks())) {
    parser.write(text);
    yield;
  }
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
          part: posix.resolve('/', posix.dirname(part), target).slice(1),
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
  const workbookPart = (await relationsOf(parts, '')).find(({ type }) => type === 'officeDocument')?.part ?? '';
  const relations = await relationsOf(parts, workbookPart);
  const ofType = (wanted: string): string => relations.find(({ type }) => type === wanted)?.part ?? '';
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
