// A key or a message as bytes, in the forms of Kafka's standard serializers.
import { charsetNamed } from '../../../values/charset.js';
import { compact } from '../../../values/long.js';
import type { Column } from '../../../values/layout.js';
import { ValueError, type Row, type Value, type ValueType } from '../../../values/value.js';
import { decodeStrictly } from '../network/decoding.js';

const NUMBER_BYTES = 8;

export function bytesReader(column: Column): (row: Row) => Buffer | null {
  const { name, type } = column.field;
  if (!['String', 'Binary', 'Integer', 'Number'].includes(type))
    throw new ValueError(
      `The field "${name}" is a ${type}. Kafka takes a String, a Binary, an Integer or a Number.`,
      name,
    );
  const read = column.reader();
  return (row) => {
    const value = read(row);
    if (value === null) return null;
    if (type === 'String' || type === 'Binary') return Buffer.from(value as string);
    const bytes = Buffer.alloc(NUMBER_BYTES);
    if (type === 'Integer') bytes.writeBigInt64BE(BigInt(value as number));
    else bytes.writeDoubleBE(value as number);
    return bytes;
  };
}

export function valueOfBytes(bytes: Buffer | null, type: ValueType): Value {
  if (bytes === null || type === 'Binary') return bytes;
  if (type === 'String') return decodeStrictly(bytes, charsetNamed('UTF-8'));
  if (bytes.length !== NUMBER_BYTES)
    throw new ValueError(`The type ${type} takes ${NUMBER_BYTES} bytes, not ${bytes.length}.`);
  return type === 'Integer' ? compact(bytes.readBigInt64BE()) : bytes.readDoubleBE();
}
