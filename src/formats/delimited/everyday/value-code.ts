/**
 * The code that reads a value in its everyday form. It holds only numbers and our own names, never a user's text. It
 * may use the chunk's `bytes` and `view`, and the value's `start`.
 */
export interface ValueCode {
  /** It moves `end` from the start of the value to its end, and breaks if the text has another form. */
  scan: string;
  /** The value, if its text is not empty. */
  value: string;
  /** Whether a writer with the given format would write that value as this very text. */
  isAsWritten: string;
}

/** Gives the name by which the code can use a function or a table. */
export type Naming = (thing: unknown) => string;

/** Nearer than this to the end of the bytes, no value is taken for an everyday one. No date here is nearly as long. */
export const MARGIN = 48;
