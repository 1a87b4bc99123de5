import { fieldName, newField, type FieldFlow, type RowHandler } from '../../../sdk/index.js';
import { field, materialized, type Field } from '../../../values/field.js';
import type { Column, Layout } from '../../../values/layout.js';
import { inTurn } from '../../../values/unroll.js';
import { ValueError, type Row } from '../../../values/value.js';

/** The input field and the output field of one line of a step that edits text. */
export const editedFields = {
  source: fieldName('in_stream_name', { label: 'In stream field', inject: 'FIELD_IN_STREAM' }),
  target: newField('out_stream_name', {
    label: 'Out stream field',
    about: 'If this is empty, the input field itself is changed.',
    expands: true,
    inject: 'FIELD_OUT_STREAM',
  }),
};

export interface Edited {
  source: string;
  target: string;
}

export type TextEdit = (text: string, row: Row) => string | null;

export const editFlow = ({ edits }: { edits: Edited[] }): FieldFlow => ({
  decides: [],
  changes: edits.filter(({ target }) => !target).map(({ source }) => source),
});

export function stringColumn(layout: Layout, name: string): Column {
  const column = layout.find(name);
  if (column.field.type !== 'String') throw new ValueError(`The field "${name}" is not a String.`, name);
  return column;
}

/** `added` gives the metadata of a new field, from its source field. */
export function editedLayout(input: Layout, edits: Edited[], added: (source: Field) => Partial<Field>): Layout {
  return edits.reduce((layout, { source, target }) => {
    const original = stringColumn(input, source).field;
    return target ? layout.add(field(target, 'String', added(original))) : layout.change(source, materialized);
  }, input);
}

/** Applies edits in their order. A null stays null. */
export function editor<Edit extends Edited>(
  input: Layout,
  edits: Edit[],
  compile: (edit: Edit) => TextEdit,
): RowHandler {
  let size = input.size;
  const applyAll = inTurn(
    edits.map((edit) => {
      const source = input.find(edit.source);
      const place = edit.target ? size++ : source.index;
      const read = source.readerAs('String');
      const apply = compile(edit);
      return (row: Row): void => {
        const text = read(row);
        row[place] = text === null ? null : apply(text, row);
      };
    }),
  );
  return (row) => {
    applyAll(row);
    return row;
  };
}

/**
 * Orders edits so that each reads the value that the row came with. The edits that add a field go first. Of those that
 * change a field in place, only the last one for each field is kept.
 */
export function inReadingOrder<Edit extends Edited>(input: Layout, edits: Edit[]): Edit[] {
  const changes = new Map(edits.filter(({ target }) => !target).map((edit) => [input.indexOf(edit.source), edit]));
  return [...edits.filter(({ target }) => target), ...changes.values()];
}
