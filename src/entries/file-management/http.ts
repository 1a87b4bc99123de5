import { basename, dirname } from 'node:path';
import { draftName } from '../../io/file-system/draft-names.js';
import { readChunks, requireFile } from '../../io/file-system/input-file.js';
import { joinPath } from '../../io/file-system/names.js';
import {
  contentTypeIn,
  describeUrl,
  HttpClient,
  redirectDifference,
  resourceAt,
  type Pair,
} from '../../io/network/http.js';
import { headerDifference } from '../../io/network/request-text.js';
import { certificateDifference } from '../../io/network/trust.js';
import { cancelCleanUp, cleanUpAtExit } from '../../io/process/clean-up.js';
import type { Chunks } from '../../io/streams/chunks.js';
import {
  asOutput,
  defineEntry,
  expanded,
  flag,
  group,
  integer,
  list,
  onlyIf,
  path,
  readsFile,
  readsUrl,
  regex,
  required,
  secret,
  text,
  usedIf,
  writesFile,
  writesUrl,
  type Effect,
  type EntryContext,
  type Setting,
  type SettingsOf,
} from '../../sdk/index.js';
import { javaRegex } from '../../values/regex.js';
import { saveFile } from '../shared/files/operations.js';
import { stamped } from '../shared/files/stamp.js';
import { textOfField } from '../shared/result-row.js';

const unlessInFields = (setting: Setting<string>): Setting<string> =>
  usedIf(({ fields }: { fields?: object }) => !fields, setting);

const extensionSetting = (tag: string, about: string): Setting<string> =>
  usedIf(
    ({ addsTime }: { addsTime: boolean }) => addsTime,
    asOutput(expanded(tag, { label: 'Target file extension', about })),
  );

const schema = {
  url: unlessInFields(required(expanded('url', { label: 'URL' }))),
  upload: path('uploadfilename', {
    label: 'Upload file',
    about: 'This file is sent in a POST request. Without one, the request is a GET.',
  }),
  target: unlessInFields(required(asOutput(path('targetfilename', { label: 'Target file' })))),
  fields: onlyIf(
    flag('run_every_row', { label: 'Run for every result row' }),
    group('', {
      url: text('url_fieldname', { label: 'Input field which contains URL', default: 'URL' }),
      upload: text('upload_fieldname', { label: 'Input field which contains upload file name', default: 'UPLOAD' }),
      target: text('dest_fieldname', {
        label: 'Input field which contains destination file name',
        default: 'DESTINATION',
      }),
    }),
  ),
  appends: flag('file_appended', { label: 'Append to specified target file' }),
  addsTime: flag('date_time_added', { label: 'Add date and time to file name' }),
  extension: extensionSetting('targetfilename_extension', 'It follows the date and time, and is used only with them.'),
  olderExtension: {
    ...extensionSetting('targetfilename_extention', 'Older files spell the tag this way.'),
    isLegacy: true,
  },
  addsToResult: flag('addfilenameresult', { label: 'Add filename to result filenames', default: true }),
  headers: list(
    'headers/header',
    { name: expanded('header_name', { label: 'Name' }), value: expanded('header_value', { label: 'Value' }) },
    { label: 'Headers' },
  ),
  user: expanded('username', { label: 'Username' }),
  password: secret('password', { label: 'Password' }),
  proxyHost: expanded('proxy_host', { label: 'Proxy server for upload', about: 'It is used for downloads too.' }),
  proxyPort: integer('proxy_port', { label: 'Proxy port', default: 8080 }),
  directHosts: regex('non_proxy_hosts', {
    label: 'Ignore proxy for hosts',
    about: 'A host whose whole name matches this regular expression is reached without the proxy.',
  }),
};

type Settings = SettingsOf<typeof schema>;
type Context = EntryContext<Settings>;
type Transfer = Record<'url' | 'upload' | 'target', string>;

const isFileUrl = (url: string): boolean => /^file:/i.test(url);

function effectsOf({ url, upload, target, fields, addsTime }: Settings): Effect[] {
  // Any row may name a file to post.
  if (fields) return [writesUrl(), readsFile(), writesFile()];
  const output = writesFile(addsTime ? undefined : target);
  if (isFileUrl(url)) return [readsFile(url), output];
  return upload ? [writesUrl(url), readsFile(upload), output] : [readsUrl(url), output];
}

function transfersOf({ settings, result, variables, job }: Context): Transfer[] {
  const { fields } = settings;
  if (!fields) return [settings];
  return result.rows.map((row) => {
    const read = (name: string): string => variables.expand(textOfField(row, name));
    const readOr = (name: string, fallback: string): string => (row.layout.has(name) ? read(name) : fallback);
    return {
      url: read(fields.url),
      upload: readOr(fields.upload, ''),
      target: job.outputNamedBy('A result row', readOr(fields.target, settings.target)),
    };
  });
}

/** Collects the chunks in a file of their own first, so that a broken download adds nothing to the target. */
async function appendWhole(context: Context, target: string, chunks: Chunks): Promise<void> {
  const { files } = context;
  const path = joinPath(dirname(target), draftName(basename(target)));
  await saveFile(context, path, chunks);
  const download = await files.stat(path);
  if (download.localPath) cleanUpAtExit(download.localPath);
  try {
    await files.copy(download, target, { append: true });
  } finally {
    await files.remove(path);
    if (download.localPath) cancelCleanUp(download.localPath);
  }
}

function targetName({ addsTime, extension, olderExtension }: Settings, name: string): string {
  if (!addsTime) return name;
  const suffix = extension || olderExtension;
  return stamped(name, '_yyyyMMdd_HHmmss', false) + (suffix && `.${suffix}`);
}

async function download(context: Context, client: HttpClient, transfer: Transfer, target: string): Promise<void> {
  const { settings, files } = context;
  const save = settings.appends ? appendWhole : saveFile;
  if (isFileUrl(transfer.url)) return save(context, target, readChunks(await files.find(transfer.url)));

  const resource = resourceAt(transfer.url);
  const headers = settings.headers.filter(({ value }) => value).map(({ name, value }): Pair => [name, value]);
  const body = transfer.upload ? await files.find(transfer.upload) : undefined;
  if (body) requireFile(body);
  if (body && !contentTypeIn(headers)) headers.push(['Content-Type', 'application/x-www-form-urlencoded']);
  await client.request({ ...resource, method: body ? 'POST' : 'GET', headers, body }, ({ status, body: content }) => {
    if (status !== 200) throw new Error(`${describeUrl(resource.url)} answered with the status ${status}.`);
    return save(context, target, content);
  });
}

function clientFor({ settings, signal }: Context): HttpClient {
  const { user, password, proxyHost: host, proxyPort: port, directHosts } = settings;
  const login = user ? { user, password } : undefined;
  const isBypassed = (name: string): boolean =>
    directHosts !== '' && javaRegex(directHosts, { whole: true }).test(name);
  return new HttpClient({ signal, login, proxy: host ? { host, port, login, isBypassed } : undefined });
}

export default defineEntry({
  type: 'HTTP',
  name: 'HTTP',
  summary: 'Requests a URL and saves the response to a file. It can post a file with the request.',
  differences: [
    certificateDifference,
    redirectDifference,
    'A failed request leaves the target file as it was. Kettle empties it.',
    headerDifference,
    'A file is posted byte for byte.',
    'A result row needs no upload field. If it has no destination field, the target file is used.',
  ],
  settings: schema,
  effects: effectsOf,
  async run(context) {
    const { settings, files, log, addResultFile } = context;
    const client = clientFor(context);
    const transfers = transfersOf(context);
    try {
      for (const transfer of transfers) {
        const target = files.resolve(targetName(settings, transfer.target));
        await download(context, client, transfer, target);
        log.basic(`Saved the response to ${target}.`);
        if (settings.addsToResult) addResultFile(target);
      }
    } finally {
      client.close();
    }
    return transfers.length > 0;
  },
});
