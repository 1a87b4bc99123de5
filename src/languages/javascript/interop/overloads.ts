import { isDate } from 'node:util/types';
import { Box, classOf } from '../../jdk/objects.js';
import type { JavaType, Member, Parameter } from '../../jdk/types.js';
import { LargeNumber } from '../large-numbers.js';
import { CHAR, JavaObject, NUMBER, OBJECT, STRING, typeIn, unwrap } from './java-object.js';

/** Picks the overload that needs the cheapest conversion of the arguments. */
export function chooseCheapestOverload(
  members: Member[],
  values: unknown[],
): { member: Member; spread: boolean } | undefined {
  let best: ReturnType<typeof chooseCheapestOverload>;
  let lowestCost = Infinity;
  for (const member of members) {
    const { parameters, isVariadic } = member;
    const last = parameters.length - 1;
    const spread = isVariadic && !(values.length === parameters.length && Array.isArray(values[last]));
    if (spread ? values.length < last : values.length !== parameters.length) continue;
    const typeAt = (i: number): Parameter['type'] =>
      spread && i >= last ? (parameters[last].type.element as JavaType) : parameters[i].type;
    const total = values.reduce((sum: number, value, i) => sum + conversionCost(value, typeAt(i)), spread ? 1 : 0);
    if (total < lowestCost) {
      best = { member, spread };
      lowestCost = total;
    }
  }

  return best;
}

export const numberCosts: Partial<Record<string, number>> = {
  double: 1,
  Double: 2,
  float: 2,
  long: 3,
  Long: 4,
  int: 4,
  Integer: 5,
  short: 5,
  char: 6,
  byte: 7,
};

/** Ranks the conversion of a value to a parameter type. Lower is better, and Infinity means impossible. */
function conversionCost(value: unknown, type: JavaType): number {
  const plain = unwrap(value);
  const asNumber = numberCosts[type.simpleName] ?? Infinity;
  if (plain === null) return type.isPrimitive ? Infinity : 1;
  if (Array.isArray(plain)) {
    if (type.element) return type.element.isPrimitive ? 1 : 0;
    return type === OBJECT ? 3 : Infinity;
  }
  const own = value instanceof JavaObject ? typeIn(value) : classOf(plain);
  if (typeof plain === 'number' && !(value instanceof JavaObject)) {
    if (type === STRING) return Math.min(asNumber, 9);
    return Math.min(asNumber, own?.isA(type) ? 10 : Infinity);
  }
  if (typeof plain === 'boolean' && type.name === 'boolean') return 0;
  if (isDate(value) && type.isPrimitive) return 10 + asNumber;
  if (own === type) return 0;
  if (own?.isA(type)) return type === OBJECT ? 2 : 1;
  // If a method takes no BigDecimal, only a string can carry all the digits of a large decimal.
  if (value instanceof LargeNumber && !(plain instanceof Box) && type === STRING) return 2;

  if (own?.isA(NUMBER))
    return Math.min(
      plain instanceof Box && plain.kind !== 'Float' && type.name === 'long' ? 1 : 2 + asNumber,
      type === STRING ? 9 : Infinity,
    );

  if (typeof plain === 'string') {
    if (type === CHAR) return plain.length === 1 ? 3 : Infinity;
    return type.isPrimitive ? 10 + asNumber : Infinity;
  }
  if (!own && (type === OBJECT || isCallback(type))) return 2;
  return STRING.isA(type) ? 4 : Infinity;
}

/** Whether a parameter accepts a constant from a script. */
export const takesConstant = (parameter: JavaType, value: unknown): boolean =>
  conversionCost(value, parameter) < Infinity;

/** Whether a parameter accepts objects of a class. */
export const takesObjectOf = (parameter: JavaType, type: JavaType): boolean =>
  takesConstant(parameter, new JavaObject(type === STRING ? '0' : type.simpleName === 'Boolean' || {}, type));

export const isCallback = (type: JavaType): boolean => type.name === 'java.util.Comparator';
