// What happens to a source after it has been zipped or unzipped.
import { baseNameOf, joinPath } from '../../../io/file-system/names.js';
import {
  asOutput,
  choice,
  flag,
  group,
  path,
  readsFile,
  required,
  usedIf,
  writesFile,
  type Effect,
  type Setting,
} from '../../../sdk/index.js';
import { moveFile, requireFolder, type FileContext } from './operations.js';

const KEEP = '0';
const DELETE = '1';
const MOVE = '2';

export interface Afterwards {
  action: typeof KEEP | typeof DELETE | typeof MOVE;
  folder: string;
  createsFolder: boolean;
}

export const afterwardsSetting = (actionTag: string, label: string, createsFolderTag: string): Setting<Afterwards> =>
  group('', {
    action: choice<Afterwards['action']>(actionTag, [KEEP, DELETE, MOVE], {
      label,
      synonyms: ['-1'],
      otherwise: KEEP,
      about: '0 leaves the source where it is, 1 deletes it and 2 moves it.',
      choiceLabels: { 0: 'Do nothing', 1: 'Delete', 2: 'Move' },
    }),
    folder: usedIf(
      ({ action }: Afterwards) => action === MOVE,
      required(asOutput(path('movetodirectory', { label: 'Move Files To' }))),
    ),
    createsFolder: flag(createsFolderTag, {
      label: 'Create folder',
      about: 'Creates the folder that sources are moved to, if it is missing.',
    }),
  });

export const removesSource = ({ action }: Afterwards): boolean => action !== KEEP;

export function sourceEffects(source: string | undefined, afterwards: Afterwards): Effect[] {
  const effects = [readsFile(source)];
  if (removesSource(afterwards)) effects.push(writesFile(source));
  if (afterwards.action === MOVE) effects.push(writesFile(afterwards.folder));
  return effects;
}

/** Makes the function that keeps, deletes or moves a source. A missing folder is reported now, before any work is done. */
export async function sourceDisposer(
  context: FileContext,
  { action, folder, createsFolder }: Afterwards,
): Promise<(file: string) => Promise<void>> {
  const { files } = context;
  if (action === KEEP) return () => Promise.resolve();
  if (action === DELETE) return (file) => files.remove(file);
  const destination = await requireFolder(files, files.resolve(folder), createsFolder);
  return (file) => moveFile(context, file, joinPath(destination, baseNameOf(file)));
}
