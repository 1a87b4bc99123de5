import {
  choice,
  expanded,
  flag,
  group,
  integer,
  onlyIf,
  path,
  required,
  secret,
  type Schema,
  type SettingsOf,
} from '../../../sdk/index.js';
import type { RemoteFolder } from '../../../io/network/remote-folder.js';
import { openSftp } from '../../../io/network/sftp.js';
import { sshProxySettings } from './proxy-settings.js';

/** What the SFTP steps and entries have in common. */
export const sftpSettings = {
  host: required(expanded('servername', { label: 'Server' })),
  port: integer('serverport', { label: 'Port', default: 22 }),
  user: expanded('username', { label: 'Username' }),
  password: secret('password', { label: 'Password' }),
  key: onlyIf(
    flag('usekeyfilename', { label: 'Use keyfile' }),
    group('', {
      file: required(path('keyfilename', { label: 'Keyfile' })),
      passphrase: secret('keyfilepass', { label: 'Key passphrase' }),
    }),
  ),
  compression: choice('compression', ['none', 'zlib'], { label: 'Compression' }),
  proxy: group(
    '',
    {
      kind: choice('proxyType', ['HTTP', 'SOCKS5'], { label: 'Proxy type' }),
      ...sshProxySettings,
    },
    { label: 'Proxy' },
  ),
} satisfies Schema;

export function connectSftp(settings: SettingsOf<typeof sftpSettings>, signal: AbortSignal): Promise<RemoteFolder> {
  const { proxy: given, compression } = settings;
  const proxy = given.host ? { ...given, login: given.user ? given : undefined } : undefined;
  return openSftp({ ...settings, proxy, compresses: compression === 'zlib' }, signal);
}

export const afterUploadSettings = {
  afterwards: choice('aftersftpput', ['nothing', 'delete', 'move'], { label: 'After SFTP Put', otherwise: 'nothing' }),
  removes: flag('remove', {
    label: 'Remove files after transferal',
    about: 'Older files use this for `delete`.',
    isLegacy: true,
  }),
  createsDestination: flag('createdestinationfolder', { label: 'Create destination folder' }),
  addsToResult: flag('addFilenameResut', {
    label: 'Add filename to result',
    about: 'It applies only to a file that is neither moved nor deleted.',
  }),
  createsFolder: flag('createRemoteFolder', {
    label: 'Create folder',
    about: 'Creates the remote folder if it is missing.',
  }),
} satisfies Schema;

export function actionAfterUpload(settings: SettingsOf<typeof afterUploadSettings>): 'nothing' | 'delete' | 'move' {
  return settings.afterwards === 'nothing' && settings.removes ? 'delete' : settings.afterwards;
}
