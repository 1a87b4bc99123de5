import {
  choice,
  defineStep,
  expanded,
  expandedField,
  flag,
  infoStep,
  list,
  newField,
  text,
  usedIf,
  type SettingsOf,
} from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { joined, nullRow } from '../../values/layout.js';
import { namesOf } from '../../values/names.js';
import { doubleMetaphone, metaphone, refinedSoundex, soundex } from '../../values/phonetic.js';
import * as similarity from '../../values/similarity.js';
import { rowMaker } from '../../values/unroll.js';
import { inputNames } from '../shared/get-fields.js';
import { allRows } from '../shared/lookup/info-rows.js';

type Algorithm =
  | { type: 'String'; encode: (text: string) => string | null }
  /** An Integer is a distance, and a Number is a similarity. An algorithm that always ignores case has `foldCase`. */
  | { type: 'Integer' | 'Number'; measure: (a: string, b: string) => number; foldCase?: (text: string) => string };

const lowered = (text: string): string => text.toLowerCase();

const algorithms = {
  levenshtein: { type: 'Integer', measure: similarity.levenshtein },
  dameraulevenshtein: { type: 'Integer', measure: similarity.damerauLevenshtein },
  needlemanwunsch: { type: 'Integer', measure: similarity.levenshtein, foldCase: lowered },
  jaro: { type: 'Number', measure: similarity.secondStringJaro, foldCase: lowered },
  jarowinkler: { type: 'Number', measure: similarity.secondStringJaroWinkler, foldCase: lowered },
  pairsimilarity: { type: 'Number', measure: similarity.pairSimilarity, foldCase: (text) => text.toUpperCase() },
  metaphone: { type: 'String', encode: metaphone },
  doublemataphone: { type: 'String', encode: doubleMetaphone },
  soundex: { type: 'String', encode: soundex },
  refinedsoundex: { type: 'String', encode: refinedSoundex },
} satisfies Record<string, Algorithm>;

const limitForm = { form: /^[+-]?\d*\.?\d+$/, what: 'a number', otherwise: 'empty' };

const settings = {
  lookupStep: infoStep('from', { label: 'Lookup step' }),
  lookupName: expanded('lookupfield', { label: 'Lookup field', names: 'field', of: 'from' }),
  name: expandedField('mainstreamfield', { label: 'Main stream field' }),
  algorithm: choice('algorithm', Object.keys(algorithms) as (keyof typeof algorithms)[], {
    label: 'Algorithm',
    choiceLabels: {
      levenshtein: 'Levenshtein',
      dameraulevenshtein: 'Damerau-Levenshtein',
      needlemanwunsch: 'Needleman-Wunsch',
      jaro: 'Jaro',
      jarowinkler: 'Jaro-Winkler',
      pairsimilarity: 'Letter pairs',
      metaphone: 'Metaphone',
      doublemataphone: 'Double Metaphone',
      soundex: 'Soundex',
      refinedsoundex: 'Refined Soundex',
    },
  }),
  caseSensitive: flag('caseSensitive', { label: 'Case sensitive' }),
  takesClosest: flag('closervalue', {
    label: 'Get closer value',
    about: 'Takes only the best match. If this is off, all matches are joined by the separator.',
  }),
  minimum: expanded('minimalValue', {
    label: 'Minimal value',
    about: 'The lowest distance or similarity that counts as a match.',
    expects: limitForm,
  }),
  maximum: expanded('maximalValue', {
    label: 'Maximal value',
    about: 'The highest distance or similarity that counts as a match.',
    expects: limitForm,
  }),
  separator: usedIf(
    ({ takesClosest }: { takesClosest: boolean }) => !takesClosest,
    expanded('separator', { label: 'Values separator' }),
  ),
  matchName: newField('outputmatchfield', { label: 'Match field', expands: true }),
  scoreName: expanded('outputvaluefield', {
    label: 'Value field',
    about: 'The new field for the distance, similarity or phonetic code of the best match.',
    names: 'new field',
  }),
  extras: list(
    'lookup/value',
    {
      name: text('name', { label: 'Field', names: 'field', of: 'from' }),
      rename: text('rename', { label: 'New name', names: 'new field' }),
    },
    {
      label: 'Fields',
      about: 'Other fields to take from the matching lookup row.',
      getFields: { ...inputNames, of: 'from' },
    },
  ),
};

type Settings = SettingsOf<typeof settings>;

/** `place` is the index of the lookup row. It is missing when several matches are joined. */
type Match = { text: string; place?: number; score?: string | number | null } | undefined;

export default defineStep({
  type: 'FuzzyMatch',
  name: 'Fuzzy match',
  kind: 'transform',
  summary: "Finds the values in another stream that are spelt like a field's value, or sound like it.",
  differences: [
    'Of equally good matches, the first lookup row wins, and joined matches keep the order of their rows. In Kettle, the order changes from run to run.',
    'If there is no separator, nothing is put between joined matches. Kettle puts the word "null" there.',
  ],
  settings,
  flow(settings) {
    const extras = extrasOf(settings);
    const compared = [settings.name, settings.lookupName];
    return {
      reads: [...compared, ...namesOf(extras)],
      chooses: compared,
      decides: [],
      makes: [
        { name: settings.matchName, from: compared },
        ...(givesScore(settings) ? [{ name: settings.scoreName, from: compared }] : []),
        ...extras.map(({ name, rename }) => ({ name: rename || name, from: [name] })),
      ],
    };
  },
  errorCode: 'FuzzyMatch001',
  errorField: ({ name }) => name,
  keepsLazy: true,
  verify({ lookupStep, lookupName, name, matchName }) {
    if (!lookupStep || !lookupName || !name || !matchName)
      throw new Error('It needs a lookup step, a field of each stream and a field for the match.');
  },
  layout({ settings, input, info }) {
    const type = scoreType(settings);
    const score = field(settings.scoreName, type, { length: type === 'Integer' ? 10 : -1 });
    const lookup = info(settings.lookupStep).materialized();
    const extras = extrasOf(settings).map(({ name, rename }) => ({ ...lookup.find(name).field, name: rename || name }));
    return input.add(field(settings.matchName, 'String'), ...(givesScore(settings) ? [score] : []), ...extras);
  },
  async create({ settings, input, output, step }) {
    const stream = step.stream(settings.lookupStep);
    const rows = await allRows(stream);
    const texts = rows.map(stream.layout.find(settings.lookupName).readerAs('String')).map((each) => each ?? '');
    const pickExtras = rowMaker(extrasOf(settings).map(({ name }) => stream.layout.find(name).reader()));
    const isScoreText = scoreType(settings) === 'String';
    const find = matcher(settings, texts);
    const read = input.find(settings.name).readerAs('String');
    const noMatch = nullRow(output.size - input.size);
    return {
      row(row) {
        const text = read(row);
        const match = text === null ? undefined : find(text);
        if (!match) return joined(row, noMatch);
        row.push(match.text);
        if (givesScore(settings)) row.push((isScoreText ? match.score?.toString() : match.score) ?? null);
        return match.place === undefined ? row : joined(row, pickExtras(rows[match.place]));
      },
    };
  },
});

/** Kettle declares the Needleman-Wunsch distance a String. */
const scoreType = ({ algorithm }: Settings): Algorithm['type'] =>
  algorithm === 'needlemanwunsch' ? 'String' : algorithms[algorithm].type;

const givesScore = ({ scoreName, takesClosest }: Settings): boolean => takesClosest && scoreName !== '';

const extrasOf = ({ extras, takesClosest, algorithm }: Settings): Settings['extras'] =>
  takesClosest || algorithms[algorithm].type === 'String' ? extras : [];

function matcher(settings: Settings, texts: string[]): (text: string) => Match {
  const algorithm: Algorithm = algorithms[settings.algorithm];
  if (algorithm.type === 'String') {
    const entries = texts.map((text, place) => ({ text, place, score: algorithm.encode(text) }));
    // The entries are reversed so that the first row with each code wins.
    const byCode = new Map(entries.reverse().map((entry) => [entry.score, entry]));
    return (text) => byCode.get(algorithm.encode(text));
  }

  const { measure, foldCase = settings.caseSensitive ? String : lowered } = algorithm;
  const isDistance = algorithm.type === 'Integer';
  const limit = (text: string, fallback: number): number =>
    text && (isDistance ? /^[+-]?\d+$/.test(text) : Number.isFinite(Number(text))) ? Number(text) : fallback;
  const minimum = limit(settings.minimum, 0);
  const maximum = limit(settings.maximum, isDistance ? 5 : 1);
  const folded = texts.map((text) => foldCase(text));

  return (text) => {
    const wanted = foldCase(text);
    let best = isDistance ? Infinity : 0;
    let match: Match;
    folded.forEach((candidate, place) => {
      // A distance is at least the difference in length.
      if (isDistance && Math.abs(candidate.length - wanted.length) > Math.min(maximum, best)) return;
      const score = measure(candidate, wanted);
      if (!(score >= minimum && score <= maximum)) return;
      if (!settings.takesClosest)
        match = { text: match ? match.text + settings.separator + texts[place] : texts[place] };
      else if (isDistance ? score < best : score > best || (!match && texts[place] === text)) {
        best = score;
        match = { text: texts[place], place, score };
      }
    });
    return match;
  };
}
