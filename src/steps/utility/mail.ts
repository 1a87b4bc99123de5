import { textAt } from '../../document/xml.js';
import { attached, sendMail, zipped, type Attachment } from '../../io/network/mail.js';
import { decryptPassword, keepSecret } from '../../project/secrets.js';
import {
  defineStep,
  expanded,
  fieldName,
  flag,
  group,
  integer,
  onlyIf,
  path,
  readsFile,
  regex,
  text,
  writesUrl,
  type Setting,
  type SettingsOf,
  type StepContext,
} from '../../sdk/index.js';
import { escapeHtml } from '../../values/escape.js';
import type { Row } from '../../values/value.js';
import { requireNamed, textReader } from '../shared/network/fields.js';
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
} from '../shared/network/mail-settings.js';
import { leading } from '../shared/with-labels.js';

/** Spoon encrypts the name of this field, as if it were the password. */
const passwordField: Setting<string> = {
  ...text('auth_password', {
    label: 'Authentication password',
    about: 'The field that holds the password.',
    names: 'field',
  }),
  written: (node) => decryptPassword(textAt(node, 'auth_password')),
  read: (node, { variables }) => variables.expand(decryptPassword(textAt(node, 'auth_password'))),
};

const schema = {
  ...mailSettings,
  server: fieldName('server', { label: 'SMTP Server' }),
  port: fieldName('port', { label: 'Port' }),
  login: onlyIf(
    flag('use_auth', { label: 'Use authentication' }),
    group('', {
      user: fieldName('auth_user', { label: 'Authentication user' }),
      password: passwordField,
    }),
  ),
  ...headerSettings(fieldName),
  comment: fieldName('comment', { label: 'Comment', about: 'The field that holds the text of the message.' }),
  person: fieldName('contact_person', { label: 'Contact' }),
  phone: fieldName('contact_phone', { label: 'Contact phone' }),
  content: onlyIf(
    flag('attachContentFromField', { label: 'Attach content file' }),
    group('', {
      text: fieldName('attachContentField', { label: 'Content fieldname' }),
      name: fieldName('attachContentFileNameField', { label: 'Filename fieldname' }),
    }),
  ),
  source: path('sourcefilefoldername', {
    label: 'Filename/foldername',
    about: 'A file to attach, or a folder whose files are attached.',
  }),
  wildcard: regex('sourcewildcard', { label: 'Wildcard' }),
  sourceFields: onlyIf(
    flag('isFilenameDynamic', { label: 'Dynamic filenames' }),
    group('', {
      source: fieldName('dynamicFieldname', { label: 'Filename field' }),
      wildcard: fieldName('dynamicWildcard', { label: 'Wildcard field' }),
    }),
  ),
  includesSubfolders: flag('include_subfolders', { label: 'Include subfolders' }),
  zip: onlyIf(
    flag('zip_files', { label: 'Zip files' }),
    group('', {
      name: expanded('zip_name', { label: 'Zip filename' }),
      nameField: onlyIf(
        flag('zipFilenameDynamic', { label: 'Is zip filename dynamic' }),
        fieldName('dynamicZipFilename', { label: 'Zipfilename field' }),
      ),
      overMegabytes: integer('zip_limit_size', {
        label: 'Zip files if size greater than',
        default: 0,
        about: 'The size of all files together, in megabytes.',
      }),
    }),
  ),
};

type Context = StepContext<SettingsOf<typeof schema>, undefined>;

function attachmentReader({ settings, input, step }: Context): (row: Row) => Attachment[] | Promise<Attachment[]> {
  const { content, sourceFields, includesSubfolders, zip } = settings;
  if (content) {
    const nameOf = textReader(input, content.name);
    const column = input.find(content.text);
    const read = column.field.type === 'Binary' ? column.readerAs('Binary') : column.readerAs('String');
    return (row) => {
      const bytes = Buffer.from(read(row) ?? '');
      return [{ name: nameOf(row), chunks: () => [bytes] }];
    };
  }
  const sourceOf = textReader(input, sourceFields?.source);
  const wildcardOf = textReader(input, sourceFields?.wildcard);
  const zipNameOf = textReader(input, zip?.nameField);
  return async (row) => {
    const name = sourceFields ? sourceOf(row) : settings.source;
    const wildcard = sourceFields ? wildcardOf(row) : settings.wildcard;
    if (name && (await step.files.find(name)).kind === 'missing')
      step.log.error(`${name} does not exist, so it is not attached.`);
    const { files } = await step.files.listFiles([{ name, wildcard, includesSubfolders }]);
    const size = files.reduce((sum, file) => sum + file.size, 0);
    const isZipped = zip && files.length && (zip.overMegabytes <= 0 || size > zip.overMegabytes * 2 ** 20);
    return isZipped ? [zipped(zip.nameField ? zipNameOf(row) : zip.name, files)] : files.map(attached);
  };
}

function bodyReader({ settings, input }: Context): (row: Row) => string {
  const { includesDate, sendsOnlyComment, isHtml } = settings;
  const commentOf = textReader(input, settings.comment);
  const personOf = textReader(input, settings.person);
  const phoneOf = textReader(input, settings.phone);
  return (row) => {
    const comment = commentOf(row);
    const contact = sendsOnlyComment ? [] : contactLines(personOf(row), phoneOf(row));
    return asLines([
      ...(comment ? [comment, ''] : []),
      ...(includesDate ? [dateLine(), ''] : []),
      ...(isHtml ? contact.map(escapeHtml) : contact),
    ]);
  };
}

export default defineStep({
  type: 'Mail',
  name: 'Mail',
  kind: 'sink',
  summary: 'Sends an e-mail for each row. Its server, addresses and text come from fields.',
  differences: [
    ...mailDifferences,
    'Files under the zip limit are attached as they are. Kettle leaves them out.',
    'A Binary field is attached byte for byte.',
  ],
  settings: leading(schema, [
    'to',
    'cc',
    'bcc',
    'from',
    'fromName',
    'replyTo',
    'subject',
    'comment',
    'server',
    'port',
    'login',
  ]),
  effects({ content, source, sourceFields, images }) {
    const attachesFiles = !content && (sourceFields || source);
    return [
      writesUrl(),
      ...(attachesFiles ? [readsFile(sourceFields ? undefined : source)] : []),
      ...images.map(({ file }) => readsFile(file)),
    ];
  },
  flow: ({ login }) => ({ reads: login ? [login.password] : [] }),
  errorCode: 'MAIL001',
  keepsLazy: true,
  verify: ({ server, from, to, login, content, sourceFields, zip }) =>
    requireNamed({
      'server field': server,
      'sender field': from,
      'destination field': to,
      'user field': login?.user,
      'password field': login?.password,
      'field to attach': content?.text,
      "field for the attachment's name": content?.name ?? sourceFields?.source,
      'zip file': zip?.nameField ?? zip?.name,
    }),
  async create(context) {
    const { settings, input, step, variables } = context;
    const { server, login, from, fromName, to, cc, bcc, replyTo, subject, isHtml } = settings;
    const names = [server, login?.user, login?.password, from, fromName, to, cc, bcc, replyTo, subject];
    const readers = names.map((name) => textReader(input, name));
    const portOf = settings.port ? input.find(settings.port).readerAs('Integer') : undefined;
    const attachmentsOf = attachmentReader(context);
    const bodyOf = bodyReader(context);
    const security = securityOf(settings);
    const headers = urgencyHeaders(settings);
    const images = await embeddedImages(settings.images, step);
    return {
      async slowRow(row) {
        const [host, user, stored, from, fromName, to, cc, bcc, replyTo, subject] = readers.map((read) => read(row));
        const password = keepSecret(decryptPassword(variables.expand(stored)));
        const port = Number(portOf?.(row) ?? -1);
        const attachments = [...(await attachmentsOf(row)), ...images];
        await sendMail(
          { host, port: port > 0 ? port : undefined, security, login: login && { user, password } },
          { from, fromName, to, cc, bcc, replyTo, subject, body: bodyOf(row), isHtml, headers, attachments },
          step.signal,
        );
        return row;
      },
    };
  },
});
