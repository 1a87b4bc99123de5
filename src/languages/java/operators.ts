import type { JavaType } from '../jdk/types.js';
import {
  assignmentConversion,
  BOOLEAN,
  boxOf,
  convertCode,
  DOUBLE,
  FLOAT,
  INT,
  isAssignable,
  isNumeric,
  LONG,
  OBJECT,
  primitiveOf,
  promoted,
  STRING,
  stringConversion,
} from './conversions.js';
import { NULL, type Code } from './program.js';
import type { Node } from './syntax.js';

const isBoolean = ({ type }: Code): boolean => primitiveOf(type) === BOOLEAN;
const booleanCode = (text: string): Code => ({ text: `(${text})`, type: BOOLEAN });

function arithmetic(operator: string, a: string, b: string, type: JavaType): string {
  if (type === LONG) return `$.long['${operator}'](${a}, ${b})`;
  if (type !== INT) return `${type === FLOAT ? 'Math.fround' : ''}(${a} ${operator} ${b})`;
  if (operator === '*') return `Math.imul(${a}, ${b})`;
  const right = operator === '/' || operator === '%' ? `$.nonZero(${b})` : b;
  return `((${a} ${operator} ${right}) | 0)`;
}

export function binary(operator: string, left: Code, right: Code, node: Node): Code {
  const both = (type: JavaType, between = operator): string =>
    `${convertCode(left, type)} ${between} ${convertCode(right, type)}`;
  const failOperands = (): never =>
    node.fail(`${operator} does not apply to ${left.type.simpleName} and ${right.type.simpleName}`);
  const isEquality = operator === '==' || operator === '!=';
  if (operator === '+' && (left.type === STRING || right.type === STRING))
    return { text: `(${stringConversion(left)} + ${stringConversion(right)})`, type: STRING };
  if (isEquality && [left, right].some(({ type }) => type === NULL)) return booleanCode(both(OBJECT, `${operator}=`));
  if (isEquality && !left.type.isPrimitive && !right.type.isPrimitive)
    return booleanCode(`${operator === '!=' ? '!' : ''}$.same(${both(OBJECT, ',')})`);
  if (isBoolean(left) && isBoolean(right)) {
    if (['&', '|', '^'].includes(operator)) return booleanCode(`Boolean(${both(BOOLEAN)})`);
    return isEquality || operator === '&&' || operator === '||' ? booleanCode(both(BOOLEAN)) : failOperands();
  }
  if (!isNumeric(left.type) || !isNumeric(right.type) || operator === '&&' || operator === '||') failOperands();
  const isShift = /^(<<|>>)/.test(operator);
  const type = isShift ? promoted(left.type) : promoted(left.type, right.type);
  if (isEquality || /^[<>]=?$/.test(operator)) return booleanCode(both(type));
  if ((type === FLOAT || type === DOUBLE) && !'+-*/%'.includes(operator)) failOperands();
  return { text: arithmetic(operator, convertCode(left, type), convertCode(right, type), type), type };
}

export function unary(operator: string, operand: Code, node: Node): Code {
  if (operator === '!') return booleanCode(`!${assignmentConversion(operand, BOOLEAN, node)}`);
  const type = isNumeric(operand.type)
    ? promoted(operand.type)
    : node.fail(`${operator} does not apply to ${operand.type.simpleName}`);
  const { isLiteral } = operand;
  return {
    ...binary(
      operator === '~' ? '^' : '*',
      { text: convertCode(operand, type), type },
      { text: operator === '+' ? '1' : '(-1)', type: INT },
      node,
    ),
    isLiteral,
  };
}

/** The type of `?:` with these two branches. */
export function commonType(a: Code, b: Code): JavaType {
  if (a.type === b.type) return a.type;
  if (primitiveOf(a.type) === primitiveOf(b.type)) return primitiveOf(a.type);

  if (isNumeric(a.type) && isNumeric(b.type)) {
    const narrow = [
      [a, b],
      [b, a],
    ].find(([one, other]) => other.isLiteral && other.type === INT && promoted(one.type) === INT);
    return narrow ? primitiveOf(narrow[0].type) : promoted(a.type, b.type);
  }

  const supertypesOf = (type: JavaType): JavaType[] => [type, ...type.parents.flatMap(supertypesOf)];

  return (
    [...supertypesOf(boxOf(a.type)), boxOf(b.type)].find(
      (type) => type !== OBJECT && type !== NULL && isAssignable(a.type, type) && isAssignable(b.type, type),
    ) ?? OBJECT
  );
}
