import { choice, defineEntry, list } from '../../sdk/index.js';
import { readChunks, type InputFile } from '../../io/input-file.js';
import { resolvePath } from '../../io/paths.js';
import { save } from '../shared/files/disk.js';
import { itemsOf, selectionSettings, unlessFromRows } from '../shared/files/selection.js';
import { sourceSettings, sweep, sweepRule } from '../shared/files/sweep.js';

/** A file's bytes as text, in parts that never cut a CRLF in two. */
async function* partsOf(file: InputFile): AsyncGenerator<string> {
  let held = '';
  for await (const chunk of readChunks(file)) {
    const part = held + chunk.toString('latin1');
    held = part.endsWith('\r') ? '\r' : '';
    yield held ? part.slice(0, -1) : part;
  }
  yield held;
}

async function isDos(file: InputFile): Promise<boolean> {
  for await (const part of partsOf(file)) if (/\r(?!\n)|(?<!\r)\n/.test(part)) return false;
  return true;
}

async function* converted(file: InputFile, direction: string): AsyncGenerator<Buffer> {
  const lineEnd = direction === 'dostounix' || (direction !== 'unixtodos' && (await isDos(file))) ? '\n' : '\r\n';
  for await (const part of partsOf(file)) yield Buffer.from(part.replace(/\r?\n/g, lineEnd), 'latin1');
}

export default defineEntry({
  type: 'DOS_UNIX_CONVERTER',
  summary: 'Changes the line ends of files between CRLF and LF.',
  settings: {
    ...selectionSettings,
    items: unlessFromRows(
      list('fields/field', {
        ...sourceSettings,
        direction: choice('ConversionType', ['guess', 'dostounix', 'unixtodos'], { otherwise: 'guess' }),
      }),
    ),
    addsToResult: choice(
      'resultfilenames',
      ['nothing', 'all_filenames', 'only_processed_filenames', 'only_error_filenames'],
      {
        otherwise: 'nothing',
      },
    ),
    ...sweepRule('success_if_error_files_less'),
  },
  run(context) {
    const adds = (kind: string): boolean => ['all_filenames', kind].includes(context.settings.addsToResult);
    return sweep(context, {
      sources: itemsOf(context, 'name', 'wildcard', 'direction'),
      work: (file, { direction }) =>
        save(resolvePath(file.path), converted(file, direction.toLowerCase()), context.signal),
      adds: { good: adds('only_processed_filenames'), bad: adds('only_error_filenames') },
    });
  },
});
