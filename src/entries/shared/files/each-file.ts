// What the entries that check or convert files one by one have in common.
import type { InputFile } from '../../../io/file-system/input-file.js';
import { wildcardMatcher } from '../../../io/file-system/listing.js';
import { choice, integer, path, regex, required, type EntryContext, type Setting } from '../../../sdk/index.js';
import { ItemCounter } from './item-counter.js';
import { filesOf, findExisting } from './selection.js';

export const sourceSettings = {
  name: required(path('source_filefolder', { label: 'File/Folder source' })),
  wildcard: regex('wildcard', { label: 'Wildcard (RegExp)', about: "It must match a file's whole `file:` URL." }),
};

/** `fewBadFiles` is the entry's own word for the condition "fewer bad files than the limit". */
export const badFilesRule = (fewBadFiles: string): { condition: Setting<string>; limit: Setting<number> } => ({
  condition: choice('success_condition', ['success_if_no_errors', 'success_when_at_least', fewBadFiles], {
    label: 'Success condition',
    otherwise: 'success_if_no_errors',
    about: 'The entry succeeds if no file is bad, if enough files are good, or if few enough are bad.',
    choiceLabels: {
      success_if_no_errors: 'No errors',
      success_when_at_least: 'At least this many files',
      [fewBadFiles]: 'Fewer bad files than this',
    },
  }),
  limit: integer('nr_errors_less_than', {
    label: 'Nr files',
    default: 10,
    about: 'The number of good or bad files that the condition compares with.',
  }),
});

interface FileWork<Source> {
  sources: Source[];
  /** Throws for a bad file. */
  work: (file: InputFile, source: Source) => Promise<void>;
  /** Which files become result files. */
  adds: { good: boolean; bad: boolean };
}

/**
 * Works on every file of the sources, and gives the entry's outcome. As in Kettle, only a missing source can end the
 * work early, and only bad files count against the limit.
 */
export async function processEachFile<Source extends { name: string; wildcard: string }>(
  context: EntryContext<{ includesSubfolders: boolean; condition: string; limit: number }>,
  { sources, work, adds }: FileWork<Source>,
): Promise<boolean> {
  const { settings, result, files, addResultFile } = context;
  const { condition, limit } = settings;
  const sourceCounter = new ItemCounter(context);
  const fileCounter = new ItemCounter(context);

  function isConditionMet(): boolean {
    if (condition === 'success_when_at_least') return fileCounter.done >= limit;
    if (condition === 'success_if_no_errors') return !fileCounter.errors && !sourceCounter.errors;
    return fileCounter.errors < limit;
  }

  async function processSource(source: Source): Promise<void> {
    const root = await findExisting(files, source.name);
    const matches = wildcardMatcher(source.wildcard);
    const all = await filesOf(files, root, { includesSubfolders: settings.includesSubfolders });
    const matching = all.filter((file) => file === root || matches(file.url));
    await fileCounter.each(matching, async (file) => {
      try {
        await work(file, source);
      } catch (error) {
        if (adds.bad) addResultFile(file.path);
        throw error;
      }
      fileCounter.done++;
      if (adds.good) addResultFile(file.path);
    });
  }

  let stoppedEarly = false;
  for (const source of sources) {
    const errorsBefore = sourceCounter.errors;
    await sourceCounter.each([source], processSource);
    const hasFailed = sourceCounter.errors > errorsBefore;
    stoppedEarly = hasFailed && condition !== 'success_when_at_least' && !isConditionMet() && source !== sources.at(-1);
    if (stoppedEarly) break;
  }

  const errors = stoppedEarly ? 1 : fileCounter.errors + sourceCounter.errors;
  result.counters.written = fileCounter.done;
  result.counters.rejected = fileCounter.errors;
  result.counters.errors = isConditionMet() ? 0 : errors;
  return isConditionMet();
}
