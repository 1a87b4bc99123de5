import { element, findAll, type XmlNode } from '../../document/xml.js';
import { defineStep, flag, list, text } from '../../sdk/index.js';
import { Layout } from '../../values/layout.js';
import { cellParser } from '../../values/parse.js';
import { declaredField, injectable, newFieldSettings } from '../shared/field-settings.js';

/** Metadata injection gives all cells as one list, which fills the grid row by row. An incomplete last row is left out. */
function linesOf(values: string[], step: XmlNode): XmlNode[] {
  const width = findAll(step, 'fields/field').length || 1;
  const items = values.map((value) => element('item', value));
  const lines: XmlNode[] = [];
  for (let end = width; end <= items.length; end += width) lines.push(element('line', items.slice(end - width, end)));
  return [element('data', lines)];
}

export default defineStep({
  type: 'DataGrid',
  name: 'Data grid',
  kind: 'source',
  traits: ['has lists replaced by injection', 'has independent copies'],
  summary: 'Outputs the rows that are typed into the step.',
  settings: {
    fields: list(
      'fields/field',
      {
        ...injectable(newFieldSettings, {
          name: 'NAME',
          type: 'TYPE',
          mask: 'FORMAT',
          length: 'LENGTH',
          precision: 'PRECISION',
          currency: 'CURRENCY',
          decimal: 'DECIMAL',
          grouping: 'GROUP',
        }),
        alwaysEmpty: flag('set_empty_string', {
          label: 'Set empty string',
          about: 'Every row gets an empty string in this field, whatever its cell holds.',
          inject: 'EMPTY_STRING',
        }),
        nullIf: text('field_null_if', { label: 'Null if', about: 'A cell with this text gives null.' }),
      },
      { label: 'Meta' },
    ),
    lines: list(
      'data/line',
      {
        cells: list(
          'item',
          { text: text('', { label: 'Value' }) },
          { label: 'Cells', about: 'A row has one cell for each field, in the order of the fields.' },
        ),
      },
      { label: 'Data', inject: 'DATA_VALUE', injectAs: linesOf, headings: 'fields/field' },
    ),
  },
  flow: () => ({ keeps: [] }),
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
