import { choice, integer, path, regex, required, type EntryContext, type Setting } from '../../../sdk/index.js';
import type { InputFile } from '../../../io/input-file.js';
import { wildcardMatcher } from '../../../io/listing.js';
import { existing, filesOf } from './selection.js';
import { Tally } from './tally.js';

export const sourceSettings = {
  name: required(path('source_filefolder')),
  wildcard: regex('wildcard', { about: "Matches a file's whole `file:` URL." }),
};

/** `fewBadFiles` is the entry's own word for "fewer bad files than the limit". */
export const sweepRule = (fewBadFiles: string): { condition: Setting<string>; limit: Setting<number> } => ({
  condition: choice('success_condition', ['success_if_no_errors', 'success_when_at_least', fewBadFiles], {
    otherwise: 'success_if_no_errors',
  }),
  limit: integer('nr_errors_less_than', { default: 10 }),
});

interface Sweep<Source> {
  sources: Source[];
  /** Throws for a bad file. */
  work: (file: InputFile, source: Source) => Promise<void>;
  /** Which files become result files. */
  adds: { good: boolean; bad: boolean };
}

/** Works on every file of some sources. As in Kettle, only a missing source can end it early, and only bad files count against the limit. */
export async function sweep<Source extends { name: string; wildcard: string }>(
  context: EntryContext<{ isDeep: boolean; condition: string; limit: number }>,
  { sources, work, adds }: Sweep<Source>,
): Promise<boolean> {
  const { settings, result, addResultFile } = context;
  const { condition, limit } = settings;
  const [missing, files] = [new Tally(context), new Tally(context)];
  const holds = (): boolean => {
    if (condition === 'success_when_at_least') return files.done >= limit;
    return condition === 'success_if_no_errors' ? !files.errors && !missing.errors : files.errors < limit;
  };

  async function visit(source: Source): Promise<void> {
    const root = await existing(source.name);
    const matches = wildcardMatcher(source.wildcard);
    const found = (await filesOf(root, '', settings.isDeep)).filter((file) => file === root || matches(file.url));
    await files.each(found, async (file) => {
      try {
        await work(file, source);
      } catch (error) {
        if (adds.bad) addResultFile(file.path);
        throw error;
      }
      files.done++;
      if (adds.good) addResultFile(file.path);
    });
  }

  let gaveUp = false;
  for (const source of sources) {
    const { errors } = missing;
    await missing.each([source], visit);
    gaveUp = missing.errors > errors && condition !== 'success_when_at_least' && !holds() && source !== sources.at(-1);
    if (gaveUp) break;
  }
  const errors = holds() ? 0 : gaveUp ? 1 : files.errors + missing.errors;
  Object.assign(result.counters, { written: files.done, rejected: files.errors, errors });
  return holds();
}
