import { defineStep, type InputStream, type SendChunks, type Step, type StepDefinition } from '../../../sdk/index.js';
import { readChunks, requireFile, type InputFile } from '../../../io/file-system/input-file.js';
import { requireListed, type FileList } from '../../../io/file-system/listing.js';
import { gunzipped, zipEntries } from '../../../io/streams/archive.js';
import { charsetNamed } from '../../../values/charset.js';
import { messageOf } from '../../../values/errors.js';
import { field } from '../../../values/field.js';
import { Layout } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';
import { ErrorFiles, writesErrorFiles } from '../error-files.js';
import { readingText, type FileText } from '../file-text.js';
import {
  addReadFile,
  filesNamedBy,
  readerFlow,
  readsFiles,
  requireNamedFile,
  totalSize,
  USUAL_EXPANSION,
} from '../input-files.js';
import { compressionOf } from './compression.js';
import { delimitedDifferences, textSource } from './delimited-input.js';
import { inputSettings, type Edition, type InputSettings } from './input-settings.js';
import { lineSplitter } from './line-reading.js';
import { TextReader } from './text-reader.js';
import { ownFields, textDecoder, trailingValues, type ChunkSource } from './text-rows.js';

interface FileToRead {
  file: InputFile;
  /** The values passed through from the row that named it. */
  leading: Row;
}

async function namedFiles(from: NonNullable<InputSettings['namesFrom']>, step: Step): Promise<FileToRead[]> {
  const stream: InputStream = from.step ? step.stream(from.step) : step.input;
  const found: FileToRead[] = [];
  for await (const { file: named, row } of filesNamedBy(step, from.field, stream)) {
    const files = named.kind === 'folder' ? await step.files.list(named, true) : [named];
    for (const file of files) if (file.kind !== 'folder') found.push({ file, leading: from.passesFields ? row : [] });
  }
  return found;
}

async function listedFiles(
  list: FileList,
  { ignoredErrors, encoding }: InputSettings,
  step: Step,
): Promise<FileToRead[]> {
  const notes = new ErrorFiles(
    step,
    ignoredErrors?.missingFolder ?? '',
    ignoredErrors?.missingExtension ?? '',
    encoding,
  );
  for (const file of list.missing) notes.note(file, 'This file does not exist');
  for (const file of list.inaccessible) notes.note(file, 'This file was not accessible');
  await notes.flush();

  for (const { path } of [...list.missing, ...list.inaccessible])
    step.log.write('Basic', `Skipping ${path}, which is required.`);
  return list.files.map((file) => ({ file, leading: [] }));
}

/** The text of a file, or of each entry of a zip file. */
async function textsIn(
  file: InputFile,
  { compression, isZipped, encoding }: InputSettings,
  step: Step,
): Promise<FileText[]> {
  requireFile(file);
  if (compression === 'GZip') return [textSource(file, encoding, step, () => gunzipped(readChunks(file)))];
  const isZip = compressionOf({ compression, isZipped }) === 'Zip';
  if (!isZip) return [textSource(file, encoding, step)];

  const texts: FileText[] = [];
  for await (const { name, isFolder, chunks } of zipEntries(await step.files.localCopy(file))) {
    // macOS adds these beside the real entries.
    if (!isFolder && !name.startsWith('__MACOSX/'))
      texts.push(textSource({ ...file, path: `${file.path}!/${name}` }, encoding, step, chunks));
  }
  return texts;
}

const badFileFields = (settings: InputSettings): string[] => [settings.badFileField, settings.badFileMessageField];

/** Opens a file. One that cannot be opened goes down the error hop, and fails the step unless bad files are skipped. */
async function open(file: InputFile, settings: InputSettings, step: Step): Promise<FileText[]> {
  try {
    const texts = await textsIn(file, settings, step);
    await texts.at(0)?.open();
    return texts;
  } catch (error) {
    const message = file.kind === 'file' ? `${file.path} cannot be opened: ${messageOf(error)}` : messageOf(error);
    const row = [file.path, message].filter((_, i) => badFileFields(settings)[i]);
    if (step.hasErrorHop && row.length) step.reject(row, { count: 0, description: file.path, code: 'ERROR_CODE' });
    if (!settings.ignoredErrors?.skipsBadFiles) throw new Error(message, { cause: error });
    step.log.write('Basic', `Skipping a bad file. ${message}`);
    return [];
  }
}

export function defineTextInput(type: string, summary: string, edition: Edition): StepDefinition {
  return defineStep<typeof inputSettings, FileList, undefined, never, ChunkSource>({
    type,
    name: edition === 'new' ? 'Text file input' : 'Text file input (deprecated)',
    kind: 'source',
    traits: edition === 'old' ? ['has lists replaced by injection'] : [],
    summary,
    differences: [
      'An enclosure opens only at the start of a field, and it is an error if it is still open at the end of the file.',
      'Text after a closing enclosure stays in its field, and does not shift the later ones.',
      'A header without the delimiter fails the step if the next line has none either, or holds the field names.',
      ...delimitedDifferences,
      'CRLF, LF and CR all end a line, whatever the format says.',
      'Every entry of a zip file is read, not only the first.',
      'A doubled enclosure is one enclosure, even if an escape character is set or two pairs follow each other.',
      'If the enclosure and the separator are the same, an empty field does not shift the later ones.',
      'When fields are passed through, a repeating field takes its own last value. Kettle fills another field.',
      edition === 'new'
        ? 'If fixed widths count bytes, a short line keeps its last byte.'
        : "A bad file that is skipped does not fail the run. Line number files have the same numbers as those of the newer step; Kettle's numbers lag behind.",
    ],
    // The old step always counts characters.
    settings: edition === 'new' ? inputSettings : { ...inputSettings, unit: { ...inputSettings.unit, isLegacy: true } },
    flow: ({ fields, namesFrom }) => readerFlow(fields, namesFrom?.field, namesFrom?.passesFields ?? false),
    effects: ({ files, namesFrom, ignoredErrors }) => [
      ...readsFiles(files, namesFrom !== undefined),
      ...writesErrorFiles(ignoredErrors?.missingFolder, ignoredErrors?.linesFolder),
    ],
    verify({ fileType, separator, encoding }) {
      if (fileType === 'CSV' && !separator) throw new Error('The separator is empty.');
      charsetNamed(encoding);
    },
    check({ settings }) {
      if (!settings.namesFrom) requireNamedFile(settings.files);
      lineSplitter(settings, edition);
    },
    async start({ settings, step }) {
      const names = badFileFields(settings).filter(Boolean);
      if (names.length) step.announceRejected(Layout.empty.add(...names.map((name) => field(name, 'String'))));
      const list = await step.files.listFiles(settings.namesFrom ? [] : settings.files);
      if (!settings.ignoredErrors) requireListed(list);
      return list;
    },
    layout({ settings, input, info }) {
      const from = settings.namesFrom;
      let passed = Layout.empty;
      if (from?.passesFields) passed = from.step ? info(from.step) : input;
      return passed.add(...ownFields(settings, edition));
    },
    decoder: textDecoder,
    create({ settings, started, step }) {
      async function readFiles(files: FileToRead[], send: SendChunks): Promise<void> {
        const reader = new TextReader(settings, edition, step, send);
        for (const { file, leading } of files) {
          if (settings.addsToResult) addReadFile(step, file);
          const texts = await open(file, settings, step);
          if (!texts.length) continue;
          const frame = { leading, trailing: trailingValues(settings, edition, file) };
          reader.isAtLimit = false;
          for (const text of texts)
            if (!reader.isAtLimit) await readingText(text, () => reader.read(text, file, frame));
          step.counters.updated++;
          // The newer step goes on, and takes one row from each later file.
          if (reader.isAtLimit && edition === 'old') return;
        }
      }
      return {
        async run() {
          const { namesFrom, compression } = settings;
          const files = namesFrom ? await namedFiles(namesFrom, step) : await listedFiles(started, settings, step);
          const expansion = compression === 'GZip' || compression === 'Zip' ? USUAL_EXPANSION : 1;
          await step.sendingChunks(expansion * totalSize(files), (send) => readFiles(files, send));
        },
      };
    },
  });
}
