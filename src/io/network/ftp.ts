import { once } from 'node:events';
import { EOL } from 'node:os';
import { posix } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { connect as connectTls, TLSSocket } from 'node:tls';
import type { Client } from 'basic-ftp';
import { charsetNamed, type Charset } from '../../values/charset.js';
import { messageOf } from '../../values/errors.js';
import type { Chunks } from '../streams/chunks.js';
import { openSocket, stoppable, timeLimit, type Address, type Login, type Proxy } from './connection.js';
import type { FileFacts, RemoteFolder, WriteChunk } from './remote-folder.js';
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

const NOT_AVAILABLE = 550;

class FtpFolder implements RemoteFolder {
  constructor(
    private readonly client: Client,
    private readonly charset: Charset,
    private readonly isText: boolean,
    private readonly signal: AbortSignal,
  ) {}

  get isClosed(): boolean {
    return this.client.closed;
  }

  async enter(folder: string): Promise<void> {
    await this.call(`enter ${folder}`, () => this.client.cd(this.encoded(folder)));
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
        const decoded = this.#decoded(name);
        if (!(isSymbolicLink ? await this.hasFolder(decoded) : isDirectory)) names.push(decoded);
      }
    });
    return names;
  }

  async stat(name: string): Promise<FileFacts | undefined> {
    if (await this.hasFolder(name)) return { kind: 'folder', size: 0, modified: 0 };
    const { code, message } = await this.call(`look for ${name}`, () =>
      this.client.sendIgnoringError(`SIZE ${this.encoded(name)}`),
    );
    if (code === NOT_AVAILABLE) return undefined;
    if (code !== 213) throw new Error(`Could not look for ${name}: ${message}`, { cause: { code } });
    // Some servers leave the number out for an empty file.
    return { kind: 'file', size: parseInt(message.slice(4)) || 0, modified: await this.#modified(name) };
  }

  /** LIST gives times only to the minute and in the server's zone, so each file's time is asked for unless MLSD gives it. */
  async entries(folder: string): Promise<(FileFacts & { name: string })[]> {
    const { client } = this;
    const entries: (FileFacts & { name: string })[] = [];
    await this.#keepingFolder(`list ${folder}`, async () => {
      await client.cd(this.encoded(folder));
      client.availableListCommands = [(await client.features()).has('MLST') ? 'MLSD' : 'LIST'];
      for (const item of await client.list()) {
        const name = this.#decoded(item.name);
        if (item.isSymbolicLink) {
          const facts = await this.stat(name);
          entries.push({ name, kind: 'file', size: 0, modified: 0, ...facts, isLink: true });
        } else if (item.isDirectory) {
          entries.push({ name, kind: 'folder', size: 0, modified: 0 });
        } else {
          const modified = item.modifiedAt?.getTime() ?? (await this.#modified(name));
          entries.push({ name, kind: 'file', size: item.size, modified });
        }
      }
    });
    return entries;
  }

  async realPath(name: string): Promise<string> {
    return posix.resolve('/', this.#decoded(await this.call(`look for ${name}`, () => this.client.pwd())), name);
  }

  /** A transfer cannot be ended early, so a range is read to the end of the file. */
  async download(name: string, write: WriteChunk, { start = 0 } = {}): Promise<void> {
    if (!this.isText) return this.#get(name, write, start);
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

  async append(name: string, chunks: Chunks): Promise<void> {
    const source = Readable.from(this.#afterHandshake(chunks), { objectMode: false });
    await this.call(`append to ${name}`, () => this.client.appendFrom(source, this.encoded(name)));
  }

  async setModified(name: string, time: number): Promise<void> {
    const digits = new Date(time).toISOString().replace(/\D/g, '').slice(0, 14);
    await this.call(`change ${name}`, () => this.client.send(`MFMT ${digits} ${this.encoded(name)}`));
  }

  async removeFolder(folder: string): Promise<void> {
    await this.call(`delete ${folder}`, () => this.client.removeEmptyDir(this.encoded(folder)));
  }

  async remove(name: string): Promise<void> {
    await this.call(`delete ${name}`, () => this.client.remove(this.encoded(name)));
  }

  async rename(name: string, target: string): Promise<void> {
    await this.call(`move ${name}`, () => this.client.rename(this.encoded(name), this.encoded(target)));
  }

  close(): void {
    this.client.close();
  }

  /** The library knows UTF-8 and Latin-1, so other encodings travel as the Latin-1 of their bytes. */
  encoded(text: string): string {
    return this.charset.isUtf8 ? text : this.charset.encode(text).toString('latin1');
  }

  /** Runs a command. If it fails, the message is "Could not " and then `what`. */
  call<T>(what: string, work: () => Promise<T>): Promise<T> {
    const explain = (error: unknown): never => {
      throw new Error(`Could not ${what}: ${messageOf(error)}`, { cause: error });
    };
    return stoppable(this.signal, this.close.bind(this), () => work().catch(explain));
  }

  #decoded(text: string): string {
    return this.charset.isUtf8 ? text : this.charset.decode(Buffer.from(text, 'latin1'));
  }

  /** Gives 0 if the server does not tell. */
  async #modified(name: string): Promise<number> {
    const { code, message } = await this.call(`look for ${name}`, () =>
      this.client.sendIgnoringError(`MDTM ${this.encoded(name)}`),
    );
    const iso = message.replace(/^213 (\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d(\.\d+)?).*/s, '$1-$2-$3T$4:$5:$6Z');
    return (code === 213 && Date.parse(iso)) || 0;
  }

  async #get(name: string, write: WriteChunk, start = 0): Promise<void> {
    const writeAsync = async (chunk: Buffer): Promise<void> => write(chunk);
    const sink = new Writable({
      write(chunk: Buffer, _, done) {
        writeAsync(chunk).then(() => done(), done);
      },
    });
    await this.call(`get ${name}`, () => this.client.downloadTo(sink, this.encoded(name), start));
  }

  /** An empty upload would close its connection before TLS is set up, which servers take for a failure. */
  async *#afterHandshake(chunks: Chunks): AsyncGenerator<Buffer> {
    const { dataSocket } = this.client.ftp;
    if (dataSocket instanceof TLSSocket && !dataSocket.getFinished()) await once(dataSocket, 'secureConnect');
    yield* chunks;
  }

  async #put(name: string, chunks: Chunks): Promise<void> {
    const source = Readable.from(this.#afterHandshake(chunks), { objectMode: false });
    await this.call(`put ${name}`, () => this.client.uploadFrom(source, this.encoded(name)));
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
      try {
        await work();
      } finally {
        if (!this.isClosed) await this.client.cd(here);
      }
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
