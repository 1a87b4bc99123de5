/** A place in a user's file. */
export interface Place {
  file: string;
  line?: number;
  /** The step or job entry. */
  step?: string;
}

export const describePlace = ({ file, line, step }: Place): string =>
  `${file}${line ? `:${line}` : ''}${step === undefined ? '' : ` [${step}]`}`;

/** An error in a user's file. Its message starts with the place. */
export class FileError extends Error {
  constructor(
    readonly place: Place,
    readonly reason: string,
  ) {
    super(`${describePlace(place)}: ${reason}`);
  }
}

/** Something that Kettle does and samovar does not. It is refused before any row moves. */
export class UnsupportedError extends Error {
  /** `what` completes "... is not supported", such as `The setting "header_image"`. */
  constructor(
    readonly what: string,
    readonly advice = '',
  ) {
    super(`${what} is not supported.${advice && ` ${advice}`}`);
  }
}

/** A value that cannot be converted or computed. `fieldName` is the field that it is of. */
export class ValueError extends Error {
  constructor(
    message: string,
    public fieldName?: string,
  ) {
    // Its place is a row, not a line of our code. Noting the stack would take longer than handling ten rows.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = stackTraceLimit;
  }
}

export const TEXT_TOO_LONG = 'A text cannot be longer than about 536 million characters.';

/** V8's error for padding, repeating or joining past its limit. It may come from a script's realm. */
export const isTextTooLong = (error: unknown): boolean =>
  (error as Error | undefined)?.message === 'Invalid string length';

export function messageOf(error: unknown): string {
  if (isTextTooLong(error)) return TEXT_TOO_LONG;
  if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join('; ');
  return error instanceof Error ? error.message : String(error);
}

/** What `work` gives, or undefined if it throws. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
