import { wildcardMatcher } from '../../io/file-system/listing.js';
import { openFtp } from '../../io/network/ftp.js';
import { hostKeyDifference } from '../../io/network/known-hosts.js';
import { inRemoteFolder, plainName, type RemoteFolder } from '../../io/network/remote-folder.js';
import { openSftp } from '../../io/network/sftp.js';
import { certificateDifference } from '../../io/network/trust.js';
import {
  choice,
  defineEntry,
  expanded,
  flag,
  group,
  integer,
  onlyIf,
  path,
  readsFile,
  regex,
  secret,
  type SettingsOf,
} from '../../sdk/index.js';
import { ItemCounter, successRule } from '../shared/files/item-counter.js';
import {
  connectionType,
  ftpServer,
  ftpsServer,
  passiveDifference,
  serverSettings,
  socksSetting,
} from '../shared/network/ftp-settings.js';
import { namesFromRowsSetting, namesInRows, remoteEffect } from '../shared/network/transfers.js';
import { leading } from '../../steps/shared/with-labels.js';

const schema = {
  ...serverSettings,
  protocol: choice('protocol', ['FTP', 'FTPS', 'SFTP', 'SSH'], {
    label: 'Protocol',
    about: 'SSH is SFTP that can use a key file and a proxy. Its timeout is in seconds.',
  }),
  port: integer('port', { label: 'Server port' }),
  type: connectionType('ftps_connection_type'),
  socks: socksSetting,
  usesProxy: flag('useproxy', { label: 'Use proxy', about: 'It applies only to SSH, which uses an HTTP proxy.' }),
  key: onlyIf(
    flag('publicpublickey', { label: 'Use Public Key' }),
    group('', {
      file: path('keyfilename', { label: 'Key file' }),
      passphrase: secret('keyfilepass', { label: 'Key passphrase' }),
    }),
  ),
  folder: expanded('ftpdirectory', { label: 'Remote directory' }),
  wildcard: regex('wildcard', { label: 'Wildcard (regular expression)', about: 'If it is empty, nothing is deleted.' }),
  fromRows: namesFromRowsSetting,
  rule: successRule('nr_limit_success', undefined, 'success_is_all_files_downloaded'),
};

function connect(settings: SettingsOf<typeof schema>, signal: AbortSignal): Promise<RemoteFolder> {
  const { protocol, host, port, user, password, key, proxy, usesProxy, timeout } = settings;
  if (protocol === 'FTP') return openFtp(ftpServer({ ...settings, isBinary: true, encoding: 'UTF-8' }), signal);
  if (protocol === 'FTPS') return openFtp(ftpsServer(settings), signal);

  const server = { host, port: port > 0 ? port : 22, user, password };
  if (protocol === 'SFTP') return openSftp(server, signal);

  const login = proxy.user ? proxy : undefined;
  const tunnel = usesProxy ? ({ ...proxy, kind: 'HTTP', login } as const) : undefined;
  return openSftp({ ...server, key, proxy: tunnel, timeout: timeout * 1000 }, signal);
}

export default defineEntry({
  type: 'FTP_DELETE',
  name: 'FTP delete',
  summary: "Deletes the matching files of a server's folder by FTP, FTPS or SFTP.",
  differences: [certificateDifference, hostKeyDifference, passiveDifference],
  settings: leading(schema, ['protocol', 'host', 'port', 'user', 'password', 'folder', 'wildcard', 'fromRows']),
  effects(settings) {
    const { protocol, key } = settings;
    if (protocol !== 'SSH') return [remoteEffect(protocol.toLowerCase(), settings, true)];
    return [remoteEffect('sftp', settings, true), ...(key ? [readsFile(key.file)] : [])];
  },
  async run(context) {
    const { settings, result, log, signal } = context;
    const { fromRows, wildcard } = settings;
    if (fromRows && !result.rows.length) return true;
    const named = new Set(fromRows ? namesInRows(result) : []);
    const isWanted = fromRows || !wildcard ? (name: string) => named.has(name) : wildcardMatcher(wildcard);
    const counter = new ItemCounter(context, settings.rule);
    await inRemoteFolder(connect(settings, signal), settings, async (remote) =>
      counter.each((await remote.list()).filter(isWanted), async (name) => {
        await remote.remove(plainName(name));
        log.detailed(`Deleted ${name}.`);
        counter.done++;
      }),
    );
    result.filesRetrieved = counter.done;
    // As in Kettle, the success condition is tested only after an error.
    return counter.outcome() || !counter.errors;
  },
});
