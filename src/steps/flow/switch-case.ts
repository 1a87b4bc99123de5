import {
  choosesRows,
  defineStep,
  fieldName,
  flag,
  list,
  targetStep,
  text,
  valueType,
  type Outlet,
} from '../../sdk/index.js';
import { keyMaker, type Key } from '../../values/compare.js';
import { field } from '../../values/field.js';
import { cellParser } from '../../values/parse.js';
import { ValueError } from '../../values/value.js';

export default defineStep({
  type: 'SwitchCase',
  name: 'Switch / case',
  kind: 'map',
  summary: "Sends each row to the steps that are listed for a field's value.",
  traits: ['has independent copies'],
  settings: {
    name: fieldName('fieldname', { label: 'Field name to switch', inject: 'FIELD_NAME' }),
    usesContains: flag('use_contains', {
      label: 'Use string contains comparison',
      about: "The row goes to the first case whose value occurs in the field's text.",
      inject: 'CONTAINS',
    }),
    type: valueType('case_value_type', {
      label: 'Case value data type',
      inject: 'VALUE_TYPE',
      about: 'With none, values are compared as text.',
    }),
    mask: text('case_value_format', { label: 'Case value conversion mask', holds: 'mask', inject: 'VALUE_FORMAT' }),
    decimal: text('case_value_decimal', { label: 'Case value decimal symbol', inject: 'VALUE_DECIMAL' }),
    grouping: text('case_value_group', { label: 'Case value grouping symbol', inject: 'VALUE_GROUP' }),
    defaultTarget: targetStep('default_target_step', {
      label: 'Default target step',
      inject: 'DEFAULT_TARGET_STEP_NAME',
    }),
    cases: list(
      'cases/case',
      {
        value: text('value', { label: 'Value', inject: 'CASE_VALUE' }),
        target: targetStep('target_step', { label: 'Target step', inject: 'CASE_TARGET_STEP_NAME' }),
      },
      { label: 'Case values' },
    ),
  },
  flow: choosesRows,
  keepsLazy: true,
  verify({ name }) {
    if (!name) throw new Error('It names no field to switch on.');
  },
  // As in Kettle, a default target that no hop leads to is ignored.
  prepare: ({ settings: { defaultTarget }, step }) => (step.leadsTo(defaultTarget) ? defaultTarget : ''),
  stateless({
    settings: { name, usesContains, type: chosenType, mask, decimal, grouping, cases },
    plan: defaultTarget,
    input,
    step,
  }) {
    const isUntyped = chosenType === 'None';
    const type = isUntyped ? 'String' : chosenType;
    if (usesContains && type !== 'String') throw new ValueError(`"Contains" needs String cases, not ${type} ones.`);
    const caseField = field(name, type, { mask, decimal, grouping, scaleCounts: true, emptyCounts: isUntyped });
    const read = input.find(name).readerAs(type);
    const keyOf = keyMaker(caseField);
    const parse = cellParser(caseField);

    const routes = new Map<Key, Outlet[]>();
    for (const { value, target } of cases) {
      if (!target) throw new ValueError(`The case "${value}" names no target step.`);
      // Without a type, a blank case stands for null, and an empty text is not null.
      const key = keyOf(parse((isUntyped ? value.trim() : value) ? value : null));
      routes.set(key, [...new Set(routes.get(key)).add(step.target(target))]);
    }

    const defaultOutlets = defaultTarget ? [step.target(defaultTarget)] : [];
    const parts = [...routes.keys()].filter((key) => typeof key === 'string');
    const caseOf = (key: Key): Key =>
      usesContains && key !== null ? (parts.find((part) => (key as string).includes(part)) ?? key) : key;

    return (row) => {
      const outlets = routes.get(caseOf(keyOf(read(row)))) ?? defaultOutlets;
      for (let i = 0; i < outlets.length; i++) outlets[i].put(i < outlets.length - 1 ? row.slice() : row);
    };
  },
});
