import { defineStep, expanded, fromSettings, newField } from '../../sdk/index.js';
import { counterField } from '../shared/rows/columns.js';

/** Parses the ranges and sorts them. As in Kettle, a part that is neither a number nor a range is ignored. */
function rangesOf(text: string): { first: number; last: number }[] {
  const ranges = text.split(',').flatMap((part) => {
    const match = /^(\d+)(?:\.\.(\d+))?$/.exec(part);
    if (!match) return [];
    const first = Number(match[1]);
    const last = Number(match[2] ?? match[1]);
    if (first > last) throw new Error(`The range ${part} ends before it starts.`);
    return [{ first, last }];
  });
  return ranges.sort((a, b) => a.first - b.first);
}

export default defineStep({
  type: 'SampleRows',
  name: 'Sample rows',
  kind: 'transform',
  summary: 'Keeps only the rows with the given row numbers.',
  differences: ['Ranges may overlap. Kettle fails if they do.'],
  settings: {
    ranges: expanded('linesrange', {
      label: 'Lines range',
      about: 'Row numbers and ranges without blanks, such as `1,5..9`. The first row is number 1.',
      expects: {
        form: /^(\d+(\.\.\d+)?(,|$))+$/,
        what: 'a list of numbers and ranges',
        otherwise: 'only the parts that are such',
      },
    }),
    numberField: newField('linenumfield', { label: 'Line nr fieldname', expands: true }),
  },
  flow: fromSettings,
  keepsLazy: true,
  layout: ({ settings, input }) => (settings.numberField ? input.add(counterField(settings.numberField)) : input),
  create({ settings }) {
    const ranges = rangesOf(settings.ranges);
    let number = 0;
    return {
      row(row) {
        number++;
        while (ranges.length && ranges[0].last < number) ranges.shift();
        if (!ranges.length || number < ranges[0].first) return undefined;
        if (settings.numberField) row.push(number);
        return row;
      },
    };
  },
});
