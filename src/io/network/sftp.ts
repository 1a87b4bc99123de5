import { posix } from 'node:path';
import type { FileEntryWithStats, SFTPWrapper, Stats } from 'ssh2';
import type { Chunks } from '../streams/chunks.js';
import type { FileFacts, RemoteFolder, WriteChunk } from './remote-folder.js';
import { openSsh, type SshConnection, type SshServer } from './ssh.js';

/** Every server accepts blocks of this size. Many are requested at once, since each would otherwise cost a round trip. */
const BLOCK_BYTES = 32 << 10;
const BLOCKS_AT_ONCE = 32;

const NO_SUCH_FILE = 2;

const factsOf = (stats: Stats): FileFacts => ({
  kind: stats.isDirectory() ? 'folder' : 'file',
  size: stats.size ?? 0,
  modified: 1000 * (stats.mtime ?? 0),
});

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

export async function openSftp(server: SshServer, signal: AbortSignal): Promise<RemoteFolder> {
  const connection = await openSsh(server, signal);
  try {
    return new SftpFolder(
      connection,
      await connection.call<SFTPWrapper>('start SFTP', (done) => connection.client.sftp(done)),
    );
  } catch (error) {
    connection.client.destroy();
    throw error;
  }
}
