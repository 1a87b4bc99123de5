import { isStop } from '../../../engine/execution.js';
import { EnoughRows } from '../../../engine/step-copy.js';
import type { Chunks } from '../../../files/archive.js';
import { readChunks, type InputFile } from '../../../files/input-file.js';
import { TextSource } from '../../../files/text-source.js';
import { utf8Chunks } from '../../../files/transcode.js';
import { retyped, type Field } from '../../../values/field.js';

export const OPEN_ENCLOSURE = 'An enclosure that opens in this record is never closed.';

/** The field under lazy conversion. */
export const lazyField = (field: Field): Field => ({
  ...field,
  lazy: { ...retyped(field, 'String'), length: -1, precision: -1 },
});

export function textSource(file: InputFile, encoding: string, chunks = (): Chunks => readChunks(file)): TextSource {
  return new TextSource(file.path, () => utf8Chunks(chunks(), encoding), file.size > 0);
}

/** Does some reading, and tells any fault with its file and line. */
export async function reading(source: TextSource, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    throw isStop(error) || error instanceof EnoughRows ? error : await source.explain(error);
  } finally {
    await source.close();
  }
}

const SEPARATORS = new Map([
  [';', 'semicolons'],
  [',', 'commas'],
  ['\t', 'tabs'],
  ['|', 'bars'],
]);

/** Says why a header has only one column, where several are declared. */
export function undividedHeader(header: string, separator: string): string {
  const other = [...SEPARATORS].find(([each]) => each !== separator && header.includes(each))?.[1];
  const cause = other ? `The file seems to be separated by ${other}.` : 'Is there a title above the header?';
  const shown = JSON.stringify(header.slice(0, 80));
  return `The header ${shown} has no delimiter ${JSON.stringify(separator)}, but several fields are declared. ${cause}`;
}
