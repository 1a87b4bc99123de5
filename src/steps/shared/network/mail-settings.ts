import type { FileSystem } from '../../../io/file-system/file-system.js';
import {
  choice,
  expanded,
  flag,
  group,
  list,
  onlyIf,
  path,
  text,
  type Log,
  type Schema,
  type Setting,
  type SettingsOf,
} from '../../../sdk/index.js';
import { attached, type Attachment, type MailServer } from '../../../io/network/mail.js';
import { certificateDifference } from '../../../io/network/trust.js';
import { dateFormatter } from '../../../values/date-format.js';
import { platform } from '../../../values/platform.js';

/** What the Mail step and the MAIL entry have in common. */
export const mailSettings = {
  security: onlyIf(
    flag('use_secure_auth', { label: 'Use secure authentication' }),
    choice('secureconnectiontype', ['SSL', 'TLS'], {
      label: 'Secure connection type',
      otherwise: 'SSL',
      about: 'With SSL, the connection is encrypted from the start. TLS means STARTTLS.',
    }),
  ),
  includesDate: flag('include_date', { label: 'Include date in message' }),
  sendsOnlyComment: flag('only_comment', { label: 'Only send comment in mail body' }),
  isHtml: flag('use_HTML', { label: 'Use HTML format in mail body' }),
  urgency: onlyIf(
    flag('use_Priority', { label: 'Manage priority' }),
    group('', {
      priority: text('priority', { label: 'Priority', suggestions: ['low', 'normal', 'high'] }),
      importance: text('importance', { label: 'Importance', suggestions: ['low', 'normal', 'high'] }),
      sensitivity: text('sensitivity', {
        label: 'Sensitivity',
        suggestions: ['normal', 'personal', 'private', 'company-confidential'],
      }),
    }),
  ),
  images: list(
    'embeddedimages/embeddedimage',
    { file: path('image_name', { label: 'Image' }), contentId: expanded('content_id', { label: 'Content ID' }) },
    { label: 'Embedded images' },
  ),
} satisfies Schema;

type HeaderSettings = Record<'from' | 'fromName' | 'to' | 'cc' | 'bcc' | 'replyTo' | 'subject', Setting<string>>;

/** The addresses and the subject. `kind` is a setting that gives a text in the entry, and names a field in the step. */
export const headerSettings = (kind: (tag: string, options: { label: string }) => Setting<string>): HeaderSettings => ({
  from: kind('replyto', { label: 'Sender address' }),
  fromName: kind('replytoname', { label: 'Sender name' }),
  to: kind('destination', { label: 'Destination address' }),
  cc: kind('destinationCc', { label: 'Cc' }),
  bcc: kind('destinationBCc', { label: 'BCc' }),
  replyTo: kind('replyToAddresses', { label: 'Reply to' }),
  subject: kind('subject', { label: 'Subject' }),
});

type MailSettings = SettingsOf<typeof mailSettings>;

export const mailDifferences = [
  certificateDifference,
  'With TLS, a server that lacks STARTTLS is refused. Kettle goes on unencrypted.',
  'The text is always sent as UTF-8, so no character is lost.',
];

export function securityOf({ security }: MailSettings): MailServer['security'] {
  if (!security) return 'none';
  return security === 'TLS' ? 'starttls' : 'tls';
}

const priorityNumbers = new Map([
  ['low', '3'],
  ['normal', '2'],
]);

export function urgencyHeaders({ urgency }: MailSettings): Record<string, string> {
  if (!urgency) return {};
  const { priority, importance, sensitivity } = urgency;
  return {
    'X-Priority': priorityNumbers.get(priority) ?? '1',
    ...(importance && { Importance: importance }),
    ...(sensitivity && { Sensitivity: sensitivity }),
  };
}

/** As in Kettle, a missing image is logged, and the message goes without it. */
export async function embeddedImages(
  images: MailSettings['images'],
  { files, log }: { files: FileSystem; log: Log },
): Promise<Attachment[]> {
  const found: Attachment[] = [];
  for (const { file: name, contentId } of images) {
    const file = await files.find(name);
    if (file.kind === 'file') found.push({ ...attached(file), contentId });
    else log.error(`The image ${file.path} does not exist.`);
  }
  return found;
}

export const dateLine = (): string => `Message date: ${dateFormatter('yyyy/MM/dd HH:mm:ss.SSS')(platform.now())}`;

export const contactLines = (person: string, phone: string): string[] =>
  person || phone
    ? ['Contact information :', '-'.repeat(21), `Person to contact : ${person}`, `Telephone number  : ${phone}`, '']
    : [];

export const asLines = (lines: string[], ending = '\n'): string => lines.map((line) => line + ending).join('');
