import { defineStep, expanded, fieldName, flag, list, text } from '../../sdk/index.js';
import { isNull } from '../../values/convert.js';
import { Layout } from '../../values/layout.js';
import { platform } from '../../values/platform.js';
import { rowMaker } from '../../values/unroll.js';
import type { Row, Value } from '../../values/value.js';
import { injectable } from '../shared/field-settings.js';
import { pieceField, pieceParser, pieceSettings } from '../shared/editing/extracted-field.js';
import { stringColumn } from '../shared/editing/text-edits.js';
import { allMadeFrom } from '../shared/flows.js';

export default defineStep({
  type: 'FieldSplitter',
  name: 'Split fields',
  kind: 'map',
  summary: 'Splits a field at a delimiter into several, which take its place.',
  differences: [
    'With no fields listed, rows pass as they are, where Kettle shifts their values by one field.',
    'A piece whose enclosure is never closed runs to the end of the text, where Kettle drops it.',
    'An enclosure holds across doubled ones. Kettle can split inside it, which shifts the later pieces.',
    'A null gives nulls when pieces are found by their IDs too, where Kettle fails.',
  ],
  settings: {
    name: fieldName('splitfield', { label: 'Field to split', inject: 'FIELD_TO_SPLIT' }),
    delimiter: expanded('delimiter', { label: 'Delimiter', inject: 'DELIMITER' }),
    enclosure: expanded('enclosure', { label: 'Enclosure', inject: 'ENCLOSURE' }),
    pieces: list(
      'fields/field',
      {
        ...injectable(pieceSettings, {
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
  flow: ({ name, pieces }) => ({ drops: pieces.length ? [name] : [], makes: allMadeFrom(pieces, name) }),
  keepsLazy: true,
  layout({ settings, input }) {
    const { index } = stringColumn(input, settings.name);
    if (!settings.pieces.length) return input;
    const others = input.without(settings.name);
    const added = others.add(...settings.pieces.map(pieceField)).fields.slice(others.size);
    return new Layout(others.fields.toSpliced(index, 0, ...added));
  },
  stateless({ settings: { name, delimiter, enclosure, pieces }, input }) {
    if (!pieces.length) return (row) => row;
    const column = input.find(name);
    const [read, split] = [column.readerAs('String'), splitter(delimiter, enclosure)];
    let parts: string[] = [];
    const added = pieces.map((piece, place): ((row: Row) => Value) => {
      const { id, removesId } = piece;
      const parse = pieceParser(piece);
      const partOf = pieces[0].id
        ? (): string | null => parts.find((part) => part.startsWith(id))?.slice(removesId ? id.length : 0) ?? null
        : (): string | null => (place < parts.length ? parts[place] : null);
      return () => {
        const part = partOf();
        return parse(isNull(part) ? null : part);
      };
    });
    const kept = input.fields.map(
      (_, index) =>
        (row: Row): Value =>
          row[index],
    );
    const make = rowMaker(kept.toSpliced(column.index, 1, ...added));
    return (row) => {
      const whole = read(row);
      parts = whole === null ? [] : split(whole);
      return make(row);
    };
  },
});

function splitter(delimiter: string, enclosure: string): (text: string) => string[] {
  const removesEnclosure = /^true$/i.test(platform.property('KETTLE_SPLIT_FIELDS_REMOVE_ENCLOSURE'));
  const bare = (piece: string): string => {
    const [first, last] = [piece.indexOf(enclosure), piece.lastIndexOf(enclosure)];
    if (first === last) return piece;
    return piece.slice(0, first) + piece.slice(first + enclosure.length, last) + piece.slice(last + enclosure.length);
  };
  if (!delimiter) return (text) => [text];
  return (text) => {
    const pieces: string[] = [];
    for (let start = 0, searched = 0; start < text.length;) {
      const found = text.indexOf(delimiter, searched);
      const piece = text.slice(start, found < 0 ? text.length : found);
      searched = found < 0 ? text.length : found + delimiter.length;
      if (found >= 0 && enclosure && piece.split(enclosure).length % 2 === 0) continue;
      pieces.push(enclosure && removesEnclosure ? bare(piece) : piece);
      start = searched;
    }
    return pieces;
  };
}
