// The paths of MongoDB input's fields, such as `$.order.items[*].price`.
import { keysOfPart, type PathKey } from '../../../formats/bson/path.js';
import type { Variables } from '../../../project/variables.js';
import type { ValueType } from '../../../values/value.js';

const EVERY_ITEM = '[*]';

export interface DocumentField {
  name: string;
  path: string;
  type: ValueType;
}

export interface FieldPaths {
  /** The array that gives a row for each of its items, if a path has `[*]`. */
  array: PathKey[] | undefined;
  /** The keys of each field, from the document or from an item of that array. */
  fields: (DocumentField & { keys: PathKey[]; isInItem: boolean })[];
}

/** As in Kettle, a variable stands for one part of the path, and a dot in its name is read as an underscore. */
function keysOf(path: string, variables: Variables): PathKey[] {
  const parts = path
    .replace(/\$\{[^}]*}/g, (reference) => reference.replaceAll('.', '_'))
    .replace(/^\$(\.|$|(?=\[))/, '');
  return parts ? parts.split('.').flatMap((part) => keysOfPart(variables.expand(part))) : [];
}

export function parseFieldPaths(fields: readonly DocumentField[], variables: Variables): FieldPaths {
  const arrays = new Set<string>();
  const parsed = fields.map((field) => {
    const [start, inItem, ...more] = field.path.split(EVERY_ITEM);
    if (more.length) throw new Error(`The path "${field.path}" has more than one ${EVERY_ITEM}.`);
    const isInItem = inItem !== undefined;
    if (isInItem) arrays.add(start);
    const keys = keysOf(isInItem ? `$${inItem}` : start, variables);
    if (!keys.length && !isInItem) throw new Error(`The field "${field.name}" has no path into the document.`);
    return { ...field, keys, isInItem };
  });
  const [array, other] = arrays;
  if (other !== undefined)
    throw new Error(`Only one array can be expanded with ${EVERY_ITEM}, not both ${array} and ${other}.`);
  return { array: array === undefined ? undefined : keysOf(array, variables), fields: parsed };
}
