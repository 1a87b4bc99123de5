import { Readable } from 'node:stream';
import type { Transporter } from 'nodemailer';
import { messageOf } from '../../values/errors.js';
import { platform } from '../../values/platform.js';
import { readChunks, type InputFile } from '../file-system/input-file.js';
import type { Chunks } from '../streams/chunks.js';
import { zipChunks } from '../streams/zip-writer.js';
import { openSocket, stoppable, timeLimit, type Login } from './connection.js';
import { repointedMailServer } from './endpoints.js';
import { tlsOptions } from './trust.js';

export interface MailServer {
  host: string;
  /** The default is 465 for `tls`, and 25 otherwise. */
  port?: number;
  security: 'none' | 'starttls' | 'tls';
  login?: Login;
}

/** The server of an smtp:// or smtps:// URL. A password is never sent unencrypted. */
export function mailServerAt({ protocol, hostname, port, username, password }: URL): MailServer {
  const login = username ? { user: decodeURIComponent(username), password: decodeURIComponent(password) } : undefined;
  const securityWithoutTls = login ? 'starttls' : 'none';
  const security = protocol === 'smtps:' ? 'tls' : securityWithoutTls;
  return { host: hostname.replace(/^\[|]$/g, ''), port: Number(port) || undefined, security, login };
}

const portOf = ({ port, security }: MailServer): number => port ?? (security === 'tls' ? 465 : 25);

export interface Attachment {
  name: string;
  /** It is called only when the attachment is sent, so that no file is held in memory. */
  chunks: () => Chunks;
  /** It is set for an image that the body shows by `cid:`. */
  contentId?: string;
}

/** Lists of addresses are separated by spaces, commas or semicolons. */
export interface Mail {
  from: string;
  fromName?: string;
  to: string;
  cc?: string;
  bcc?: string;
  replyTo?: string;
  subject: string;
  body: string;
  isHtml?: boolean;
  headers?: Record<string, string>;
  attachments?: Attachment[];
}

interface Mailbox {
  name: string;
  address: string;
}

function mailbox(text: string): Mailbox {
  const [, name = '', address = text] = /^([^<>\r\n]*)<([^<>]*)>$/.exec(text) ?? [];
  if (!/^[^\0- <>,;:()]+$/.test(address)) throw new Error(`${JSON.stringify(text)} is not an e-mail address.`);
  return { name: name.trim(), address };
}

const mailboxes = (list = ''): Mailbox[] => (list.trim().match(/[^ ,;]+/g) ?? []).map(mailbox);

export const attached = (file: InputFile): Attachment => ({ name: file.baseName, chunks: () => readChunks(file) });

async function* contentOf({ chunks }: Attachment): AsyncGenerator<Buffer> {
  yield* chunks();
}

/** A zip archive of the files, as one attachment. A file whose name is taken goes into a numbered folder. */
export function zipped(name: string, files: InputFile[]): Attachment {
  const counts = new Map<string, number>();
  const members = files.map((file) => {
    const count = (counts.get(file.baseName) ?? 0) + 1;
    counts.set(file.baseName, count);
    const entry = count > 1 ? `${count}/${file.baseName}` : file.baseName;
    return { name: entry, modified: file.modified, chunks: () => readChunks(file) };
  });
  return { name, chunks: () => zipChunks(members) };
}

/**
 * Leaves out the last line end, which the library then writes together with the closing dot. The server gets the same
 * bytes, but a simple server finds the end of a message only if those bytes come in one packet.
 */
async function* withoutLastLineEnd(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let tail = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const bytes = Buffer.concat([tail, chunk]);
    tail = bytes.subarray(-3);
    yield bytes.subarray(0, -3);
  }
  yield Buffer.from(tail.toString('latin1').replace(/(?<=[^\r\n])\r?\n$/, ''), 'latin1');
}

/**
 * Sends the message to all recipients or to none, as Kettle does. The library would send it to those that the server
 * accepts. It lists the others in the envelope before it reads the message, so reading the message can throw in time.
 */
function requireAllRecipients(transport: Transporter): void {
  transport.use('stream', ({ message }, done) => {
    const envelope: ReturnType<typeof message.getEnvelope> & { rejected?: string[] } = message.getEnvelope();
    const open = message.createReadStream.bind(message);
    async function* content(): AsyncGenerator<Buffer> {
      if (envelope.rejected?.length) throw new Error(`It refused ${envelope.rejected.join(', ')}.`);
      yield* withoutLastLineEnd(open() as AsyncIterable<Buffer>);
    }
    message.getEnvelope = () => envelope;
    message.createReadStream = () => Readable.from(content(), { objectMode: false });
    done();
  });
}

/** Sends one message. Throws unless the server takes it for every recipient. */
export async function sendMail(named: MailServer, mail: Mail, signal: AbortSignal): Promise<void> {
  if (!mail.from.trim()) throw new Error("The sender's address is empty.");
  const sender = mailbox(mail.from.trim());
  const [to, cc, bcc, replyTo] = [mail.to, mail.cc, mail.bcc, mail.replyTo].map(mailboxes);
  if (!to.length) throw new Error('The message has no recipient.');
  const message = {
    from: { ...sender, name: mail.fromName || sender.name },
    to,
    cc,
    bcc,
    replyTo,
    subject: mail.subject,
    headers: mail.headers,
    date: new Date(platform.now()),
    [mail.isHtml ? 'html' : 'text']: mail.body,
    attachments: mail.attachments?.map((each) => ({
      filename: each.name,
      cid: each.contentId,
      content: Readable.from(contentOf(each), { objectMode: false }),
      contentTransferEncoding: 'base64' as const,
    })),
  };

  const repointed = repointedMailServer(named.host, portOf(named));
  const server = repointed ? mailServerAt(repointed) : named;
  const { host, security, login } = server;
  const port = portOf(server);
  const { createTransport } = await import('nodemailer');
  const tls = tlsOptions(host);
  const connection = await openSocket({ host, port }, { signal });
  const timeout = timeLimit() || 2 ** 31 - 1;
  const transport = createTransport({
    host,
    port,
    connection,
    tls,
    greetingTimeout: timeout,
    socketTimeout: timeout,
    secure: security === 'tls',
    requireTLS: security === 'starttls',
    ignoreTLS: security === 'none',
    auth: login && { user: login.user, pass: login.password },
    disableFileAccess: true,
    disableUrlAccess: true,
  });
  requireAllRecipients(transport);

  const hangUp = (): unknown => connection.destroy();
  await stoppable(signal, hangUp, () =>
    transport.sendMail(message).catch((error: unknown) => {
      hangUp();
      throw new Error(`The mail server ${host}:${port} did not take the message: ${messageOf(error)}`);
    }),
  );
}
