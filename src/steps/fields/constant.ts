import { defineStep } from '../../engine/define-step.js';
import { list, type SettingsOf } from '../../engine/settings.js';
import { Decimal } from '../../values/decimal.js';
import { field } from '../../values/field.js';
import type { Value } from '../../values/value.js';
import { constantSettings, constantValues } from '../shared/constants.js';
import { parser } from '../../values/parse.js';
import { declaredField } from '../shared/field-settings.js';

type Constant = SettingsOf<typeof constantSettings>;

export default defineStep({
  type: 'Constant',
  summary: 'Adds fields with fixed values.',
  differences: ['A Number is read with its own mask and symbols, where Kettle keeps those of the field before it.'],
  settings: { constants: list('fields/field', constantSettings) },
  keepsLazy: true,
  start: ({ settings }) => void named(settings.constants).map(valueOf),
  layout: ({ settings, input }) =>
    input.add(
      ...named(settings.constants).map(({ name, type, length, precision, mask }) =>
        field(name, type, { length, precision, mask }),
      ),
    ),
  stateless({ settings }) {
    const values = named(settings.constants).map(valueOf);
    return (row) => {
      for (const value of values) row.push(value);
      return row;
    };
  },
});

const named = (constants: Constant[]): Constant[] => constants.filter(({ name }) => name);

/** Only a Number and a Date go by the mask here, and they are read leniently. */
function valueOf(constant: Constant): Value {
  const { name, type, value, isEmptyString } = constant;
  if (isEmptyString || !value) return constantValues([constant])[0];
  if (type === 'Boolean') return /^(y|true)$/i.test(value);
  if (type === 'Integer') return parser(field(name, type))(value.replace(/^\+/, ''));
  if (type === 'BigNumber') return Decimal.parse(value) ?? parser(declaredField(constant))(value);
  const mask = constant.mask || (type === 'Number' ? '#,##0.###' : '');
  return parser(declaredField(constant, { mask, lenientNumber: true, lenientDate: true }))(value);
}
