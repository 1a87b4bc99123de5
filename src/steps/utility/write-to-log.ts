import { choice, defineStep, expanded, fieldName, flag, integer, list, logLevels, onlyIf } from '../../sdk/index.js';
import type { Row } from '../../values/value.js';
import { readsListedOrAll } from '../shared/flows.js';
import { inputNames } from '../shared/get-fields.js';
import { columnsOrAll } from '../shared/rows/columns.js';

const levelCodes = logLevels.map((level) => `log_level_${level.toLowerCase()}`);

export default defineStep({
  type: 'WriteToLog',
  name: 'Write to log',
  kind: 'transform',
  summary: "Writes each row's values to the log, and passes the row on.",
  traits: ['has independent copies'],
  settings: {
    level: choice('loglevel', levelCodes, {
      label: 'Log level',
      default: 'log_level_basic',
      otherwise: 'log_level_rowlevel',
      choiceLabels: Object.fromEntries(levelCodes.map((code) => [code, code.slice('log_level_'.length)])),
    }),
    showsNames: flag('displayHeader', { label: 'Print header', about: "Writes each field's name before its value." }),
    limit: onlyIf(
      flag('limitRows', { label: 'Limit rows' }),
      integer('limitRowsNumber', { label: 'Nr of rows to print', default: 5 }),
    ),
    message: expanded('logmessage', {
      label: 'Write to log',
      about: 'A message to write before the values of each row.',
      language: 'text',
    }),
    fields: list(
      'fields/field',
      { name: fieldName('name', { label: 'Field' }) },
      { label: 'Fields', about: 'If no field is listed, all are written.', getFields: inputNames },
    ),
  },
  flow: ({ fields }) => ({ ...readsListedOrAll(fields), decides: [] }),
  keepsLazy: true,
  create({ settings: { showsNames, limit = Infinity, message, fields, ...settings }, input, step }) {
    const level = logLevels[levelCodes.indexOf(settings.level)];
    const columns = columnsOrAll(input, fields);
    const lines = columns.map((column) => {
      const label = showsNames ? `${column.field.name} = ` : '';
      const read = column.readerAs('String');
      return (row: Row): string => `${label}${read(row)}\n`;
    });

    // As in Kettle, a limit below 1 still logs the first row.
    const lastLogged = step.log.shows(level) ? Math.max(limit, 1) : 0;
    let number = 0;
    return {
      row(row) {
        if (++number > lastLogged) return row;
        const heading = `\n------------> Linenr ${number}${'-'.repeat(30)}\n${message && `${message}\n\n`}`;
        step.log.write(level, `${heading}${lines.map((line) => line(row)).join('')}\n${'='.repeat(20)}`);
        return row;
      },
    };
  },
});
