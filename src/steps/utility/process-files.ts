import { choice, defineStep, fieldName, flag, fromSettings, readsFile, usedIf, writesFile } from '../../sdk/index.js';
import { localFile, readChunks } from '../../io/input-file.js';
import { requireFolder } from '../../io/output-file.js';
import { resolvePath } from '../../io/paths.js';
import { moveFile, removeFile, writeWhole } from '../../io/transfer.js';
import { existingFile, nameReader, outputNameReader } from '../shared/text/file-source.js';

export default defineStep({
  type: 'ProcessFiles',
  name: 'Process files',
  kind: 'transform',
  writes: () => true,
  summary: 'Copies, moves or deletes the file that a field names.',
  settings: {
    operation: choice('operation_type', ['copy', 'move', 'delete'], { label: 'Operation', otherwise: 'copy' }),
    sourceField: fieldName('sourcefilenamefield', { label: 'Source filename field' }),
    targetField: usedIf(
      ({ operation }: { operation: string }) => operation !== 'delete',
      fieldName('targetfilenamefield', { label: 'Target filename field' }),
    ),
    overwrites: flag('overwritetargetfile', {
      label: 'Overwrite target file',
      about: 'When off, a file whose target exists is neither copied nor moved.',
    }),
    createsFolder: flag('createparentfolder', { label: 'Create target parent folder' }),
    addsToResult: flag('addresultfilenames', { label: 'Add target filename to result' }),
    simulates: flag('simulate', {
      label: 'Set simulation mode',
      about: "Copies, moves and deletes nothing. As in Kettle, the target's folder is still created.",
    }),
  },
  flow: fromSettings,
  effects: () => [readsFile(), writesFile()],
  errorCode: 'ProcessFiles001',
  keepsLazy: true,
  pureUpTo: 'create',
  create({ settings, input, step }) {
    const { operation, overwrites, createsFolder, simulates } = settings;
    const sourceOf = nameReader(input, settings.sourceField);
    const targetOf = operation === 'delete' ? undefined : outputNameReader(step, settings.targetField);
    return {
      async slowRow(row) {
        const source = await existingFile(sourceOf(row));
        if (!targetOf) {
          if (!simulates) removeFile(source);
          return row;
        }
        const target = localFile(resolvePath(targetOf(row)));
        if (target.kind === 'folder') throw new Error(`The target ${target.path} is a folder, not a file.`);
        // As in Kettle, even a simulation creates the folder.
        requireFolder(target.path, createsFolder);
        const isTaken = target.kind === 'file' && !overwrites;
        if (isTaken) step.log.write('Detailed', `${target.path} exists, and is left alone.`);
        const acts = !isTaken && !simulates;
        if (acts)
          await (operation === 'move' ? moveFile(source, target.path) : writeWhole(target.path, readChunks(source)));
        // Kettle adds the target only while the source is still there.
        if (settings.addsToResult && !(acts && operation === 'move')) step.addResultFile(target.path);
        return row;
      },
    };
  },
});
