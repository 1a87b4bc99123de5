import { choosesRows, defineStep, fieldName, flag, integer, newField, onlyIf, usedIf } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { ValueError, type Row } from '../../values/value.js';
import { expandRows } from '../shared/rows/put-rows.js';

export default defineStep({
  type: 'CloneRow',
  name: 'Clone row',
  kind: 'transform',
  summary: 'Outputs each row, followed by a number of copies of it.',
  settings: {
    count: usedIf(
      ({ countField }: { countField?: unknown }) => countField === undefined,
      integer('nrclones', { label: 'Nr clones', default: 0 }),
    ),
    countField: onlyIf(
      flag('nrcloneinfield', { label: 'Nr clone in field' }),
      fieldName('nrclonefield', { label: 'Nr Clone field' }),
    ),
    flagField: onlyIf(
      flag('addcloneflag', { label: 'Add clone flag to output' }),
      newField('cloneflagfield', {
        label: 'Clone flag field',
        about: 'It is true in the copies and false in the original row.',
        expands: true,
      }),
    ),
    numberField: onlyIf(
      flag('addclonenum', { label: 'Add clone num to output' }),
      newField('clonenumfield', {
        label: 'Clone num field',
        about: 'It is 0 in the original row, and counts the copies from 1.',
        expands: true,
      }),
    ),
  },
  flow: choosesRows,
  keepsLazy: true,
  layout({ settings: { flagField, numberField }, input }) {
    if (flagField === '' || numberField === '') throw new ValueError('A field to add has no name.');
    const flagged = flagField ? input.add(field(flagField, 'Boolean')) : input;
    return numberField ? flagged.add(field(numberField, 'Integer')) : flagged;
  },
  create({ settings: { count, countField, flagField, numberField }, input, step }) {
    const countOf = countField === undefined ? () => count : input.find(countField).readerAs('Integer');

    function* clones(row: Row): Generator<Row> {
      const wanted = countOf(row);
      if (wanted === null) throw new ValueError(`The number of clones, in "${countField}", is null.`, countField);
      for (let number = 0; number === 0 || number <= wanted; number++) {
        const clone = row.slice();
        if (flagField) clone.push(number > 0);
        if (numberField) clone.push(number);
        yield clone;
      }
    }

    return { batch: expandRows(step, clones) };
  },
});
