import { ImapFlow, type FetchMessageObject, type SearchObject } from 'imapflow';
import { messageOf } from '../../../values/errors.js';
import { timeLimit, untilStopped } from '../connection.js';
import { tlsOptions } from '../trust.js';
import type { Mailbox, MailQuery, MailServer, StoredMail } from './mailbox.js';

/** The flags, sizes and headers of this many mails are fetched at a time. */
const PAGE_MAILS = 100;
const LONGEST_TIMER = 2 ** 31 - 1;

function searchOf({ terms, flags }: MailQuery): SearchObject {
  const objectOf = ({ part, text }: MailQuery['terms'][number]): SearchObject => ({ [part]: text });
  const wanted = terms.filter(({ isNegated }) => !isNegated).map(objectOf);
  const unwanted = terms.filter(({ isNegated }) => isNegated).map(objectOf);
  const { recent, ...others } = flags;
  const age = recent === undefined ? {} : { [recent ? 'recent' : 'old']: true };
  return Object.assign(
    { ...others, ...age },
    ...wanted,
    unwanted.length ? { not: { or: unwanted } } : {},
  ) as SearchObject;
}

class ImapMailbox implements Mailbox {
  readonly searches = true;
  #failure: Error | undefined;

  constructor(
    private readonly client: ImapFlow,
    private readonly isReadOnly: boolean,
    private readonly signal: AbortSignal,
  ) {
    client.on('error', (error: Error) => (this.#failure ??= error));
  }

  async logIn(): Promise<void> {
    await this.#call(
      'log in',
      this.client.connect().then(() => true),
    );
  }

  async *mails(query: MailQuery): AsyncGenerator<StoredMail> {
    const { client } = this;
    const { folder, first, last } = query;
    const { exists } = await this.#call(
      `open the folder ${folder}`,
      client.mailboxOpen(folder.split('/'), { readOnly: this.isReadOnly }),
    );
    if (first > Math.min(last, exists)) return;
    // A mail's number changes when one before it is deleted, so all are numbered before any is given out.
    const all = await this.#call(`list ${folder}`, client.search({ all: true }, { uid: true }));
    const numbers = new Map(all.map((uid, index) => [uid, index + 1]));
    const search = { ...searchOf(query), seq: `${first}:${Math.min(last, exists)}` };
    const found = await this.#call(`search ${folder}`, client.search(search, { uid: true }));

    for (let start = 0; start < found.length; start += PAGE_MAILS) {
      const fetching = client.fetchAll(
        found.slice(start, start + PAGE_MAILS),
        { flags: true, size: true, internalDate: true, headers: true },
        { uid: true },
      );
      for (const facts of await this.#call(`list ${folder}`, fetching)) {
        const number = numbers.get(facts.uid);
        // The server may also tell of other mails whose flags have changed.
        if (number && facts.size !== undefined) yield this.#mailOf(facts, number);
      }
    }
  }

  async subfolders(folder: string): Promise<string[]> {
    const prefix = folder && `${folder.replace(/^inbox(?=\/|$)/i, 'INBOX')}/`;
    return (await this.#folders()).filter((path) => path.startsWith(prefix));
  }

  async requireFolder(folder: string, creates: boolean): Promise<void> {
    const path = folder.split('/');
    if (creates) await this.#call(`make the folder ${folder}`, this.client.mailboxCreate(path));
    else await this.#call(`find the folder ${folder}`, this.client.status(path, { messages: true }));
  }

  end(): Promise<void> {
    return untilStopped(this.signal, this.client.logout());
  }

  close(): void {
    this.client.close();
  }

  async #folders(): Promise<string[]> {
    const all = await this.#call('list the folders', this.client.list());
    return all
      .filter(({ flags }) => !flags.has('\\Noselect'))
      .map(({ path, delimiter }) => (delimiter ? path.replaceAll(delimiter, '/') : path))
      .sort();
  }

  #mailOf({ uid, size = 0, flags, internalDate, headers }: FetchMessageObject, number: number): StoredMail {
    const { client } = this;
    const change = async (what: string, work: Promise<unknown>): Promise<void> => {
      await this.#call(`${what} mail ${number}`, work);
    };
    return {
      number,
      size,
      flags,
      received: internalDate ? new Date(internalDate).getTime() : undefined,
      read: (headersOnly) => {
        if (headersOnly && headers) return Promise.resolve(headers);
        const fetching = client.fetchOne(uid, { source: true }, { uid: true });
        return this.#call(
          `read mail ${number}`,
          fetching.then((mail) => mail && mail.source),
        );
      },
      markSeen: () => change('mark', client.messageFlagsAdd([uid], ['\\Seen'], { uid: true })),
      remove: () => change('delete', client.messageDelete([uid], { uid: true })),
      moveTo: (folder) => change('move', client.messageMove([uid], folder.split('/'), { uid: true })),
    };
  }

  /** ImapFlow gives false for many of the commands that fail. */
  async #call<T>(what: string, work: Promise<T | false | undefined>): Promise<T> {
    const failed = (cause: unknown): never => {
      const reason = (cause as { responseText?: string }).responseText ?? messageOf(cause);
      throw new Error(`Could not ${what}: ${reason}`, { cause });
    };
    const result = await untilStopped(this.signal, work.catch(failed));
    return result || failed(this.#failure ?? (this.client.usable ? 'The server refused.' : 'The connection was lost.'));
  }
}

export async function openImap(server: MailServer, isReadOnly: boolean, signal: AbortSignal): Promise<Mailbox> {
  const { host, port, user, password: pass, isEncrypted, actsAs } = server;
  const timeout = timeLimit() || LONGEST_TIMER;
  const client = new ImapFlow({
    host,
    port,
    secure: isEncrypted,
    // Kettle never asks for it, so a server whose certificate is not trusted would stop working.
    doSTARTTLS: isEncrypted ? undefined : false,
    tls: tlsOptions(host),
    auth: { user, pass, ...(actsAs && { authzid: actsAs, loginMethod: 'AUTH=PLAIN' }) },
    logger: false,
    disableAutoIdle: true,
    connectionTimeout: timeout,
    greetingTimeout: timeout,
    socketTimeout: timeout,
  });
  const mailbox = new ImapMailbox(client, isReadOnly, signal);
  await mailbox.logIn().catch((error: unknown) => {
    mailbox.close();
    throw error;
  });
  return mailbox;
}
