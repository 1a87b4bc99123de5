import { defineStep, list, rowForRow } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { joined } from '../../values/layout.js';
import type { Value } from '../../values/value.js';
import { ConstantReader, type Constant } from '../shared/constant-reader.js';
import { constantSettings } from '../shared/constants.js';

export default defineStep({
  type: 'Constant',
  name: 'Add constants',
  kind: 'map',
  summary: 'Adds fields with fixed values.',
  differences: [
    'A Number or Date that is valid with its own settings is not read with the mask and symbols of an earlier constant. Kettle reads 3.14159 as 314159 if an earlier constant has a decimal comma.',
  ],
  traits: ['has independent copies'],
  settings: { constants: list('fields/field', constantSettings, { label: 'Fields' }) },
  flow: rowForRow,
  keepsLazy: true,
  start({ settings }) {
    // A constant that cannot be read fails the step before any row moves.
    valuesOf(settings.constants);
  },
  layout: ({ settings, input }) =>
    input.add(
      ...named(settings.constants).map(({ name, type, length, precision, mask }) =>
        field(name, type, { length, precision, mask }),
      ),
    ),
  stateless({ settings }) {
    const values = valuesOf(settings.constants);
    return (row) => joined(row, values);
  },
});

const named = (constants: Constant[]): Constant[] => constants.filter(({ name }) => name);

function valuesOf(constants: Constant[]): Value[] {
  const reader = new ConstantReader();
  return named(constants).map((constant) => reader.read(constant));
}
