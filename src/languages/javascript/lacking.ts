import type { AnyNode, Identifier } from 'acorn';
import { ancestor, simple } from 'acorn-walk';
import { UnsupportedError } from '../../values/errors.js';
import { allClasses, findClass, typeNamed, type JavaType, type Member } from '../jdk/types.js';
import { takesConstant, takesObjectOf } from './interop.js';
import type { Syntax } from './syntax.js';

export const packageRoots = ['java', 'javax', 'org', 'com', 'edu', 'net'];

/** What an expression refers to: a package, a class, an instance of a class, or something unknown. */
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

/** Nothing is known about a primitive, an array or a plain Object, which may be one of the script's own objects. */
const objectOfType = (type: JavaType): Meaning =>
  type.isPrimitive || type.element || type === typeNamed('Object') ? undefined : { type, isClass: false };

const isSame = (a: Meaning, b: Meaning): boolean =>
  a === b || Boolean(a && b && 'type' in a && 'type' in b && a.type === b.type && a.isClass === b.isClass);

/** Rhino looks up methods in an object's actual class, which may be any subclass of the declared one. */
const classesBelow = (declared: JavaType): JavaType[] => allClasses().filter((each) => each.isA(declared));

/** What is known about one argument of a call. */
interface Argument {
  kind: string;
  fits: (parameter: JavaType) => boolean;
}

function argumentOf(node: AnyNode, meaning: Meaning): Argument {
  if (node.type === 'Literal' && typeof node.value !== 'object')
    return { kind: typeof node.value, fits: (parameter) => takesConstant(parameter, node.value) };
  if (!meaning || !('type' in meaning) || meaning.isClass) return { kind: '?', fits: () => true };
  const { type } = meaning;
  return {
    kind: type.simpleName,
    fits: (parameter) => classesBelow(type).some((each) => takesObjectOf(parameter, each)),
  };
}

const takes = ({ parameters, isVariadic }: Member, given: Argument[]): boolean =>
  isVariadic || (parameters.length === given.length && given.every(({ fits }, i) => fits(parameters[i].type)));

/** Collects the non-null values that are assigned to each variable. Undefined stands for an unknown value. */
function valuesIn(tree: Syntax['tree']): Map<string, (AnyNode | undefined)[]> {
  const values = new Map<string, (AnyNode | undefined)[]>();
  const read = new Set<string>();
  function give(target: AnyNode, given: (AnyNode | undefined)[], isSure = true): void {
    if (target.type !== 'Identifier') return;
    // A variable that may be read before it is assigned may hold a field's value.
    const before = values.get(target.name) ?? (isSure && !read.has(target.name) ? [] : [undefined]);
    values.set(target.name, [...before, ...given.filter((each) => each?.type !== 'Literal' || each.raw !== 'null')]);
  }
  const giveUnknown = (target: AnyNode): void => give(target, [undefined]);
  ancestor(tree, {
    Identifier: ({ name }) => read.add(name),
    VariableDeclarator: ({ id, init }) => give(id, init ? [init] : []),
    AssignmentExpression: ({ operator, left, right }, _, ancestors: AnyNode[]) =>
      operator === '=' ? give(left, [right], ancestors.at(-3) === tree) : giveUnknown(left),
    ForInStatement: ({ left }) => giveUnknown(left.type === 'VariableDeclaration' ? left.declarations[0].id : left),
    CatchClause: ({ param }) => param && giveUnknown(param),
    Function: ({ params }) => params.forEach(giveUnknown),
  });
  return values;
}

/** Throws for the first Java class or method that the script visibly uses and the library does not have. */
export function refuseLacking({ tree }: Syntax): void {
  const values = valuesIn(tree);
  const meanings = new Map<AnyNode, Meaning>();
  function meaningOf(node: AnyNode | undefined): Meaning {
    if (node && !meanings.has(node)) meanings.set(node, undefined).set(node, workOut(node));
    return node && meanings.get(node);
  }

  function workOut(node: AnyNode): Meaning {
    if (node.type === 'Identifier') {
      const given = values.get(node.name)?.map(meaningOf);
      if (given) return given.every((each) => isSame(each, given[0])) ? given[0] : undefined;
      if (node.name === 'Packages') return { home: '', isCertain: true };
      // A root such as `net` or `org` may be a field.
      return packageRoots.includes(node.name)
        ? { home: `${node.name}.`, isCertain: node.name.startsWith('java') }
        : objectOf(givenObjects[node.name]);
    }
    if (node.type === 'MemberExpression')
      return node.computed ? undefined : memberOf(meaningOf(node.object), (node.property as Identifier).name);
    if (node.type !== 'NewExpression' && node.type !== 'CallExpression') return undefined;
    const { callee } = node;
    const given = node.arguments.map((each) => argumentOf(each, meaningOf(each)));
    const called = meaningOf(callee);
    if (called && 'home' in called && called.isCertain)
      throw new UnsupportedError(`The Java class or method ${called.home.slice(0, -1)}`);
    if (called && 'type' in called && called.isClass) return resultOf(called.type, 'new', given);
    if (callee.type === 'Identifier') return objectOf(givenResults[callee.name]);
    const owner = callee.type === 'MemberExpression' && !callee.computed ? meaningOf(callee.object) : undefined;
    return owner && 'type' in owner
      ? resultOf(owner.type, (callee as { property: Identifier }).property.name, given)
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
    const [member] = owner.type.members.get(name) ?? [];
    if (member || name === 'class') return member?.isField ? objectOfType(member.type) : undefined;
    throw new UnsupportedError(`The Java member ${path}`);
  }
  if (/^[A-Z]/.test(name)) throw new UnsupportedError(`The Java class ${path}`);
  return { ...owner, home: `${path}.` };
}

function resultOf(declared: JavaType, name: string, given: Argument[]): Meaning {
  const named = (name === 'new' ? [declared] : classesBelow(declared)).flatMap((each) => each.members.get(name) ?? []);
  // A Java string has JavaScript's methods too.
  if (!named.length && typeNamed('String').isA(declared) && name in String.prototype) return undefined;
  const fitting = named.filter((member) => takes(member, given));
  if (!fitting.length) {
    const what = name === 'new' ? `constructor ${declared.name}` : `method ${declared.name}.${name}`;
    throw new UnsupportedError(`The Java ${what}(${given.map(({ kind }) => kind).join(', ')})`);
  }
  const [{ type }] = fitting;
  return fitting.every((each) => each.type === type) ? objectOfType(type) : undefined;
}
