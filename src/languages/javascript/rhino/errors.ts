import { isTextTooLong, messageOf, UnsupportedError } from '../../../values/errors.js';
import { ValueError } from '../../../values/value.js';
import { asException, JavaException } from '../../jdk/objects.js';
import { PrecisionLossError } from '../../shared/precision-loss.js';
import { wrap } from '../interop/wrap.js';
import { define, type Global } from './define.js';

/** The file name of every script, as in Kettle. */
export const SCRIPT_FILE_NAME = 'script';

const lineOf = (thrown: unknown): string | undefined =>
  new RegExp(`[( ]${SCRIPT_FILE_NAME}:(\\d+)`).exec(String((Object(thrown) as Partial<Error>).stack))?.[1];

/**
 * V8's messages for the most common errors, and Rhino's. The wording matters because scripts write messages into
 * fields.
 */
const rhinoMessages: [RegExp, string][] = [
  [/^Cannot read properties of (\w+) \(reading '(.*)'\)$/, 'Cannot read property "$2" from $1'],
  [/^([^\s"]+) is not defined$/, '"$1" is not defined.'],
];

/** Adds the kinds of error that only Rhino has. */
export function installErrors(global: Global): void {
  for (const name of ['InternalError', 'JavaException']) {
    // This cannot be an arrow function, because scripts call it with `new`.
    const Kind = function (message?: string): object {
      return Reflect.construct(global.Error, [message], Kind) as object;
    };
    Object.setPrototypeOf(Kind.prototype, global.Error.prototype);
    define(Kind.prototype as object, { name });
    define(global, { [name]: Kind });
  }
}

/** Converts an error from samovar's own code to an error of the script's realm. */
function toScriptError(global: Global, error: Error): Error {
  const make = (kind: string, message: string): Error => (global[kind] as ErrorConstructor)(message);
  if (!(error instanceof JavaException || 'syscall' in error))
    return make(error instanceof TypeError ? 'TypeError' : 'InternalError', messageOf(error));
  const exception = asException(error);
  const made = make('JavaException', `${exception.javaType.name}: ${exception.detail}`);
  return Object.assign(made, { javaException: wrap(exception) });
}

/** Returns the value that a script's `catch` clause receives. Errors that must fail the row or the run are rethrown. */
export function caught(global: Global, thrown: unknown): unknown {
  if (thrown instanceof UnsupportedError || thrown instanceof PrecisionLossError) throw thrown;
  const error = thrown instanceof Error ? toScriptError(global, thrown) : thrown;
  if (!(error instanceof global.Error) || 'lineNumber' in error) return error;
  const lineNumber = Number(lineOf(thrown) ?? 0);
  const translation = rhinoMessages.find(([pattern]) => pattern.test(error.message));
  if (translation) error.message = error.message.replace(...translation);
  const details = error.name === 'JavaException' ? `Wrapped ${error.message}` : String(error);
  const getMessage = (): string => `${details} (${SCRIPT_FILE_NAME}#${lineNumber})`;
  const rhinoException = { getMessage, toString: getMessage, details: () => details, lineNumber: () => lineNumber };
  define(error, {
    lineNumber,
    fileName: SCRIPT_FILE_NAME,
    stack: `\tat ${SCRIPT_FILE_NAME}:${lineNumber}\n`,
    rhinoException,
  });

  return error;
}

/** Converts whatever a script threw to an error that names the line. */
export function scriptError(thrown: unknown): Error {
  if (thrown instanceof UnsupportedError) return thrown;
  const line = lineOf(thrown);
  const text =
    thrown instanceof JavaException || thrown instanceof ValueError || isTextTooLong(thrown)
      ? messageOf(thrown)
      : String(thrown).replace(/^Error: /, '');
  return new ValueError(`The script failed${line ? ` in line ${line}` : ''}: ${text}`);
}
