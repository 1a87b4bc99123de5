import type { Held, Implementations } from './signatures.js';

export interface Parameter {
  type: JavaType;
  takesNull: boolean;
}

/** A method, constructor or field. A constructor's name is `new`. */
export interface Member {
  name: string;
  isStatic: boolean;
  isField: boolean;
  parameters: Parameter[];
  /** Whether the last parameter takes variable arguments. */
  isVariadic: boolean;
  type: JavaType;
  /**
   * The implementation. Its first argument is the object, unless the member is static. A member of a user's class has a
   * `key` instead.
   */
  run?: (...values: unknown[]) => unknown;
  key?: string;
}

type Lazy<T> = T | (() => T);

interface Traits {
  /** The ids of its superclass and interfaces. */
  parents?: string[];
  /** The JavaScript class whose instances represent this Java class. */
  heldBy?: abstract new (...values: never[]) => unknown;
  /** Whether the class has side effects, so that the order of calls matters. */
  hasEffects?: boolean;
}

const byId = new Map<string, JavaType>();
const byName = new Map<string, JavaType>();
const byHolder = new Map<unknown, JavaType>();

/** A Java class, interface, primitive or array type. */
export class JavaType {
  /** Set on an array type. */
  element: JavaType | undefined;
  readonly simpleName: string;
  #array: JavaType | undefined;
  #parents: JavaType[] | undefined;
  #members: Map<string, Member[]> | undefined;

  constructor(
    readonly name: string,
    private readonly findParents: () => JavaType[] = () => [],
    private readonly findMembers: () => Member[] = () => [],
    readonly hasEffects = false,
  ) {
    this.simpleName = name.slice(name.lastIndexOf('.') + 1);
  }

  get isPrimitive(): boolean {
    return primitives.has(this);
  }

  get array(): JavaType {
    return (this.#array ??= Object.assign(new JavaType(`${this.name}[]`, () => [typeNamed('Object')]), {
      element: this,
    }));
  }

  get parents(): JavaType[] {
    return (this.#parents ??= this.findParents());
  }

  /** The members by name, including inherited members that are not overridden. */
  get members(): Map<string, Member[]> {
    if (this.#members) return this.#members;
    const members = new Map<string, Member[]>();
    const inherited = this.parents.flatMap((parent) => [...parent.members.values()].flat());
    for (const member of [...this.findMembers(), ...inherited.filter(({ name }) => name !== 'new')]) {
      const named = members.get(member.name) ?? [];
      if (!named.some((other) => hasSameParameters(member, other))) members.set(member.name, [...named, member]);
    }
    return (this.#members = members);
  }

  isA(other: JavaType): boolean {
    if (this === other) return true;
    if (this.element && other.element) return !this.element.isPrimitive && this.element.isA(other.element);
    return this.parents.some((parent) => parent.isA(other));
  }
}

const hasSameParameters = (a: Member, b: Member): boolean =>
  a.isField === b.isField &&
  a.parameters.length === b.parameters.length &&
  a.parameters.every(({ type }, i) => type === b.parameters[i].type);

const primitives = new Set(
  ['void', 'boolean', 'byte', 'short', 'char', 'int', 'long', 'float', 'double'].map((name) => {
    byId.set(name, new JavaType(name));
    return byId.get(name);
  }),
);

/** Returns a type by the id that signatures use. The id is the simple name, unless another class has that name. */
export function typeNamed(id: string): JavaType {
  const type = byId.get(id) ?? (id.endsWith('[]') ? typeNamed(id.slice(0, -2)).array : undefined);
  if (!type) throw new Error(`The Java library has no type "${id}".`);
  return type;
}

/** Finds a class by its full name. */
export const findClass = (name: string): JavaType | undefined => byName.get(name.replaceAll('$', '.'));

export const allClasses = (): JavaType[] => [...new Set(byName.values())];

export const typeHeldBy = (holder: unknown): JavaType | undefined => byHolder.get(holder);

/**
 * Adds a class to the library. `names` is its full name, or a list of that name and its aliases. Each member's key is
 * its Java signature, such as `static int parseInt(String,int=)`: `=` marks an optional parameter, `?` marks one that
 * may be null, and `a|b` gives a member two names. The signature also determines the function's TypeScript type. A
 * rarely used class passes `members` as a function, which is called when they are first needed.
 */
export function defineClass<const Id extends string, Signature extends string = never>(
  id: Id,
  names: string | string[],
  traits: Traits,
  members?: Lazy<Implementations<Id extends keyof Held ? Held[Id] : unknown, Signature>>,
): void {
  const [name] = [names].flat();
  const type: JavaType = new JavaType(
    name,
    () => (id === 'Object' ? [] : [...(traits.parents ?? []), 'Object'].map(typeNamed)),
    () =>
      Object.entries((typeof members === 'function' ? members() : members) ?? {}).flatMap(([signature, body]) =>
        membersOf(signature, body, type),
      ),
    traits.hasEffects,
  );
  byId.set(id, type);
  for (const each of [names].flat()) byName.set(each, type);
  if (traits.heldBy) byHolder.set(traits.heldBy, type);
}

/** Declares static fields of one type. Spread the result into a class's members. */
export const constants = (type: string, values: Record<string, unknown>): object =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [`static ${type} ${name}`, () => value]));

/** Declares the constants of an enum. Each is represented by its name. */
export const namedConstants = (type: string, names: readonly string[]): object =>
  constants(type, Object.fromEntries(names.map((name) => [name, name])));

function membersOf(signature: string, body: unknown, owner: JavaType): Member[] {
  const [, isStatic, result, names, list] = /^(static )?(?:(\S+) )?([\w|]+)(?:\((.*)\))?$/.exec(signature) as string[];
  const written = list ? list.split(',') : [];
  const parameters = written.map((each) => ({
    type: typeNamed(each.replace(/[?=]/g, '').replace('...', '[]')),
    takesNull: /\?|^Object=?$/.test(each),
  }));
  const counts = [...written.flatMap((each, count) => (each.endsWith('=') ? [count] : [])), written.length];

  return names.split('|').flatMap((name) =>
    counts.map((count) => ({
      name,
      isStatic: Boolean(isStatic) || name === 'new',
      isField: list === undefined,
      parameters: parameters.slice(0, count),
      isVariadic: signature.endsWith('...)'),
      type: result ? typeNamed(result) : owner,
      run: body as Member['run'],
    })),
  );
}
