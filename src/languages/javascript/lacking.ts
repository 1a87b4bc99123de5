import type { AnyNode, Identifier } from 'acorn';
import { simple } from 'acorn-walk';
import { UnsupportedError } from '../../model/errors.js';
import { allClasses, findClass, typeNamed, type JavaType } from '../jdk/types.js';
import type { Syntax } from './syntax.js';

export const packageRoots = ['java', 'javax', 'org', 'com', 'edu', 'net'];

/** A package by its name, a class, or an object of one. */
type Meaning = { home: string; isCertain: boolean } | { type: JavaType; isClass: boolean } | undefined;

const givenObjects: Record<string, string> = {
  _step_: 'Step',
  rowMeta: 'RowMeta',
  parent_job: 'Run',
  previous_result: 'Result',
  _entry_: 'JobEntry',
};
const givenResults: Record<string, string> = { getInputRowMeta: 'RowMeta', getOutputRowMeta: 'RowMeta' };
const objectOf = (id?: string): Meaning =>
  typeof id === 'string' ? { type: typeNamed(id), isClass: false } : undefined;

/** Throws for the first Java class or method that the script can be seen to use and the library lacks. */
export function refuseLacking({ tree }: Syntax): void {
  // A variable that is given one value means what that value does.
  const values = new Map<string, AnyNode | undefined>();
  const give = (target: AnyNode, value?: AnyNode): void => {
    if (target.type === 'Identifier') values.set(target.name, values.has(target.name) ? undefined : value);
  };
  simple(tree, {
    VariableDeclarator: ({ id, init }) => init && give(id, init),
    AssignmentExpression: ({ left, right }) => give(left, right),
    Function: ({ params }) => params.forEach((each) => give(each)),
  });

  const meanings = new Map<AnyNode, Meaning>();
  function meaningOf(node: AnyNode | undefined): Meaning {
    if (node && !meanings.has(node)) meanings.set(node, undefined).set(node, workOut(node));
    return node && meanings.get(node);
  }

  function workOut(node: AnyNode): Meaning {
    if (node.type === 'Identifier') {
      if (values.has(node.name)) return meaningOf(values.get(node.name));
      if (node.name === 'Packages') return { home: '', isCertain: true };
      // A root such as `net` or `org` may be a field.
      return packageRoots.includes(node.name)
        ? { home: `${node.name}.`, isCertain: node.name.startsWith('java') }
        : objectOf(givenObjects[node.name]);
    }
    if (node.type === 'MemberExpression')
      return node.computed ? undefined : memberOf(meaningOf(node.object), (node.property as Identifier).name);
    if (node.type !== 'NewExpression' && node.type !== 'CallExpression') return undefined;
    const {
      callee,
      arguments: { length: count },
    } = node;
    const called = meaningOf(callee);
    if (called && 'home' in called && called.isCertain)
      throw new UnsupportedError(`The Java class or method ${called.home.slice(0, -1)}`);
    if (called && 'type' in called && called.isClass) return resultOf(called.type, 'new', count);
    if (callee.type === 'Identifier') return objectOf(givenResults[callee.name]);
    const owner = callee.type === 'MemberExpression' && !callee.computed ? meaningOf(callee.object) : undefined;
    return owner && 'type' in owner
      ? resultOf(owner.type, (callee as { property: Identifier }).property.name, count)
      : undefined;
  }

  simple(tree, { MemberExpression: meaningOf, CallExpression: meaningOf, NewExpression: meaningOf });
}

function memberOf(owner: Meaning, name: string): Meaning {
  if (!owner || ('type' in owner && !owner.isClass)) return undefined;
  const path = 'home' in owner ? owner.home + name : `${owner.type.name}.${name}`;
  const type = findClass(path);
  if (type) return { type, isClass: true };
  if ('type' in owner) {
    if (owner.type.members.has(name) || name === 'class') return undefined;
    throw new UnsupportedError(`The Java member ${path}`);
  }
  if (/^[A-Z]/.test(name)) throw new UnsupportedError(`The Java class ${path}`);
  return { ...owner, home: `${path}.` };
}

function resultOf(declared: JavaType, name: string, count: number): Meaning {
  // Rhino goes by an object's own class, which may be any below the declared one.
  const classes = name === 'new' ? [declared] : allClasses().filter((each) => each.isA(declared));
  const fitting = classes
    .flatMap((each) => each.members.get(name) ?? [])
    .filter(({ parameters, isVariadic }) => isVariadic || parameters.length === count);
  if (!fitting.length) {
    const what = name === 'new' ? `constructor of ${declared.name}` : `method ${declared.name}.${name}`;
    throw new UnsupportedError(`The Java ${what} with ${count} argument${count === 1 ? '' : 's'}`);
  }
  const [{ type }] = fitting;
  const isOpen = type.isPrimitive || type.element || type === typeNamed('Object') || type === typeNamed('String');
  return isOpen || fitting.some((each) => each.type !== type) ? undefined : { type, isClass: false };
}
