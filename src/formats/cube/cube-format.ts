import { Decimal } from '../../values/decimal.js';
import { UnsupportedError } from '../../values/errors.js';
import { field, type Field } from '../../values/field.js';
import { parseAddress } from '../../values/internet-address.js';
import { Layout } from '../../values/layout.js';
import { defaultLocaleCode } from '../../values/locale.js';
import { trims } from '../../values/text.js';
import { epochMillis, extraNanos, timestampOf } from '../../values/timestamp.js';
import { rowMaker } from '../../values/unroll.js';
import { valueTypes, type Row, type Value, type ValueOfType, type ValueType } from '../../values/value.js';
import { zoneNamed } from '../../values/zone.js';
import type { DataReader, DataWriter } from './java-data.js';

// Kettle's numbers for the ways in which a field's values are stored.
const NORMAL = 0;
const LAZY = 1;

interface Codec<T> {
  write(value: T, out: DataWriter): void;
  read(data: DataReader): T;
}

const stringCodec: Codec<string> = { write: (value, out) => out.string(value), read: (data) => data.string() };

function addressBytes(address: string): Buffer {
  if (!address.includes(':')) return Buffer.from(address.split('.').map(Number));
  return Buffer.from(
    address
      .split(':')
      .map((group) => group.padStart(4, '0'))
      .join(''),
    'hex',
  );
}

const codecs: { [Type in ValueType]?: Codec<ValueOfType[Type]> } = {
  String: stringCodec,
  Number: { write: (value, out) => out.double(value), read: (data) => data.double() },
  Integer: { write: (value, out) => out.long(value), read: (data) => data.long() },
  Date: { write: (value, out) => out.long(value), read: (data) => Number(data.long()) },
  Boolean: { write: (value, out) => out.flag(value), read: (data) => data.flag() },
  Binary: { write: (value, out) => out.sized(value), read: (data) => new Uint8Array(data.sized()) },
  BigNumber: {
    write: (value, out) => out.string(value.toJavaString()),
    read(data) {
      const value = Decimal.parse(data.string());
      if (!value) throw new Error('A BigNumber is damaged.');
      return value;
    },
  },
  Timestamp: {
    write(value, out) {
      const millis = epochMillis(value);
      out.long(millis);
      out.int((((millis % 1000) + 1000) % 1000) * 1e6 + extraNanos(value));
    },
    read: (data) => timestampOf(Number(data.long()), data.int() % 1e6),
  },
  'Internet Address': {
    write: (value, out) => out.sized(addressBytes(value)),
    read(data) {
      const bytes = data.sized();
      return bytes.length === 4 ? bytes.join('.') : parseAddress(bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:'));
    },
  },
};

const codecOf = ({ type, lazy }: Field): Codec<NonNullable<Value>> => (lazy ? undefined : codecs[type]) ?? stringCodec;

function writeField(each: Field, out: DataWriter): void {
  out.int(valueTypes.indexOf(each.type));
  out.int(each.lazy ? LAZY : NORMAL);
  if (each.lazy) {
    out.flag(true);
    writeField(each.lazy, out);
  }
  out.string(each.name);
  out.int(each.length);
  out.int(each.precision);
  // The first two are the step of origin and a comment.
  for (const text of ['', '', each.mask, each.decimal, each.grouping, each.currency]) out.string(text || null);
  out.int(trims.indexOf(each.trim));
  out.flag(each.caseInsensitive);
  out.string(defaultLocaleCode().replace('_', '-'));
  out.flag(each.collation < 0);
  out.int(Math.max(0, each.collation));
  for (const flag of [each.descending, each.padded, each.lenientDate]) out.flag(flag);
  out.string(each.locale || defaultLocaleCode());
  out.string(zoneNamed(each.zone).id);
  out.flag(each.lenientNumber);
}

function readField(data: DataReader): Field {
  const type = valueTypes[data.int()] as ValueType | undefined;
  const storage = data.int();
  if (!type) throw new Error('It is not a cube file.');
  if (storage !== NORMAL && storage !== LAZY) throw new UnsupportedError('A field with indexed storage');
  const source = storage === LAZY && data.flag() ? readField(data) : undefined;

  const name = data.string();
  const length = data.int();
  const precision = data.int();
  data.string(); // The step of origin.
  data.string(); // A comment.
  const mask = data.string();
  const decimal = data.string();
  const grouping = data.string();
  const currency = data.string();
  const trim = trims.at(data.int()) ?? 'none';
  const caseInsensitive = data.flag();
  data.string(); // The locale of the collator.
  const isUncollated = data.flag();
  const strength = data.int();
  const descending = data.flag();
  const padded = data.flag();
  const lenientDate = data.flag();
  const locale = data.string();
  const zone = data.string();
  const lenientNumber = data.flag();

  const format = {
    length,
    precision,
    mask,
    decimal,
    grouping,
    currency,
    trim,
    padded,
    locale,
    zone,
    lenientDate,
    lenientNumber,
  };
  const lazy = storage === LAZY ? (source ?? field(name, 'String', format)) : undefined;
  return field(name, type, {
    ...format,
    caseInsensitive,
    descending,
    collation: isUncollated ? -1 : strength,
    lazy,
    sourceMask: lazy?.mask,
  });
}

export function writeLayout(layout: Layout, out: DataWriter): void {
  out.int(layout.size);
  for (const each of layout.fields) writeField(each, out);
}

export function readLayout(data: DataReader): Layout {
  const fields: Field[] = [];
  for (let left = data.int(); left > 0; left--) fields.push(readField(data));
  return new Layout(fields);
}

/** Each value follows a flag that says whether it is null. A row of no fields is one byte. */
export function rowWriter({ fields }: Layout): (row: Row, out: DataWriter) => void {
  const fieldCodecs = fields.map(codecOf);
  return (row, out) => {
    if (!fieldCodecs.length) out.flag(true);
    for (let i = 0; i < fieldCodecs.length; i++) {
      const value = row[i];
      out.flag(value === null);
      if (value !== null) fieldCodecs[i].write(value, out);
    }
  };
}

export function rowReader({ fields }: Layout): (data: DataReader) => Row {
  if (!fields.length)
    return (data) => {
      data.flag();
      return [];
    };
  return rowMaker(fields.map(codecOf).map((codec) => (data: DataReader) => (data.flag() ? null : codec.read(data))));
}
