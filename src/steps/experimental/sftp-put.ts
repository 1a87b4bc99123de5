import path from 'node:path';
import { readChunks, type InputFile } from '../../io/file-system/input-file.js';
import { joinPath } from '../../io/file-system/names.js';
import { hostKeyDifference } from '../../io/network/known-hosts.js';
import { plainName, requireRemoteFolder } from '../../io/network/remote-folder.js';
import { uploadDifference, uploader } from '../../io/network/upload.js';
import type { Chunks } from '../../io/streams/chunks.js';
import {
  defineStep,
  expanded,
  expandedField,
  flag,
  onlyIf,
  readsFile,
  writesFile,
  writesUrl,
} from '../../sdk/index.js';
import type { Row } from '../../values/value.js';
import { requireNamed, textReader } from '../shared/network/fields.js';
import { actionAfterUpload, afterUploadSettings, connectSftp, sftpSettings } from '../shared/network/sftp-settings.js';
import { leading } from '../shared/with-labels.js';

export default defineStep({
  type: 'SFTPPut',
  name: 'SFTP put',
  kind: 'sink',
  summary: "Uploads a file, or a field's content, by SFTP for each row.",
  differences: [
    uploadDifference,
    hostKeyDifference,
    "An uploaded file is deleted or moved as asked. Kettle never deletes it, and when it moves a file, it uses only the last part of the folder's name.",
    'A relative remote folder starts at the home folder for every row.',
  ],
  settings: leading(
    {
      ...sftpSettings,
      ...afterUploadSettings,
      sourceField: expandedField('sourceFileFieldName', { label: 'Source filename field' }),
      folderField: expandedField('remoteDirectoryFieldName', {
        label: 'Remote directory',
        about: 'The field that holds the remote folder.',
      }),
      nameField: onlyIf(
        flag('inputIsStream', {
          label: 'Input is a stream',
          about: 'The source field holds the content, and not the name of a file.',
        }),
        expandedField('remoteFilenameFieldName', {
          label: 'Remote filename',
          about: 'The field that holds the name of the remote file.',
        }),
      ),
      destinationField: expanded('destinationfolderFieldName', {
        label: 'Destination folder',
        about: 'The field that holds the folder to which an uploaded file is moved.',
        names: 'field',
      }),
    },
    ['host', 'port', 'user', 'password', 'key', 'sourceField', 'nameField', 'folderField', 'createsFolder'],
  ),
  effects(settings) {
    const { host, key, nameField } = settings;
    const effects = [writesUrl(`sftp://${host}`)];
    if (key) effects.push(readsFile(key.file));
    if (!nameField) effects.push(readsFile());
    if (!nameField && actionAfterUpload(settings) !== 'nothing') effects.push(writesFile());
    return effects;
  },
  flow: ({ afterwards, destinationField }) => ({ reads: afterwards === 'move' ? [destinationField] : [] }),
  errorCode: 'SFTPPUT001',
  keepsLazy: true,
  verify: ({ sourceField, folderField, nameField, afterwards, destinationField }) =>
    requireNamed({
      'source field': sourceField,
      'remote folder field': folderField,
      'remote file name field': nameField,
      'destination folder field': afterwards === 'move' ? destinationField : undefined,
    }),
  async create({ settings, input, step }) {
    const { sourceField, folderField, nameField, destinationField } = settings;
    const action = actionAfterUpload(settings);
    const sourceOf = textReader(input, sourceField);
    const folderOf = textReader(input, folderField);
    const nameOf = textReader(input, nameField);
    const destinationOf = textReader(input, action === 'move' ? destinationField : '');
    const bytesOf = input.find(sourceField).readerAs('Binary');
    // As in Kettle, it connects when the first row comes, and a failure then fails the step even with an error hop.
    if (!(await step.input.hasRows())) return { batch: () => undefined };
    const remote = await connectSftp(settings, step.signal);
    step.onClose(() => remote.close());
    const put = uploader(remote, (text) => step.log.minimal(text));
    let knownFolder = '';

    async function upload(row: Row, name: string, chunks: Chunks): Promise<void> {
      const folder = step.run.outputNamedBy(`The field "${folderField}"`, folderOf(row)) || '.';
      if (folder !== knownFolder) await requireRemoteFolder(remote, folder, settings.createsFolder);
      knownFolder = folder;

      await put(path.posix.join(folder, name), chunks);
    }

    async function uploadContent(row: Row): Promise<Row> {
      const bytes = bytesOf(row);
      if (!bytes?.length) throw new Error(`The field "${sourceField}" is empty.`);
      await upload(row, plainName(step.run.outputNamedBy(`The field "${nameField}"`, nameOf(row))), [
        Buffer.from(bytes),
      ]);
      return row;
    }

    async function uploadAndMove(row: Row, file: InputFile): Promise<Row> {
      const folder = step.files.resolve(step.run.outputNamedBy(`The field "${destinationField}"`, destinationOf(row)));
      const target = joinPath(folder, file.baseName);
      await step.files.requireFolderOf(target, settings.createsDestination);
      await upload(row, file.baseName, readChunks(file));
      await step.files.move(file.path, target);
      return row;
    }

    async function uploadFile(row: Row): Promise<Row> {
      const file = await step.files.find(sourceOf(row));
      if (action === 'move') return uploadAndMove(row, file);
      await upload(row, file.baseName, readChunks(file));
      if (action === 'delete') await step.files.remove(file.path);
      else if (settings.addsToResult) step.addResultFile(file.path);
      return row;
    }

    return { slowRow: nameField ? uploadContent : uploadFile };
  },
});
