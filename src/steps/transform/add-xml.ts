import { defineStep, flag, fromSettings, list, newField, text, type SettingsOf } from '../../sdk/index.js';
import { attribute, escapeText, xmlName } from '../../formats/xml/markup.js';
import { ByteWriter } from '../../values/byte-writer.js';
import { isNull } from '../../values/convert.js';
import { field, type Field } from '../../values/field.js';
import { dateMaskOf, formatter, valueWriter, type ValueWriter } from '../../values/format.js';
import { inTurn } from '../../values/unroll.js';
import { isDateType, isNumericType, type Row } from '../../values/value.js';
import { FixedMarkup } from '../../formats/xml/fixed-markup.js';
import { writtenField } from '../shared/documents/written-fields.js';

const fieldSettings = writtenField(
  {
    isAttribute: flag('attribute', {
      label: 'Attribute',
      inject: 'OUTPUT_ATTRIBUTE',
      about: 'Writes the field as an attribute, not as an element.',
    }),
    owner: text('attributeParentName', {
      label: 'Attribute parent name',
      inject: 'OUTPUT_ATTRIBUTE_PARENT_NAME',
      about: 'The element that gets the attribute. It must be earlier in the list; otherwise the root element gets it.',
    }),
  },
  {
    name: 'OUTPUT_FIELD_NAME',
    element: 'OUTPUT_ELEMENT_NAME',
    currency: 'OUTPUT_CURRENCY_SYMBOL',
    decimal: 'OUTPUT_DECIMAL_SYMBOL',
    grouping: 'OUTPUT_GROUPING_SYMBOL',
    nullText: 'OUTPUT_NULL_STRING',
  },
);

function asWritten(source: Field, { mask, decimal, grouping, currency }: SettingsOf<typeof fieldSettings>): Field {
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

export default defineStep({
  type: 'AddXML',
  name: 'Add XML',
  kind: 'map',
  summary: 'Adds a field that holds other fields as an XML element.',
  differences: ['A character that XML cannot hold is an error.'],
  settings: {
    encoding: text('encoding', {
      label: 'Encoding',
      default: 'UTF-8',
      inject: 'ENCODING',
      about: 'The encoding that the XML header names.',
    }),
    outputField: newField('valueName', {
      label: 'Output Value',
      inject: 'VALUE_NAME',
      about: 'The name of the new field.',
    }),
    rootName: text('xml_repeat_element', { label: 'Root XML element', inject: 'ROOT_NODE' }),
    omitsHeader: flag('file/omitXMLheader', { label: 'Omit XML header', inject: 'OMIT_XML_HEADER' }),
    omitsNulls: flag('file/omitNullValues', { label: 'Omit null values from XML result', inject: 'OMIT_NULL_VALUES' }),
    fields: list('fields/field', fieldSettings, { label: 'Fields' }),
  },
  flow: fromSettings,
  layout: ({ settings, input }) => input.add(field(settings.outputField, 'String')),
  stateless({ settings: { fields, rootName, omitsHeader, omitsNulls, encoding }, input }) {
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
      // Where every element is written, its end tag goes with the next one's start tag.
      const before = omitsNulls ? '' : tagOf(elements[i - 1], '</');
      const [opening, closing] = [before + tagOf(element, '<'), tagOf(element, '</')].map(
        (each) => new FixedMarkup(each),
      );
      const hasAttributes = attributes.some(({ owners }) => owners.includes(element));
      // Compiled on first use: a mask left over from another type is only an error if a value meets it.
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
    const [start, end] = [
      `${header}<${xmlName(rootName)}`,
      `${omitsNulls ? '' : tagOf(elements.at(-1), '</')}</${rootName}>`,
    ].map((each) => new FixedMarkup(each));
    // Joining strings would leave dozens of them a row for the collector.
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
      row.push(out.takeText());
      return row;
    };
  },
});
