// Finds the mails that the settings select.
import { decodeWords, parseMail, type MailPart } from '../../../formats/mail/mime.js';
import {
  INBOX,
  type Mailbox,
  type MailQuery,
  type StoredMail,
  type TextTerm,
} from '../../../io/network/mailbox/mailbox.js';
import { DAY, zoneNamed } from '../../../values/zone.js';
import { dateTest, flagsOf, textTerms, type MailboxSettings } from './mailbox-settings.js';

export { parseMail };

async function textsOf(mail: MailPart, part: TextTerm['part']): Promise<string[]> {
  if (part === 'subject') return [mail.text('subject') ?? ''];
  if (part !== 'body') return mail.addresses(part).map(decodeWords);
  if (mail.type.startsWith('text/')) return [mail.charset.decode(await mail.bytes())];
  return (await Promise.all(mail.parts.map((each) => textsOf(each, part)))).flat();
}

async function matches(stored: StoredMail, terms: readonly TextTerm[]): Promise<boolean> {
  const mail = await parseMail(await stored.read(terms.every(({ part }) => part !== 'body')));
  for (const { part, text, isNegated } of terms) {
    const isFound = (await textsOf(mail, part)).some((each) => each.toLowerCase().includes(text.toLowerCase()));
    if (isFound === isNegated) return false;
  }
  return true;
}

export interface Search {
  folder: string;
  terms: TextTerm[];
  /** Only the mails with these numbers are looked at. As in Kettle, times are then compared, and not days. */
  range?: Pick<MailQuery, 'first' | 'last'>;
}

export async function* findMails(
  mailbox: Mailbox,
  settings: MailboxSettings,
  search: Search,
): AsyncGenerator<StoredMail> {
  const { folder, range } = search;
  const terms = textTerms(settings, search.terms);
  const zone = zoneNamed();
  const isInTime = dateTest(settings, (time) => (range ? time : Math.floor(zone.toWall(time) / DAY)));
  for await (const mail of mailbox.mails({
    folder,
    first: 1,
    last: Infinity,
    ...range,
    terms,
    flags: flagsOf(settings),
  })) {
    if (mail.received !== undefined && !isInTime(mail.received)) continue;
    if (mailbox.searches || !terms.length || (await matches(mail, terms))) yield mail;
  }
}

/** A folder, or else the inbox, and then the folders in `parent` if the settings include them. */
export async function foldersToRead(
  mailbox: Mailbox,
  { includesSubfolders }: MailboxSettings,
  folder: string,
  parent: string,
): Promise<string[]> {
  if (!mailbox.subfolders) return [INBOX];
  return [...new Set([folder || INBOX, ...(includesSubfolders ? await mailbox.subfolders(parent) : [])])];
}
