import type { Reading } from '../../document/used-settings.js';
import { textAt } from '../../document/xml.js';
import { dateMask } from '../../values/date-mask.js';
import { messageOf, UnsupportedError } from '../../values/errors.js';
import { sameName } from '../../values/names.js';
import { numberMask } from '../../values/number-mask.js';
import { javaRegex } from '../../values/regex.js';
import { isDateType, isNumericType, valueTypeNamed, type ValueType } from '../../values/value.js';
import { zoneNamed } from '../../values/zone.js';
import { quoted } from './finding.js';

/** What is wrong with one setting. */
export interface Fault {
  code: 'bad-setting' | 'misread-setting';
  message: string;
}

const isAmong = (words: readonly string[], text: string): boolean => words.some((word) => sameName(word, text.trim()));

/** What a kind of setting takes, if the written text is none of that and so reads as something else. */
function expectationMissed({ setting, value }: Reading, written: string): string | undefined {
  const { kind, choices = [], synonyms = [], expects } = setting;
  if (expects) return expects.form.test(written) ? undefined : expects.what;
  if (kind === 'integer' && !/^[+-]?\d+$/.test(written.trim())) return 'a whole number';
  if (kind === 'flag' && !value && !isAmong(['n', 'no', 'f', 'false', '0'], written)) return 'Y or N';
  if (kind === 'type' && valueTypeNamed(written) === 'None' && !isAmong(['None', '-'], written)) return 'a type';
  if (kind === 'choice' && !isAmong([...choices, ...synonyms], written))
    return `one of ${choices.filter(Boolean).map(quoted).join(', ')}`;
  return undefined;
}

/** A blank is a good separator, but no name. A type reads as its default when it is left out. */
function isEmpty({ setting, value, holder }: Reading): boolean {
  if (Array.isArray(value)) return !value.length;
  if (setting.kind === 'type') return !textAt(holder, setting.tag);
  return setting.kind === 'path' ? !String(value).trim() : value === '';
}

function meaningOf({ setting, value }: Reading): string {
  if (setting.expects) return setting.expects.otherwise;
  if (setting.kind === 'flag') return 'N';
  return setting.kind === 'integer' ? `${String(setting.default)}, like an empty one` : quoted(String(value));
}

const parsers: Record<NonNullable<Reading['setting']['holds']>, (text: string, siblings: object) => unknown> = {
  'regular expression': (text) => javaRegex(text),
  'date mask': (text) => dateMask(text),
  'time zone': zoneNamed,
  // An unknown encoding is reported as unsupported, whether or not the setting is used.
  encoding: () => undefined,
  mask(text, { type = 'None' }: { type?: ValueType }) {
    if (isDateType(type)) dateMask(text);
    if (isNumericType(type)) numberMask(text);
  },
};

/**
 * Checks a setting against what it declares. `expand` replaces its variables, for a kind that does so. It throws only for what
 * samovar does not support.
 */
export function faultOf(reading: Reading, noun: 'step' | 'entry', expand: (text: string) => string): Fault | undefined {
  const { setting, value, holder, siblings = {} } = reading;
  const name = `The setting "${setting.tag || holder.name}"`;
  if (setting.isRequired && isEmpty(reading)) {
    const state = Array.isArray(value) ? 'lists nothing' : 'is empty';
    return { code: 'bad-setting', message: `${name} ${state}, so the ${noun} fails.` };
  }
  if (setting.holds && value) {
    try {
      parsers[setting.holds](value as string, siblings);
    } catch (error) {
      if (error instanceof UnsupportedError) throw error;
      const message = `${name} is ${quoted(value as string)}. ${messageOf(error)} The ${noun} fails when it uses it.`;
      return { code: 'bad-setting', message };
    }
  }
  const text = textAt(holder, setting.tag);
  const written = setting.kind === 'integer' || setting.kind === 'expanded' ? expand(text) : text;
  const expected = written.trim() && expectationMissed(reading, written);
  if (!expected) return undefined;
  const message = `${name} is ${quoted(written)}, which is not ${expected}. The run takes it as ${meaningOf(reading)}.`;
  return { code: 'misread-setting', message };
}
