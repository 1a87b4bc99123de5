// What Mail input can put into a field.
import type { MailPart } from '../../../formats/mail/mime.js';
import type { StoredMail } from '../../../io/network/mailbox/mailbox.js';
import type { Value, ValueType } from '../../../values/value.js';
import type { Decode } from '../network/decoding.js';

export interface ReadMail {
  stored: StoredMail;
  mail: MailPart;
  size: number;
  folder: string;
  /** Reads text for the field at hand. */
  decode: Decode;
}

interface MailColumn {
  type: ValueType;
  needsBody?: boolean;
  read(from: ReadMail, fieldName: string): Value | undefined | Promise<Value | undefined>;
}

/** The first part that is text. Of alternatives, it must be plain text. */
function bodyOf(part: MailPart): MailPart | undefined {
  if (part.type.startsWith('text/')) return part;
  if (part.type === 'multipart/alternative') return part.parts.find(({ type }) => type === 'text/plain');
  return part.parts.map(bodyOf).find(Boolean);
}

async function bodyText({ mail, decode }: ReadMail): Promise<string | undefined> {
  const body = bodyOf(mail);
  return body && decode(await body.bytes(), body.charset);
}

const contentTypeOf = (part: MailPart | undefined): string | undefined =>
  part && (part.header('content-type')[0] ?? 'text/plain');

/** The addresses in the first of these headers that has any. */
const firstAddresses = (mail: MailPart, ...names: string[]): string | undefined =>
  names.map((name) => mail.addresses(name).join(';')).find(Boolean);

function sentTime(mail: MailPart): number | undefined {
  const time = Date.parse(mail.text('date') ?? '');
  return Number.isNaN(time) ? undefined : time;
}

const flagColumn = (flag: string): MailColumn => ({
  type: 'Boolean',
  read: ({ stored }) => stored.flags?.has(flag) ?? false,
});

const columns = {
  messagenumber: { type: 'Integer', read: ({ stored }) => stored.number },
  subject: { type: 'String', read: ({ mail }) => mail.text('subject') },
  sender: { type: 'String', read: ({ mail }) => firstAddresses(mail, 'from', 'sender') },
  replyto: { type: 'String', read: ({ mail }) => firstAddresses(mail, 'reply-to', 'from', 'sender') },
  recipients: { type: 'String', read: ({ mail }) => mail.addresses('to', 'cc', 'bcc').join(';') || null },
  description: { type: 'String', read: ({ mail }) => mail.text('content-description') },
  body: { type: 'String', needsBody: true, read: bodyText },
  receiveddate: { type: 'Date', read: ({ stored }) => stored.received },
  sendeddate: { type: 'Date', read: ({ mail }) => sentTime(mail) },
  contenttype: { type: 'String', read: ({ mail }) => contentTypeOf(mail) },
  folder: { type: 'String', read: ({ folder }) => folder.split('/').at(-1) },
  size: { type: 'Integer', read: ({ size }) => size },
  flag_new: flagColumn('\\Recent'),
  flag_read: flagColumn('\\Seen'),
  flag_flagged: flagColumn('\\Flagged'),
  flag_draft: flagColumn('\\Draft'),
  flag_deleted: flagColumn('\\Deleted'),
  attached_files_count: {
    type: 'Integer',
    needsBody: true,
    read: ({ mail }) => mail.parts.filter(({ disposition, fileName }) => disposition && fileName).length,
  },
  header: { type: 'String', read: ({ mail }, name) => mail.header(name).join(';') },
  body_contenttype: { type: 'String', needsBody: true, read: ({ mail }) => contentTypeOf(bodyOf(mail)) },
} satisfies Record<string, MailColumn>;

export type ColumnName = keyof typeof columns;

export const mailColumns: Record<ColumnName, MailColumn> = columns;
