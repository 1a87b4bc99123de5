import { defineStep, type SendChunks } from '../../sdk/index.js';
import { RecordScanner } from '../../formats/delimited/record-scanner.js';
import { readChunks, requireFile } from '../../io/file-system/input-file.js';
import { gunzipped } from '../../io/streams/archive.js';
import { readingText } from '../shared/file-text.js';
import { addReadFile, totalSize, USUAL_EXPANSION } from '../shared/input-files.js';
import {
  csvChunkOptions,
  csvDecoder,
  csvEffects,
  csvFiles,
  csvFlow,
  csvLayout,
  csvSettings,
  findFileField,
  readHeader,
  requireFileName,
  type NamedFile,
} from '../shared/text/csv-file.js';
import { delimitedDifferences, textSource } from '../shared/text/delimited-input.js';

export default defineStep({
  type: 'ParallelGzipCsvInput',
  name: 'GZIP CSV input',
  kind: 'source',
  traits: ['has lists replaced by injection'],
  summary: 'Reads a gzipped delimited text file. Fields are matched with columns by position.',
  differences: [
    'A header without the delimiter fails the step if several fields are declared, and so does an enclosure that is never closed.',
    ...delimitedDifferences,
    'Each parallel copy reads whole files. Kettle divides a file into blocks, which overlap if fields are enclosed, and so repeats rows.',
  ],
  settings: csvSettings,
  flow: csvFlow,
  effects: csvEffects,
  rejectsOutput: true,
  checkFields: findFileField,
  start: requireFileName,
  layout: csvLayout,
  decoder: csvDecoder,
  create({ settings, step }) {
    async function readFiles(own: NamedFile[], send: SendChunks): Promise<void> {
      for (const { file, name } of own) {
        requireFile(file);
        if (settings.addsToResult) addReadFile(step, file);
        const source = textSource(file, settings.encoding, step, () => gunzipped(readChunks(file)));
        await readingText(source, async () => {
          const header = settings.hasHeader ? await readHeader(source, settings) : undefined;
          if (header) step.counters.input++;
          const scanner = new RecordScanner(settings);
          await send(
            source.chunks((bytes) => scanner.wholeRecords(bytes), header?.end),
            { columns: [...settings.fields.keys()], minColumns: 1 },
            csvChunkOptions(settings, name, source),
          );
        });
      }
      // Kettle counts each file, and the last one twice.
      if (own.length) step.counters.updated = own.length + 1;
    }
    return {
      async run() {
        const files = await csvFiles(settings, step);
        const own = files.filter((_, i) => !settings.isParallel || i % step.copies === step.copy);
        await step.sendingChunks(USUAL_EXPANSION * totalSize(own), (send) => readFiles(own, send));
      },
    };
  },
});
