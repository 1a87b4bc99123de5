// Reads delimited files from start to end, or in shares for the copies of a step.
import type { Step } from '../../../sdk/index.js';
import { RecordScanner } from '../../../formats/delimited/record-scanner.js';
import { requireFile } from '../../../io/file-system/input-file.js';
import type { TextSource } from '../../../io/text/text-source.js';
import { namesOf } from '../../../values/names.js';
import { readingText } from '../file-text.js';
import { addReadFile, totalSize } from '../input-files.js';
import { csvChunkOptions, readHeader, type CsvSettings, type NamedFile } from './csv-file.js';
import { textSource } from './delimited-input.js';

/** A field takes the column of its own name. The other fields take the other columns, in order. */
function columnsOf(fieldNames: string[], header: string[]): number[] {
  const free = new Set(header.keys());
  const take = (fits: (column: number) => boolean): number => {
    const column = [...free].find(fits) ?? -1;
    free.delete(column);
    return column;
  };
  return fieldNames
    .map((name) => take((column) => header[column] === name.replace(/^\uFEFF/, '')))
    .map((column) => (column >= 0 ? column : take(() => true)));
}

/** Yields the records that start between two offsets. */
async function* recordsBetween(
  source: TextSource,
  chunks: AsyncIterable<Buffer>,
  scanner: RecordScanner,
  [from, to]: [number, number],
): AsyncGenerator<Buffer> {
  const recordAt = (chunk: Buffer, offset: number): number => {
    const wanted = offset - source.offsetOf(chunk);
    if (wanted <= 0) return 0;
    if (wanted < chunk.length)
      for (scanner.load(chunk); scanner.next();) if (scanner.start >= wanted) return scanner.start;
    return chunk.length;
  };
  for await (const chunk of chunks) {
    const start = recordAt(chunk, from);
    const end = recordAt(chunk, to);
    if (start < end) yield source.part(chunk, start, end);
    if (end < chunk.length) return;
  }
}

interface CsvRules {
  /** Whether a bare line break ends a record only in its last column. */
  joinsLines: boolean;
  /** Whether a field takes the column that has its name. */
  matchesHeader: boolean;
}

export async function readCsvFiles(
  settings: CsvSettings,
  step: Step,
  namedFiles: () => Promise<NamedFile[]>,
  { joinsLines, matchesHeader }: CsvRules,
): Promise<void> {
  const files = await namedFiles();
  const bytes = totalSize(files);
  return step.sendingChunks(bytes, async (send) => {
    const { fields, hasHeader, isParallel } = settings;
    const names = namesOf(fields);
    const copy = isParallel ? step.copy : 0;
    const copies = isParallel ? step.copies : 1;
    const bytesPerCopy = Math.max(1, Math.round(bytes / copies));

    let bytesBefore = 0;
    for (const { file, name } of files) {
      requireFile(file);
      // This copy's share of all the bytes, as offsets into this file. Text may be longer as UTF-8 than on disk.
      const startOf = (n: number): number => {
        if (n === 0) return 0;
        const offset = n * bytesPerCopy - bytesBefore;
        return n < copies && offset < file.size ? offset : Infinity;
      };
      const range: [number, number] = [startOf(copy), startOf(copy + 1)];
      bytesBefore += file.size;
      if (range[0] === Infinity || range[1] <= 0) continue;

      if (settings.addsToResult) addReadFile(step, file);
      const source = textSource(file, settings.encoding, step);
      await readingText(source, async () => {
        const header = hasHeader ? await readHeader(source, settings) : undefined;
        if (hasHeader && range[0] <= 0) step.counters.input++;
        const columns = header && matchesHeader ? columnsOf(names, header.names) : [...names.keys()];
        const minColumns = joinsLines ? (header?.names ?? names).length : 1;
        const scanner = new RecordScanner(settings, minColumns);
        const chunks = source.chunks((bytes) => scanner.wholeRecords(bytes), header?.end);
        await send(
          copies > 1 ? recordsBetween(source, chunks, scanner, range) : chunks,
          { columns, minColumns },
          csvChunkOptions(settings, name, source),
        );
      });
    }
  });
}
