import { choice, defineStep, fieldName, flag, readsFile, rowForRow, usedIf, writesFile } from '../../sdk/index.js';
import { existingFile, nameReader, outputNameReader } from '../shared/file-names.js';

export default defineStep({
  type: 'ProcessFiles',
  name: 'Process files',
  kind: 'transform',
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
  flow: rowForRow,
  effects: () => [readsFile(), writesFile()],
  errorCode: 'ProcessFiles001',
  keepsLazy: true,
  create({ settings, input, step }) {
    const { operation, overwrites, createsFolder, simulates } = settings;
    const sourceOf = nameReader(input, settings.sourceField);
    const targetOf = operation === 'delete' ? undefined : outputNameReader(step, settings.targetField);
    return {
      async slowRow(row) {
        const source = await existingFile(step.files, sourceOf(row));
        if (!targetOf) {
          if (!simulates) await step.files.remove(source.path);
          return row;
        }

        const target = await step.files.stat(step.files.resolve(targetOf(row)));
        if (target.kind === 'folder') throw new Error(`The target ${target.path} is a folder, not a file.`);
        // As in Kettle, even a simulation creates the folder.
        await step.files.requireFolderOf(target.path, createsFolder);

        const keepsTarget = target.kind === 'file' && !overwrites;
        if (keepsTarget) step.log.write('Detailed', `${target.path} exists, and is left alone.`);
        const transfers = !keepsTarget && !simulates;
        if (transfers && operation === 'move') await step.files.move(source.path, target.path);
        else if (transfers) await step.files.copy(source, target.path);

        // Kettle adds the target only while the source is still there.
        if (settings.addsToResult && !(transfers && operation === 'move')) step.addResultFile(target.path);
        return row;
      },
    };
  },
});
