import type { Rename } from '../../sdk/field-flow.js';
import { sameName } from '../../values/names.js';
import { distinct, linksAs, type Link } from './graph.js';

export interface TracedField {
  name: string;
  links: Link[];
}

/** The fields whose names are not known until something asks for them, as after `SELECT *`. */
export interface OtherFields {
  find(name: string): Link[];
  /** Stands for all of them. */
  any: Link[];
  /** The names that they are known to have so far. */
  names(): string[];
}

/** The rows on a hop or of a query, with where each field comes from. */
export interface Stream {
  fields: TracedField[];
  others?: OtherFields;
  /** What decides which rows there are, and their order. */
  rows: Link[];
}

export const NO_ROWS: Stream = { fields: [], rows: [] };

const indexes = new WeakMap<TracedField[], Map<string, TracedField>>();

export function listedField({ fields }: Stream, name: string): TracedField | undefined {
  const index = indexes.get(fields) ?? new Map(fields.toReversed().map((each) => [each.name.toLowerCase(), each]));
  indexes.set(fields, index);
  return index.get(name.toLowerCase());
}

export const fieldIn = (stream: Stream, name: string): Link[] =>
  listedField(stream, name)?.links ?? stream.others?.find(name) ?? [];

export const allFields = ({ fields, others }: Stream): Link[] => [
  ...fields.flatMap(({ links }) => links),
  ...(others?.any ?? []),
];

export const everythingIn = (stream: Stream): Link[] => [...allFields(stream), ...stream.rows];

/** Each name is looked up once, so streams that split and meet again take no longer than others. */
export function otherFields(find: OtherFields['find'], any: Link[], names: () => string[] = () => []): OtherFields {
  const found = new Map<string, Link[]>();
  return {
    any,
    names,
    find(name) {
      const links = found.get(name.toLowerCase()) ?? distinct(find(name));
      found.set(name.toLowerCase(), links);
      return links;
    },
  };
}

/** With `isEither`, a field is in just one of them, and there is no telling which. */
export function joinOthers(given: readonly (OtherFields | undefined)[], isEither = false): OtherFields | undefined {
  const all = [...new Set(given)].filter((each) => each !== undefined);
  if (all.length < 2) return all.at(0);
  return otherFields(
    (name) => all.flatMap((each) => linksAs(isEither ? 'unknown' : 'value', each.find(name))),
    distinct(all.flatMap(({ any }) => any)),
    () => [...new Set(all.flatMap((each) => each.names()))],
  );
}

/** The field at a position. Where not all fields are listed, it may be any. */
export const fieldAt = (stream: Stream, index: number): Link[] =>
  stream.others ? linksAs('unknown', allFields(stream)) : (stream.fields.at(index)?.links ?? []);

/** The field at a position, or the one of that name if the positions are not known. */
export const fieldAtOrNamed = (stream: Stream, index: number, name: string): Link[] =>
  stream.others ? [...fieldIn(stream, name), ...fieldAt(stream, index)] : fieldAt(stream, index);

/** The rows of one stream and then another. Fields are matched by position, and the first row to come names them. */
export function byPosition(streams: readonly Stream[]): Stream {
  if (streams.length < 2) return streams.at(0) ?? NO_ROWS;
  const fields: TracedField[] = [];
  for (const stream of streams) {
    for (const [index, { name }] of stream.fields.entries()) {
      if (fields.some((each) => sameName(each.name, name))) continue;
      fields.push({ name, links: distinct(streams.flatMap((each) => fieldAtOrNamed(each, index, name))) });
    }
  }
  return {
    fields,
    others: joinOthers(streams.map(({ others }) => others)),
    rows: distinct(streams.flatMap(({ rows }) => rows)),
  };
}

/** As in a layout, a name that is taken gets a number. */
export function withNumbers(fields: readonly TracedField[]): TracedField[] {
  const taken = new Set<string>();
  return fields.map((field) => {
    let { name } = field;
    for (let n = 1; taken.has(name.toLowerCase()); n++) name = `${field.name}_${n}`;
    taken.add(name.toLowerCase());
    return name === field.name ? field : { ...field, name };
  });
}

/** Where not all fields are listed, `id_1` may be a second `id`. */
export function withClashes(stream: Stream): Stream {
  const { others } = stream;
  if (!others) return stream;
  function find(name: string): Link[] {
    const plain = name.replace(/(_\d+)+$/, '');
    const rivals = plain === name ? [] : [...fieldIn(stream, plain), ...(others?.find(plain) ?? [])];
    return [...(others?.find(name) ?? []), ...linksAs('unknown', rivals)];
  }
  return { ...stream, others: otherFields(find, others.any, () => others.names()) };
}

export const sideBySide = (streams: readonly Stream[]): Stream => ({
  fields: streams.flatMap(({ fields }) => fields),
  others: joinOthers(
    streams.map(({ others }) => others),
    true,
  ),
  rows: distinct(streams.flatMap(({ rows }) => rows)),
});

export function renamed(stream: Stream, renames: readonly Rename[]): Stream {
  const fields = stream.fields.map(({ name, links }) => ({
    name: renames.find(({ from }) => sameName(from, name))?.to || name,
    links,
  }));
  for (const { from, to } of renames)
    if (stream.others && !listedField(stream, from)) fields.push({ name: to, links: fieldIn(stream, from) });
  return { ...stream, fields };
}

export const withRows = (stream: Stream, rows: readonly Link[]): Stream => ({
  ...stream,
  rows: distinct([...stream.rows, ...linksAs('influence', rows)]),
});

/** Rows of which nothing is known. */
export const unknownRows = (unknown: Link[]): Stream => ({
  fields: [],
  others: otherFields(() => unknown, unknown),
  rows: unknown,
});

/** Makes a test of whether a name is one of these. */
export function among(names: readonly string[]): (name: string) => boolean {
  const all = new Set(names.map((name) => name.toLowerCase()));
  return (name) => all.has(name.toLowerCase());
}
