import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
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
  regex,
  required,
  secret,
  text,
  usedIf,
  type EntryContext,
  type Setting,
  type SettingsOf,
} from '../../sdk/index.js';
import type { Chunks } from '../../io/archive.js';
import { draftName } from '../../io/draft-names.js';
import { inputFile, readChunks, requireFile } from '../../io/input-file.js';
import { clearAtExit, clearAway } from '../../io/leftovers.js';
import { resolvePath } from '../../io/paths.js';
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
import { javaRegex } from '../../values/regex.js';
import { save } from '../shared/files/disk.js';
import { stamped } from '../shared/files/stamp.js';
import { textOfField } from '../shared/result-row.js';

const unlessInFields = (setting: Setting<string>): Setting<string> =>
  usedIf(({ fields }: { fields?: object }) => !fields, setting);

const schema = {
  url: unlessInFields(required(expanded('url'))),
  upload: path('uploadfilename', { about: 'A file to POST. Without one, the request is a GET.' }),
  target: unlessInFields(required(asOutput(path('targetfilename')))),
  fields: onlyIf(
    flag('run_every_row'),
    group('', {
      url: text('url_fieldname', { default: 'URL' }),
      upload: text('upload_fieldname', { default: 'UPLOAD' }),
      target: text('dest_fieldname', { default: 'DESTINATION' }),
    }),
  ),
  appends: flag('file_appended'),
  addsTime: flag('date_time_added'),
  extension: usedIf(
    ({ addsTime }: { addsTime: boolean }) => addsTime,
    asOutput(expanded('targetfilename_extension', { about: 'Follows the date and time, if those are added.' })),
  ),
  olderExtension: usedIf(
    ({ addsTime }: { addsTime: boolean }) => addsTime,
    asOutput(expanded('targetfilename_extention')),
  ),
  addsToResult: flag('addfilenameresult', { default: true }),
  headers: list('headers/header', { name: expanded('header_name'), value: expanded('header_value') }),
  user: expanded('username'),
  password: secret('password'),
  proxyHost: expanded('proxy_host'),
  proxyPort: integer('proxy_port', { default: 8080 }),
  directHosts: regex('non_proxy_hosts', { about: 'A regular expression for the hosts that need no proxy.' }),
};

type Context = EntryContext<SettingsOf<typeof schema>>;
type Transfer = Record<'url' | 'upload' | 'target', string>;

function transfersOf({ settings, result, variables, job }: Context): Transfer[] {
  const { fields } = settings;
  if (!fields) return [settings];
  return result.rows.map((row) => {
    const read = (name: string): string => variables.expand(textOfField(row, name));
    const given = (name: string, fallback: string): string => (row.layout.has(name) ? read(name) : fallback);
    return {
      url: read(fields.url),
      upload: given(fields.upload, ''),
      target: job.outputNamedBy('A result row', given(fields.target, settings.target)),
    };
  });
}

/** The file grows only once all that it is to get has come. */
async function append(target: string, chunks: Chunks, signal: AbortSignal): Promise<void> {
  const draft = join(dirname(target), draftName(basename(target)));
  clearAtExit(draft);
  try {
    await save(draft, chunks, signal);
    await pipeline(fs.createReadStream(draft), fs.createWriteStream(target, { flags: 'a' }));
  } finally {
    clearAway(draft);
  }
}

async function fetchFile(client: HttpClient, transfer: Transfer, context: Context): Promise<string> {
  const { settings, signal } = context;
  const extension = settings.extension || settings.olderExtension;
  const timed = stamped(transfer.target, '_yyyyMMdd_HHmmss', false) + (extension && `.${extension}`);
  const target = resolvePath(settings.addsTime ? timed : transfer.target);
  const keep = (chunks: Chunks): Promise<void> => (settings.appends ? append : save)(target, chunks, signal);
  if (/^file:/i.test(transfer.url)) return keep(readChunks(await inputFile(transfer.url))).then(() => target);
  const { url, target: asked } = resourceAt(transfer.url);
  const headers = settings.headers.filter(({ value }) => value).map(({ name, value }): Pair => [name, value]);
  const body = transfer.upload ? await inputFile(transfer.upload) : undefined;
  if (body) requireFile(body);
  if (body && !contentTypeIn(headers)) headers.push(['Content-Type', 'application/x-www-form-urlencoded']);
  await client.request({ url, target: asked, method: body ? 'POST' : 'GET', headers, body }, (response) => {
    if (response.status !== 200) throw new Error(`${describeUrl(url)} answered with the status ${response.status}.`);
    return keep(response.body);
  });
  return target;
}

export default defineEntry({
  type: 'HTTP',
  summary: 'Saves what a URL gives to a file, after posting a file to it if asked.',
  differences: [
    certificateDifference,
    redirectDifference,
    'A failed request leaves the target file as it was. Kettle empties it.',
    headerDifference,
    'A file is posted byte for byte.',
    'A result row needs no upload field, and without a destination field the target file is used.',
  ],
  settings: schema,
  reaches: () => ['network'],
  async run(context) {
    const { settings, signal, log, addResultFile } = context;
    const { user, password, proxyHost: host, proxyPort: port, directHosts } = settings;
    const login = user ? { user, password } : undefined;
    const isBypassed = (name: string): boolean => !!directHosts && javaRegex(directHosts, { whole: true }).test(name);
    const client = new HttpClient({ signal, login, proxy: host ? { host, port, login, isBypassed } : undefined });
    const transfers = transfersOf(context);
    try {
      for (const transfer of transfers) {
        const target = await fetchFile(client, transfer, context);
        log.basic(`Saved the response to ${target}.`);
        if (settings.addsToResult) addResultFile(target);
      }
    } finally {
      client.close();
    }
    return transfers.length > 0;
  },
});
