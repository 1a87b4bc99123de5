import {
  defineEntry,
  expanded,
  flag,
  group,
  integer,
  list,
  onlyIf,
  required,
  secret,
  text,
  type EntryContext,
  type Run,
  type SettingsOf,
} from '../../sdk/index.js';
import { inputFile, type InputFile } from '../../io/input-file.js';
import { attached, sendMail, zipped, type Attachment } from '../../io/network/mail.js';
import {
  asLines,
  contactLines,
  dateLine,
  embeddedImages,
  mailDifferences,
  mailSettings,
  securityOf,
  urgencyHeaders,
} from '../../steps/shared/network/mail-settings.js';
import { escapeHtml } from '../../values/escape.js';

const schema = {
  ...mailSettings,
  host: required(expanded('server')),
  port: integer('port'),
  login: onlyIf(flag('use_auth'), group('', { user: expanded('auth_user'), password: secret('auth_password') })),
  message: group('', {
    from: required(expanded('replyto', { about: "The sender's address." })),
    fromName: expanded('replytoname'),
    to: expanded('destination'),
    cc: expanded('destinationCc'),
    bcc: expanded('destinationBCc'),
    replyTo: expanded('replyToAddresses'),
    subject: expanded('subject'),
  }),
  comment: expanded('comment', { about: "The message's text." }),
  person: expanded('contact_person'),
  phone: expanded('contact_phone'),
  fileTypes: onlyIf(
    flag('include_files'),
    list('filetypes/filetype', { code: text('') }, { about: 'The kinds of result file to attach, such as LOG.' }),
  ),
  zipName: onlyIf(flag('zip_files'), expanded('zip_name', { default: 'files.zip' })),
};

type Context = EntryContext<SettingsOf<typeof schema>>;

const namesDownTo = (run: Run | undefined): string[] => (run ? [...namesDownTo(run.parent), run.definition.name] : []);

/** Kettle's labels and spacing, which filters of such mail may go by. */
function reportLines({ name, settings, result, job }: Context): string[] {
  const date = settings.includesDate ? ['', dateLine(), ''] : [];
  if (settings.sendsOnlyComment) return date;
  const { errors, read, written, input, output, updated, rejected } = result.counters;
  return [
    ...['Job:', '-----', `JobName    : ${job.definition.name}`],
    ...[`Directory  : ${job.definition.directory || '/'}`, `JobEntry   : ${name}`, ''],
    ...date,
    ...['Previous results:', '-'.repeat(17)],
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
    ...['Path to this job entry:', '-'.repeat(24)],
    ...[...namesDownTo(job), name].map((each, depth) => '  '.repeat(depth) + each),
  ];
}

function bodyOf(context: Context): string {
  const { comment, isHtml, sendsOnlyComment } = context.settings;
  const lines = reportLines(context);
  const body = (comment && `${comment}\n\n`) + (isHtml ? asLines(lines.map(escapeHtml), '<br>') : asLines(lines));
  return isHtml && !sendsOnlyComment ? body.replaceAll('\n', '<br>') : body;
}

async function resultFiles({ settings: { fileTypes, zipName }, result, log }: Context): Promise<Attachment[]> {
  const files: InputFile[] = [];
  for (const { path, type } of result.files.values()) {
    if (!fileTypes?.some(({ code }) => code.toUpperCase() === type)) continue;
    const file = await inputFile(path);
    if (file.kind === 'file') files.push(file);
    log.basic(file.kind === 'file' ? `Attaching ${path}.` : `${path} is not a file, so it is not attached.`);
  }
  return zipName && files.length ? [zipped(zipName, files)] : files.map(attached);
}

export default defineEntry({
  type: 'MAIL',
  role: 'support',
  summary: "Sends an e-mail, with the previous entry's result and the result files if asked.",
  differences: [
    ...mailDifferences,
    'The path to the entry names the jobs that it is in, and not every entry that has run.',
  ],
  settings: schema,
  reaches: () => ['network'],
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
