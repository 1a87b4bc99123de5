import { typeNamed, type JavaType, type Member } from '../jdk/types.js';
import { NULL, type Code, type Program } from './program.js';
import type { Node } from './syntax.js';

export const [VOID, BOOLEAN, CHAR, INT, LONG, FLOAT, DOUBLE, OBJECT, STRING] = [
  'void',
  'boolean',
  'char',
  'int',
  'long',
  'float',
  'double',
  'Object',
  'String',
].map(typeNamed);

const boxIds = {
  boolean: 'Boolean',
  byte: 'Byte',
  short: 'Short',
  char: 'Character',
  int: 'Integer',
  long: 'Long',
  float: 'Float',
  double: 'Double',
};
const boxes = new Map(Object.entries(boxIds).map(([primitive, box]) => [typeNamed(primitive), typeNamed(box)]));
const primitives = new Map([...boxes].map(([primitive, box]) => [box, primitive]));
const ranks = new Map(
  ['byte', 'short', 'char', 'int', 'long', 'float', 'double'].map((name, rank) => [typeNamed(name), rank]),
);

export const primitiveOf = (type: JavaType): JavaType => primitives.get(type) ?? type;
export const boxOf = (type: JavaType): JavaType => boxes.get(type) ?? type;
export const isNumeric = (type: JavaType): boolean => ranks.has(primitiveOf(type));
const rankOf = (type: JavaType): number => ranks.get(primitiveOf(type)) ?? NaN;

/** Java's numeric promotion: the type in which arithmetic on these types is done. */
export const promoted = (...types: JavaType[]): JavaType =>
  types.map(primitiveOf).reduce((a, b) => (rankOf(b) > rankOf(a) ? b : a), INT);

/** Whether one type converts to another without boxing or unboxing. */
function widens(from: JavaType, to: JavaType): boolean {
  if (from.isPrimitive || to.isPrimitive)
    return from === to || (from.isPrimitive && to.isPrimitive && to !== CHAR && rankOf(from) < rankOf(to));
  return from === NULL || from.isA(to);
}

export const isAssignable = (from: JavaType, to: JavaType): boolean =>
  from !== VOID && widens(to.isPrimitive ? primitiveOf(from) : boxOf(from), to);

function intCode(text: string, from: JavaType): string {
  if (from === FLOAT || from === DOUBLE) return `$.truncateToInt(${text})`;
  return from === LONG ? `$.lowInt(${text})` : text;
}

function numericConversion(text: string, from: JavaType, to: JavaType): string {
  if (from === to) return text;
  const isFractional = from === FLOAT || from === DOUBLE;
  if (to === DOUBLE || to === FLOAT)
    return `${to === FLOAT ? 'Math.fround' : ''}(${from === LONG ? `Number(${text})` : text})`;
  if (to === LONG) return isFractional ? `$.truncateToLong(${text})` : text;
  const int = intCode(text, from);
  if (to === INT) return int;
  if (to === CHAR) return `(${int} & 65535)`;
  const unusedBits = to.name === 'byte' ? 24 : 16;
  return `(${int} << ${unusedBits} >> ${unusedBits})`;
}

const needsNoBox = (primitive: JavaType): boolean => primitive === DOUBLE || primitive === BOOLEAN;

/** Generates a conversion. The caller must have checked that Java allows it. */
export function convertCode({ text, type }: Code, to: JavaType): string {
  const primitive = primitiveOf(type);
  if (to.isPrimitive)
    return numericConversion(
      type.isPrimitive ? text : `$.present(${text})${needsNoBox(primitive) ? '' : '.value'}`,
      primitive,
      to,
    );
  return !type.isPrimitive || needsNoBox(type) ? text : `new $.Box('${boxOf(type).simpleName}', ${text})`;
}

/** Generates Java's assignment conversion. */
export function assignmentConversion(code: Code, to: JavaType, node: Node): string {
  const narrow = primitiveOf(to);
  if (code.isLiteral && rankOf(code.type) <= rankOf(INT) && rankOf(narrow) < rankOf(INT))
    return convertCode({ text: convertCode(code, narrow), type: narrow }, to);
  return isAssignable(code.type, to)
    ? convertCode(code, to)
    : node.fail(`A value of type ${code.type.simpleName} stands where ${to.simpleName} is needed`);
}

export function cast(code: Code, to: JavaType, node: Node, program: Program): string {
  if (isAssignable(code.type, to) || (to.isPrimitive && isNumeric(to) && isNumeric(code.type)))
    return convertCode(code, to);
  if (code.type.isPrimitive) return assignmentConversion(code, to, node);
  const type = boxOf(to);
  return convertCode({ text: `$.cast(${code.text}, ${program.constant(type)})`, type }, to);
}

/** Generates Java's string conversion. */
export function stringConversion({ text, type }: Code): string {
  if (type === CHAR) return `String.fromCharCode(${text})`;
  if (type === FLOAT) return `$.floatText(${text})`;
  return type.isPrimitive && type !== DOUBLE ? `String(${text})` : `$.textOf(${text})`;
}

export interface Overload {
  member: Member;
  /** The type that each argument is passed as. */
  types: JavaType[];
  /** Whether the last arguments are collected into an array. */
  isSpread: boolean;
}

/**
 * Java's overload resolution. It tries without boxing, then with boxing, then with variable arguments, and picks the
 * most specific match.
 */
export function chooseOverload(members: Member[], given: JavaType[]): Overload | undefined {
  for (const [isConvertible, isSpread] of [
    [widens, false],
    [isAssignable, false],
    [isAssignable, true],
  ] as const) {
    const choices = members.flatMap((member): Overload[] => {
      const declared = member.parameters.map(({ type }) => type);
      const last = declared.length - 1;
      if (member.isField || (isSpread ? !member.isVariadic || given.length < last : given.length !== declared.length))
        return [];
      const types = given.map((_, i) => (isSpread && i >= last ? (declared[last].element as JavaType) : declared[i]));
      return given.every((type, i) => isConvertible(type, types[i])) ? [{ member, types, isSpread }] : [];
    });
    const best = choices.find(({ types }) =>
      choices.every((other) => types.every((type, i) => widens(type, other.types[i]))),
    );
    if (choices.length) return best ?? choices[0];
  }

  return undefined;
}
