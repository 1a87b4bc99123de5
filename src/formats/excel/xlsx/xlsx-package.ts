import { posix } from 'node:path';
import { localName } from '../../xml/events.js';
import { readPart, type Parts } from '../zip-parts.js';

export const relationsPartOf = (part: string): string =>
  posix.join(posix.dirname(part), '_rels', `${posix.basename(part)}.rels`);

interface Relation {
  id: string;
  /** The last word of the relationship's type, such as `worksheet`. */
  type: string;
  part: string;
}

/** Lists the parts that a part refers to. */
export async function relationsOf(parts: Parts, part: string): Promise<Relation[]> {
  const relations: Relation[] = [];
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

/** Where a workbook keeps what. The name of a part that it lacks is empty. */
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
  function partOfType(wanted: string): string {
    // POI finds a part by its content type, even if no relationship names it. So the usual name is tried too.
    const usual = posix.join(posix.dirname(workbookPart), `${wanted}.xml`);
    return relations.find(({ type }) => type === wanted)?.part ?? (parts.has(usual) ? usual : '');
  }

  const contents: Contents = {
    workbookPart,
    stylesPart: partOfType('styles'),
    stringsPart: partOfType('sharedStrings'),
    sheets: [],
    is1904: false,
  };
  await readPart(parts, workbookPart, {
    open(tag, attributes) {
      if (tag === 'workbookPr') contents.is1904 ||= /^(1|true)$/.test(attributes.date1904 ?? '');
      if (tag !== 'sheet') return;
      const relationId = Object.entries(attributes).find(([key]) => localName(key) === 'id')?.[1];
      contents.sheets.push({
        name: attributes.name ?? '',
        part: relations.find(({ id }) => id === relationId)?.part ?? '',
      });
    },
  });
  if (!contents.sheets.length) throw new Error('It is not a workbook: it has no sheets.');
  return contents;
}
