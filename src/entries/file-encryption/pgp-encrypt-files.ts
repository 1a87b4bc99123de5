import { choice, defineEntry, expanded, flag } from '../../sdk/index.js';
import { gpgDifference } from '../../steps/shared/gpg.js';
import {
  gpgFileEffects,
  gpgFileSettings,
  lineSettings,
  runGpgOnFiles,
  verifyGpgFiles,
} from '../shared/files/gpg-files.js';
import { fileList, itemsOf } from '../shared/files/selection.js';

/** As in Kettle, the user is only a recipient, so gpg signs with its default key. */
function commandOf(action: string, user: string, isAscii: boolean): string[] {
  if (/^sign$/i.test(action)) return [isAscii ? '--clearsign' : '--sign'];
  return [...(user ? ['--recipient', user] : []), '--encrypt', ...(/^signandencrypt$/i.test(action) ? ['--sign'] : [])];
}

export default defineEntry({
  type: 'PGP_ENCRYPT_FILES',
  name: 'Encrypt files with PGP',
  summary: 'Encrypts or signs files, by name or by folder and wildcard.',
  differences: [
    gpgDifference,
    'With `unique_name`, the file gets a new name. Kettle overwrites the one that is there.',
  ],
  settings: {
    ...gpgFileSettings,
    items: fileList({
      action: choice('action_type', ['encrypt', 'sign', 'signandencrypt'], { label: 'Action', otherwise: 'encrypt' }),
      ...lineSettings,
      user: expanded('userid', { label: 'User ID' }),
    }),
    isAscii: flag('asciiMode', { label: 'Use ASCII mode' }),
  },
  effects: (settings) => gpgFileEffects(settings),
  verify: (settings) => verifyGpgFiles(settings),
  run(context) {
    const { isAscii } = context.settings;
    const lines = itemsOf(context, 'action', 'source', 'wildcard', 'user', 'destination');
    return runGpgOnFiles(context, lines, ({ action, user }, { baseName }) => ({
      args: [...(isAscii ? ['--armor'] : []), '--set-filename', baseName, ...commandOf(action, user, isAscii)],
    }));
  },
});
