// Values as the text of XML Schema's types, in the forms that Kettle gives them.
import { dateFormatter } from '../../values/date-format.js';
import { dateMask } from '../../values/date-mask.js';
import { parseDate } from '../../values/date-parse.js';
import { Decimal } from '../../values/decimal.js';
import type { Column } from '../../values/layout.js';
import { parseLong } from '../../values/long.js';
import { isDateType, ValueError, type Row, type Value, type ValueType } from '../../values/value.js';

const dateMasks: Partial<Record<string, string>> = {
  date: 'yyyy-MM-dd',
  time: 'HH:mm:ss',
  datetime: "yyyy-MM-dd'T'HH:mm:ss",
};

const types: Partial<Record<string, [ValueType, (text: string) => Value | undefined]>> = {
  int: ['Integer', parseLong],
  integer: ['Integer', parseLong],
  short: ['Integer', parseLong],
  boolean: ['Boolean', (text) => /^(true|1)$/i.test(text)],
  double: ['Number', (text) => Decimal.parse(text)?.toNumber()],
  decimal: ['BigNumber', (text) => Decimal.parse(text)],
  base64binary: ['Binary', (text) => Buffer.from(text, 'base64')],
};

/** It is undefined for a type that Kettle does not know, such as `long`. Such an element is read as its XML. */
export function kettleTypeOf(xsdType: string): ValueType | undefined {
  const name = xsdType.toLowerCase();
  if (name === 'string') return 'String';
  return dateMasks[name] ? 'Date' : types[name]?.[0];
}

export function valueOfText(text: string, xsdType: string): Value {
  const mask = dateMasks[xsdType.toLowerCase()];
  const parse = mask ? (date: string) => parseDate(date, dateMask(mask), true) : types[xsdType.toLowerCase()]?.[1];
  if (!parse) return text;
  const value = text.trim() ? parse(text.trim()) : null;
  if (value === undefined) throw new ValueError(`"${text}" is not of the type ${xsdType}.`);
  return value;
}

export function textReaderFor(column: Column, xsdType: string): (row: Row) => string | null {
  const { type, mask: ownMask } = column.field;
  // Kettle does not know `dateTime` by that spelling, and sends the field's own text.
  const mask = xsdType === 'dateTime' && (ownMask || !isDateType(type)) ? undefined : dateMasks[xsdType.toLowerCase()];
  function reading<T>(read: (row: Row) => T | null, write: (value: T) => string): (row: Row) => string | null {
    return (row) => {
      const value = read(row);
      return value === null || value === '' ? null : write(value);
    };
  }

  if (mask) return reading(column.readerAs('Date'), dateFormatter(mask));
  if (xsdType === 'boolean') return reading(column.readerAs('Boolean'), String);
  return reading(column.readerAs('String'), (text) =>
    type === 'Number' ? text.trim().replace(',', '.') : text.trim(),
  );
}
