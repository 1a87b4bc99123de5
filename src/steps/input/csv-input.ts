import { defineStep, text } from '../../sdk/index.js';
import { yesAndNo, yesOrNo } from '../shared/field-settings.js';
import {
  csvDecoder,
  csvEffects,
  csvFiles,
  csvFlow,
  csvLayout,
  csvSettings,
  findFileField,
  requireFileName,
  type CsvSource,
} from '../shared/text/csv-file.js';
import { readCsvFiles } from '../shared/text/csv-reader.js';
import { delimitedDifferences } from '../shared/text/delimited-input.js';

const schema = {
  ...csvSettings,
  allowsBareBreaks: text('newline_possible', {
    label: 'New line possible in fields',
    expects: yesOrNo,
    inject: 'NEWLINE_POSSIBLE',
    about:
      'With Y, a line break ends a record only in its last column, even without an enclosure. The default is Y, or N when running in parallel.',
    ...yesAndNo,
  }),
};

export default defineStep<typeof schema, undefined, undefined, never, CsvSource>({
  type: 'CsvInput',
  name: 'CSV file input',
  kind: 'source',
  traits: ['has lists replaced by injection', 'has independent copies'],
  summary:
    'Reads a delimited text file. A field reads the column that has its name in the header. Other fields are matched by position.',
  differences: [
    'A header without the delimiter fails the step if several fields are declared, and so does an enclosure that is never closed.',
    ...delimitedDifferences,
    'Empty lines never give a row.',
    'A BigNumber keeps all its digits. If its field has no length, Kettle keeps about 17.',
    'With a header row, an empty file does not stop later files from being read.',
    'CRLF, LF and CR all end a line, whatever the format says.',
    'Parallel copies never split a record that holds a line break.',
  ],
  settings: schema,
  flow: csvFlow,
  effects: csvEffects,
  rejectsOutput: true,
  checkFields: findFileField,
  start: requireFileName,
  layout: csvLayout,
  decoder: csvDecoder,
  create({ settings, step }) {
    const { isParallel, allowsBareBreaks } = settings;
    const joinsLines = allowsBareBreaks ? /^y$/i.test(allowsBareBreaks) : !isParallel;
    return {
      run: () => readCsvFiles(settings, step, () => csvFiles(settings, step), { joinsLines, matchesHeader: true }),
    };
  },
});
