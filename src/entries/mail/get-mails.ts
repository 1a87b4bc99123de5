import { posix } from 'node:path';
import type { MailPart } from '../../formats/mail/mime.js';
import { wildcardMatcher } from '../../io/file-system/listing.js';
import { joinPath } from '../../io/file-system/names.js';
import { INBOX, type Mailbox, type StoredMail, type TextTerm } from '../../io/network/mailbox/mailbox.js';
import { certificateDifference } from '../../io/network/trust.js';
import {
  asOutput,
  choice,
  defineEntry,
  expanded,
  flag,
  integer,
  onlyIf,
  path,
  regex,
  required,
  usedIf,
  writesFile,
  writesUrl,
  type EntryContext,
  type SettingsOf,
} from '../../sdk/index.js';
import { loadSearch } from '../../steps/shared/mail/load-search.js';
import {
  dateTest,
  forImap,
  mailboxSettings,
  mailboxUrl,
  openServer,
  packagesFor,
} from '../../steps/shared/mail/mailbox-settings.js';
import { dateFormatter } from '../../values/date-format.js';
import { UnsupportedError } from '../../values/errors.js';
import { platform } from '../../values/platform.js';
import { requireFolder } from '../shared/files/operations.js';

const FIRST_MAILS = 2;

const schema = {
  ...mailboxSettings,
  recipient: expanded('receipientsearch', { label: 'Recipient (TO)' }),
  body: expanded('bodysearch', { label: 'Body' }),
  isNotBody: flag('nottermbodysearch', { label: 'Not this body' }),
  pop3Choice: integer('retrievemails', {
    label: 'Retrieve (POP3)',
    about: 'With 2, only the first mails are taken.',
    suggestions: ['0', '2'],
    choiceLabels: { 0: 'All mails', 2: 'The first mails' },
  }),
  action: choice('actiontype', ['get', 'move', 'delete'], { label: 'Action', otherwise: 'get' }),
  target: required(asOutput(path('outputdirectory', { label: 'Target directory' }))),
  createsTarget: flag('createlocalfolder', { label: 'Create folder' }),
  savesMail: flag('savemessage', { label: 'Save message content', default: true }),
  namePattern: asOutput(
    expanded('filenamepattern', {
      label: 'Target filename pattern',
      default: 'name_{SYS|hhmmss_MMddyyyy|}_#IdFile#.mail',
      about: '`#IdFile#` counts the mails of a folder, and `{SYS|mask|}` is the time.',
    }),
  ),
  savesAttachments: flag('saveattachment', { label: 'Get mail attachment?', default: true }),
  attachmentFolder: onlyIf(
    flag('usedifferentfolderforattachment', { label: 'Different folder for attachment?' }),
    asOutput(path('attachmentfolder', { label: 'Attachment files folder' })),
  ),
  attachmentWildcard: usedIf(
    ({ savesAttachments }: { savesAttachments: boolean }) => savesAttachments,
    regex('attachmentwildcard', { label: 'Attachment wildcard' }),
  ),
  deletesPop3: flag('delete', { label: 'Delete emails after retrieval?', about: 'It applies only to POP3.' }),
  afterGet: choice('aftergetimap', ['nothing', 'delete', 'move'], {
    label: 'After retrieved',
    otherwise: 'nothing',
    about: 'It applies only to IMAP.',
  }),
  moveFolder: forImap(expanded('movetoimapfolder', { label: 'Move to folder' })),
  createsMoveFolder: flag('createmovetofolder', { label: 'Create folder' }),
};

type Settings = SettingsOf<typeof schema>;
type Context = EntryContext<Settings>;

/** What becomes of each mail on the server. */
function fateOf({ action, protocol, deletesPop3, afterGet }: Settings): 'nothing' | 'delete' | 'move' {
  if (action !== 'get') return action;
  if (protocol === 'IMAP') return afterGet;
  return deletesPop3 ? 'delete' : 'nothing';
}

function limitOf({ protocol, pop3Choice, firstPop3Mails, firstImapMails }: Settings): number {
  const most = protocol === 'IMAP' ? firstImapMails : firstPop3Mails;
  return most > 0 && (protocol === 'IMAP' || pop3Choice === FIRST_MAILS) ? most : Infinity;
}

class MailSaver {
  readonly #saved = new Set<string>();
  readonly #isWanted: (name: string) => boolean;

  constructor(
    private readonly context: Context,
    private readonly folders: { mails: string; attachments: string },
  ) {
    this.#isWanted = wildcardMatcher(context.settings.attachmentWildcard, '');
  }

  /** `count` is its number among the mails that are taken from its folder. */
  async save(stored: StoredMail, count: number): Promise<void> {
    const { settings, result, files } = this.context;
    if (!settings.savesMail && !settings.savesAttachments) return;
    const source = await stored.read();
    if (settings.savesMail) {
      const name = settings.namePattern
        .replaceAll('#IdFile#', String(count))
        .replace(/\{SYS\|(.*?)\|}/g, (_, mask: string) => dateFormatter(mask)(platform.now()));
      await this.#write(joinPath(this.folders.mails, name), source, (file) => this.#saved.has(file));
      result.counters.written++;
    }

    const parts: MailPart[] = settings.savesAttachments ? (await (await loadSearch()).parseMail(source)).parts : [];
    const attachments = parts.filter(({ fileName }) => fileName && this.#isWanted(fileName));
    for (const part of attachments) {
      // The sender chooses the name, so any folders in it are dropped.
      const name = part.fileName.replace(/^.*[/\\]/s, '').replace(/^\.*$|\p{Cc}/gu, '_');
      await this.#write(joinPath(this.folders.attachments, name), await part.bytes(), (file) => files.exists(file));
      result.filesRetrieved++;
    }
    // Kettle marks a mail by reading some of its content, which it does for one without parts.
    if (settings.savesMail || attachments.length || !parts.length) await stored.markSeen?.();
  }

  /** A name that is taken gets a number before its extension. */
  async #write(wanted: string, bytes: Buffer, isTaken: (file: string) => boolean | Promise<boolean>): Promise<void> {
    const { files, settings } = this.context;
    const extension = posix.extname(wanted);
    let file = wanted;
    for (let number = 1; await isTaken(file); number++)
      file = `${wanted.slice(0, wanted.length - extension.length)}${number}${extension}`;
    await files.write(file, bytes, { createFolder: true });
    if (fateOf(settings) === 'delete') await files.flush(file);
    this.#saved.add(file);
  }
}

async function handleMails(mailbox: Mailbox, saver: MailSaver, { settings, result }: Context): Promise<void> {
  const { findMails, foldersToRead } = await loadSearch();
  const { moveFolder } = settings;
  const fate = fateOf(settings);
  const terms: TextTerm[] = [
    { part: 'to', text: settings.recipient, isNegated: false },
    { part: 'body', text: settings.body, isNegated: settings.isNotBody },
  ];
  if (fate === 'move') await mailbox.requireFolder?.(moveFolder, settings.createsMoveFolder);

  for (const [index, folder] of (
    await foldersToRead(mailbox, settings, settings.folder, settings.folder || INBOX)
  ).entries()) {
    if (index && fate === 'move' && folder === moveFolder) continue;
    let count = 0;
    for await (const stored of findMails(mailbox, settings, { folder, terms })) {
      count++;
      if (settings.action === 'get') await saver.save(stored, count);
      if (fate !== 'nothing') await (fate === 'move' ? stored.moveTo?.(moveFolder) : stored.remove?.());
      if (fate === 'move') result.counters.updated++;
      // Kettle also counts a mail as deleted when it moves them one by one.
      if (fate === 'delete' || (fate === 'move' && (settings.action === 'get' || limitOf(settings) < Infinity)))
        result.deleted++;
      if (count >= limitOf(settings)) break;
    }
  }
}

export default defineEntry({
  type: 'GET_POP',
  name: 'Get mails (POP3/IMAP)',
  summary: 'Saves mails and their attachments as files, or moves or deletes mails.',
  differences: [
    certificateDifference,
    'A mail whose file name another has got in the same run gets a number. Kettle overwrites the first.',
    'The folder that mails are moved to is not read as a subfolder. Kettle takes those mails again.',
  ],
  settings: schema,
  packages: (settings) => packagesFor(settings),
  effects: (settings) => [
    writesUrl(mailboxUrl(settings)),
    writesFile(settings.target),
    ...(settings.attachmentFolder ? [writesFile(settings.attachmentFolder)] : []),
  ],
  verify(settings) {
    if (settings.protocol === 'MBOX')
      throw new UnsupportedError('An mbox file in Get mails', 'The Email messages input step reads one.');
    dateTest(settings, Number);
    if (fateOf(settings) !== 'move') return;
    if (settings.protocol !== 'IMAP') throw new Error('Only IMAP can move mails.');
    if (!settings.moveFolder) throw new Error('The entry names no folder to move mails to.');
  },
  async run(context) {
    const { settings, files, result, signal } = context;
    const folderNamed = (name: string): Promise<string> =>
      requireFolder(files, files.resolve(name), settings.createsTarget);
    const mails = await folderNamed(settings.target);
    const attachments = settings.savesAttachments
      ? await folderNamed(settings.attachmentFolder ?? settings.target)
      : mails;
    result.counters.written = result.counters.updated = result.deleted = result.filesRetrieved = 0;

    const mailbox = await openServer(settings, false, signal);
    try {
      await handleMails(mailbox, new MailSaver(context, { mails, attachments }), context).catch(
        async (error: unknown) => {
          // The mails that were saved before the failure are still deleted, so that they are not saved again.
          await mailbox.end().catch(() => undefined);
          throw error;
        },
      );
      await mailbox.end();
    } finally {
      mailbox.close();
    }
    return true;
  },
});
