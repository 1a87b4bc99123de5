import { openMbox } from '../../formats/mail/mbox.js';
import type { Mailbox } from '../../io/network/mailbox/mailbox.js';
import { certificateDifference } from '../../io/network/trust.js';
import {
  choice,
  defineStep,
  expanded,
  fieldName,
  flag,
  integer,
  list,
  newField,
  onlyIf,
  readsFile,
  readsUrl,
  type SettingsOf,
  type Step,
} from '../../sdk/index.js';
import { messageOf, UnsupportedError } from '../../values/errors.js';
import { field } from '../../values/field.js';
import { joined, Layout, nullRow } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { fieldDecoder, invalidTextDifference } from '../shared/network/decoding.js';
import { loadSearch } from '../shared/mail/load-search.js';
import { mailColumns, type ColumnName, type ReadMail } from '../shared/mail/mail-columns.js';
import {
  dateTest,
  mailboxSettings,
  mailboxUrl,
  openServer,
  packagesFor,
  subfolderDifference,
} from '../shared/mail/mailbox-settings.js';
import type { Search } from '../shared/mail/search.js';
import { textReader } from '../shared/network/fields.js';

const schema = {
  ...mailboxSettings,
  recipient: expanded('recipientsearch', { label: 'Recipient (TO)' }),
  folderField: onlyIf(
    flag('usedynamicfolder', { label: 'Get folder from field' }),
    fieldName('folderfield', { label: 'Folder field' }),
  ),
  usesRange: flag('useBatch', {
    label: 'Fetch in batches',
    about: 'Only the mails from the start number to the end number are looked at.',
  }),
  first: integer('startMsg', { label: 'Start at message number', default: 1 }),
  last: integer('endMsg', { label: 'End at message number' }),
  stopsOnError: flag('stopOnError', {
    label: 'Stop on error',
    about: 'Otherwise a field that cannot be read is logged, and it and the later ones are null.',
  }),
  limit: integer('rowlimit', { label: 'Limit size', default: 0 }),
  fields: list(
    'fields/field',
    {
      name: newField('name', { label: 'Name', expands: true }),
      column: choice('column', Object.keys(mailColumns) as ColumnName[], {
        label: 'Column',
        otherwise: 'messagenumber',
        about: "`header` gives the header that has the field's name.",
        choiceLabels: {
          messagenumber: 'Message number',
          replyto: 'Reply to',
          receiveddate: 'Received date',
          sendeddate: 'Sent date',
          contenttype: 'Content type',
          flag_new: 'Is new',
          flag_read: 'Is read',
          flag_flagged: 'Is flagged',
          flag_draft: 'Is a draft',
          flag_deleted: 'Is deleted',
          attached_files_count: 'Number of attachments',
          body_contenttype: 'Content type of the body',
        },
      }),
    },
    { label: 'Fields', getFields: { from: 'choices', name: 'name', path: 'column' } },
  ),
};

type Settings = SettingsOf<typeof schema>;

function rangeOf({ usesRange, first, last, firstPop3Mails }: Settings): Search['range'] {
  if (usesRange) return { first: Math.max(first, 1), last: last < 0 ? Infinity : last };
  // As in Kettle, this applies to every protocol.
  return firstPop3Mails > 0 ? { first: 1, last: firstPop3Mails } : undefined;
}

function limitOf({ folderField, limit, protocol, firstImapMails }: Settings): number {
  const most = limit || (protocol === 'IMAP' ? firstImapMails : 0);
  return folderField === undefined && most > 0 ? most : Infinity;
}

async function openMailbox(settings: Settings, step: Step): Promise<Mailbox> {
  const mailbox =
    settings.protocol === 'MBOX'
      ? openMbox(await step.files.find(settings.host))
      : await openServer(settings, true, step.signal);
  step.onClose(() => mailbox.close());
  return mailbox;
}

const HEADER_END = '\r\n\r\n';

async function rowOf(
  mail: Omit<ReadMail, 'decode'>,
  leading: Row,
  { fields, stopsOnError }: Settings,
  step: Step,
): Promise<Row> {
  const row = joined(leading, nullRow(fields.length));
  for (const [i, { name, column }] of fields.entries()) {
    const index = leading.length + i;
    try {
      row[index] = (await mailColumns[column].read({ ...mail, decode: fieldDecoder(step, index) }, name)) ?? null;
    } catch (cause) {
      const message = `The field "${name}" cannot be read from mail ${mail.stored.number} of ${mail.folder}: ${messageOf(cause)}`;
      if (stopsOnError) throw new Error(message, { cause });
      step.log.error(message);
      break;
    }
  }
  return row;
}

export default defineStep({
  type: 'MailInput',
  name: 'Email messages input',
  kind: 'source',
  summary: 'Reads mails from an IMAP or POP3 server, or from an mbox file, and changes none of them.',
  differences: [
    invalidTextDifference,
    certificateDifference,
    subfolderDifference,
    "The content type and description are the mail's own headers. Over IMAP, Kettle gives the server's spelling of the type, and no description of a mail with parts.",
  ],
  settings: schema,
  packages: (settings) => packagesFor(settings),
  effects: (settings) => [settings.protocol === 'MBOX' ? readsFile(settings.host) : readsUrl(mailboxUrl(settings))],
  flow: ({ folderField }) => (folderField === undefined ? { keeps: [] } : {}),
  keepsLazy: true,
  verify(settings) {
    dateTest(settings, Number);
    if (settings.protocol === 'MBOX' && (settings.list !== 'imaplistall' || settings.dateCondition !== 'ignore'))
      throw new UnsupportedError('Choosing the mails of an mbox file by their flags or date');
  },
  layout({ settings: { fields, folderField }, input }) {
    const sizes = { String: { length: 250 }, Integer: { length: 10, precision: 0 } };
    const added = fields.map(({ name, column }) => {
      const { type } = mailColumns[column];
      return field(name, type, type === 'String' || type === 'Integer' ? sizes[type] : {});
    });
    return (folderField === undefined ? Layout.empty : input).add(...added);
  },
  create({ settings, input, step }) {
    const folderOf = textReader(input, settings.folderField);
    const headersOnly = !settings.fields.some(({ column }) => mailColumns[column].needsBody);
    const search = {
      terms: [{ part: 'to' as const, text: settings.recipient, isNegated: false }],
      range: rangeOf(settings),
    };

    async function readFolder(mailbox: Mailbox, name: string, row: Row): Promise<void> {
      const { findMails, foldersToRead, parseMail } = await loadSearch();
      for (const folder of await foldersToRead(mailbox, settings, name, name)) {
        for await (const stored of findMails(mailbox, settings, { ...search, folder })) {
          const source = await stored.read(headersOnly);
          // Over POP3, Kettle gives the size of the body alone.
          const size =
            stored.size - (settings.protocol === 'POP3' ? source.indexOf(HEADER_END) + HEADER_END.length : 0);
          await step.send([await rowOf({ stored, mail: await parseMail(source), size, folder }, row, settings, step)]);
          if (++step.counters.input >= limitOf(settings)) return;
        }
      }
    }

    return {
      async run() {
        const mailbox = await openMailbox(settings, step);
        if (settings.folderField === undefined) {
          step.input.discard();
          await readFolder(mailbox, settings.folder, []);
        } else {
          for await (const rows of step.input) for (const row of rows) await readFolder(mailbox, folderOf(row), row);
        }
        await mailbox.end();
      },
    };
  },
});
