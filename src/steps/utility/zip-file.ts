import path from 'node:path';
import {
  choice,
  defineStep,
  fieldName,
  flag,
  readsFile,
  rowForRow,
  usedIf,
  writesFile,
  type Step,
} from '../../sdk/index.js';
import { readChunks, type InputFile } from '../../io/file-system/input-file.js';
import { joinPath, namesIn, relativePath } from '../../io/file-system/names.js';
import { zipEntries } from '../../io/streams/archive.js';
import { zipChunks, type ZipMember } from '../../io/streams/zip-writer.js';
import { existingFile, nameReader, outputNameReader } from '../shared/file-names.js';

/** A name in a zip file is relative, so a path outside the base folder loses its root. */
function nameWithFolders({ files }: Step, file: InputFile, baseFolder: string | null | undefined): string {
  const base = baseFolder && files.resolve(baseFolder);
  if (base && file.path.startsWith(joinPath(base, path.sep))) return relativePath(base, file.path);
  return namesIn(file.path).join('/');
}

export default defineStep({
  type: 'ZipFile',
  name: 'Zip file',
  kind: 'transform',
  summary: 'Puts the file that a field names into a zip file, and can then move or delete it.',
  differences: [
    'If sources are deleted, a row fails where a file would be lost: when the zip file already has an entry of that name, or when it would be replaced.',
  ],
  settings: {
    sourceField: fieldName('sourcefilenamefield', { label: 'Source filename field' }),
    targetField: fieldName('targetfilenamefield', { label: 'Target filename field' }),
    addsToExisting: flag('overwritezipentry', {
      label: 'Overwrite target file',
      about:
        'Despite its label, this adds to the zip file and keeps the entries that it has, even one of the same name. When off, each row replaces the zip file.',
    }),
    createsFolder: flag('createparentfolder', { label: 'Create target parent folder' }),
    keepsFolders: flag('keepsourcefolder', { label: 'Keep source folders' }),
    baseFolderField: usedIf(
      ({ keepsFolders }: { keepsFolders: boolean }) => keepsFolders,
      fieldName('baseFolderField', {
        label: 'Base folder fieldname',
        about: 'The names in the zip file are relative to the folder in this field.',
      }),
    ),
    afterwards: choice('operation_type', ['', 'move', 'delete'], {
      label: 'After zip',
      otherwise: '',
      about: 'What to do with the source file. If it is empty, the file stays.',
      choiceLabels: { '': 'do nothing' },
    }),
    moveToField: usedIf(
      ({ afterwards }: { afterwards: string }) => afterwards === 'move',
      fieldName('movetofolderfield', { label: 'Move to folder fieldname' }),
    ),
    addsToResult: flag('addresultfilenames', { label: 'Add zip filename to result' }),
  },
  flow: rowForRow,
  effects: () => [readsFile(), writesFile()],
  errorCode: 'ZipFile001',
  keepsLazy: true,
  create({ settings, input, step }) {
    const { addsToExisting, keepsFolders, baseFolderField, afterwards } = settings;
    const sourceOf = nameReader(input, settings.sourceField);
    const targetOf = outputNameReader(step, settings.targetField);
    const baseOf = keepsFolders && baseFolderField ? input.find(baseFolderField).readerAs('String') : undefined;
    const folderOf = afterwards === 'move' ? outputNameReader(step, settings.moveToField) : undefined;
    const written = new Set<string>();
    return {
      async slowRow(row) {
        const source = await existingFile(step.files, sourceOf(row));
        const target = await step.files.stat(step.files.resolve(targetOf(row)));
        const folder = folderOf && step.files.resolve(folderOf(row));
        const name = keepsFolders ? nameWithFolders(step, source, baseOf?.(row)) : source.baseName;

        const entries: ZipMember[] = [];
        if (addsToExisting && target.kind === 'file')
          for await (const entry of zipEntries(await step.files.localCopy(target))) entries.push(entry);
        const hasEntry = entries.some((entry) => entry.name === name);
        if (afterwards === 'delete' && hasEntry)
          throw new Error(`${target.path} already has an entry ${name}, so ${source.path} would be lost.`);
        if (afterwards === 'delete' && !addsToExisting && written.has(target.path))
          throw new Error(`${target.path} holds the only copy of a deleted file, and would be replaced.`);

        entries.push({ name, isFolder: false, modified: source.modified, chunks: () => readChunks(source) });
        if (!hasEntry)
          await step.files.write(target.path, zipChunks(entries), { createFolder: settings.createsFolder });
        written.add(target.path);

        if (afterwards === 'delete') await step.files.remove(source.path);
        if (folder) await step.files.move(source.path, joinPath(folder, source.baseName), { createFolder: true });
        if (settings.addsToResult) step.addResultFile(target.path);
        return row;
      },
    };
  },
});
