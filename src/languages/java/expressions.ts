import { UnsupportedError } from '../../values/errors.js';
import { typeNamed, type JavaType } from '../jdk/types.js';
import { assignmentConversion, BOOLEAN, cast, convertCode, INT, OBJECT, primitiveOf } from './conversions.js';
import { literals } from './literals.js';
import { failMissingMember, fieldOf, hasMethod, holderOf, memberAccess, resolveCall, type Target } from './members.js';
import { binary, commonType, unary } from './operators.js';
import type { Code, Scope } from './program.js';
import type { Node } from './syntax.js';

/**
 * The target of an assignment. `change` generates code that evaluates the target's subexpressions once, and then reads
 * and writes it.
 */
interface Assignable {
  type: JavaType;
  change(work: (current: string, set: (value: string) => string) => string): string;
}

/** What a name or a dotted path refers to: a value, a class, or what may be a package. */
type Reference = { code: Code; place?: Assignable } | { type: JavaType } | { path: string };

export function expression(node: Node, scope: Scope): Code {
  return literals[node.kind]?.(node, scope.program) ?? compilers[node.kind]?.(node, scope) ?? node.refuse();
}

/** Compiles an expression, or an array initializer in braces, as a value of the given type. */
export function valueAs(type: JavaType, node: Node, scope: Scope): string {
  if (node.kind !== 'ArrayInitializer') return assignmentConversion(expression(node, scope), type, node);
  const element = type.element ?? node.fail(`${type.simpleName} is not an array`);
  const items = node.parts.map((part) => valueAs(element, part, scope)).join(', ');
  return element.name === 'byte' ? `Int8Array.of(${items})` : `[${items}]`;
}

export const argumentsOf = (node: Node, scope: Scope): Code[] =>
  (node.find('ArgumentList')?.parts ?? []).map((part) => expression(part, scope));

/** Returns the classes from which a static import may supply `name`. */
const staticImports = ({ program }: Scope, name: string): Target[] =>
  program.imports.flatMap((each) => {
    const type =
      each.endsWith(`.${name}`) || each.endsWith('.*')
        ? program.findType(each.slice(0, each.lastIndexOf('.')))
        : undefined;
    return type ? [{ type }] : [];
  });

function resolveField(target: Target, name: string, node: Node, { program }: Scope): Reference | undefined {
  const member = fieldOf(target.type, name);
  if (!member) return undefined;
  const code = memberAccess(member, target, [], node, program);
  const holder = holderOf(member, target, node, program);
  const slot = program.newName();
  const text = `${slot}[${JSON.stringify(member.key)}]`;
  const change: Assignable['change'] = (work) =>
    `((${slot}) => ${work(text, (value) => `(${text} = ${value})`)})(${holder})`;
  return { code, place: member.key === undefined ? undefined : { type: code.type, change } };
}

function resolveName(node: Node, scope: Scope): Reference {
  const name = node.text;
  for (const each of scope.chain) {
    const code = each.ownVariable(name);
    if (code)
      return {
        code,
        place: { type: code.type, change: (work) => work(code.text, (value) => `(${code.text} = ${value})`) },
      };
    const field = each.frame && resolveField(each.frame, name, node, scope);
    if (field) return field;
  }

  const type = scope.program.findType(name);

  return type
    ? { type }
    : (staticImports(scope, name)
        .map((target) => resolveField(target, name, node, scope))
        .find(Boolean) ?? { path: name });
}

function resolveReference(node: Node, scope: Scope): Reference {
  const { program } = scope;
  if (node.kind === 'Identifier') return resolveName(node, scope);
  if (node.kind === 'ArrayAccess') return resolveArrayElement(node, scope);
  if (node.kind !== 'FieldAccess') return { code: expression(node, scope) };
  const name = node.last.text;
  const owner =
    node.parts[0].kind === 'super'
      ? { code: { text: 'this', type: ownFrame(node, scope).type } }
      : resolveReference(node.parts[0], scope);
  if ('path' in owner) {
    const type = program.findType(`${owner.path}.${name}`);
    return type ? { type } : { path: `${owner.path}.${name}` };
  }
  const target = 'code' in owner ? { type: owner.code.type, self: owner.code.text } : owner;
  if (name === 'this')
    return {
      code: { text: scope.frames.find(({ type }) => type === target.type)?.self ?? node.refuse(), type: target.type },
    };
  if (name === 'length' && 'code' in owner && target.type.element)
    return { code: { text: `$.present(${owner.code.text}).length`, type: INT } };
  const inner = 'type' in owner ? program.findType(`${owner.type.name}.${name}`) : undefined;
  return (
    resolveField(target, name, node, scope) ??
    (inner ? { type: inner } : failMissingMember(target.type, name, node, program))
  );
}

function resolveArrayElement(node: Node, scope: Scope): Reference {
  const array = expression(node.parts[0], scope);
  const type = array.type.element ?? node.fail(`${array.type.simpleName} is not an array`);
  const given = `${array.text}, ${valueAs(INT, node.last, scope)}`;
  const slots = `${scope.program.newName()}, ${scope.program.newName()}`;
  const change: Assignable['change'] = (work) =>
    `((${slots}) => ${work(`$.at(${slots})`, (value) => `$.store(${slots}, ${value})`)})(${given})`;
  return { code: { text: `$.at(${given})`, type }, place: { type, change } };
}

/** Fails for an unresolved name. A name that is capitalized like a class is reported as an unsupported class. */
function failUnresolved(path: string, node: Node, { program }: Scope, isOwner: boolean): never {
  const className = /^(?:[a-z]\w*\.)*[A-Z]\w*/.exec(path)?.[0];
  const looksLikeClass =
    className && (className.includes('.') || ((isOwner || path !== className) && /[a-z]/.test(className)));
  const [name] = path.split('.');
  return looksLikeClass ? program.refuseClass(className) : node.fail(`There is no field or variable "${name}"`, name);
}

function valueOf(node: Node, scope: Scope): Code {
  const reference = resolveReference(node, scope);
  return 'code' in reference
    ? reference.code
    : failUnresolved('path' in reference ? reference.path : reference.type.simpleName, node, scope, false);
}

function assignableOf(node: Node, scope: Scope): Assignable {
  const reference = resolveReference(node, scope);
  if ('place' in reference && reference.place) return reference.place;
  valueOf(node, scope);
  throw new UnsupportedError(`Assigning to ${node.text} in Java`);
}

const ownFrame = (node: Node, scope: Scope): Target => scope.frames[0] ?? node.fail(`${node.text} is not in a class`);

function targetOf(node: Node, name: string, scope: Scope): Target {
  const [first] = node.parts;
  if (first.kind === 'super') return { type: ownFrame(node, scope).type.parents[0], self: 'super' };
  if (first.kind === 'MethodName') {
    const target = [...scope.frames, ...staticImports(scope, name)].find(({ type }) => hasMethod(type, name));
    return target ?? scope.frames.at(-1) ?? node.fail(`There is no method ${name}`);
  }
  const owner = resolveReference(first, scope);
  if ('path' in owner) failUnresolved(owner.path, node, scope, true);
  return 'code' in owner ? { type: owner.code.type, self: owner.code.text } : owner;
}

function invocation(node: Node, scope: Scope): Code {
  const name = node.find('MethodName')?.text ?? '';
  const target = targetOf(node, name, scope);
  if (name === 'clone' && target.type.element) return { text: `$.present(${target.self}).slice()`, type: target.type };
  const { member, values } = resolveCall(target.type, name, argumentsOf(node, scope), node, scope.program);
  return memberAccess(member, target, values, node, scope.program);
}

function creation(node: Node, scope: Scope): Code {
  const { program } = scope;
  const declared = program.typeOf(node.declaredType);
  const body = node.find('ClassBody');
  const { type, text } = body
    ? program.anonymousClass(declared, body, scope)
    : { type: declared, text: program.variables.get(declared) };
  const { member, values } = resolveCall(type, 'new', argumentsOf(node, scope), node, program);
  return member.run
    ? memberAccess(member, { type }, values, node, program)
    : { text: `new (${text})()[${JSON.stringify(member.key)}](${values.join(', ')})`, type };
}

function arrayCreation(node: Node, scope: Scope): Code {
  const type = scope.program.typeOf(node.declaredType, node);
  if (node.last.kind === 'ArrayInitializer') return { text: valueAs(type, node.last, scope), type };
  const sizes = node.all('Dimension').flatMap(({ parts }) => parts.map((size) => valueAs(INT, size, scope)));
  return { text: `$.newArray(${scope.program.constant(type)}, [${sizes.join(', ')}])`, type };
}

/** Compiles a compound assignment such as `a += b`, which casts its result to the type of `a`. */
function compoundAssignment(
  operatorText: string,
  current: Code,
  operand: Code,
  node: Node,
  { program }: Scope,
): string {
  const result = binary(operatorText, current, operand, node);
  const type = primitiveOf(current.type);
  return convertCode({ text: cast(result, type, node, program), type }, current.type);
}

function assignment(node: Node, scope: Scope): Code {
  const [target, operator, source] = node.parts;
  const place = assignableOf(target, scope);
  const { type } = place;
  const value = (text: string): string =>
    operator.text === '='
      ? valueAs(type, source, scope)
      : compoundAssignment(operator.text.slice(0, -1), { text, type }, expression(source, scope), node, scope);
  return { text: place.change((current, set) => set(value(current))), type };
}

function update(node: Node, scope: Scope): Code {
  const isPrefix = node.parts[0].kind === 'UpdateOp';
  const [operator, target] = isPrefix ? node.parts : node.parts.toReversed();
  const place = assignableOf(target, scope);
  const { type } = place;
  const old = scope.program.newName();
  const next = (text: string): string =>
    compoundAssignment(operator.text[0], { text, type }, { text: '1', type: INT }, node, scope);
  return {
    text: place.change((current, set) =>
      isPrefix ? set(next(current)) : `((${old}) => (${set(next(old))}, ${old}))(${current})`,
    ),
    type,
  };
}

function conditional(node: Node, scope: Scope): Code {
  const [ifTrue, ifFalse] = node.parts.slice(-2).map((part) => expression(part, scope));
  const type = commonType(ifTrue, ifFalse);
  return {
    text: `(${valueAs(BOOLEAN, node.parts[0], scope)} ? ${convertCode(ifTrue, type)} : ${convertCode(ifFalse, type)})`,
    type,
  };
}

const compilers: Partial<Record<string, (node: Node, scope: Scope) => Code>> = {
  Identifier: valueOf,
  FieldAccess: valueOf,
  ArrayAccess: valueOf,
  MethodInvocation: invocation,
  ObjectCreationExpression: creation,
  ArrayCreationExpression: arrayCreation,
  AssignmentExpression: assignment,
  UpdateExpression: update,
  TernaryExpression: conditional,
  ParenthesizedExpression: ({ last }, scope) => expression(last, scope),
  UnaryExpression: (node, scope) => unary(node.parts[0].text, expression(node.last, scope), node),
  BinaryExpression: (node, scope) =>
    binary(node.parts[1].text, expression(node.parts[0], scope), expression(node.last, scope), node),
  ClassLiteral: (node, { program }) => ({
    text: program.constant(program.typeOf(node.parts[0])),
    type: typeNamed('Class'),
  }),
  this: (node, scope) => ({
    text: ownFrame(node, scope).self ?? node.fail('A static member has no this'),
    type: ownFrame(node, scope).type,
  }),
  CastExpression(node, scope) {
    const type = scope.program.typeOf(node.parts[0]);
    return { text: cast(expression(node.last, scope), type, node, scope.program), type };
  },
  InstanceofExpression(node, scope) {
    const type = node.last.kind === 'TypePattern' ? node.last.refuse() : scope.program.typeOf(node.last);
    return {
      text: `$.isInstance(${valueAs(OBJECT, node.parts[0], scope)}, ${scope.program.constant(type)})`,
      type: BOOLEAN,
    };
  },
};
