import { defineStep, expanded, fieldName, flag, list, type SettingsOf } from '../../sdk/index.js';
import type { Layout } from '../../values/layout.js';
import { groupCount, javaRegex, javaReplacement, quoteRegex } from '../../values/regex.js';
import { editedFields, editedLayout, editFlow, editor, type TextEdit } from '../shared/editing/text-edits.js';

const editSettings = {
  ...editedFields,
  usesRegex: flag('use_regex', { label: 'use RegEx', inject: 'USE_REGEX' }),
  search: expanded('replace_string', { label: 'Search', inject: 'REPLACE_STRING' }),
  replacement: expanded('replace_by_string', { label: 'Replace with', inject: 'REPLACE_BY' }),
  isEmptyString: flag('set_empty_string', { label: 'Set empty string', inject: 'EMPTY_STRING' }),
  replacementField: fieldName('replace_field_by_string', { label: 'Replace with field', inject: 'REPLACE_WITH_FIELD' }),
  wholeWord: flag('whole_word', { label: 'Whole Word', inject: 'REPLACE_WHOLE_WORD' }),
  caseSensitive: flag('case_sensitive', { label: 'Case sensitive', inject: 'CASE_SENSITIVE' }),
  unicode: flag('is_unicode', {
    label: 'Is Unicode',
    about: 'Character classes and the matching of case follow Unicode, not only ASCII.',
    inject: 'IS_UNICODE',
  }),
};

export default defineStep({
  type: 'ReplaceString',
  name: 'Replace in string',
  kind: 'map',
  summary: 'Replaces text, or what a regular expression matches, in fields.',
  differences: [
    'If the search is not a regular expression, a `$` that names no group and a final `\\` in the replacement are plain text. Kettle fails on them.',
  ],
  traits: ['has independent copies'],
  settings: {
    edits: list('fields/field', editSettings, {
      label: 'Fields string',
      getFields: { from: 'input', name: 'in_stream_name', only: 'String' },
    }),
  },
  flow: editFlow,
  errorCode: 'ReplaceString001',
  keepsLazy: true,
  layout: ({ settings, input }) => editedLayout(input, settings.edits, ({ encoding }) => ({ encoding })),
  stateless: ({ settings, input }) => editor(input, settings.edits, (edit) => compile(edit, input)),
});

function compile(edit: SettingsOf<typeof editSettings>, input: Layout): TextEdit {
  const searched = edit.usesRegex ? edit.search : quoteRegex(edit.search);
  const pattern = edit.wholeWord ? `\\b${searched}\\b` : searched;
  const flags = { caseInsensitive: !edit.caseSensitive, unicodeClasses: edit.unicode, unicodeCase: edit.unicode };
  const regex = javaRegex(pattern, { ...flags, global: true });
  const groups = groupCount(regex);
  const translate = (text: string): string =>
    javaReplacement(
      edit.usesRegex ? text : text.replace(/(\\.|\$0)|[$\\]/gs, (sign, legal?: string) => legal ?? `\\${sign}`),
      groups,
    );
  // An invalid replacement is an error only when something matches.
  const replace = (text: string, replacement: string): string =>
    text.search(regex) < 0 ? text : text.replace(regex, translate(replacement));

  if (edit.replacementField && !edit.isEmptyString) {
    const read = input.find(edit.replacementField).readerAs('String');
    const whole = javaRegex(pattern, { ...flags, whole: true });
    return (text, row) => {
      const replacement = read(row);
      if (replacement !== null) return replace(text, replacement);
      // As in Kettle, a null replaces only a match of the whole text.
      return whole.test(text) ? null : text;
    };
  }

  let translated: string | undefined;
  return (text) => {
    if (translated === undefined && text.search(regex) < 0) return text;
    translated ??= edit.isEmptyString ? '' : translate(edit.replacement);
    return text.replace(regex, translated);
  };
}
