// What the entries that encrypt and decrypt files have in common.
import { readChunks, type InputFile } from '../../../io/file-system/input-file.js';
import { runGpg, type GpgCall } from '../../../io/process/gpg.js';
import { asOutput, path, regex, type Effect, type EntryContext, type SettingsOf } from '../../../sdk/index.js';
import { findGpg, gpgEffects, gpgSetting } from '../../../steps/shared/gpg.js';
import { UnsupportedError } from '../../../values/errors.js';
import { ItemCounter, successRule } from './item-counter.js';
import { moveFile, saveFile } from './operations.js';
import { findExisting } from './selection.js';
import { fallbackEffects, otherTarget, requireFallback, stampedTarget, targetSettings } from './target-names.js';
import { transferEffects, transferSettings, transfersOf } from './transfer.js';

export const lineSettings = {
  source: path('source_filefolder', { label: 'File/Folder source' }),
  destination: asOutput(path('destination_filefolder', { label: 'File/Folder destination' })),
  wildcard: regex('wildcard', { label: 'Wildcard' }),
};

/** Each entry puts its own list in the place of `items`. */
export const gpgFileSettings = {
  gpg: gpgSetting,
  ...transferSettings,
  ...targetSettings,
  success: successRule('nr_errors_less_than', { condition: 'Success condition', limit: 'Nr errors lesser than' }),
};

type Settings = SettingsOf<typeof gpgFileSettings>;
type Context = EntryContext<Settings>;

export const gpgFileEffects = (settings: Settings): Effect[] => [
  ...gpgEffects(settings),
  ...transferEffects(settings, settings.ifExists === 'move_file'),
  ...fallbackEffects(settings),
];

export function verifyGpgFiles({ ifExists }: Settings): void {
  if (ifExists === 'delete_file')
    throw new UnsupportedError(
      'The value "delete_file" of the setting "iffileexists"',
      'Kettle deletes the destination file, and writes none.',
    );
}

/** Gives false if the file is skipped. */
async function handleFile(
  context: Context,
  file: InputFile,
  target: string,
  output: () => AsyncIterable<Buffer>,
): Promise<boolean> {
  const { ifExists, addsToResult } = context.settings;
  const isTaken = await context.files.exists(target);
  const place = isTaken ? await otherTarget(context, target) : target;
  if (!place) return false;
  if (isTaken && ifExists === 'move_file') await moveFile(context, file.path, place);
  else await saveFile(context, place, output());
  // Kettle adds no file at all under these two choices.
  if (addsToResult && ifExists !== 'fail' && ifExists !== 'do_nothing') context.addResultFile(place);
  return true;
}

/** Passes each file of each line through gpg. A target appears only if gpg has succeeded. */
export async function runGpgOnFiles<Line extends SettingsOf<typeof lineSettings>>(
  context: Context,
  lines: Line[],
  callFor: (line: Line, file: InputFile) => Omit<GpgCall, 'input'>,
): Promise<boolean> {
  const { settings, files, result, job, signal } = context;
  await requireFallback(context);
  const program = await findGpg(settings.gpg, context);
  const counter = new ItemCounter(context, settings.success);
  const complete = lines.filter(({ source, destination }) => source && destination);
  await counter.each(complete, async (line) => {
    job.outputNamedBy('A result row', line.destination);
    const transfers = await transfersOf(files, await findExisting(files, line.source), line, {
      ...settings,
      takesFolders: false,
    });
    await counter.each(transfers, async (transfer) => {
      const { file } = transfer;
      const output = (): AsyncIterable<Buffer> =>
        runGpg(program, { ...callFor(line, file), input: readChunks(file) }, signal);
      if (await handleFile(context, file, stampedTarget(context, transfer), output)) counter.done++;
    });
  });
  result.counters.written = counter.done;
  return counter.outcome() && !counter.stoppedEarly;
}
