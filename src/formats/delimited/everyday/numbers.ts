import { Decimal } from '../../../values/decimal.js';
import { POWERS_OF_TEN } from '../../../values/digits.js';
import { retyped, type Field } from '../../../values/field.js';
import { numberMaskOf } from '../../../values/format.js';
import type { NumberMask } from '../../../values/number-mask.js';
import { hasPlainDigits } from '../../../values/number-parse.js';
import type { Naming, ValueCode } from './value-code.js';

const DIGITS = `
  for (let digit; (digit = bytes[end] - 48) >>> 0 <= 9; end = (end + 1) | 0) units = (Math.imul(units, 10) + digit) | 0;`;

/** Whether a mask would add or drop no zero, sign, point or grouping. */
function asWrittenCode(written: NumberMask, point: string): string {
  const { minWhole, minDecimals, maxDecimals, groupSize, decimal, exponentDigits, alwaysShowsPoint } = written;
  if (!hasPlainDigits(written) || decimal !== point || minWhole > 1 || exponentDigits || alwaysShowsPoint)
    return 'false';
  return [
    `(bytes[first] !== 48 || (whole === 1${minWhole ? '' : ' && scale === 0'}))`,
    '(sign > 0 || units !== 0)',
    `(scale === ${minDecimals} || (scale > ${minDecimals} && scale <= ${maxDecimals} && bytes[end - 1] !== 48))`,
    '(scale > 0 || end === first + whole)',
    ...(groupSize ? [`whole <= ${groupSize}`] : []),
  ].join(' && ');
}

function valueCode(type: Field['type'], name: Naming): string {
  if (type === 'Number') return `(sign * units) / ${name(POWERS_OF_TEN)}[scale]`;
  return type === 'Integer' ? 'Math.imul(sign, units)' : `new ${name(Decimal)}(Math.imul(sign, units), scale)`;
}

/** Up to nine digits, with a minus and a point at most. It throws for an illegal mask. */
export function numberCode(
  field: Field,
  written: Field | undefined,
  separator: string,
  name: Naming,
): ValueCode | undefined {
  const mask = numberMaskOf(retyped(field, 'String'));
  if (!hasPlainDigits(mask) || mask.decimal === separator) return undefined;
  const decimals = `
    let scale = 0;
    if (bytes[end] === ${mask.decimal.charCodeAt(0)}) {
      end = (end + 1) | 0;
      ${DIGITS}
      scale = (end - first - whole - 1) | 0;
    }`;
  const scan = `
    const sign = bytes[start] === 45 ? -1 : 1;
    const first = (end = sign < 0 ? (start + 1) | 0 : start);
    let units = 0;
    ${DIGITS}
    const whole = (end - first) | 0;
    ${field.type === 'Integer' ? 'const scale = 0;' : decimals}
    if (whole + scale > 9 || (whole === 0 && end > start)) break;`;
  const isAsWritten = written ? asWrittenCode(numberMaskOf(written), mask.decimal) : 'false';
  return { scan, value: valueCode(field.type, name), isAsWritten };
}
