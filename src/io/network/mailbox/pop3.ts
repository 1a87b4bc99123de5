// A POP3 client, after RFC 1939.
import { once } from 'node:events';
import type { Socket } from 'node:net';
import tls from 'node:tls';
import { openSocket, stoppable, timeLimit, timeoutError } from '../connection.js';
import { tlsOptions } from '../trust.js';
import type { Mailbox, MailQuery, MailServer, StoredMail } from './mailbox.js';

/** Text is held as Latin-1, which keeps every byte. */
const BYTES = 'latin1';

class Pop3Mailbox implements Mailbox {
  readonly searches = false;
  readonly #chunks: AsyncIterator<string>;
  #unread = '';
  #hasDeleted = false;

  constructor(
    private readonly socket: Socket,
    private readonly signal: AbortSignal,
  ) {
    this.#chunks = socket.setEncoding(BYTES)[Symbol.asyncIterator]() as AsyncIterator<string>;
    socket.on('timeout', () => socket.destroy(timeoutError(timeLimit())));
  }

  async logIn({ user, password }: MailServer): Promise<void> {
    if (/[\r\n]/.test(user + password)) throw new Error('A user name or password cannot have a line break.');
    await this.#ask('', 'connect');
    await this.#ask(`USER ${user}`, 'log in');
    await this.#ask(`PASS ${password}`, 'log in');
  }

  async *mails({ first, last }: MailQuery): AsyncGenerator<StoredMail> {
    const lines = (await this.#ask('LIST', 'list the mails', true)).split('\r\n').filter(Boolean);
    for (const [number, size] of lines.map((line) => line.split(' ').map(Number))) {
      if (number < first || number > last) continue;
      yield {
        number,
        size,
        read: async (headersOnly) =>
          Buffer.from(
            await this.#ask(headersOnly ? `TOP ${number} 0` : `RETR ${number}`, `read mail ${number}`, true),
            BYTES,
          ),
        remove: async () => {
          await this.#ask(`DELE ${number}`, `delete mail ${number}`);
          this.#hasDeleted = true;
        },
      };
    }
  }

  async end(): Promise<void> {
    // Some servers would otherwise mark the mails as read, or never give them again.
    if (!this.#hasDeleted) await this.#ask('RSET', 'log out');
    await this.#ask('QUIT', 'log out');
  }

  close(): void {
    this.socket.destroy();
  }

  /** Sends a command, if there is one, and gives the lines that follow the status of the answer. */
  #ask(command: string, what: string, hasLines = false): Promise<string> {
    return stoppable(
      this.signal,
      () => this.close(),
      async () => {
        this.socket.setTimeout(timeLimit());
        if (command) this.socket.write(`${command}\r\n`);
        const status = await this.#line();
        if (!status.startsWith('+OK')) throw new Error(`Could not ${what}: ${status.replace(/^-ERR /, '').trim()}`);
        let text = '';
        for (let line; hasLines && (line = await this.#line()) !== '.\r\n';)
          text += line.startsWith('.') ? line.slice(1) : line;
        this.socket.setTimeout(0);
        return text;
      },
    );
  }

  /** The next line, with its end. */
  async #line(): Promise<string> {
    let start = '';
    while (!this.#unread.includes('\n')) {
      start += this.#unread;
      const next = await this.#chunks.next();
      if (next.done) throw new Error('The server closed the connection.');
      this.#unread = next.value;
    }
    const end = this.#unread.indexOf('\n') + 1;
    const line = start + this.#unread.slice(0, end);
    this.#unread = this.#unread.slice(end);
    return line;
  }
}

export async function openPop3(server: MailServer, signal: AbortSignal): Promise<Mailbox> {
  const plain = await openSocket(server, { signal });
  const socket = server.isEncrypted ? tls.connect({ ...tlsOptions(server.host), socket: plain }) : plain;
  const mailbox = new Pop3Mailbox(socket, signal);
  try {
    if (server.isEncrypted) await once(socket.setTimeout(timeLimit()), 'secureConnect', { signal });
    await mailbox.logIn(server);
    return mailbox;
  } catch (error) {
    mailbox.close();
    throw error;
  }
}
