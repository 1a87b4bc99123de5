import { defineStep, expanded, fieldName, flag, list, text } from '../../sdk/index.js';
import { isNull } from '../../values/convert.js';
import { Layout } from '../../values/layout.js';
import { platform } from '../../values/platform.js';
import { rowMaker } from '../../values/unroll.js';
import type { Row, Value } from '../../values/value.js';
import { injectable, trimmedField } from '../shared/field-settings.js';
import { extractedFieldParser, extractedFieldSettings } from '../shared/editing/extracted-field.js';
import { stringColumn } from '../shared/editing/text-edits.js';
import { allMadeFrom } from '../shared/flows.js';
import { rawReader } from '../shared/rows/columns.js';

export default defineStep({
  type: 'FieldSplitter',
  name: 'Split fields',
  kind: 'map',
  summary: 'Splits a field at a delimiter, and replaces it with a new field for each part.',
  differences: [
    'If no fields are listed, rows pass unchanged. Kettle shifts their values by one field.',
    'A part whose enclosure is never closed runs to the end of the text. Kettle drops that part.',
    'A doubled enclosure does not end an enclosed part. Kettle can split there, which shifts the later parts.',
    'A null gives nulls, also when the parts are found by their IDs. Kettle fails in that case.',
  ],
  settings: {
    name: fieldName('splitfield', { label: 'Field to split', inject: 'FIELD_TO_SPLIT' }),
    delimiter: expanded('delimiter', { label: 'Delimiter', inject: 'DELIMITER' }),
    enclosure: expanded('enclosure', { label: 'Enclosure', inject: 'ENCLOSURE' }),
    targets: list(
      'fields/field',
      {
        ...injectable(extractedFieldSettings, {
          name: 'NAME',
          type: 'DATA_TYPE',
          mask: 'FORMAT',
          grouping: 'GROUPING',
          decimal: 'DECIMAL',
          currency: 'CURRENCY',
          length: 'LENGTH',
          precision: 'PRECISION',
          nullIf: 'NULL_IF',
          ifNull: 'DEFAULT',
          trim: 'TRIM_TYPE',
        }),
        id: text('id', {
          label: 'ID',
          about:
            'If the first field has an ID, each field takes the part that starts with its own ID. Otherwise the parts are taken in order.',
          inject: 'ID',
        }),
        removesId: flag('idrem', { label: 'Remove ID', inject: 'REMOVE_ID' }),
      },
      { label: 'Fields' },
    ),
  },
  flow: ({ name, targets }) => ({
    decides: [],
    drops: targets.length ? [name] : [],
    makes: allMadeFrom(targets, name),
  }),
  keepsLazy: true,
  layout({ settings, input }) {
    const { index } = stringColumn(input, settings.name);
    if (!settings.targets.length) return input;
    const others = input.without(settings.name);
    const added = others.add(...settings.targets.map(trimmedField)).fields.slice(others.size);
    return new Layout(others.fields.toSpliced(index, 0, ...added));
  },
  stateless({ settings: { name, delimiter, enclosure, targets }, input }) {
    if (!targets.length) return (row) => row;
    const column = input.find(name);
    const read = column.readerAs('String');
    const split = splitter(delimiter, enclosure);

    // The parts of the current row's text.
    let parts: string[] = [];
    const added = targets.map((target, place): ((row: Row) => Value) => {
      const { id, removesId } = target;
      const parse = extractedFieldParser(target);
      const partOf = targets[0].id
        ? (): string | null => parts.find((part) => part.startsWith(id))?.slice(removesId ? id.length : 0) ?? null
        : (): string | null => (place < parts.length ? parts[place] : null);
      return () => {
        const part = partOf();
        return parse(isNull(part) ? null : part);
      };
    });

    const kept = input.columns.map(rawReader);
    const make = rowMaker(kept.toSpliced(column.index, 1, ...added));
    return (row) => {
      const whole = read(row);
      parts = whole === null ? [] : split(whole);
      return make(row);
    };
  },
});

/** Removes the first and the last enclosure, wherever they are. */
function withoutEnclosure(part: string, enclosure: string): string {
  const first = part.indexOf(enclosure);
  const last = part.lastIndexOf(enclosure);
  if (first === last) return part;
  return part.slice(0, first) + part.slice(first + enclosure.length, last) + part.slice(last + enclosure.length);
}

function splitter(delimiter: string, enclosure: string): (text: string) => string[] {
  if (!delimiter) return (text) => [text];

  const removesEnclosure = /^true$/i.test(platform.property('KETTLE_SPLIT_FIELDS_REMOVE_ENCLOSURE'));
  return (text) => {
    const parts: string[] = [];
    for (let start = 0, searched = 0; start < text.length;) {
      const found = text.indexOf(delimiter, searched);
      const part = text.slice(start, found < 0 ? text.length : found);
      searched = found < 0 ? text.length : found + delimiter.length;
      // After an odd number of enclosures, the delimiter is inside the part.
      if (found >= 0 && enclosure && part.split(enclosure).length % 2 === 0) continue;
      parts.push(enclosure && removesEnclosure ? withoutEnclosure(part, enclosure) : part);
      start = searched;
    }
    return parts;
  };
}
