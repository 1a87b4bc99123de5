// The paths of a JSON document's records.
import { JsonParser, NEEDS_MORE, OPEN_ARRAY, OPEN_OBJECT } from '../../../formats/json/parser.js';
import { JsonNumber, jsonText, type Json } from '../../../formats/json/value.js';
import { readChunks } from '../../../io/file-system/input-file.js';
import type { FileSelection } from '../../../io/file-system/listing.js';
import { Decimal } from '../../../values/decimal.js';
import { parseLong } from '../../../values/long.js';
import { dateProposal, TEXT, type Proposal } from './proposal.js';
import { firstFile, SAMPLE_ROWS, sampleOf, sampling, TOO_LONG, type Sample } from './sample.js';
import { withUniqueNames, type FoundField, type SourceRequest } from './source.js';

/** Gives the value to `keep` before it is read to its end, so that a sample which stops inside it has its whole items. */
function readValue(parser: JsonParser, keep: (value: Json) => void): void {
  const opener = parser.peek();
  if (opener !== OPEN_ARRAY && opener !== OPEN_OBJECT) return keep(parser.value(undefined));
  const items: Json[] = [];
  const members = new Map<string, Json>();
  keep(opener === OPEN_ARRAY ? items : members);
  for (parser.at++; !parser.closes(opener); parser.separator(opener)) {
    if (opener === OPEN_ARRAY) {
      items.push(parser.value(undefined));
    } else {
      const key = parser.key();
      readValue(parser, (value) => members.set(key, value));
    }
  }
}

function documentOf({ bytes, isWhole }: Sample): Json {
  const parser = new JsonParser();
  let document: Json = null;
  parser.reset(bytes.toString(), isWhole);
  try {
    parser.start();
    readValue(parser, (value) => (document = value));
    parser.end();
  } catch (error) {
    if (error !== NEEDS_MORE) throw error;
  }
  return document;
}

const stepTo = (key: string): string => (/^\w+$/.test(key) ? `.${key}` : `['${key.replace(/['\\]/g, '\\$&')}']`);

interface Records {
  path: string;
  items: Json[];
}

/** The lists of objects that no other list holds. */
function listsIn(value: Json, path: string): Records[] {
  if (value instanceof Map) return [...value].flatMap(([key, member]) => listsIn(member, path + stepTo(key)));
  const isListOfRecords = Array.isArray(value) && (path === '$' || value.some((item) => item instanceof Map));
  return isListOfRecords ? [{ path: `${path}[*]`, items: value }] : [];
}

function proposalOfValues(all: Json[]): Proposal {
  const values = all.filter((value) => value !== null);
  const texts = values.map((value) => (typeof value === 'string' ? value : jsonText(value)));
  if (!values.length) return TEXT;
  if (values.every((value) => typeof value === 'boolean')) return { type: 'Boolean' };
  // Digits in quotes are text, since the document could have had a number.
  if (values.every((value) => typeof value === 'string')) return dateProposal(texts.filter(Boolean)) ?? TEXT;
  if (!values.every((value) => typeof value === 'number' || value instanceof JsonNumber)) return TEXT;
  if (texts.every((text) => parseLong(text) !== undefined)) return { type: 'Integer' };
  const fitsDouble = (text: string): boolean => {
    const exact = Decimal.parse(text);
    return exact !== undefined && Decimal.parse(String(Number(text)))?.compare(exact) === 0;
  };
  return { type: texts.every(fitsDouble) ? 'Number' : 'BigNumber' };
}

/**
 * Every path must find as many values as the others. So an object is opened only if every record has it, and any other
 * object or list is read as its JSON text.
 */
function fieldsAt(values: Json[], path: string, keys: string[]): FoundField[] {
  const objects = values.filter((value) => value instanceof Map);
  const members = new Set(objects.flatMap((object) => [...object.keys()]));
  if (objects.length < values.length || !members.size)
    return [{ name: keys.join('_') || 'value', path, ...proposalOfValues(values) }];
  return [...members].flatMap((key) =>
    fieldsAt(
      objects.map((object) => object.get(key) ?? null),
      path + stepTo(key),
      [...keys, key],
    ),
  );
}

/** The records are the items of the longest list of objects. A document without one is a single record. */
export async function jsonFields({
  context,
  settings,
}: SourceRequest<{ files: FileSelection[] }>): Promise<FoundField[]> {
  const file = await firstFile(context.files, settings.files);
  return sampling(file, async () => {
    const sample = await sampleOf(readChunks(file), 'UTF-8');
    const document = documentOf(sample);
    const longest = listsIn(document, '$').sort((a, b) => b.items.length - a.items.length);
    if (!sample.isWhole && !longest.at(0)?.items.length) throw new Error(TOO_LONG);
    const { path, items } = longest.at(0) ?? { path: '$', items: [document] };
    if (!items.length) throw new Error('Its list is empty.');
    return withUniqueNames(fieldsAt(items.slice(0, SAMPLE_ROWS), path, []));
  });
}
