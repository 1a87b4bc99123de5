import {
  choice,
  defineEntry,
  expanded,
  flag,
  group,
  integer,
  onlyIf,
  path,
  regex,
  secret,
  type SettingsOf,
} from '../../sdk/index.js';
import { wildcardMatcher } from '../../io/listing.js';
import { openFtp } from '../../io/network/ftp.js';
import { hostKeyDifference } from '../../io/network/known-hosts.js';
import { inRemoteFolder, plainName, type RemoteFolder } from '../../io/network/remote-folder.js';
import { openSftp } from '../../io/network/sftp.js';
import { certificateDifference } from '../../io/network/trust.js';
import { successRule, Tally } from '../shared/files/tally.js';
import {
  connectionType,
  ftpServer,
  ftpsServer,
  passiveDifference,
  serverSettings,
  socksSetting,
} from '../shared/network/ftp-settings.js';
import { namesInRows } from '../shared/network/transfers.js';

const schema = {
  ...serverSettings,
  protocol: choice('protocol', ['FTP', 'FTPS', 'SFTP', 'SSH']),
  port: integer('port'),
  type: connectionType('ftps_connection_type'),
  socks: socksSetting,
  usesProxy: flag('useproxy', { about: 'For SSH, whose proxy is an HTTP one and whose time-out is in seconds.' }),
  key: onlyIf(flag('publicpublickey'), group('', { file: path('keyfilename'), passphrase: secret('keyfilepass') })),
  folder: expanded('ftpdirectory'),
  wildcard: regex('wildcard', { about: 'Without one, nothing is deleted.' }),
  takesRows: flag('copyprevious', { about: 'The result rows name the files, in place of the wildcard.' }),
  rule: successRule('nr_limit_success'),
};

function connect(settings: SettingsOf<typeof schema>, signal: AbortSignal): Promise<RemoteFolder> {
  const { protocol, host, port, user, password, key, proxy, usesProxy, timeout } = settings;
  if (protocol === 'FTP') return openFtp(ftpServer({ ...settings, isBinary: true, encoding: 'UTF-8' }), signal);
  if (protocol === 'FTPS') return openFtp(ftpsServer(settings), signal);
  const server = { host, port: port > 0 ? port : 22, user, password };
  if (protocol === 'SFTP') return openSftp(server, signal);
  const tunnel = usesProxy ? ({ ...proxy, kind: 'HTTP', login: proxy.user ? proxy : undefined } as const) : undefined;
  return openSftp({ ...server, key, proxy: tunnel, timeout: timeout * 1000 }, signal);
}

export default defineEntry({
  type: 'FTP_DELETE',
  summary: "Deletes the matching files of a server's folder by FTP, FTPS or SFTP.",
  differences: [certificateDifference, hostKeyDifference, passiveDifference],
  settings: schema,
  reaches: () => ['network'],
  async run(context) {
    const { settings, result, log, signal } = context;
    const { takesRows, wildcard } = settings;
    if (takesRows && !result.rows.length) return true;
    const named = new Set(takesRows ? namesInRows(result) : []);
    const isWanted = takesRows || !wildcard ? (name: string) => named.has(name) : wildcardMatcher(wildcard);
    const tally = new Tally(context, settings.rule);
    await inRemoteFolder(connect(settings, signal), settings, async (remote) =>
      tally.each((await remote.list()).filter(isWanted), async (name) => {
        await remote.remove(plainName(name));
        log.detailed(`Deleted ${name}.`);
        tally.done++;
      }),
    );
    result.filesRetrieved = tally.done;
    // As in Kettle, the success condition is asked only after an error.
    return tally.outcome() || !tally.errors;
  },
});
