// On Windows, a program gets one line of text and splits it itself. These make that line as Kettle and Java do.

/** A program, and the rest of its command line. */
export interface CommandLine {
  program: string;
  rest: string;
  /** The environment variables that the line refers to. */
  env?: Record<string, string>;
}

const isQuoted = (word: string): boolean => /^".*"$/s.test(word);

/**
 * Java puts quotes around a word with blanks, and escapes nothing in it. Commands rely on that: Kettle splits
 * `cmd /c "copy a b"` at its blanks, and the words then join up to the same line again.
 */
const asJavaWord = (word: string): string =>
  isQuoted(word) || /^[^ \t]+$/.test(word) ? word : `"${word.replace(/\\+$/, '$&$&')}"`;

/** With /s, cmd takes off the outer quotes and no others. With /d, it runs no start-up script of the user's. */
const throughCmd = (line: string): CommandLine => ({ program: 'cmd.exe', rest: `/d /s /c "${line}"` });

/** The line that Java makes of these words. */
export function javaCommandLine([first, ...args]: readonly string[]): CommandLine {
  // A program's path may be in quotes, and have been split at its blanks.
  const words = [first.startsWith('"') ? first : asJavaWord(first), ...args.map(asJavaWord)];
  const [, quoted, plain, rest] = /^(?:"([^"]*)"?|(\S*)) ?(.*)$/s.exec(words.join(' ')) as (string | undefined)[];
  const program = (quoted ?? plain ?? '').replaceAll('/', '\\');
  // Windows itself gives a batch file to cmd, but Node refuses to start one.
  return /\.(bat|cmd)$/i.test(program) ? throughCmd(`"${program}" ${rest}`) : { program, rest: rest ?? '' };
}

/** cmd has no escape for a percent sign in quotes. But it does not look into the value of a variable again. */
const PERCENT = { SAMOVAR_PERCENT: '%' };
const withPercents = (text: string): string => text.replaceAll('%', '%SAMOVAR_PERCENT%');

/** An argument that is written in the entry. As in Kettle, it may have quotes, redirections and variables of cmd. */
const asWritten = (text: string): string => (/^[^"]*[ =][^"]*$|^$/.test(text) ? `"${text}"` : text);

/** An argument from a row, which cmd must not take for a command. */
function asText(text: string): string {
  const isSafeInItsQuotes = /^(?:"[^"\r\n]*"|[^"&|<>^\r\n])*$/.test(text);
  if (/["\r\n]/.test(text) && !isSafeInItsQuotes)
    throw new Error(`cmd cannot pass ${JSON.stringify(text)} on as an argument, because of its quotes or line breaks.`);
  return withPercents(isSafeInItsQuotes ? asWritten(text) : `"${text}"`);
}

/** The line with which the Shell entry runs a file of any kind that cmd can start. */
export function scriptCommandLine(file: string, args: readonly string[], areFromRows: boolean): CommandLine {
  const words = [`"${withPercents(file)}"`, ...args.map(areFromRows ? asText : asWritten)];
  return { ...throughCmd(words.join(' ')), env: PERCENT };
}
