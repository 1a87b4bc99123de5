import type { Variables } from '../../project/variables.js';
import { defineStep, fieldName, flag, group, list, newField, onlyIf, text, type SettingsOf } from '../../sdk/index.js';
import { isNull } from '../../values/convert.js';
import { field, type Field } from '../../values/field.js';
import type { Layout } from '../../values/layout.js';
import { namesOf } from '../../values/names.js';
import { groupCount, javaRegex } from '../../values/regex.js';
import { ValueError } from '../../values/value.js';
import { extractedFieldParser, extractedFieldSettings } from '../shared/editing/extracted-field.js';
import { trimmedField } from '../shared/field-settings.js';

const settings = {
  pattern: text('script', { label: 'Regular expression', about: 'It must match the whole value.', language: 'text' }),
  usesVariables: flag('usevar', { label: 'Use variable substitution' }),
  name: fieldName('matcher', { label: 'Field to evaluate' }),
  resultName: newField('resultfieldname', { label: 'Result field name', expands: true }),
  replacesFields: flag('replacefields', {
    label: 'Replace previous fields',
    about: 'A result goes into the input field that has its name, if there is one.',
  }),
  groups: onlyIf(
    flag('allowcapturegroups', { label: 'Create fields for capture groups' }),
    list('fields/field', extractedFieldSettings, { label: 'Capture Group Fields' }),
  ),
  canonical: flag('canoneq', {
    label: 'Ignore differences in Unicode encodings',
    about: 'A letter with a combining accent equals the accented letter.',
  }),
  flags: group(
    '',
    {
      caseInsensitive: flag('caseinsensitive', { label: 'Enables case-insensitive matching' }),
      comments: flag('comment', { label: 'Permit whitespace and comments in pattern' }),
      dotAll: flag('dotall', { label: 'Enable dotall mode', about: 'A dot also matches the end of a line.' }),
      multiline: flag('multiline', {
        label: 'Enable multiline mode',
        about: '`^` and `$` match at the start and end of each line.',
      }),
      unicodeCase: flag('unicode', { label: 'Enable Unicode-aware case folding' }),
      unixLines: flag('unix', { label: 'Enables Unix lines mode', about: 'Only a line feed ends a line.' }),
    },
    { label: 'Content' },
  ),
};

type Settings = SettingsOf<typeof settings>;

export default defineStep({
  type: 'RegexEval',
  name: 'Regex evaluation',
  kind: 'map',
  summary: 'Tells whether a field matches a regular expression, and puts its groups into fields.',
  differences: ['A rejected row keeps its original values. Kettle has by then replaced some of them.'],
  settings,
  flow: ({ name, groups = [], replacesFields }) => ({
    decides: [],
    // A replaced field keeps its value where its group takes no part in the match.
    changes: replacesFields ? namesOf(groups) : [],
    makes: groups.map((group) => ({ name: group.name, from: replacesFields ? [name, group.name] : [name] })),
  }),
  errorCode: 'REGEX001',
  keepsLazy: true,
  checkFields: ({ settings, variables }) =>
    requireGroups(groupCount(compile(settings, variables)), settings.groups?.length),
  start({ settings, step }) {
    // An invalid expression fails the step before any row moves.
    compile(settings, step.variables);
  },
  layout: ({ settings, input, variables }) => placeResults(settings, input, variables.get('Internal.Step.Name')).layout,
  stateless({ settings, input, output, step }) {
    const regex = compile(settings, step.variables);
    const column = input.find(settings.name);
    const read = column.readerAs('String');
    const readValue = column.reader();
    const { places, resultPlace } = placeResults(settings, input);
    const groups = (settings.groups ?? []).flatMap((target, i) => {
      const readCurrent = input.columns.at(places[i])?.readerAs('String') ?? ((): null => null);
      return target.name ? [{ number: i + 1, place: places[i], parse: extractedFieldParser(target), readCurrent }] : [];
    });
    const found = groupCount(regex);
    const listed = settings.groups?.length;

    return (row) => {
      const text = isNull(readValue(row)) ? null : (read(row) as string);
      let match: (string | undefined)[] | null = null;
      if (text !== null) {
        requireGroups(found, listed);
        match = settings.canonical ? matchCanonically(regex, text) : regex.exec(text);
      }

      while (row.length < output.size) row.push(null);
      for (const { number, place, parse, readCurrent } of groups) {
        const value = match?.[number] ?? readCurrent(row);
        row[place] = text === null && value === null ? null : parse(value);
      }
      if (resultPlace >= 0) row[resultPlace] = match !== null;
      return row;
    };
  },
});

function requireGroups(found: number, listed = found): void {
  if (listed !== found)
    throw new ValueError(`The expression has ${found} groups, but ${listed} fields are listed for them.`);
}

function compile({ pattern, usesVariables, canonical, flags }: Settings, variables: Variables): RegExp {
  const source = usesVariables ? variables.expand(pattern) : pattern;
  return javaRegex(canonical ? source.normalize() : source, { ...flags, whole: true, hasIndices: canonical });
}

/** Matches the text in its composed Unicode form, but gives each group as it is written in the original text. */
function matchCanonically(regex: RegExp, text: string): (string | undefined)[] | null {
  if (text === text.normalize()) return regex.exec(text);
  let composed = '';
  const placesInText: number[] = [];
  for (const { segment, index } of new Intl.Segmenter().segment(text)) {
    const letter = segment.normalize();
    for (let i = 0; i < letter.length; i++) placesInText.push(index + i);
    composed += letter;
  }
  placesInText.push(text.length);
  const ranges: ([number, number] | undefined)[] | undefined = regex.exec(composed)?.indices;
  return ranges?.map((range) => range && text.slice(placesInText[range[0]], placesInText[range[1]])) ?? null;
}

/** The output layout, and where the result and each group go in it. */
function placeResults(
  settings: Settings,
  input: Layout,
  origin?: string,
): { layout: Layout; resultPlace: number; places: number[] } {
  const { resultName, groups, replacesFields } = settings;
  if (!resultName && !groups) throw new ValueError('It has neither a result field nor fields for groups.');

  let layout = input;
  const place = (added: Field): number => {
    if (!added.name) return -1;
    const index = replacesFields ? layout.indexOf(added.name) : -1;
    layout = index < 0 ? layout.add(added) : layout.change(added.name, ({ name }) => ({ ...added, name, origin }));
    return index < 0 ? layout.size - 1 : index;
  };

  const resultPlace = place(field(resultName, 'Boolean'));
  const places = (groups ?? []).map((target) => place(trimmedField(target)));
  return { layout, resultPlace, places };
}
