import type { JavaType } from '../jdk/types.js';
import {
  assigned,
  asText,
  BOOLEAN,
  boxOf,
  converted,
  DOUBLE,
  fits,
  FLOAT,
  INT,
  isNumeric,
  LONG,
  OBJECT,
  primitiveOf,
  promoted,
  STRING,
} from './conversions.js';
import { NULL, type Code } from './program.js';
import type { Node } from './syntax.js';

const isBoolean = ({ type }: Code): boolean => primitiveOf(type) === BOOLEAN;
const truth = (text: string): Code => ({ text: `(${text})`, type: BOOLEAN });

function arithmetic(sign: string, a: string, b: string, type: JavaType): string {
  if (type === LONG) return `$.long['${sign}'](${a}, ${b})`;
  if (type !== INT) return `${type === FLOAT ? 'Math.fround' : ''}(${a} ${sign} ${b})`;
  if (sign === '*') return `Math.imul(${a}, ${b})`;
  const right = sign === '/' || sign === '%' ? `$.nonZero(${b})` : b;
  return `((${a} ${sign} ${right}) | 0)`;
}

export function binary(sign: string, left: Code, right: Code, node: Node): Code {
  const both = (type: JavaType, between = sign): string =>
    `${converted(left, type)} ${between} ${converted(right, type)}`;
  const wrong = (): never =>
    node.fail(`${sign} does not apply to ${left.type.simpleName} and ${right.type.simpleName}`);
  const isEquality = sign === '==' || sign === '!=';
  if (sign === '+' && (left.type === STRING || right.type === STRING))
    return { text: `(${asText(left)} + ${asText(right)})`, type: STRING };
  if (isEquality && [left, right].some(({ type }) => type === NULL)) return truth(both(OBJECT, `${sign}=`));
  if (isEquality && !left.type.isPrimitive && !right.type.isPrimitive)
    return truth(`${sign === '!=' ? '!' : ''}$.same(${both(OBJECT, ',')})`);
  if (isBoolean(left) && isBoolean(right)) {
    if (['&', '|', '^'].includes(sign)) return truth(`Boolean(${both(BOOLEAN)})`);
    return isEquality || sign === '&&' || sign === '||' ? truth(both(BOOLEAN)) : wrong();
  }
  if (!isNumeric(left.type) || !isNumeric(right.type) || sign === '&&' || sign === '||') wrong();
  const isShift = /^(<<|>>)/.test(sign);
  const type = isShift ? promoted(left.type) : promoted(left.type, right.type);
  if (isEquality || /^[<>]=?$/.test(sign)) return truth(both(type));
  if ((type === FLOAT || type === DOUBLE) && !'+-*/%'.includes(sign)) wrong();
  return { text: arithmetic(sign, converted(left, type), converted(right, type), type), type };
}

export function unary(sign: string, operand: Code, node: Node): Code {
  if (sign === '!') return truth(`!${assigned(operand, BOOLEAN, node)}`);
  const type = isNumeric(operand.type)
    ? promoted(operand.type)
    : node.fail(`${sign} does not apply to ${operand.type.simpleName}`);
  const { isLiteral } = operand;
  return {
    ...binary(
      sign === '~' ? '^' : '*',
      { text: converted(operand, type), type },
      { text: sign === '+' ? '1' : '(-1)', type: INT },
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
  const above = (type: JavaType): JavaType[] => [type, ...type.parents.flatMap(above)];
  return (
    [...above(boxOf(a.type)), boxOf(b.type)].find(
      (type) => type !== OBJECT && type !== NULL && fits(a.type, type) && fits(b.type, type),
    ) ?? OBJECT
  );
}
