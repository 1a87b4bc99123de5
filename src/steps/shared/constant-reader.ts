import { GENERAL_NUMBER, SHORT, stylePattern } from '../../languages/shared/masks.js';
import type { SettingsOf } from '../../sdk/index.js';
import { Decimal } from '../../values/decimal.js';
import { attempt } from '../../values/errors.js';
import { field, type Field } from '../../values/field.js';
import { numberMaskOf } from '../../values/format.js';
import { parser } from '../../values/parse.js';
import type { Value } from '../../values/value.js';
import { constantValues, type constantSettings } from './constants.js';
import { declaredField } from './field-settings.js';

export type Constant = SettingsOf<typeof constantSettings>;

const parseStrictly = (notation: Field, text: string): Value | undefined =>
  attempt(() => parser({ ...notation, lenientNumber: false })(text));

const parseLeniently = (notation: Field, text: string): Value =>
  parser({ ...notation, lenientNumber: true, lenientDate: true })(text);

/**
 * Reads the constants of one step, in order. As in Kettle, a Number or Date that lacks a mask or symbols takes them from
 * the previous one. Unlike in Kettle, that does not apply to a text that is valid without them, because it would change the value.
 */
export class ConstantReader {
  #number = { mask: GENERAL_NUMBER, decimal: '', grouping: '', currency: '' };
  #dateMask = '';

  read(constant: Constant): Value {
    const { name, type, value, isEmptyString } = constant;
    if (isEmptyString || !value) return constantValues([constant])[0];
    if (type === 'Boolean') return /^(y|true)$/i.test(value);
    if (type === 'Integer') return parser(field(name, type))(value.replace(/^\+/, ''));
    if (type === 'BigNumber') return Decimal.parse(value) ?? parser(declaredField(constant))(value);
    if (type === 'Number') return this.#readNumber(constant);
    return type === 'Date' ? this.#readDate(constant) : parseLeniently(declaredField(constant), value);
  }

  #readNumber(constant: Constant): Value {
    const { mask, decimal, grouping, currency, value } = constant;
    const before = this.#number;
    this.#number = {
      mask: mask || before.mask,
      decimal: decimal || before.decimal,
      grouping: grouping || before.grouping,
      currency: currency || before.currency,
    };
    const own = declaredField(constant, { mask: mask || GENERAL_NUMBER });
    const inherited = declaredField(constant, this.#number);
    // If an earlier constant has a decimal comma, 2,5 means two and a half, not 25 with a grouping separator.
    const isAmbiguous = value.includes(numberMaskOf(own).grouping);
    const first = isAmbiguous ? inherited : own;
    const second = isAmbiguous ? own : inherited;
    return parseStrictly(first, value) ?? parseStrictly(second, value) ?? parseLeniently(inherited, value);
  }

  #readDate(constant: Constant): Value {
    const { mask, value } = constant;
    this.#dateMask = mask || this.#dateMask;
    const own = mask ? undefined : parseStrictly(declaredField(constant), value);
    return (
      own ?? parseLeniently(declaredField(constant, { mask: this.#dateMask || stylePattern(SHORT, SHORT) }), value)
    );
  }
}
