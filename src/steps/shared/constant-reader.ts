import type { SettingsOf } from '../../sdk/index.js';
import { GENERAL_NUMBER, SHORT, stylePattern } from '../../languages/masks.js';
import { attempt } from '../../values/errors.js';
import { Decimal } from '../../values/decimal.js';
import { field, type Field } from '../../values/field.js';
import { numberMaskOf } from '../../values/format.js';
import { parser } from '../../values/parse.js';
import type { Value } from '../../values/value.js';
import { constantValues, type constantSettings } from './constants.js';
import { declaredField } from './field-settings.js';

export type Constant = SettingsOf<typeof constantSettings>;

const strictly = (notation: Field, text: string): Value | undefined =>
  attempt(() => parser({ ...notation, lenientNumber: false })(text));

const leniently = (notation: Field, text: string): Value =>
  parser({ ...notation, lenientNumber: true, lenientDate: true })(text);

/**
 * Reads the constants of one step, in their order. As in Kettle, a Number or Date takes the mask and symbols that it
 * lacks from the one before it. A text that is right as it stands is not read that way, since it would change its value.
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
    return type === 'Date' ? this.#readDate(constant) : leniently(declaredField(constant), value);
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
    const carried = declaredField(constant, this.#number);
    // After a decimal comma, 2,5 is not 25 with a separator of thousands.
    const isAmbiguous = value.includes(numberMaskOf(own).grouping);
    const [first, second] = isAmbiguous ? [carried, own] : [own, carried];
    return strictly(first, value) ?? strictly(second, value) ?? leniently(carried, value);
  }

  #readDate(constant: Constant): Value {
    const { mask, value } = constant;
    this.#dateMask = mask || this.#dateMask;
    const own = mask ? undefined : strictly(declaredField(constant), value);
    return own ?? leniently(declaredField(constant, { mask: this.#dateMask || stylePattern(SHORT, SHORT) }), value);
  }
}
