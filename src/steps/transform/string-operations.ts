import {
  choice,
  defineStep,
  expanded,
  integer,
  list,
  type Setting,
  type SettingNotes,
  type SettingsOf,
} from '../../sdk/index.js';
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
  inReadingOrder,
  type TextEdit,
} from '../shared/editing/text-edits.js';
import { translatedChoices } from '../shared/editing/translated-choices.js';

type Operation = (text: string) => string;
type Operations = Record<string, Operation | undefined>;

// Each table has Kettle's code for an operation and also Spoon's label for it, because files hold either.
const caseChanges = {
  lower: (text) => text.toLowerCase(),
  upper: (text) => text.toUpperCase(),
} satisfies Operations;

const capitalizations = { yes: initCap, y: initCap };

const escapes = {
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
};

const digitFilters = { digits_only: digitsOnly, only: digitsOnly, remove_digits: withoutDigits, remove: withoutDigits };

const removals = {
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
};

const operations: Operations = { ...caseChanges, ...capitalizations, ...escapes, ...digitFilters, ...removals };

/** Chooses one of some operations. Any other word means none. `labels` has the words that Spoon writes. */
const operationChoice = (
  tag: keyof typeof translatedChoices,
  among: Operations,
  labels: Record<string, string>,
  notes: SettingNotes,
): Setting<string> =>
  choice(tag, ['none', ...Object.keys(among)], {
    ...notes,
    otherwise: 'none',
    synonyms: ['no', 'n'],
    translations: translatedChoices[tag],
    suggestions: Object.keys(labels),
    choiceLabels: labels,
  });

const editSettings = {
  ...editedFields,
  trim: choice('trim_type', trims, {
    label: 'Trim type',
    inject: 'TRIM_TYPE',
    otherwise: 'none',
    translations: translatedChoices.trim_type,
  }),
  letterCase: operationChoice(
    'lower_upper',
    caseChanges,
    { none: 'none', lower: 'lower', upper: 'upper' },
    { label: 'Lower/Upper', inject: 'LOWER_UPPER' },
  ),
  padding: choice('padding_type', ['none', 'left', 'right'], {
    label: 'Padding',
    inject: 'PADDING_TYPE',
    translations: translatedChoices.padding_type,
    otherwise: 'none',
  }),
  padText: expanded('pad_char', { label: 'Pad char', inject: 'PADDING_CHAR' }),
  padLength: integer('pad_len', { label: 'Pad Length', default: 0, inject: 'PADDING_LENGTH' }),
  capitals: operationChoice(
    'init_cap',
    capitalizations,
    { no: 'No', yes: 'Yes' },
    {
      label: 'InitCap',
      about: 'Starts each word with a capital letter.',
      inject: 'INIT_CAP',
    },
  ),
  escaping: operationChoice(
    'mask_xml',
    escapes,
    {
      none: 'none',
      escapexml: 'Escape XML',
      cdata: 'Use CDATA',
      unescapexml: 'Unescape XML',
      escapesql: 'Escape SQL',
      escapehtml: 'Escape HTML',
      unescapehtml: 'Unescape HTML',
    },
    { label: 'Escape', inject: 'ESCAPE' },
  ),
  digits: operationChoice(
    'digits',
    digitFilters,
    { none: 'none', digits_only: 'only', remove_digits: 'remove' },
    {
      label: 'Digits',
      about: 'Keeps only the digits, or removes them.',
      inject: 'DIGITS',
    },
  ),
  removal: operationChoice(
    'remove_special_characters',
    removals,
    { none: 'none', cr: 'CR', lf: 'LF', crlf: 'CR and LF', tab: 'tab', espace: 'space' },
    {
      label: 'Remove Special character',
      inject: 'REMOVE_SPECIAL_CHARACTERS',
    },
  ),
};

type Edit = SettingsOf<typeof editSettings>;

export default defineStep({
  type: 'StringOperations',
  name: 'String operations',
  kind: 'map',
  summary: 'Trims, pads, escapes and cleans text, and changes its case.',
  differences: [
    'A CDATA section is split around a `]]>` in the text, which would otherwise end the section early.',
    'Escaping HTML gives one reference for an emoji. Kettle gives two, which are not valid.',
    'A choice that Spoon saved in any of its languages is applied. Kettle skips one that is not in the language of the run.',
  ],
  traits: ['has independent copies'],
  settings: {
    edits: list('fields/field', editSettings, {
      label: 'The fields to process',
      getFields: { from: 'input', name: 'in_stream_name', only: 'String' },
    }),
  },
  flow: editFlow,
  errorCode: 'StringOperations001',
  keepsLazy: true,
  layout({ settings: { edits }, input }) {
    let layout = editedLayout(input, edits, () => ({ length: 100 }));
    for (const { source, target, padding, padLength } of edits) {
      if (target || padding === 'none') continue;
      layout = layout.change(source, (padded) => ({ ...padded, length: Math.max(padded.length, padLength) }));
    }
    return layout;
  },
  stateless: ({ settings, input }) => editor(input, inReadingOrder(input, settings.edits), compile),
});

function compile(edit: Edit): TextEdit {
  const chosen = [
    edit.trim === 'none' ? undefined : (text: string): string => trim(text, edit.trim),
    operations[edit.letterCase],
    padder(edit),
    ...[edit.capitals, edit.escaping, edit.digits, edit.removal].map((name) => operations[name]),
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
