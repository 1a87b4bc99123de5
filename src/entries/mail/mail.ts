import type { InputFile } from '../../io/file-system/input-file.js';
import { attached, sendMail, zipped, type Attachment } from '../../io/network/mail.js';
import {
  defineEntry,
  expanded,
  flag,
  group,
  integer,
  list,
  onlyIf,
  readsFile,
  required,
  secret,
  text,
  writesUrl,
  type EntryContext,
  type Run,
  type SettingsOf,
} from '../../sdk/index.js';
import {
  asLines,
  contactLines,
  dateLine,
  embeddedImages,
  headerSettings,
  mailDifferences,
  mailSettings,
  securityOf,
  urgencyHeaders,
} from '../../steps/shared/network/mail-settings.js';
import { escapeHtml } from '../../values/escape.js';
import { leading } from '../../steps/shared/with-labels.js';

const headers = headerSettings(expanded);

const schema = {
  ...mailSettings,
  host: required(expanded('server', { label: 'SMTP Server' })),
  port: integer('port', { label: 'Port' }),
  login: onlyIf(
    flag('use_auth', { label: 'Use authentication' }),
    group('', {
      user: expanded('auth_user', { label: 'Authentication user' }),
      password: secret('auth_password', { label: 'Authentication password' }),
    }),
  ),
  message: group('', { ...headers, from: required(headers.from) }, { label: 'Addresses and subject' }),
  comment: expanded('comment', { label: 'Comment', about: 'This is the text of the message.', language: 'text' }),
  person: expanded('contact_person', { label: 'Contact person' }),
  phone: expanded('contact_phone', { label: 'Contact phone' }),
  fileTypes: onlyIf(
    flag('include_files', { label: 'Attach file(s) to message' }),
    list(
      'filetypes/filetype',
      { code: text('', { label: 'File type', suggestions: ['GENERAL', 'LOG', 'ERRORLINE', 'ERROR', 'WARNING'] }) },
      { label: 'Select file type', about: 'The result files of these types, such as LOG, are attached.' },
    ),
  ),
  zipName: onlyIf(
    flag('zip_files', { label: 'Zip files to single archive' }),
    expanded('zip_name', { label: 'Name of zip archive', default: 'files.zip' }),
  ),
};

type Context = EntryContext<SettingsOf<typeof schema>>;

/** The names of a run's parents, from the top, and then its own. */
const namesDownTo = (run: Run | undefined): string[] => (run ? [...namesDownTo(run.parent), run.definition.name] : []);

/** The labels and spacing are Kettle's, since mail filters may depend on them. */
function reportLines({ name, settings, result, job }: Context): string[] {
  const date = settings.includesDate ? ['', dateLine(), ''] : [];
  if (settings.sendsOnlyComment) return date;
  const { errors, read, written, input, output, updated, rejected } = result.counters;
  return [
    'Job:',
    '-----',
    `JobName    : ${job.definition.name}`,
    `Directory  : ${job.definition.directory || '/'}`,
    `JobEntry   : ${name}`,
    '',
    ...date,
    'Previous results:',
    '-'.repeat(17),
    `Job entry Nr         : ${result.entryNumber}`,
    `Errors               : ${errors}`,
    `Lines read           : ${read}`,
    `Lines written        : ${written}`,
    `Lines input          : ${input}`,
    `Lines output         : ${output}`,
    `Lines updated        : ${updated}`,
    `Lines rejected       : ${rejected}`,
    `Script exist status  : ${result.exitStatus}`,
    `Result               : ${result.ok}`,
    '',
    ...contactLines(settings.person, settings.phone),
    'Path to this job entry:',
    '-'.repeat(24),
    ...[...namesDownTo(job), name].map((each, depth) => '  '.repeat(depth) + each),
  ];
}

function bodyOf(context: Context): string {
  const { comment, isHtml, sendsOnlyComment } = context.settings;
  const lines = reportLines(context);
  const body = (comment && `${comment}\n\n`) + (isHtml ? asLines(lines.map(escapeHtml), '<br>') : asLines(lines));
  return isHtml && !sendsOnlyComment ? body.replaceAll('\n', '<br>') : body;
}

async function resultFiles({ settings: { fileTypes, zipName }, files, result, log }: Context): Promise<Attachment[]> {
  const found: InputFile[] = [];
  for (const { path, type } of result.files.values()) {
    if (!fileTypes?.some(({ code }) => code.toUpperCase() === type)) continue;
    const file = await files.find(path);
    if (file.kind === 'file') found.push(file);
    log.basic(file.kind === 'file' ? `Attaching ${path}.` : `${path} is not a file, so it is not attached.`);
  }
  return zipName && found.length ? [zipped(zipName, found)] : found.map(attached);
}

export default defineEntry({
  type: 'MAIL',
  name: 'Mail',
  role: 'support',
  summary: "Sends an e-mail, which can include the previous entry's result and the result files.",
  differences: [
    ...mailDifferences,
    'The path to the entry lists the jobs that it is in. Kettle lists every entry that has run.',
  ],
  settings: leading(schema, ['message', 'comment', 'host', 'port', 'login']),
  effects: ({ host, images, fileTypes }) => [
    writesUrl(host && `smtp://${host}`),
    ...images.map(({ file }) => readsFile(file)),
    ...(fileTypes ? [readsFile()] : []),
  ],
  async run(context) {
    const { settings, signal } = context;
    const { host, port, login, message, isHtml } = settings;
    const body = bodyOf(context);
    const shown = settings.images.filter(({ contentId }) => body.includes(`cid:${contentId}`));
    const attachments = [...(await resultFiles(context)), ...(await embeddedImages(shown, context))];
    await sendMail(
      { host, port: port > 0 ? port : undefined, security: securityOf(settings), login },
      { ...message, body, isHtml, headers: urgencyHeaders(settings), attachments },
      signal,
    );
    return true;
  },
});
