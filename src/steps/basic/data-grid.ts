import { defineStep } from '../../engine/define-step.js';
import { flag, list, text } from '../../engine/settings.js';
import { Layout } from '../../values/layout.js';
import { cellParser } from '../../values/parse.js';
import { declaredField, fieldSettings } from '../shared/field-settings.js';

export default defineStep({
  type: 'DataGrid',
  summary: 'Puts out rows that are typed into the step.',
  settings: {
    fields: list('fields/field', {
      ...fieldSettings,
      alwaysEmpty: flag('set_empty_string'),
      nullIf: text('field_null_if'),
    }),
    lines: list('data/line', { cells: list('item', { text: text('') }) }),
  },
  layout: ({ settings }) =>
    Layout.empty.add(...settings.fields.filter(({ name }) => name).map((each) => declaredField(each))),
  create({ settings, output, step }) {
    const parsers = output.fields.map((field, i) => {
      const { alwaysEmpty, nullIf } = settings.fields[i];
      return alwaysEmpty ? () => (field.type === 'String' ? '' : null) : cellParser(field, { nullIf });
    });
    return {
      run: () =>
        step.send(settings.lines.map(({ cells }) => parsers.map((parse, i) => parse(cells.at(i)?.text || null)))),
    };
  },
});
