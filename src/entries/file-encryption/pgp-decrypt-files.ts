import { defineEntry, secret } from '../../sdk/index.js';
import { gpgDifference } from '../../steps/shared/gpg.js';
import {
  gpgFileEffects,
  gpgFileSettings,
  lineSettings,
  runGpgOnFiles,
  verifyGpgFiles,
} from '../shared/files/gpg-files.js';
import { fileList, itemsOf } from '../shared/files/selection.js';

export default defineEntry({
  type: 'PGP_DECRYPT_FILES',
  name: 'Decrypt files with PGP',
  summary: 'Decrypts files, by name or by folder and wildcard.',
  differences: [gpgDifference, 'A file that is damaged, or whose signature is bad, leaves no output.'],
  settings: {
    ...gpgFileSettings,
    items: fileList({ ...lineSettings, passphrase: secret('passphrase', { label: 'Passphrase' }) }),
  },
  effects: (settings) => gpgFileEffects(settings),
  verify: (settings) => verifyGpgFiles(settings),
  run(context) {
    const lines = itemsOf(context, 'source', 'wildcard', 'passphrase', 'destination');
    return runGpgOnFiles(context, lines, ({ passphrase }) => ({ args: ['--decrypt'], passphrase }));
  },
});
