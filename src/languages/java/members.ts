import { UnsupportedError } from '../../values/errors.js';
import type { JavaType, Member } from '../jdk/types.js';
import { chooseOverload, convertCode } from './conversions.js';
import type { Code, Program } from './program.js';
import type { Node } from './syntax.js';

/** The receiver of a member: an object, or just a class if `self` is undefined. */
export interface Target {
  type: JavaType;
  self?: string;
}

export const fieldOf = (type: JavaType, name: string): Member | undefined =>
  type.members.get(name)?.find(({ isField }) => isField);
export const hasMethod = (type: JavaType, name: string): boolean =>
  type.members.get(name)?.some(({ isField }) => !isField) ?? false;

/** Generates the expression for the object or class that holds a member. */
export function holderOf(member: Member, { self }: Target, node: Node, program: Program): string {
  if (member.isStatic) return program.variables.get(program.owners.get(member) as JavaType) ?? '';
  if (self === 'super') return self;
  return self ? `$.present(${self})` : node.fail(`${member.name} is not static`);
}

/** Generates a field read or a method call. */
export function memberAccess(member: Member, target: Target, values: string[], node: Node, program: Program): Code {
  const holder = holderOf(member, target, node, program);
  const { type, run, key, isField, isStatic } = member;
  if (type.hasEffects) program.hasEffects = true;
  if (run)
    return {
      text: `${program.constant(run)}(${[...(isStatic ? [] : [holder === 'super' ? 'this' : holder]), ...values].join(', ')})`,
      type,
    };
  return { text: `${holder}[${JSON.stringify(key)}]${isField ? '' : `(${values.join(', ')})`}`, type };
}

export function failMissingMember(type: JavaType, what: string, node: Node, program: Program): never {
  if ((program.variables.has(type) && what.startsWith('new')) || type.isPrimitive)
    node.fail(`${type.simpleName} has no ${what}`);
  throw new UnsupportedError(`The Java member ${type.name}.${what}`);
}

/** Picks the method or constructor that fits the arguments, and converts them to its parameter types. */
export function resolveCall(
  type: JavaType,
  name: string,
  given: Code[],
  node: Node,
  program: Program,
): { member: Member; values: string[] } {
  const choice = chooseOverload(
    type.members.get(name) ?? [],
    given.map((code) => code.type),
  );
  if (!choice)
    failMissingMember(type, `${name}(${given.map((code) => code.type.simpleName).join(', ')})`, node, program);
  const { member, types, isSpread } = choice;
  const values = given.map((code, i) => convertCode(code, types[i]));
  if (isSpread) values.push(`[${values.splice(member.parameters.length - 1).join(', ')}]`);
  const isChecked = (i: number): boolean => !member.parameters[i].takesNull && !member.parameters[i].type.isPrimitive;
  return { member, values: values.map((value, i) => (isChecked(i) ? `$.present(${value})` : value)) };
}
