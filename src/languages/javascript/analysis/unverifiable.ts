import type { AnyNode } from 'acorn';
import { simple } from 'acorn-walk';
import { allClasses } from '../../jdk/types.js';
import { xmlMethodNames } from '../e4x/values.js';
import { Realm } from '../realm.js';
import type { Script } from '../script.js';
import { HELPERS } from '../syntax.js';
import { packageRoots } from './java-usage.js';

let standardNames: Set<string> | undefined;

/** Collects the names of the classes that a script can use, and of JavaScript's and E4X's methods. */
function findStandardNames(): Set<string> {
  const { global } = new Realm();
  const globals = Object.getOwnPropertyNames(global);
  const holders = globals.flatMap((name) => [global[name], (global[name] as { prototype?: unknown })?.prototype]);
  return new Set([
    ...globals,
    ...[...holders, Object.getPrototypeOf(Int8Array.prototype)].flatMap((each) =>
      Object.getOwnPropertyNames(Object(each)),
    ),
    ...xmlMethodNames,
    ...allClasses().map(({ simpleName }) => simpleName),
  ]);
}

const isJavaMethod = (name: string, count: number): boolean =>
  allClasses().some(({ members }) =>
    members.get(name)?.some(({ parameters, isVariadic }) => isVariadic || parameters.length === count),
  );

function rootOf(node: AnyNode): string | undefined {
  if (node.type === 'MemberExpression') return rootOf(node.object);
  return node.type === 'Identifier' ? node.name : undefined;
}

function nameOf(node: AnyNode): string | undefined {
  if (node.type === 'Identifier') return node.name;
  return node.type === 'Literal' ? String(node.value) : undefined;
}

/** Returns the arguments of all calls of a function in a script. An argument that is not a literal is undefined. */
export function argumentsOf({ tree }: Script, name: string): (string | undefined)[] {
  const found: (string | undefined)[] = [];
  simple(tree, {
    CallExpression({ callee, arguments: values }) {
      if (callee.type === 'Identifier' && callee.name === name)
        found.push(...values.map((value) => (value.type === 'Literal' ? String(value.value) : undefined)));
    },
  });
  return found;
}

/** Lists what cannot be verified without running the scripts, which share one scope. */
export function findUnverifiable(scripts: Script[]): string[] {
  const own = new Set(scripts.flatMap(({ written }) => [...written]));
  const unverifiable: string[] = [];
  // The classes and methods that the Java library does not have, each with its description for the message.
  const used = new Map<string, string>();
  const declare = (name?: string): unknown => name && own.add(name);
  for (const { tree, names } of scripts) {
    for (const name of ['eval', 'Function'])
      if (names.has(name) && !own.has(name)) unverifiable.push(`The code that it gives to ${name}`);
    simple(tree, {
      Property: ({ key }) => declare(nameOf(key)),
      MethodDefinition: ({ key }) => declare(nameOf(key)),
      Class: ({ id }) => declare(id?.name),
      AssignmentExpression: ({ left }) => left.type === 'MemberExpression' && declare(nameOf(left.property)),
      MemberExpression({ object, computed }) {
        const root = rootOf(object) ?? '';
        const isPackage = root === 'Packages' || (root.startsWith('java') && packageRoots.includes(root));
        if (computed && isPackage && !own.has(root)) unverifiable.push('A Java class whose name the script works out');
      },
      NewExpression: ({ callee }) => callee.type === 'Identifier' && used.set(callee.name, `class ${callee.name}`),
      CallExpression({ callee, arguments: { length: count } }) {
        if (callee.type !== 'MemberExpression' || callee.computed || rootOf(callee) === HELPERS) return;
        const name = nameOf(callee.property) ?? '';
        if (!isJavaMethod(name, count))
          used.set(name, `method ${name} with ${count} argument${count === 1 ? '' : 's'}`);
      },
    });
  }

  for (const [name, what] of used)
    if (!own.has(name) && !(standardNames ??= findStandardNames()).has(name))
      unverifiable.push(`The ${what}, which neither the script nor samovar's library has,`);
  return unverifiable;
}
