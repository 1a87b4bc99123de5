import { ByteWriter } from '../../values/byte-writer.js';
import { isNull } from '../../values/convert.js';
import { field, type Field } from '../../values/field.js';
import { dateMaskOf, formatter, valueWriter, type ValueWriter } from '../../values/format.js';
import type { Layout } from '../../values/layout.js';
import { inTurn } from '../../values/unroll.js';
import { isDateType, isNumericType, type Row } from '../../values/value.js';
import { FixedMarkup } from './fixed-markup.js';
import { attribute, escapeText, xmlName } from './markup.js';

interface ElementField extends Pick<Field, 'name' | 'mask' | 'decimal' | 'grouping' | 'currency'> {
  /** The name in the XML. If it is empty, the field's name is used. */
  element: string;
  nullText: string;
  isAttribute: boolean;
  /** For an attribute, the name of the element that gets it. */
  owner: string;
}

interface ElementOptions {
  rootName: string;
  fields: readonly ElementField[];
  omitsHeader: boolean;
  omitsNulls: boolean;
  /** The encoding that the header names. */
  encoding: string;
}

/** The field with the format in which it is written. */
function asWritten(source: Field, { mask, decimal, grouping, currency }: ElementField): Field {
  if (isNumericType(source.type))
    return field(source.name, source.type, { mask: mask || '#,##0.###', decimal, grouping, currency });
  return isDateType(source.type) && mask ? field(source.name, source.type, { mask }) : source;
}

const GREATER_THAN = 62;

/** Numbers and dates go straight to bytes, unless their mask could need escaping. */
function contentWriter(field: Field): ValueWriter {
  const { type, mask, decimal, grouping, currency } = field;
  const isMasked = (isNumericType(type) || isDateType(type)) && !field.padded;
  const literals = isDateType(type) ? dateMaskOf(field).pattern : mask + decimal + grouping + currency;
  if (isMasked && !/[<>&\p{C}]/u.test(literals)) return valueWriter(field);
  const isBare = type === 'String' && field.trim === 'none' && !field.padded;
  const format = formatter(field);
  return (value, out) => out.text(escapeText(isBare ? (value as string) : (format(value) ?? '')));
}

/** Compiles a function that gives the fields of a row as one XML element. */
export function elementFormatter(
  { fields, rootName, omitsHeader, omitsNulls, encoding }: ElementOptions,
  input: Layout,
): (row: Row) => string {
  const parts = fields.map((each, order) => {
    const { index, field: source } = input.find(each.name);
    const written = asWritten(source, each);
    const format = formatter(written);
    return {
      ...each,
      order,
      index,
      written,
      tag: xmlName(each.element || each.name),
      isWritten: (row: Row) => !omitsNulls || !isNull(row[index]),
      textOf: (row: Row) => (isNull(row[index]) ? each.nullText : (format(row[index]) ?? '')),
    };
  });
  const elements = parts.filter(({ isAttribute }) => !isAttribute);

  // An attribute goes on the first element before it that has its owner's name, or else on the root.
  const attributes = [
    ...new Map(
      parts.filter(({ isAttribute }) => isAttribute).map((part) => [`${part.owner} ${part.tag}`, part]),
    ).values(),
  ]
    .sort((a, b) => (a.tag < b.tag ? -1 : 1))
    .map((part) => ({
      ...part,
      owners: elements.filter(({ tag, order }) => tag === part.owner && tag !== rootName && order < part.order),
    }));
  function attributesOf(owner: (typeof parts)[number] | undefined, row: Row): string {
    let xml = '';
    for (const { tag, owners, isWritten, textOf } of attributes)
      if (isWritten(row) && owners.find((each) => each.isWritten(row)) === owner) xml += attribute(tag, textOf(row));
    return xml;
  }

  const tagOf = (element: (typeof parts)[number] | undefined, start: string): string =>
    !element || element.tag === rootName ? '' : `${start}${element.tag}>`;
  const writers = elements.map((element, i) => {
    const { tag, index, written, textOf } = element;
    // If no element is omitted, each end tag is written together with the next start tag.
    const before = omitsNulls ? '' : tagOf(elements[i - 1], '</');
    const opening = new FixedMarkup(before + tagOf(element, '<'));
    const closing = new FixedMarkup(tagOf(element, '</'));
    const hasAttributes = attributes.some(({ owners }) => owners.includes(element));
    // A mask may be left over from another type, so it is compiled only when a value needs it.
    let write: ValueWriter | undefined;
    return (row: Row, out: ByteWriter): void => {
      const value = row[index];
      if (omitsNulls && isNull(value)) return;
      if (hasAttributes) out.text(`${before}<${tag}${attributesOf(element, row)}>`);
      else opening.write(out);
      if (value === null || value === '') out.text(escapeText(textOf(row)));
      else (write ??= contentWriter(written))(value, out);
      if (omitsNulls) closing.write(out);
    };
  });
  const writeElements = inTurn(writers);

  const header = omitsHeader ? '' : `<?xml version="1.0" encoding="${encoding}"?>`;
  const start = new FixedMarkup(`${header}<${xmlName(rootName)}`);
  const end = new FixedMarkup(`${omitsNulls ? '' : tagOf(elements.at(-1), '</')}</${rootName}>`);

  // Joining strings would leave dozens of them to the garbage collector for each row.
  const out = new ByteWriter(256);
  return (row) => {
    out.length = 0;
    start.write(out);
    if (attributes.length) out.text(attributesOf(undefined, row));
    if (omitsNulls ? elements.some(({ isWritten }) => isWritten(row)) : elements.length) {
      out.byte(GREATER_THAN);
      writeElements(row, out);
      end.write(out);
    } else out.text('/>');
    return out.takeText();
  };
}
