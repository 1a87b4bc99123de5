import type { SetUpResult } from '../../runtime/dry-run.js';
import { messageOf, UnsupportedError } from '../../values/errors.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { ValueError, type ValueType } from '../../values/value.js';
import { missingFieldOf } from './set-up-messages.js';

const OTHER_TYPES: ValueType[] = ['Integer', 'Number', 'Date', 'Boolean', 'BigNumber', 'Timestamp', 'Binary'];
const MOST_GUESSES = 200;

/**
 * Finds what a step fails on whatever its input is, for when only the run can tell that. The input gets every field that the
 * step asks for. A failure with Strings counts if each other type fails in the same way, or is one that the step refuses.
 */
export async function failureOnAnyInput(
  named: readonly string[],
  setUp: (input: Layout) => Promise<SetUpResult>,
): Promise<SetUpResult | undefined> {
  const names = new Set(named);

  async function tryAs(type: ValueType): Promise<SetUpResult | undefined> {
    // One more field for each type makes any message differ that lists or counts the fields.
    names.add(`_another_${type}`);
    for (let guesses = 0; guesses < MOST_GUESSES; guesses++) {
      const result = await setUp(Layout.empty.add(...[...names].map((name) => field(name, type))));
      const name = missingFieldOf(result.error);
      // A field that was not guessed can pass for something that samovar lacks, such as a Java class.
      if (!result.error || result.error instanceof UnsupportedError) return undefined;
      if (!name || names.has(name)) return result;
      names.add(name);
    }
    return undefined;
  }

  const refusesType = (error: unknown): boolean =>
    error instanceof ValueError && !missingFieldOf(error) && names.has(error.fieldName ?? '');
  const causeOf = (error: unknown): string => missingFieldOf(error) ?? messageOf(error);
  const first = await tryAs('String');
  if (!first) return undefined;
  for (const type of OTHER_TYPES) {
    const other = await tryAs(type);
    if (!other) return undefined;
    if (causeOf(other.error) === causeOf(first.error)) continue;
    if (refusesType(first.error) || !refusesType(other.error)) return undefined;
  }
  return first;
}
