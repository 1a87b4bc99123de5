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

/** What the SFTP steps and entries have in common. */
export const sftpSettings = {
  host: required(expanded('servername')),
  port: integer('serverport', { default: 22 }),
  user: expanded('username'),
  password: secret('password'),
  key: onlyIf(
    flag('usekeyfilename'),
    group('', { file: required(path('keyfilename')), passphrase: secret('keyfilepass') }),
  ),
  compression: choice('compression', ['none', 'zlib']),
  proxy: group('', {
    kind: choice('proxyType', ['HTTP', 'SOCKS5']),
    host: expanded('proxyHost'),
    port: integer('proxyPort', { default: 0 }),
    user: expanded('proxyUsername'),
    password: secret('proxyPassword'),
  }),
} satisfies Schema;

export function connectSftp(settings: SettingsOf<typeof sftpSettings>, signal: AbortSignal): Promise<RemoteFolder> {
  const { proxy: given, compression } = settings;
  const proxy = given.host ? { ...given, login: given.user ? given : undefined } : undefined;
  return openSftp({ ...settings, proxy, compresses: compression === 'zlib' }, signal);
}

export const afterUploadSettings = {
  afterwards: choice('aftersftpput', ['nothing', 'delete', 'move'], { otherwise: 'nothing' }),
  removes: flag('remove', { about: 'The older way to say `delete`.' }),
  createsDestination: flag('createdestinationfolder'),
  addsToResult: flag('addFilenameResut', { about: 'Only for a file that is neither moved nor deleted.' }),
  createsFolder: flag('createRemoteFolder'),
} satisfies Schema;

export function actionAfterUpload(settings: SettingsOf<typeof afterUploadSettings>): 'nothing' | 'delete' | 'move' {
  return settings.afterwards === 'nothing' && settings.removes ? 'delete' : settings.afterwards;
}
