import { buffer } from 'node:stream/consumers';
import { readChunks } from '../../io/file-system/input-file.js';
import { runGpg } from '../../io/process/gpg.js';
import { defineEntry, flag, onlyIf, path, readsFile, required } from '../../sdk/index.js';
import { findGpg, gpgEffects, gpgSetting } from '../../steps/shared/gpg.js';

export default defineEntry({
  type: 'PGP_VERIFY_FILES',
  name: 'Verify file signature with PGP',
  summary: "Succeeds if a file's signature is good.",
  role: 'support',
  settings: {
    gpg: gpgSetting,
    file: required(path('filename', { label: 'Filename' })),
    signature: onlyIf(
      flag('useDetachedSignature', { label: 'Use detached signature' }),
      required(path('detachedfilename', { label: 'Detached signature', about: 'It must be a local file.' })),
    ),
  },
  effects: (settings) => [
    ...gpgEffects(settings),
    readsFile(settings.file),
    ...(settings.signature ? [readsFile(settings.signature)] : []),
  ],
  async run({ settings: { gpg, file, signature }, files, signal }) {
    const args = ['--verify', ...(signature === undefined ? [] : [files.localPath(signature), '-'])];
    await buffer(
      runGpg(await findGpg(gpg, { files, signal }), { args, input: readChunks(await files.find(file)) }, signal),
    );
    return true;
  },
});
