import { LargeNumber } from '../large-numbers.js';
import { define, type Global } from './define.js';
import { inOrder } from './key-order.js';
import { sourceOf } from './source.js';

type Method = (...values: unknown[]) => unknown;

/** Rhino has none of these methods, and some scripts rely on that. */
const laterStringMethods = ['startsWith', 'endsWith', 'includes', 'replaceAll', 'repeat', 'padStart', 'padEnd', 'at'];

/** These can also be called on the class, with the object first, as in `Array.slice(arguments)`. */
const generics = {
  Array:
    'concat every filter forEach indexOf join lastIndexOf map pop push reduce reduceRight reverse shift slice some sort splice unshift',
  String:
    'charAt charCodeAt concat equalsIgnoreCase indexOf lastIndexOf localeCompare match replace search slice split substr substring toLocaleLowerCase toLowerCase toUpperCase',
};

const stringMethods = {
  equals(this: string, other: unknown): boolean {
    return String(this) === String(other);
  },
  equalsIgnoreCase(this: string, other: unknown): boolean {
    return String(this).toLowerCase() === String(other).toLowerCase();
  },
};

/** Without a radix, Rhino reads a leading zero as octal. */
function rhinoParseInt(given: unknown, radix?: number): unknown {
  if (given instanceof LargeNumber && (Number(radix) || 10) === 10) return given.truncated();
  const text = String(given);
  const octal = Number(radix) ? null : /^\s*([+-]?)0(\d+)/.exec(text);
  return octal ? parseInt(octal[1] + octal[2], 8) : parseInt(text, radix);
}

function toSource(this: unknown): string {
  return sourceOf(this);
}

/** Makes JavaScript's strings, numbers, arrays and plain objects behave as Rhino's do. */
export function installStandardObjects(global: Global): void {
  for (const name of laterStringMethods) Reflect.deleteProperty(global.String.prototype, name);
  define(global.String.prototype, stringMethods);
  define(global.Number.prototype, { toLocaleString: Reflect.get(global.Number.prototype, 'toString') });
  define(global.Object.prototype, { toSource });
  const { keys, getOwnPropertyNames } = global.Object;
  define(global.Object, {
    keys: (object: object) => keys(inOrder(object)),
    getOwnPropertyNames: (object: object) => getOwnPropertyNames(inOrder(object)),
  });

  for (const [name, methods] of Object.entries(generics)) {
    const holder = global[name] as { prototype: Record<string, Method> };
    const generic = (method: string): [string, Method] => [
      method,
      (self, ...values) => holder.prototype[method].apply(self, values),
    ];
    define(holder, Object.fromEntries(methods.split(' ').map(generic)));
  }

  define(global, { parseInt: rhinoParseInt, uneval: (value: unknown) => sourceOf(value) });
}
