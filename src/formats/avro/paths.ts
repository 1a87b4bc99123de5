// Kettle's paths into an Avro record, such as `$.customer.phones[0]`, `tags[colour]` and `$.lines[*].price`.
import type avro from 'avsc';
import type { Field } from '../../values/field.js';
import type { Row, Value } from '../../values/value.js';
import { storedReader } from '../stored-values.js';
import { storedIn, type AvroType } from './avro-types.js';

/** Kettle 8.0 kept a field's type in its name, after this. */
const OLD_NAME_END = '_delimiter_';

interface Part {
  key: string;
  /** Whether it is in brackets, and so a key of a map or an index of an array. */
  isIndex: boolean;
}

interface Found {
  value: unknown;
  type: AvroType;
}

export interface PathOptions {
  /** A field that the record's schema lacks gives null, and is no error. */
  allowsMissing: boolean;
  /** A float gets the digits of its exact value, and not its shortest ones. */
  widensFloats: boolean;
  expand: (text: string) => string;
}

/** As in Kettle, a dot in the name of a variable stands for an underscore. */
function partsOf(path: string, expand: PathOptions['expand']): Part[] {
  const plain = path.replace(/\$\{.*?}/g, (variable) => variable.replaceAll('.', '_')).replace(/^\$(?=[.[]|$)/, '');
  return [...plain.matchAll(/\[([^\]]*)]|[^.[]+/g)].map(([whole, index]: (string | undefined)[]) => ({
    key: expand(index ?? whole ?? ''),
    isIndex: index !== undefined,
  }));
}

/** Gives undefined for a null. */
function found(value: unknown, type: AvroType): Found | undefined {
  if (value === null || value === undefined) return undefined;
  if (type.typeName !== 'union:wrapped') return { value, type };
  const branch = value as { unwrap(): unknown; constructor: { type: AvroType } };
  return { value: branch.unwrap(), type: branch.constructor.type };
}

const itemTypeOf = (type: AvroType): AvroType | undefined =>
  (type as avro.types.ArrayType).itemsType ?? (type as avro.types.MapType & { valuesType?: AvroType }).valuesType;

function childOf({ value, type }: Found, { key, isIndex }: Part, allowsMissing: boolean): Found | undefined {
  const members = value as Record<string, unknown>;
  if (isIndex) {
    const itemType = itemTypeOf(type);
    if (!itemType) throw new Error(`[${key}] needs an array or a map, and not a ${type.typeName}.`);
    if (!Array.isArray(value)) return Object.hasOwn(members, key) ? found(members[key], itemType) : undefined;
    if (!/^\s*-?\d+\s*$/.test(key)) throw new Error(`[${key}] is not an index of an array.`);
    return found(value[Number(key)], itemType);
  }
  const record = type.typeName === 'record' ? (type as avro.types.RecordType) : undefined;
  const field = record?.field(key) ?? record?.fields.find(({ name }) => name.startsWith(key + OLD_NAME_END));
  if (field) return found(members[field.name], field.type);
  if (allowsMissing) return undefined;
  throw new Error(`The ${type.typeName} has no field "${key}".`);
}

function follow(start: Found | undefined, parts: Part[], path: string, options: PathOptions): Found | undefined {
  let at = start;
  try {
    for (const part of parts) at &&= childOf(at, part, options.allowsMissing);
  } catch (error) {
    throw new Error(`The path ${path} cannot be followed. ${(error as Error).message}`, { cause: error });
  }
  return at;
}

function valueReader(path: string, parts: Part[], field: Field, options: PathOptions): (start?: Found) => Value {
  const readers = new WeakMap<AvroType, (raw: unknown) => Value>();
  return (start) => {
    const end = follow(start, parts, path, options);
    if (!end) return null;
    let read = readers.get(end.type);
    if (!read) {
      const stored = storedIn(end.type, field.type, options.widensFloats);
      if (!stored) throw new Error(`The path ${path} leads to a whole ${end.type.typeName}, and not to a value.`);
      readers.set(end.type, (read = storedReader(stored, field)));
    }
    return read(end.value);
  };
}

/**
 * Makes the function that gives the rows of a record. There is one, unless paths have `[*]`. Then there is one for
 * each item of that array or map.
 */
export function avroRows(
  fields: readonly { path: string; field: Field }[],
  options: PathOptions,
): (record: unknown, type: AvroType) => Row[] {
  const readers = fields.map(({ path, field }) => {
    const [before, after] = path.split('[*]') as [string, string?];
    return {
      isInItem: after !== undefined,
      read: valueReader(path, partsOf(after ?? before, options.expand), field, options),
    };
  });
  const expanded = fields.find(({ path }) => path.includes('[*]'))?.path;
  const itemsAt = partsOf(expanded?.split('[*]')[0] ?? '', options.expand);

  return (record, type) => {
    const root = found(record, type);
    const items = expanded ? follow(root, itemsAt, expanded, options) : undefined;
    const rowOf = (item?: Found): Row => readers.map(({ isInItem, read }) => read(isInItem ? item : root));
    if (!items) return [rowOf()];
    const itemType = itemTypeOf(items.type);
    if (!itemType) throw new Error(`In the path ${expanded}, [*] needs an array or a map.`);
    return Object.values(items.value as object).map((item) => rowOf(found(item, itemType)));
  };
}
