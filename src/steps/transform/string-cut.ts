import { defineStep, integer, list } from '../../sdk/index.js';
import {
  editedFields,
  editedLayout,
  editFlow,
  editor,
  inReadingOrder,
  type TextEdit,
} from '../shared/editing/text-edits.js';

export default defineStep({
  type: 'StringCut',
  name: 'Strings cut',
  kind: 'map',
  summary: 'Takes the part of a String between two positions.',
  traits: ['has independent copies'],
  settings: {
    edits: list(
      'fields/field',
      {
        ...editedFields,
        from: integer('cut_from', {
          label: 'Cut from',
          about: 'The position of the first character to keep, counted from 0.',
          default: 0,
          inject: 'CUT_FROM',
        }),
        to: integer('cut_to', {
          label: 'Cut to',
          about: 'The position after the last character to keep. If it is negative, both positions count from the end.',
          default: 0,
          inject: 'CUT_TO',
        }),
      },
      { label: 'The fields to cut', getFields: { from: 'input', name: 'in_stream_name', only: 'String' } },
    ),
  },
  flow: editFlow,
  errorCode: 'StringCut001',
  keepsLazy: true,
  layout: ({ settings, input }) => editedLayout(input, settings.edits, () => ({ length: 100 })),
  stateless: ({ settings, input }) =>
    editor(input, inReadingOrder(input, settings.edits), ({ from, to }) => cutter(from, to)),
});

/** As in Kettle, positions that have no meaning, such as 0 to 0, leave the text unchanged. */
function cutter(from: number, to: number): TextEdit {
  if (from >= 0 && to >= 0 && from + to > 0)
    return (text) => text && (from > text.length || to < from ? null : text.slice(from, to));
  if (from <= 0 && to < 0)
    return (text) => text && (-from > text.length || from < to ? null : text.slice(to, text.length + from));
  return (text) => text;
}
