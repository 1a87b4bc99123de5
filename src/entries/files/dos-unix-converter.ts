import { defineEntry } from '../../engine/define-entry.js';
import { choice, expanded, list, path } from '../../engine/settings.js';
import { readChunks, type InputFile } from '../../files/input-file.js';
import { wildcardMatcher } from '../../files/listing.js';
import { resolvePath } from '../../files/paths.js';
import { save } from './shared/disk.js';
import { existing, filesOf, itemsOf, selectionSettings } from './shared/selection.js';
import { successRule, Tally } from './shared/tally.js';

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
    items: list('fields/field', {
      name: path('source_filefolder'),
      wildcard: expanded('wildcard', { about: "Matches a file's whole `file:` URL." }),
      direction: choice('ConversionType', ['guess', 'dostounix', 'unixtodos'], { otherwise: 'guess' }),
    }),
    addsToResult: choice(
      'resultfilenames',
      ['nothing', 'all_filenames', 'only_processed_filenames', 'only_error_filenames'],
      {
        otherwise: 'nothing',
      },
    ),
    success: successRule('nr_errors_less_than'),
  },
  async run(context) {
    const { settings, result, signal, addResultFile } = context;
    const tally = new Tally(context, settings.success);
    await tally.each(itemsOf(context, 'name', 'wildcard', 'direction'), async ({ name, wildcard, direction }) => {
      const source = await existing(resolvePath(name));
      const matches = wildcardMatcher(wildcard);
      const files = (await filesOf(source, '', settings.isDeep)).filter((file) => file === source || matches(file.url));
      await tally.each(files, async (file) => {
        let kind = 'only_error_filenames';
        try {
          await save(file.path, converted(file, direction.toLowerCase()), signal);
          kind = 'only_processed_filenames';
          tally.done++;
        } finally {
          if (['all_filenames', kind].includes(settings.addsToResult)) addResultFile(file.path);
        }
      });
    });
    const ok = tally.outcome();
    Object.assign(result.counters, { written: tally.done, rejected: tally.errors, errors: ok ? 0 : tally.errors });
    return ok;
  },
});
