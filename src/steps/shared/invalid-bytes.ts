import type { Step } from '../../sdk/index.js';
import { hasInvalid } from '../../values/charsets/unicode.js';
import { markedLineOf, notValid, replacesInvalidBytes, SWITCH_ADVICE, unmarked } from '../../values/invalid-bytes.js';
import { ValueError } from '../../values/value.js';

export const INVALID_BYTES_DIFFERENCE =
  "Bytes that are invalid in the file's encoding fail the row if their field is kept, where Kettle reads U+FFFD.";

/** A value that is kept has bytes that are not valid in its file's encoding. */
export class InvalidBytesError extends ValueError {
  constructor(
    fieldName: string,
    encoding: string,
    /** Known if the text had line marks. */
    readonly line: number | undefined,
  ) {
    super(`Field "${fieldName}": ${notValid(encoding)} ${SWITCH_ADVICE}`, fieldName);
  }
}

const keptByStep = new WeakMap<Step, Map<number, boolean>>();

/**
 * The text for one of a step's output fields, from text in which invalid bytes are marked. They fail the row if the
 * field is kept. In a field that is dropped later they lose nothing, and become U+FFFD.
 */
export function validText(marked: string, step: Step, index: number, encoding: string): string {
  if (!hasInvalid(marked)) return marked;
  const name = step.main.layout?.names[index] ?? '';
  const kept = keptByStep.get(step) ?? new Map<number, boolean>();
  if (!kept.has(index)) keptByStep.set(step, kept.set(index, !replacesInvalidBytes() && step.isFieldKept(name)));
  if (kept.get(index)) throw new InvalidBytesError(name, encoding, markedLineOf(marked));
  return unmarked(marked);
}

/** The same for a part of a text with line marks. Half a surrogate pair that has none comes from an escape, and stays. */
export const validPart = (part: string, step: Step, index: number, encoding: string): string =>
  hasInvalid(part) && markedLineOf(part) !== undefined ? validText(part, step, index, encoding) : part;

/** The line that a fault tells, if it is one of invalid bytes. */
export const invalidLineOf = (error: unknown): number | undefined =>
  error instanceof InvalidBytesError ? error.line : undefined;
