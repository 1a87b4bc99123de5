import {
  asOutput,
  expanded,
  flag,
  path,
  required,
  text,
  usedIf,
  writesFile,
  writesFiles,
  type Effect,
  type SettingsOf,
  type Step,
} from '../../sdk/index.js';
import { dateFormatter } from '../../values/date-format.js';
import { platform } from '../../values/platform.js';

/** How most output steps name their file. Use it as `group('file', outputNameSettings)`. */
export const outputNameSettings = {
  name: required(asOutput(path('name', { label: 'Filename' }))),
  extension: asOutput(expanded('extention', { label: 'Extension' })),
  addsCopyNumber: flag('split', {
    label: 'Include stepnr in filename',
    about: "Adds the number of the step's copy to the name.",
  }),
  addsPartition: flag('haspartno', { label: 'Include partition nr in filename' }),
  addsDate: flag('add_date', { label: 'Include date in filename' }),
  addsTime: flag('add_time', { label: 'Include time in filename' }),
  usesTimeMask: flag('SpecifyFormat', { label: 'Specify Date time format' }),
  timeMask: usedIf(
    ({ usesTimeMask }: { usesTimeMask: boolean }) => usesTimeMask,
    text('date_time_format', {
      label: 'Date time format',
      holds: 'date mask',
      about: 'The mask for the date and time in the name. It replaces the two fixed formats.',
    }),
  ),
};

/** The name setting of a step that can take the name from a field instead. */
export const nameUnlessInField = usedIf(
  ({ nameField, servlet }: { nameField?: string; servlet?: string }) => nameField === undefined && !servlet,
  outputNameSettings.name,
);

type OutputName = Partial<SettingsOf<typeof outputNameSettings>> & { servlet?: string };

/** What follows the name: the date and time, the copy, the partition, the number of a split, and the extension. */
export function nameSuffix(naming: OutputName, step: Step, split?: number): string {
  const now = platform.now();
  const stamp = (mask: string): string => dateFormatter(mask)(now);
  let suffix = (naming.addsDate ? stamp('_yyyyMMdd') : '') + (naming.addsTime ? stamp('_HHmmss') : '');
  if (naming.usesTimeMask && naming.timeMask) suffix = stamp(naming.timeMask);
  if (naming.addsCopyNumber) suffix += `_${step.copy}`;
  if (naming.addsPartition)
    suffix += `_${step.node.partitioning ? step.variables.get('Internal.Step.Partition.ID') : 'null'}`;
  if (split !== undefined) suffix += `_${split}`;
  return naming.extension ? `${suffix}.${naming.extension}` : suffix;
}

/**
 * The effect of writing the named file. Only the run knows a name that has a date, a copy, a partition or a split in
 * it.
 */
export function writesOutput(naming: OutputName, isSplit = false): Effect {
  if (naming.servlet) return writesFile(naming.servlet);
  const { name, extension, addsDate, addsTime, usesTimeMask, timeMask, addsCopyNumber, addsPartition } = naming;
  const hasTime = addsDate || addsTime || (usesTimeMask && timeMask);
  if (!name) return writesFile();
  const ending = extension ? `.${extension}` : '';
  if (!hasTime && !addsCopyNumber && !addsPartition && !isSplit) return writesFile(name + ending);
  return writesFiles(`${name}*${ending}`);
}

/** The whole name, for `files.resolve`. */
export function outputName(naming: OutputName, step: Step, split?: number): string {
  if (!naming.name) throw new Error('The file name is empty.');
  return naming.name + nameSuffix(naming, step, split);
}
