import {
  choosesRows,
  defineStep,
  expanded,
  expandedField,
  flag,
  newField,
  onlyIf,
  usedIf,
  type PureContext,
  type RowHandler,
  type SettingsOf,
} from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { joined } from '../../values/layout.js';
import { javaRegex, javaSplit, quoteRegex } from '../../values/regex.js';
import { ValueError } from '../../values/value.js';
import { stringColumn } from '../shared/editing/text-edits.js';

const settings = {
  name: expandedField('splitfield', { label: 'Field to split', inject: 'FIELD_TO_SPLIT' }),
  delimiter: expanded('delimiter', { label: 'Delimiter', inject: 'DELIMITER' }),
  isRegex: flag('delimiter_is_regex', { label: 'Delimiter is a Regular Expression', inject: 'DELIMITER_IS_REGEX' }),
  partName: newField('newfield', { label: 'New field name', inject: 'NEW_FIELD_NAME' }),
  numberName: onlyIf(
    flag('rownum', { label: 'Include rownum in output', inject: 'INCLUDE_ROWNUM' }),
    newField('rownum_field', { label: 'Rownum fieldname', expands: true, inject: 'ROWNUM_FIELD_NAME' }),
  ),
  restartsNumbers: usedIf(
    ({ numberName }: { numberName?: unknown }) => numberName !== undefined,
    flag('resetrownumber', { label: 'Reset Rownum at each input row', inject: 'RESET_ROWNUM' }),
  ),
};

export default defineStep({
  type: 'SplitFieldToRows3',
  name: 'Split field to rows',
  kind: 'transform',
  summary: 'Splits a field at a delimiter, and outputs a row for each part.',
  settings,
  flow: choosesRows,
  keepsLazy: true,
  layout({ settings: { partName, numberName }, input }) {
    if (!partName || numberName === '') throw new ValueError('A new field has no name.');
    const number = numberName ? [field(numberName, 'Integer', { length: 10, precision: 0 })] : [];
    return input.add(field(partName, 'String'), ...number);
  },
  // Row numbers that run on from one input row to the next are state.
  stateless: (context) =>
    context.settings.numberName && !context.settings.restartsNumbers ? undefined : splitter(context),
  create: (context) => ({ row: splitter(context) }),
});

function splitter(context: PureContext<SettingsOf<typeof settings>, undefined>): RowHandler {
  const { name, delimiter, isRegex, numberName, restartsNumbers } = context.settings;
  const read = stringColumn(context.input, name).readerAs('String');
  const separator = javaRegex(isRegex ? delimiter : quoteRegex(delimiter), { global: true });
  const split = (text: string): string[] =>
    isRegex || !delimiter ? javaSplit(text, separator, -1) : text.split(delimiter);

  let number = 0;
  return (row) => {
    if (restartsNumbers) number = 0;
    for (const part of split(read(row) ?? '')) context.step.put(joined(row, numberName ? [part, ++number] : [part]));
  };
}
