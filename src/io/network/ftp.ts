import { EOL } from 'node:os';
import { Readable, Writable } from 'node:stream';
import { connect as connectTls } from 'node:tls';
import type { Client } from 'basic-ftp';
import { charsetNamed, type Charset } from '../../values/charset.js';
import { messageOf } from '../../values/errors.js';
import type { Chunks } from '../streams/chunks.js';
import { openSocket, stoppable, timeLimit, type Address, type Login, type Proxy } from './connection.js';
import type { RemoteFolder, WriteChunk } from './remote-folder.js';
import { tlsOptions } from './trust.js';

export interface FtpServer extends Address, Login {
  security?: 'none' | 'implicit' | 'AUTH TLS' | 'AUTH SSL';
  /** Uses ASCII mode, which converts line ends, for all files but those that look binary. */
  isText?: boolean;
  /** The encoding of names and commands. */
  encoding?: string;
  socks?: Proxy;
  timeout?: number;
}

/** Makes a function that converts the line ends of a text, chunk by chunk. A last call without a chunk gives what is left. */
export function lineEnds(ending: string): (chunk?: Buffer) => Buffer {
  let held = '';
  return (chunk) => {
    const text = held + (chunk?.toString('latin1') ?? '');
    held = chunk && text.endsWith('\r') ? '\r' : '';
    return Buffer.from(text.slice(0, text.length - held.length).replace(/\r?\n/g, ending), 'latin1');
  };
}

async function* asNetworkText(chunks: Chunks): AsyncGenerator<Buffer> {
  const convert = lineEnds('\r\n');
  for await (const chunk of chunks) yield convert(chunk);
  yield convert();
}

/** Whether a file that starts with these bytes would be damaged by changing its line ends. Text has no zero bytes, unless it is UTF-16. */
const looksBinary = (start: Buffer): boolean => start.includes(0);

class FtpFolder implements RemoteFolder {
  constructor(
    private readonly client: Client,
    private readonly charset: Charset,
    private readonly isText: boolean,
    private readonly signal: AbortSignal,
  ) {}

  enter(folder: string): Promise<void> {
    return this.call(`enter ${folder}`, () => this.client.cd(this.encoded(folder)));
  }

  async hasFolder(folder: string): Promise<boolean> {
    let isThere = false;
    await this.#keepingFolder(`look for ${folder}`, async () => {
      isThere = (await this.client.sendIgnoringError(`CWD ${this.encoded(folder)}`)).code < 300;
    });
    return isThere;
  }

  makeFolder(folder: string): Promise<void> {
    return this.#keepingFolder(`make the folder ${folder}`, () => this.client.ensureDir(this.encoded(folder)));
  }

  async list(): Promise<string[]> {
    const names: string[] = [];
    await this.call('list the folder', async () => {
      for (const { name, isDirectory, isSymbolicLink } of await this.client.list()) {
        const decoded = this.charset.isUtf8 ? name : this.charset.decode(Buffer.from(name, 'latin1'));
        if (!(isSymbolicLink ? await this.hasFolder(decoded) : isDirectory)) names.push(decoded);
      }
    });
    return names;
  }

  async download(name: string, write: WriteChunk): Promise<void> {
    if (!this.isText) return this.#get(name, write);
    const convert = lineEnds(EOL);
    let isBinary: boolean | undefined;
    await this.#get(name, async (chunk) => {
      isBinary ??= looksBinary(chunk);
      if (!isBinary) await write(convert(chunk));
    });
    // The server may have changed its bytes already, so it is fetched again.
    if (isBinary) await this.#inBinaryMode(() => this.#get(name, write));
    else await write(convert());
  }

  async upload(name: string, chunks: Chunks): Promise<void> {
    if (!this.isText) return this.#put(name, chunks);
    const rest = Readable.from(chunks)[Symbol.asyncIterator]() as AsyncIterableIterator<Buffer, undefined>;
    const first = (await rest.next()).value ?? Buffer.alloc(0);
    async function* all(): AsyncGenerator<Buffer> {
      yield first;
      yield* rest;
    }
    return looksBinary(first)
      ? this.#inBinaryMode(() => this.#put(name, all()))
      : this.#put(name, asNetworkText(all()));
  }

  remove(name: string): Promise<void> {
    return this.call(`delete ${name}`, () => this.client.remove(this.encoded(name)));
  }

  rename(name: string, target: string): Promise<void> {
    return this.call(`move ${name}`, () => this.client.rename(this.encoded(name), this.encoded(target)));
  }

  close(): void {
    this.client.close();
  }

  /** The library knows UTF-8 and Latin-1, so other encodings travel as the Latin-1 of their bytes. */
  encoded(text: string): string {
    return this.charset.isUtf8 ? text : this.charset.encode(text).toString('latin1');
  }

  /** Runs a command. If it fails, the message is "Could not " and then `what`. */
  async call(what: string, work: () => Promise<unknown>): Promise<void> {
    const explain = (error: unknown): never => {
      throw new Error(`Could not ${what}: ${messageOf(error)}`, { cause: error });
    };
    await stoppable(this.signal, this.close.bind(this), () => work().catch(explain));
  }

  #get(name: string, write: WriteChunk): Promise<void> {
    const writeAsync = async (chunk: Buffer): Promise<void> => write(chunk);
    const sink = new Writable({
      write(chunk: Buffer, _, done) {
        writeAsync(chunk).then(() => done(), done);
      },
    });
    return this.call(`get ${name}`, () => this.client.downloadTo(sink, this.encoded(name)));
  }

  #put(name: string, chunks: Chunks): Promise<void> {
    const source = Readable.from(chunks, { objectMode: false });
    return this.call(`put ${name}`, () => this.client.uploadFrom(source, this.encoded(name)));
  }

  async #inBinaryMode(transfer: () => Promise<void>): Promise<void> {
    await this.call('change to binary mode', () => this.client.send('TYPE I'));
    try {
      await transfer();
    } finally {
      if (!this.client.closed) await this.call('change to ASCII mode', () => this.client.send('TYPE A'));
    }
  }

  /** Runs commands that change the current folder, and then goes back. */
  #keepingFolder(what: string, work: () => Promise<void>): Promise<void> {
    return this.call(what, async () => {
      const here = await this.client.pwd();
      await work();
      await this.client.cd(here);
    });
  }
}

export async function openFtp(server: FtpServer, signal: AbortSignal): Promise<RemoteFolder> {
  const { host, port, user, password, security = 'none', isText = false, socks: proxy, timeout } = server;
  const charset = charsetNamed(server.encoding || 'UTF-8');
  const tls = security === 'none' ? {} : tlsOptions(host);
  const route = { proxy, timeout, signal };
  const client = new (await import('basic-ftp')).Client(timeLimit(timeout));
  const { ftp } = client;
  const remote = new FtpFolder(client, charset, isText, signal);
  ftp.encoding = charset.isUtf8 ? 'utf8' : 'latin1';
  if (proxy) {
    client.prepareTransfer = async () => {
      const reply = await ftp.request('PASV');
      const [, high, low] = /(?:\d+,){4}(\d+),(\d+)/.exec(reply.message) ?? [];
      ftp.dataSocket = await openSocket({ host, port: Number(high) * 256 + Number(low) }, route);
      return reply;
    };
  }
  try {
    await remote.call(`log in to ${host}:${port} as ${user}`, async () => {
      const socket = await openSocket(server, route);
      ftp.socket = security === 'implicit' ? connectTls({ ...tls, socket }) : socket;
      ftp.tlsOptions = tls;
      // An empty command sends nothing, and waits for the greeting.
      await ftp.request('');
      if (security.startsWith('AUTH')) await client.useTLS(tls, security);
      await client.login(remote.encoded(user), remote.encoded(password));
      await client.useDefaultSettings();
      // The other listing commands show hidden files, which Kettle neither fetches nor deletes.
      client.availableListCommands = ['LIST'];
      if (!charset.isUtf8) await client.sendIgnoringError('OPTS UTF8 OFF');
      if (isText) await client.send('TYPE A');
    });
    return remote;
  } catch (error) {
    remote.close();
    throw error;
  }
}
