import type avro from 'avsc';
import type { ValueType } from '../../values/value.js';
import { naturalType, type AvroType } from './avro-types.js';

export interface ValuePath {
  /** The keys on the way to it, joined by underscores. */
  name: string;
  path: string;
  type: ValueType;
}

/** A path to each single value of a schema. An array gives its first item. Maps, and records inside themselves, give none. */
export function valuePaths(type: AvroType, path = '$', keys: string[] = [], around: AvroType[] = []): ValuePath[] {
  if (type.typeName.startsWith('union')) {
    const branches = (type as avro.types.WrappedUnionType).types.flatMap((each) =>
      valuePaths(each, path, keys, around),
    );
    const plain = branches.filter((each) => each.path === path);
    return plain.length > 1 ? [{ ...plain[0], type: 'String' }] : branches;
  }
  if (type.typeName === 'array')
    return valuePaths((type as avro.types.ArrayType).itemsType, `${path}[0]`, keys, around);
  if (type.typeName === 'record' && !around.includes(type))
    return (type as avro.types.RecordType).fields.flatMap((field) =>
      valuePaths(field.type, `${path}.${field.name}`, [...keys, field.name], [...around, type]),
    );
  const own = naturalType(type);
  return own ? [{ name: keys.join('_'), path, type: own }] : [];
}
