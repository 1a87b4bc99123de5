// Text that a server or a program gives. As in a file, invalid bytes are an error unless the user has them replaced.
import type { Step } from '../../../sdk/index.js';
import type { Charset } from '../../../values/charset.js';
import { hasInvalid } from '../../../values/charsets/unicode.js';
import { ValueError } from '../../../values/errors.js';
import { notValid, replacesInvalidBytes, SWITCH_ADVICE, unmarked } from '../../../values/invalid-bytes.js';
import { validText } from '../invalid-bytes.js';

export const invalidTextDifference =
  'Bytes that are invalid in their encoding are an error, where Kettle reads U+FFFD.';

export type Decode = (bytes: Uint8Array, charset: Charset) => string;

/** For one of a step's output fields. If no later step keeps that field, its bytes do not matter. */
export const fieldDecoder =
  (step: Step, index: number): Decode =>
  (bytes, charset) =>
    validText(charset.decodeMarked(bytes), step, index, charset.name);

/** For text of which it is not known where it goes. */
export const decodeStrictly: Decode = (bytes, charset) => {
  const marked = charset.decodeMarked(bytes);
  if (!hasInvalid(marked)) return marked;
  if (replacesInvalidBytes()) return unmarked(marked);
  throw new ValueError(`${notValid(charset.name)} ${SWITCH_ADVICE}`);
};
