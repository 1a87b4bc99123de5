import type { ByteWriter } from '../../values/byte-writer.js';
import { isNull } from '../../values/convert.js';
import type { Field } from '../../values/field.js';
import type { Layout } from '../../values/layout.js';
import { lineWriter, type Cell } from '../../values/line-writer.js';
import { platform } from '../../values/platform.js';
import type { Row } from '../../values/value.js';
import { textCell } from '../markup-cells.js';
import { attribute, escapeStreamedAttribute, escapeStreamedText, xmlName } from './markup.js';

interface XmlColumn extends Pick<
  Field,
  'name' | 'mask' | 'length' | 'precision' | 'decimal' | 'grouping' | 'currency'
> {
  /** The name in the XML. If it is empty, the field's name is used. */
  element: string;
  kind: 'Element' | 'Attribute';
}

interface XmlRowOptions {
  rowName: string;
  /** If there are none, all fields are written as elements. */
  fields: readonly XmlColumn[];
  omitsNulls: boolean;
}

function elementCell(name: string, field: Field, index: number, gap: string, omitsNull: boolean): Cell {
  const markup = { before: `${gap}<${xmlName(name)}>`, after: `</${name}>`, ifNull: `${gap}<${name} />` };
  const cell = textCell(index, field, escapeStreamedText, markup);
  if (!omitsNull) return cell;
  const nullBytes = Buffer.from(gap);
  return { index, nullBytes, write: (value, out) => (isNull(value) ? out.append(nullBytes) : cell.write(value, out)) };
}

function attributeCell(name: string, field: Field, index: number): Cell {
  const ifNull =
    field.type === 'String' && platform.isOn('KETTLE_COMPATIBILITY_XML_OUTPUT_NULL_VALUES')
      ? attribute(name, 'null')
      : '';
  return textCell(index, field, escapeStreamedAttribute, { before: ` ${xmlName(name)}="`, after: '"', ifNull });
}

/** Compiles the writing of a row as one element on a line of its own. */
export function xmlRowWriter(
  { fields, omitsNulls, rowName }: XmlRowOptions,
  input: Layout,
): (row: Row, out: ByteWriter) => void {
  const attributes: Cell[] = [];
  const elements = fields.length
    ? []
    : input.fields.map((each, i) => elementCell(each.name, each, i, i ? ' ' : '', false));
  fields.forEach(({ name, element, kind, mask, length, precision, decimal, grouping, currency }, i) => {
    const column = input.find(name);
    const field = { ...column.field, mask, length, precision, decimal, grouping, currency };
    if (kind === 'Attribute') attributes.push(attributeCell(element || name, field, column.index));
    else elements.push(elementCell(element || name, field, column.index, i ? ' ' : '', omitsNulls));
  });

  const start = Buffer.from(`<${xmlName(rowName)}`);
  const writeAttributes = lineWriter(attributes, '', '>');
  const writeElements = lineWriter(elements, '', `</${rowName}>\n`);
  const writeEmpty = lineWriter(attributes, '', ' />\n');
  // Every field after the first writes a blank, even if it is omitted, and then the element is not empty.
  const mayBeEmpty = omitsNulls && elements.length === 1 && fields.at(0)?.kind === 'Element';
  return (row, out) => {
    out.append(start);
    if (!elements.length || (mayBeEmpty && isNull(row[elements[0].index]))) return writeEmpty(row, out);
    writeAttributes(row, out);
    writeElements(row, out);
  };
}
