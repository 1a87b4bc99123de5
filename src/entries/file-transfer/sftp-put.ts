import { readChunks, type InputFile } from '../../io/file-system/input-file.js';
import { wildcardMatcher } from '../../io/file-system/listing.js';
import { joinPath } from '../../io/file-system/names.js';
import { hostKeyDifference } from '../../io/network/known-hosts.js';
import { inRemoteFolder } from '../../io/network/remote-folder.js';
import { uploadDifference, uploader } from '../../io/network/upload.js';
import {
  asOutput,
  defineEntry,
  expanded,
  flag,
  path,
  readsFile,
  regex,
  required,
  usedIf,
  writesFile,
  type EntryContext,
  type SettingsOf,
} from '../../sdk/index.js';
import { actionAfterUpload, afterUploadSettings, connectSftp } from '../../steps/shared/network/sftp-settings.js';
import { requireFolder } from '../shared/files/operations.js';
import { sftpEffects, sftpServerSettings } from '../shared/network/sftp-settings.js';
import { filesInFolder, namesInRows } from '../shared/network/transfers.js';
import { leading } from '../../steps/shared/with-labels.js';

const takesResult = ({ fromRows, fromResultFiles }: Record<'fromRows' | 'fromResultFiles', boolean>): boolean =>
  fromRows || fromResultFiles;

const schema = {
  ...sftpServerSettings,
  ...afterUploadSettings,
  folder: asOutput(expanded('sftpdirectory', { label: 'Remote directory' })),
  source: usedIf(
    (settings: Parameters<typeof takesResult>[0]) => !takesResult(settings),
    required(path('localdirectory', { label: 'Local directory' })),
  ),
  wildcard: regex('wildcard', { label: 'Wildcard (regular expression)' }),
  fromRows: flag('copyprevious', {
    label: 'Copy previous results to args',
    about: 'The first field of each result row names a file to upload.',
  }),
  fromResultFiles: flag('copypreviousfiles', {
    label: 'Copy previous result files to args',
    about: 'Uploads the result files.',
  }),
  destination: usedIf(
    ({ afterwards }: { afterwards: string }) => afterwards === 'move',
    required(
      asOutput(
        path('destinationfolder', {
          label: 'Destination folder',
          about: 'This is the local folder that uploaded files are moved to.',
        }),
      ),
    ),
  ),
  succeedsWithoutFiles: flag('successWhenNoFile', {
    label: 'Success when no file',
    about: 'When off, it is an error if there is no file at all.',
  }),
};

/** The files that the previous result names. As in Kettle, a missing one is logged and skipped. */
async function filesOfResult(context: EntryContext<SettingsOf<typeof schema>>): Promise<InputFile[]> {
  const { settings, files, result, log } = context;
  const names = new Set([
    ...(settings.fromRows ? namesInRows(result) : []),
    ...(settings.fromResultFiles ? result.files.keys() : []),
  ]);
  const found = await Promise.all([...names].map((name) => files.find(name)));
  for (const file of found) if (file.kind === 'missing') log.error(`The file ${file.path} does not exist.`);
  return found.filter(({ kind }) => kind !== 'missing');
}

export default defineEntry({
  type: 'SFTPPUT',
  name: 'Put a file with SFTP',
  summary: "Uploads a folder's matching files, or those of the previous result, by SFTP.",
  differences: [hostKeyDifference, uploadDifference],
  settings: leading(schema, [
    'host',
    'port',
    'user',
    'password',
    'key',
    'source',
    'wildcard',
    'folder',
    'createsFolder',
  ]),
  effects(settings) {
    const source = takesResult(settings) ? undefined : settings.source;
    const action = actionAfterUpload(settings);
    const effects = [readsFile(source), ...sftpEffects(settings, true)];
    if (action !== 'nothing') effects.push(writesFile(source));
    if (action === 'move') effects.push(writesFile(settings.destination));
    return effects;
  },
  async run(context) {
    const { settings, files, result, log, signal, addResultFile } = context;
    if ((settings.fromRows && !result.rows.length) || (settings.fromResultFiles && !result.files.size)) return true;
    const sources = await (takesResult(settings) ? filesOfResult(context) : filesInFolder(files, settings.source));
    if (!sources.length && !settings.succeedsWithoutFiles) throw new Error('There is no file to upload.');
    const matches = wildcardMatcher(takesResult(settings) ? '' : settings.wildcard);
    const action = actionAfterUpload(settings);
    const destination =
      action === 'move' &&
      (await requireFolder(files, files.resolve(settings.destination), settings.createsDestination));

    await inRemoteFolder(connectSftp(settings, signal), settings, async (remote) => {
      const upload = uploader(remote, (text) => log.minimal(text));
      for (const file of sources.filter(({ baseName }) => matches(baseName))) {
        await upload(file.baseName, readChunks(file));
        log.detailed(`Put ${file.path}.`);
        if (destination) await files.move(file.path, joinPath(destination, file.baseName));
        else if (action === 'delete') await files.remove(file.path);
        else if (settings.addsToResult) addResultFile(file.path);
      }
    });
    return true;
  },
});
