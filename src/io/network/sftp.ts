import { posix } from 'node:path';
import type { Client, FileEntryWithStats, ServerHostKeyAlgorithm, SFTPWrapper, Stats } from 'ssh2';
import { messageOf } from '../../values/errors.js';
import { resolveLocalPath } from '../file-system/file-system.js';
import { readLocalFile } from '../local-files.js';
import type { Chunks } from '../streams/chunks.js';
import { openSocket, stoppable, timeLimit, timeoutError, type Address, type Login, type Proxy } from './connection.js';
import { knownKeys, type KnownHosts } from './known-hosts.js';
import type { FileFacts, RemoteFolder, WriteChunk } from './remote-folder.js';
import { allowedAlgorithms, withAlgorithmAdvice } from './ssh-algorithms.js';

export interface SftpServer extends Address, Login {
  key?: { file: string; passphrase: string };
  compresses?: boolean;
  proxy?: Proxy;
  timeout?: number;
  knownHosts?: KnownHosts;
  /** Old algorithms to allow, separated by commas. */
  oldAlgorithms?: string;
}

/** Every server accepts blocks of this size. Many are requested at once, since each would otherwise cost a round trip. */
const BLOCK_BYTES = 32 << 10;
const BLOCKS_AT_ONCE = 32;

const NO_SUCH_FILE = 2;

const factsOf = (stats: Stats): FileFacts => ({
  kind: stats.isDirectory() ? 'folder' : 'file',
  size: stats.size ?? 0,
  modified: 1000 * (stats.mtime ?? 0),
});

type Callback<T> = (error?: Error | null, value?: T) => void;

/** An SSH connection on which every wait ends: by an answer, a time-out, a stop or the loss of the connection. */
class SshConnection {
  readonly #waiting = new Set<Callback<never>>();
  #failure: Error | undefined;

  constructor(
    readonly client: Client,
    private readonly timeout: number,
    private readonly signal: AbortSignal,
  ) {
    client.on('error', (error) => this.fail(withAlgorithmAdvice(error)));
    client.on('close', () => this.fail(new Error('The server closed the connection.')));
  }

  get isClosed(): boolean {
    return this.#failure !== undefined;
  }

  fail(error: Error): void {
    this.#failure ??= error;
    for (const finish of this.#waiting) finish(this.#failure);
    this.client.destroy();
  }

  /** Makes a request. If it fails, the message is "Could not " and then `what`. */
  call<T = void>(what: string, start: (done: Callback<T>) => void): Promise<T> {
    const wait = (): Promise<T> =>
      new Promise((resolve, reject) => {
        const timer = this.timeout ? setTimeout(() => this.fail(timeoutError(this.timeout)), this.timeout) : undefined;
        const finish: Callback<T> = (error, value) => {
          clearTimeout(timer);
          this.#waiting.delete(finish);
          if (error) reject(new Error(`Could not ${what}: ${messageOf(error)}`, { cause: error }));
          else resolve(value as T);
        };
        this.#waiting.add(finish);
        try {
          if (this.#failure) finish(this.#failure);
          else start(finish);
        } catch (error) {
          finish(error as Error);
        }
      });
    return stoppable(this.signal, () => this.fail(new Error('Stopped.')), wait);
  }
}

class SftpFolder implements RemoteFolder {
  #folder = '.';

  constructor(
    private readonly connection: SshConnection,
    private readonly sftp: SFTPWrapper,
  ) {
    sftp.on('end', () => connection.fail(new Error('The server ended the SFTP session.')));
  }

  get isClosed(): boolean {
    return this.connection.isClosed;
  }

  async enter(folder: string): Promise<void> {
    this.#folder = await this.realPath(folder);
  }

  realPath(name: string): Promise<string> {
    return this.connection.call(`look for ${name}`, (done) => this.sftp.realpath(this.#path(name), done));
  }

  async stat(name: string): Promise<FileFacts | undefined> {
    const stats = await this.connection.call<Stats | undefined>(`look for ${name}`, (done) =>
      this.sftp.lstat(this.#path(name), (error: (Error & { code?: unknown }) | undefined, found) =>
        done(error?.code === NO_SUCH_FILE ? null : error, found),
      ),
    );
    return stats && this.#followed(name, stats);
  }

  async entries(folder: string): Promise<(FileFacts & { name: string })[]> {
    const items = await this.connection.call<FileEntryWithStats[]>(`list ${this.#path(folder)}`, (done) =>
      this.sftp.readdir(this.#path(folder), done),
    );
    const entries = [];
    for (const { filename: name, attrs } of items)
      entries.push({ name, ...(await this.#followed(posix.join(folder, name), attrs)) });
    return entries;
  }

  async hasFolder(folder: string): Promise<boolean> {
    return (await this.#stat(folder))?.isDirectory() ?? false;
  }

  async makeFolder(folder: string): Promise<void> {
    const parent = posix.dirname(folder);
    if (parent !== posix.dirname(parent) && !(await this.hasFolder(parent))) await this.makeFolder(parent);
    await this.connection.call(`make the folder ${folder}`, (done) => this.sftp.mkdir(this.#path(folder), done));
  }

  async list(): Promise<string[]> {
    return (await this.entries('.')).filter(({ kind }) => kind === 'file').map(({ name }) => name);
  }

  download(name: string, write: WriteChunk, { start = 0, end = Infinity } = {}): Promise<void> {
    return this.#withFile(name, 'r', async (handle) => {
      // Most files are small, so the number of blocks that are requested at once starts low.
      for (let at = start, most = 2; at < end; most = Math.min(2 * most, BLOCKS_AT_ONCE)) {
        const length = Math.min(most, Math.ceil((end - at) / BLOCK_BYTES));
        const blocks = Array.from({ length }, (_, i) => this.#readBlock(name, handle, at + i * BLOCK_BYTES));
        for (const block of await Promise.all(blocks)) {
          await write(block.subarray(0, end - at));
          if (block.length < BLOCK_BYTES) return;
          at += BLOCK_BYTES;
        }
      }
    });
  }

  upload(name: string, chunks: Chunks): Promise<void> {
    return this.#withFile(name, 'w', (handle) => this.#writeAll(name, handle, chunks, 0));
  }

  /** Some servers go by the position and others by the mode, so both are given. */
  append(name: string, chunks: Chunks, size: number): Promise<void> {
    return this.#withFile(name, 'a', (handle) => this.#writeAll(name, handle, chunks, size));
  }

  setModified(name: string, time: number): Promise<void> {
    const date = new Date(time);
    return this.connection.call(`change ${name}`, (done) => this.sftp.utimes(this.#path(name), date, date, done));
  }

  removeFolder(folder: string): Promise<void> {
    return this.connection.call(`delete ${folder}`, (done) => this.sftp.rmdir(this.#path(folder), done));
  }

  remove(name: string): Promise<void> {
    return this.connection.call(`delete ${name}`, (done) => this.sftp.unlink(this.#path(name), done));
  }

  rename(name: string, target: string): Promise<void> {
    return this.connection.call(`move ${name}`, (done) => this.sftp.rename(this.#path(name), this.#path(target), done));
  }

  async replace(name: string, target: string): Promise<void> {
    const old = await this.#stat(target);
    if (!old) return this.rename(name, target);
    const from = this.#path(name);
    const to = this.#path(target);
    // An error is ignored, since a server that keeps no permissions refuses this.
    await this.connection.call(`set the mode of ${name}`, (done) =>
      this.sftp.chmod(from, old.mode & 0o777, () => done()),
    );
    return this.connection.call(`replace ${target}`, (done) => this.sftp.ext_openssh_rename(from, to, done));
  }

  close(): void {
    this.connection.client.end();
    this.connection.fail(new Error('The connection is closed.'));
  }

  #path(name: string): string {
    return posix.isAbsolute(name) ? name : posix.join(this.#folder, name);
  }

  /** An error with a numeric code comes from the server itself, and is taken to mean that there is no such file. */
  #stat(name: string): Promise<Stats | undefined> {
    return this.connection.call(`look for ${name}`, (done) =>
      this.sftp.stat(this.#path(name), (error: (Error & { code?: unknown }) | undefined, stats) =>
        done(typeof error?.code === 'number' ? null : error, stats),
      ),
    );
  }

  /** A link that leads nowhere counts as an empty file. */
  async #followed(name: string, stats: Stats): Promise<FileFacts> {
    if (!stats.isSymbolicLink()) return factsOf(stats);
    const target = await this.#stat(name);
    return { ...(target ? factsOf(target) : { kind: 'file', size: 0, modified: 0 }), isLink: true };
  }

  async #writeAll(name: string, handle: Buffer, chunks: Chunks, start: number): Promise<void> {
    const blocks: Buffer[] = [];
    let position = start;
    const flush = (): Promise<unknown> =>
      Promise.all(
        blocks.splice(0).map((block) => {
          const at = position;
          position += block.length;
          return this.connection.call(`write ${name}`, (done) =>
            this.sftp.write(handle, block, 0, block.length, at, done),
          );
        }),
      );
    for await (const chunk of chunks)
      for (let at = 0; at < chunk.length; at += BLOCK_BYTES)
        if (blocks.push(chunk.subarray(at, at + BLOCK_BYTES)) === BLOCKS_AT_ONCE) await flush();
    await flush();
  }

  async #withFile(name: string, mode: 'r' | 'w' | 'a', work: (handle: Buffer) => Promise<void>): Promise<void> {
    const handle = await this.connection.call<Buffer>(`open ${name}`, (done) =>
      this.sftp.open(this.#path(name), mode, done),
    );
    const close = (): Promise<void> => this.connection.call(`close ${name}`, (done) => this.sftp.close(handle, done));
    await work(handle).catch(async (error: unknown) => {
      await close().catch(() => undefined);
      throw error;
    });
    await close();
  }

  /** A block is short only at the file's end, though a server may give less than it is asked for. */
  async #readBlock(name: string, handle: Buffer, position: number): Promise<Buffer> {
    const block = Buffer.allocUnsafe(BLOCK_BYTES);
    let filled = 0;
    for (let count = -1; count && filled < BLOCK_BYTES; filled += count) {
      count = await this.connection.call<number>(`read ${name}`, (done) =>
        this.sftp.read(handle, block, filled, BLOCK_BYTES - filled, position + filled, done),
      );
    }
    return block.subarray(0, filled);
  }
}

const signatures: ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
  'ssh-rsa',
];

export async function openSftp(server: SftpServer, signal: AbortSignal): Promise<RemoteFolder> {
  const { host, port, user, password, key, proxy, timeout } = server;
  const privateKey = key && readLocalFile(resolveLocalPath(key.file));
  const known = knownKeys(server);
  // A server may have keys of several kinds. Only one of a kind that is on record can be recognized.
  const serverHostKey = signatures.filter((each) => known.types.includes(each.replace(/^rsa-.*/, 'ssh-rsa')));
  const client = new (await import('ssh2')).default.Client();
  const sock = await openSocket(server, { proxy, timeout, signal });
  const connection = new SshConnection(client, timeLimit(timeout), signal);
  try {
    await connection.call(`log in to ${host}:${port} as ${user}`, (done) => {
      client.on('ready', done);
      client.on('keyboard-interactive', (_name, _text, _language, prompts, answer) =>
        answer(prompts.map(() => password)),
      );
      client.connect({
        sock,
        username: user,
        password: key && !password ? undefined : password,
        privateKey,
        passphrase: key?.passphrase,
        tryKeyboard: password !== '',
        readyTimeout: 0,
        algorithms: {
          ...allowedAlgorithms(server.oldAlgorithms),
          ...(serverHostKey.length && { serverHostKey }),
          compress: server.compresses ? ['zlib@openssh.com', 'zlib', 'none'] : undefined,
        },
        hostVerifier(hostKey: Buffer) {
          const reason = known.reasonToRefuse(hostKey);
          if (reason) done(new Error(reason));
          return !reason;
        },
      });
    });
    return new SftpFolder(connection, await connection.call<SFTPWrapper>('start SFTP', (done) => client.sftp(done)));
  } catch (error) {
    sock.destroy();
    throw error;
  }
}
