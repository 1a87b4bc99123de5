import { readChunks, type InputFile } from '../../io/file-system/input-file.js';
import { choice, defineEntry, readsFile, writesFile } from '../../sdk/index.js';
import { badFilesRule, processEachFile, sourceSettings } from '../shared/files/each-file.js';
import { saveFile } from '../shared/files/operations.js';
import { fileList, itemsOf, listedNames, selectionSettings } from '../shared/files/selection.js';

/** A file's bytes as Latin-1 text, in chunks that never cut a CRLF in two. */
async function* textChunks(file: InputFile): AsyncGenerator<string> {
  let held = '';
  for await (const chunk of readChunks(file)) {
    const text = held + chunk.toString('latin1');
    held = text.endsWith('\r') ? '\r' : '';
    yield held ? text.slice(0, -1) : text;
  }
  yield held;
}

async function hasOnlyDosLineEnds(file: InputFile): Promise<boolean> {
  for await (const text of textChunks(file)) if (/\r(?!\n)|(?<!\r)\n/.test(text)) return false;
  return true;
}

async function* converted(file: InputFile, direction: string): AsyncGenerator<Buffer> {
  const toUnix = direction === 'dostounix' || (direction !== 'unixtodos' && (await hasOnlyDosLineEnds(file)));
  const lineEnd = toUnix ? '\n' : '\r\n';
  for await (const text of textChunks(file)) yield Buffer.from(text.replace(/\r?\n/g, lineEnd), 'latin1');
}

export default defineEntry({
  type: 'DOS_UNIX_CONVERTER',
  name: 'Convert file between Windows and Unix',
  summary: 'Changes the line ends of files between CRLF and LF.',
  settings: {
    ...selectionSettings,
    items: fileList({
      ...sourceSettings,
      direction: choice('ConversionType', ['guess', 'dostounix', 'unixtodos'], {
        label: 'Conversion',
        otherwise: 'guess',
        about: 'With `guess`, a file in which every line ends in CRLF gets LF, and any other file gets CRLF.',
        choiceLabels: { guess: 'Guess', dostounix: 'DOS to Unix', unixtodos: 'Unix to DOS' },
      }),
    }),
    addsToResult: choice(
      'resultfilenames',
      ['nothing', 'all_filenames', 'only_processed_filenames', 'only_error_filenames'],
      { label: 'Add filenames', otherwise: 'nothing', about: 'Says which files become result files.' },
    ),
    ...badFilesRule('success_if_error_files_less'),
  },
  effects: (settings) => listedNames(settings, 'name').flatMap((name) => [readsFile(name), writesFile(name)]),
  run(context) {
    const adds = (choice: string): boolean => ['all_filenames', choice].includes(context.settings.addsToResult);
    return processEachFile(context, {
      sources: itemsOf(context, 'name', 'wildcard', 'direction'),
      work: (file, { direction }) => saveFile(context, file.path, converted(file, direction.toLowerCase())),
      adds: { good: adds('only_processed_filenames'), bad: adds('only_error_filenames') },
    });
  },
});
