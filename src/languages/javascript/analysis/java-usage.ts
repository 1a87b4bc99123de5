import type { AnyNode, Identifier } from 'acorn';
import { ancestor, simple } from 'acorn-walk';
import { UnsupportedError } from '../../../values/errors.js';
import { allClasses, findClass, typeNamed, type JavaType, type Member } from '../../jdk/types.js';
import { takesConstant, takesObjectOf } from '../interop/overloads.js';
import type { Syntax } from '../syntax.js';

export const packageRoots = ['java', 'javax', 'org', 'com', 'edu', 'net'];

/** What an expression refers to: a package, a class, an instance of a class, or something unknown. */
type Reference = { packageName: string; isCertain: boolean } | { type: JavaType; isClass: boolean } | undefined;

const predefinedObjects: Record<string, string> = {
  _step_: 'Step',
  rowMeta: 'RowMeta',
  parent_job: 'Run',
  previous_result: 'Result',
  _entry_: 'JobEntry',
};
const predefinedResults: Record<string, string> = { getInputRowMeta: 'RowMeta', getOutputRowMeta: 'RowMeta' };
const objectOf = (id?: string): Reference =>
  typeof id === 'string' ? { type: typeNamed(id), isClass: false } : undefined;

/** Nothing is known about a primitive, an array or a plain Object, which may be one of the script's own objects. */
const objectOfType = (type: JavaType): Reference =>
  type.isPrimitive || type.element || type === typeNamed('Object') ? undefined : { type, isClass: false };

const isSame = (a: Reference, b: Reference): boolean =>
  a === b || Boolean(a && b && 'type' in a && 'type' in b && a.type === b.type && a.isClass === b.isClass);

/** Rhino looks up methods in an object's actual class, which may be any subclass of the declared one. */
const subclassesOf = (declared: JavaType): JavaType[] => allClasses().filter((each) => each.isA(declared));

/** What is known about one argument of a call. */
interface Argument {
  kind: string;
  fits: (parameter: JavaType) => boolean;
}

function argumentOf(node: AnyNode, reference: Reference): Argument {
  if (node.type === 'Literal' && typeof node.value !== 'object')
    return { kind: typeof node.value, fits: (parameter) => takesConstant(parameter, node.value) };
  if (!reference || !('type' in reference) || reference.isClass) return { kind: '?', fits: () => true };
  const { type } = reference;
  return {
    kind: type.simpleName,
    fits: (parameter) => subclassesOf(type).some((each) => takesObjectOf(parameter, each)),
  };
}

const acceptsArguments = ({ parameters, isVariadic }: Member, given: Argument[]): boolean =>
  isVariadic || (parameters.length === given.length && given.every(({ fits }, i) => fits(parameters[i].type)));

/** Collects the non-null values that are assigned to each variable. Undefined stands for an unknown value. */
function assignedValues(tree: Syntax['tree']): Map<string, (AnyNode | undefined)[]> {
  const values = new Map<string, (AnyNode | undefined)[]>();
  const read = new Set<string>();

  function assign(target: AnyNode, given: (AnyNode | undefined)[], alwaysRuns = true): void {
    if (target.type !== 'Identifier') return;
    // A variable that may be read before it is assigned may hold a field's value.
    const before = values.get(target.name) ?? (alwaysRuns && !read.has(target.name) ? [] : [undefined]);
    values.set(target.name, [...before, ...given.filter((each) => each?.type !== 'Literal' || each.raw !== 'null')]);
  }

  const assignUnknown = (target: AnyNode): void => assign(target, [undefined]);
  ancestor(tree, {
    Identifier: ({ name }) => read.add(name),
    VariableDeclarator: ({ id, init }) => assign(id, init ? [init] : []),
    AssignmentExpression: ({ operator, left, right }, _, ancestors: AnyNode[]) =>
      operator === '=' ? assign(left, [right], ancestors.at(-3) === tree) : assignUnknown(left),
    ForInStatement: ({ left }) => assignUnknown(left.type === 'VariableDeclaration' ? left.declarations[0].id : left),
    CatchClause: ({ param }) => param && assignUnknown(param),
    Function: ({ params }) => params.forEach(assignUnknown),
  });

  return values;
}

/** Throws for the first Java class or method that the script visibly uses and the library does not have. */
export function checkJavaUsage({ tree }: Syntax): void {
  const values = assignedValues(tree);
  const references = new Map<AnyNode, Reference>();

  function referenceOf(node: AnyNode | undefined): Reference {
    if (node && !references.has(node)) references.set(node, undefined).set(node, resolve(node));
    return node && references.get(node);
  }

  function resolve(node: AnyNode): Reference {
    if (node.type === 'Identifier') {
      const given = values.get(node.name)?.map(referenceOf);
      if (given) return given.every((each) => isSame(each, given[0])) ? given[0] : undefined;
      if (node.name === 'Packages') return { packageName: '', isCertain: true };
      // A root such as `net` or `org` may be a field.
      return packageRoots.includes(node.name)
        ? { packageName: `${node.name}.`, isCertain: node.name.startsWith('java') }
        : objectOf(predefinedObjects[node.name]);
    }

    if (node.type === 'MemberExpression')
      return node.computed ? undefined : memberOf(referenceOf(node.object), (node.property as Identifier).name);
    if (node.type !== 'NewExpression' && node.type !== 'CallExpression') return undefined;
    const { callee } = node;
    const given = node.arguments.map((each) => argumentOf(each, referenceOf(each)));
    const called = referenceOf(callee);
    if (called && 'packageName' in called && called.isCertain)
      throw new UnsupportedError(`The Java class or method ${called.packageName.slice(0, -1)}`);
    if (called && 'type' in called && called.isClass) return resultOf(called.type, 'new', given);
    if (callee.type === 'Identifier') return objectOf(predefinedResults[callee.name]);
    const owner = callee.type === 'MemberExpression' && !callee.computed ? referenceOf(callee.object) : undefined;
    return owner && 'type' in owner
      ? resultOf(owner.type, (callee as { property: Identifier }).property.name, given)
      : undefined;
  }

  simple(tree, { MemberExpression: referenceOf, CallExpression: referenceOf, NewExpression: referenceOf });
}

function memberOf(owner: Reference, name: string): Reference {
  if (!owner || ('type' in owner && !owner.isClass)) return undefined;
  const path = 'packageName' in owner ? owner.packageName + name : `${owner.type.name}.${name}`;
  const type = findClass(path);
  if (type) return { type, isClass: true };
  if ('type' in owner) {
    const [member] = owner.type.members.get(name) ?? [];
    if (member || name === 'class') return member?.isField ? objectOfType(member.type) : undefined;
    throw new UnsupportedError(`The Java member ${path}`);
  }
  if (/^[A-Z]/.test(name)) throw new UnsupportedError(`The Java class ${path}`);
  return { ...owner, packageName: `${path}.` };
}

function resultOf(declared: JavaType, name: string, given: Argument[]): Reference {
  const named = (name === 'new' ? [declared] : subclassesOf(declared)).flatMap((each) => each.members.get(name) ?? []);
  // A Java string has JavaScript's methods too.
  if (!named.length && typeNamed('String').isA(declared) && name in String.prototype) return undefined;
  const fitting = named.filter((member) => acceptsArguments(member, given));
  if (!fitting.length) {
    const what = name === 'new' ? `constructor ${declared.name}` : `method ${declared.name}.${name}`;
    throw new UnsupportedError(`The Java ${what}(${given.map(({ kind }) => kind).join(', ')})`);
  }
  const [{ type }] = fitting;
  return fitting.every((each) => each.type === type) ? objectOfType(type) : undefined;
}
