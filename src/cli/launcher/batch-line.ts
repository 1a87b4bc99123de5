// Pan.bat and Kitchen.bat hand over their command line as it was typed, since the quotes say where Kettle's would split it.

/** Takes the line out of the environment, so that no program of the run gets it. */
export function takeBatchLine(): string | undefined {
  const line = process.env.SAMOVAR_BATCH_LINE;
  delete process.env.SAMOVAR_BATCH_LINE;
  return line;
}

const WORD = /(?:"[^"]*"?|[^\s"])+/g;
/** Outside quotes, cmd also splits the arguments of a batch file at these signs. */
const PIECE = /(?:"[^"]*"?|[^,;="])+/g;

/** Reads quotes as Java does, except that the backslash in `"C:\in\"` is kept, and does not undo the last quote. */
function unquoted(word: string): string {
  return word.replace(/(\\*)"/g, (whole, slashes: string, at: number) => {
    if (slashes === '\\' && at + whole.length === word.length) return slashes;
    return slashes.slice(0, slashes.length / 2) + (slashes.length % 2 ? '"' : '');
  });
}

export interface BatchArguments {
  words: string[];
  /** The arguments that Kettle makes of a word that is no option. Options are not split, so they need no quotes. */
  piecesOf: (word: string) => string[];
}

export function batchArguments(line: string): BatchArguments {
  const typed = (line.match(WORD) ?? []).filter((word) => word !== '=');
  // Since cmd drops the sign, `-file= a.ktr` names a file.
  const hasValueAfter = (word: string, i: number): boolean =>
    /^[-/]\w+=$/.test(word) && /^"?[^-/"]/.test(typed[i + 1] ?? '');
  const words = typed.map((word, i) => unquoted(hasValueAfter(word, i) ? word.slice(0, -1) : word));
  const piecesOf = (word: string): string[] => (typed[words.indexOf(word)].match(PIECE) ?? []).map(unquoted);
  return { words, piecesOf };
}
