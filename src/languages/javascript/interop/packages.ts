import { UnsupportedError } from '../../../values/errors.js';
import { allClasses, findClass, type JavaType } from '../../jdk/types.js';
import { JavaObject, typeIn, typesByClassObject } from './java-object.js';
import { defineMembers, methodCaller, wrap } from './wrap.js';

const classObjects = new Map<JavaType, object>();

function classObject(type: JavaType): object {
  if (classObjects.has(type)) return classObjects.get(type) as object;
  const construct = methodCaller(type.name, type.members.get('new') ?? []);
  // This cannot be an arrow function, because scripts call it with `new`.
  const object = function (...values: unknown[]): unknown {
    return construct(...values);
  };
  classObjects.set(type, object);
  typesByClassObject.set(object, type);
  defineMembers(object, type, ({ isStatic }) => isStatic);
  for (const inner of allClasses().filter(({ name }) => name.startsWith(`${type.name}.`)))
    Object.defineProperty(object, inner.simpleName, { value: classObject(inner) });
  const isInstance = (value: unknown): boolean => value instanceof JavaObject && typeIn(value).isA(type);
  return Object.defineProperties(object, { [Symbol.hasInstance]: { value: isInstance }, class: { value: wrap(type) } });
}

/**
 * Creates the object through which a script reaches a package's classes. `prefix` is the package name and a dot, or ''
 * for `Packages`.
 */
export function javaPackage(prefix: string): object {
  const found = new Map<string, object>();
  return new Proxy(
    function () {
      throw new UnsupportedError(`The Java class or method ${prefix.slice(0, -1)}`);
    },
    {
      has: (_, name) => typeof name === 'string' && findClass(prefix + name) !== undefined,
      get(_, name) {
        if (typeof name !== 'string')
          return name === Symbol.toPrimitive ? () => `[JavaPackage ${prefix.slice(0, -1)}]` : undefined;
        if (!found.has(name)) {
          const type = findClass(prefix + name);
          found.set(name, type ? classObject(type) : javaPackage(`${prefix}${name}.`));
        }
        return found.get(name);
      },
    },
  );
}

/** Rhino's JavaImporter: an object with the classes of some packages, for a `with` statement. */
export function JavaImporter(...packages: Record<string, unknown>[]): object {
  const find = (name: string | symbol): unknown => {
    if (typeof name !== 'string') return undefined;
    const named = [...classObjects].find(
      ([type, object]) => type.simpleName === name && (packages as object[]).includes(object),
    );
    return named?.[1] ?? (/^[A-Z]/.test(name) ? packages.find((each) => name in each)?.[name] : undefined);
  };
  return new Proxy({}, { has: (_, name) => find(name) !== undefined, get: (_, name) => find(name) });
}
