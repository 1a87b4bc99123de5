import { choice, defineStep, expanded, integer, list, type Setting, type SettingsOf } from '../../sdk/index.js';
import { cdata, escapeHtml, escapeSql, escapeXml, unescapeHtml, unescapeXml } from '../../values/escape.js';
import { trim, trims } from '../../values/text.js';
import {
  digitsOnly,
  initCap,
  withoutCr,
  withoutDigits,
  withoutLf,
  withoutLineEnds,
  withoutSpaces,
  withoutTabs,
} from '../../values/words.js';
import {
  editedFields,
  editedLayout,
  editFlow,
  editor,
  independent,
  type TextEdit,
} from '../shared/editing/text-edits.js';

type Operation = (text: string) => string;

/** By Kettle's code for each, and by its label, which files hold as often. */
const operations = {
  lower: (text) => text.toLowerCase(),
  upper: (text) => text.toUpperCase(),
  yes: initCap,
  y: initCap,
  escapexml: escapeXml,
  'escape xml': escapeXml,
  cdata,
  'use cdata': cdata,
  unescapexml: unescapeXml,
  'unescape xml': unescapeXml,
  escapesql: escapeSql,
  'escape sql': escapeSql,
  escapehtml: escapeHtml,
  'escape html': escapeHtml,
  unescapehtml: unescapeHtml,
  'unescape html': unescapeHtml,
  digits_only: digitsOnly,
  only: digitsOnly,
  remove_digits: withoutDigits,
  remove: withoutDigits,
  cr: withoutCr,
  'carriage return (cr)': withoutCr,
  lf: withoutLf,
  'line feed (lf)': withoutLf,
  crlf: withoutLineEnds,
  'carriage return  & line feed': withoutLineEnds,
  tab: withoutTabs,
  'horizontal tab': withoutTabs,
  espace: withoutSpaces,
  space: withoutSpaces,
} satisfies Record<string, Operation>;

type OperationName = keyof typeof operations;

/** One of the operations from `first` to `last`. Any other word means none. */
function operation(
  tag: string,
  inject: string,
  first: OperationName,
  last: OperationName,
): Setting<OperationName | 'none'> {
  const names = Object.keys(operations) as OperationName[];
  return choice(tag, ['none', ...names.slice(names.indexOf(first), names.indexOf(last) + 1)], {
    inject,
    otherwise: 'none',
    synonyms: ['no', 'n'],
  });
}

const editSettings = {
  ...editedFields,
  trim: choice('trim_type', trims, { inject: 'TRIM_TYPE', otherwise: 'none' }),
  letterCase: operation('lower_upper', 'LOWER_UPPER', 'lower', 'upper'),
  padding: choice('padding_type', ['none', 'left', 'right'], {
    inject: 'PADDING_TYPE',
    otherwise: 'none',
  }),
  padText: expanded('pad_char', { inject: 'PADDING_CHAR' }),
  padLength: integer('pad_len', { default: 0, inject: 'PADDING_LENGTH' }),
  capitals: operation('init_cap', 'INIT_CAP', 'yes', 'y'),
  escaping: operation('mask_xml', 'ESCAPE', 'escapexml', 'unescape html'),
  digits: operation('digits', 'DIGITS', 'digits_only', 'remove'),
  removal: operation('remove_special_characters', 'REMOVE_SPECIAL_CHARACTERS', 'cr', 'space'),
};

type Edit = SettingsOf<typeof editSettings>;

export default defineStep({
  type: 'StringOperations',
  name: 'String operations',
  kind: 'map',
  summary: 'Trims, pads, escapes and cleans text, and changes its case.',
  differences: ['CDATA is split around a `]]>` in the text, which would end it early.'],
  settings: { edits: list('fields/field', editSettings) },
  flow: editFlow,
  errorCode: 'StringOperations001',
  keepsLazy: true,
  layout: ({ settings: { edits }, input }) =>
    edits
      .filter(({ target, padding }) => !target && padding !== 'none')
      .reduce(
        (layout, { source, padLength }) =>
          layout.change(source, (padded) => ({
            ...padded,
            length: Math.max(padded.length, padLength),
          })),
        editedLayout(input, edits, () => ({ length: 100 })),
      ),
  stateless: ({ settings, input }) => editor(input, independent(input, settings.edits), compile),
});

function compile(edit: Edit): TextEdit {
  const named = (name: OperationName | 'none'): Operation | undefined =>
    name === 'none' ? undefined : operations[name];
  const chosen = [
    edit.trim === 'none' ? undefined : (text: string): string => trim(text, edit.trim),
    named(edit.letterCase),
    padder(edit),
    ...[edit.capitals, edit.escaping, edit.digits, edit.removal].map(named),
  ].filter((each) => each !== undefined);
  return (text) => {
    for (let i = 0; i < chosen.length && text !== ''; i++) text = chosen[i](text);
    return text;
  };
}

function padder({ padding, padText, padLength }: Edit): Operation | undefined {
  if (padding === 'none' || !padText || padLength < 1) return undefined;
  if (padding === 'right') return (text) => text.padEnd(padLength, padText);
  const filler = padText.repeat(Math.ceil(padLength / padText.length));
  return (text) => (text.length < padLength ? filler.slice(text.length - padLength) + text : text);
}
