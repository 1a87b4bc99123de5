// The settings that Mail input and the Get mails entry share.
import { INBOX, type Mailbox, type MailQuery, type TextTerm } from '../../../io/network/mailbox/mailbox.js';
import { importOptional } from '../../../io/optional-packages.js';
import {
  choice,
  expanded,
  flag,
  integer,
  required,
  secret,
  usedIf,
  type Setting,
  type SettingsOf,
} from '../../../sdk/index.js';
import { dateMask } from '../../../values/date-mask.js';
import { parseDate } from '../../../values/date-parse.js';

const DATE_MASK = 'yyyy-MM-dd HH:mm:ss';

export const mimePackages = ['@zone-eu/mailsplit', 'libmime'];

const flagsByList = {
  imaplistall: {},
  imaplistnew: { recent: true },
  imaplistold: { recent: false },
  imaplistread: { seen: true },
  imaplistunread: { seen: false },
  imaplistflagged: { flagged: true },
  imaplistnotflagged: { flagged: false },
  imaplistdraft: { draft: true },
  imaplistnotdraft: { draft: false },
  imaplistanswered: {},
  imaplistnotanswered: {},
} satisfies Record<string, MailQuery['flags']>;

export const forImap = <T>(setting: Setting<T>): Setting<T> =>
  usedIf(({ protocol }: { protocol: string }) => protocol === 'IMAP', setting);

export const mailboxSettings = {
  protocol: choice('protocol', ['POP3', 'IMAP', 'MBOX'], { label: 'Protocol' }),
  host: required(expanded('servername', { label: 'Source Host', about: 'For MBOX, it is the name of the file.' })),
  port: integer('sslport', { label: 'Port' }),
  user: expanded('username', { label: 'Username' }),
  password: secret('password', { label: 'Password' }),
  isEncrypted: flag('usessl', { label: 'Use SSL' }),
  usesProxy: flag('useproxy', { label: 'Use proxy' }),
  proxyUser: forImap(
    expanded('proxyusername', { label: 'Proxy username', about: 'The user whose mail the login reads.' }),
  ),
  firstPop3Mails: integer('firstmails', { label: 'Retrieve the...first emails', default: 0 }),
  folder: forImap(expanded('imapfolder', { label: 'IMAP folder' })),
  includesSubfolders: flag('includesubfolders', { label: 'Include subfolders' }),
  list: choice('valueimaplist', Object.keys(flagsByList) as (keyof typeof flagsByList)[], {
    label: 'Retrieve',
    otherwise: 'imaplistall',
    about: 'As in Kettle, the answered and the not answered mails are both all mails.',
    choiceLabels: {
      imaplistall: 'All mails',
      imaplistnew: 'New',
      imaplistold: 'Old',
      imaplistread: 'Read',
      imaplistunread: 'Unread',
      imaplistflagged: 'Flagged',
      imaplistnotflagged: 'Not flagged',
      imaplistdraft: 'Drafts',
      imaplistnotdraft: 'Not drafts',
      imaplistanswered: 'Answered',
      imaplistnotanswered: 'Not answered',
    },
  }),
  firstImapMails: forImap(integer('imapfirstmails', { label: 'Retrieve the first...emails', default: 0 })),
  sender: expanded('sendersearch', { label: 'Sender (FROM)' }),
  isNotSender: flag('nottermsendersearch', { label: 'Not this sender' }),
  subject: expanded('subjectsearch', { label: 'Subject' }),
  isNotSubject: flag('nottermsubjectsearch', { label: 'Not this subject' }),
  dateCondition: choice('conditionreceiveddate', ['ignore', 'equal', 'smaller', 'greater', 'between'], {
    label: 'Condition',
    otherwise: 'ignore',
    about: 'It applies only to IMAP, and compares days.',
    choiceLabels: { ignore: 'Any date', equal: 'On', smaller: 'Before', greater: 'After', between: 'Between' },
  }),
  firstDate: usedIf(
    ({ dateCondition }: { dateCondition: string }) => dateCondition !== 'ignore',
    expanded('receiveddate1', { label: 'Date 1', about: `Its form is ${DATE_MASK}.` }),
  ),
  secondDate: usedIf(
    ({ dateCondition }: { dateCondition: string }) => dateCondition === 'between',
    expanded('receiveddate2', { label: 'Date 2' }),
  ),
};

export type MailboxSettings = SettingsOf<typeof mailboxSettings>;

export const subfolderDifference =
  'Each subfolder is read once, in the order of their names. Kettle can read the inbox twice.';

export const packagesFor = ({ protocol }: MailboxSettings): string[] =>
  protocol === 'IMAP' ? ['imapflow', ...mimePackages] : mimePackages;

export const mailboxUrl = ({ protocol, host, folder }: MailboxSettings): string =>
  protocol === 'IMAP' ? `imap://${host}/${folder || INBOX}` : `pop3://${host}`;

export function textTerms(
  { sender, isNotSender, subject, isNotSubject }: MailboxSettings,
  more: TextTerm[],
): TextTerm[] {
  const own: TextTerm[] = [
    { part: 'from', text: sender, isNegated: isNotSender },
    { part: 'subject', text: subject, isNegated: isNotSubject },
  ];
  return [...own, ...more].filter(({ text }) => text);
}

export const flagsOf = ({ list }: MailboxSettings): MailQuery['flags'] => flagsByList[list];

/** Makes a test of when a mail was received. `precision` gives the day of a time, or the time itself. */
export function dateTest(
  settings: MailboxSettings,
  precision: (time: number) => number,
): (received: number) => boolean {
  const { dateCondition, firstDate, secondDate } = settings;
  function limitOf(text: string): number {
    const time = parseDate(text, dateMask(DATE_MASK), true);
    if (time === undefined) throw new Error(`The date "${text}" does not have the form ${DATE_MASK}.`);
    return precision(Number(time));
  }

  if (dateCondition === 'ignore') return () => true;
  const first = limitOf(firstDate);
  if (dateCondition === 'equal') return (received) => precision(received) === first;
  if (dateCondition === 'smaller') return (received) => precision(received) < first;
  const end = dateCondition === 'between' ? limitOf(secondDate) : Infinity;
  return (received) => precision(received) > first && precision(received) < end;
}

export async function openServer(
  settings: MailboxSettings,
  isReadOnly: boolean,
  signal: AbortSignal,
): Promise<Mailbox> {
  const { protocol, host, user, password, isEncrypted } = settings;
  const ports = protocol === 'IMAP' ? { plain: 143, encrypted: 993 } : { plain: 110, encrypted: 995 };
  const port = settings.port < 0 ? ports[isEncrypted ? 'encrypted' : 'plain'] : settings.port;
  const server = {
    host,
    port,
    user,
    password,
    isEncrypted,
    actsAs: settings.usesProxy ? settings.proxyUser : undefined,
  };
  if (protocol === 'POP3') return (await import('../../../io/network/mailbox/pop3.js')).openPop3(server, signal);
  const { openImap } = await importOptional(['imapflow'], () => import('../../../io/network/mailbox/imap.js'));
  return openImap(server, isReadOnly, signal);
}
