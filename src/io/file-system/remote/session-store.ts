import { posix } from 'node:path';
import { messageOf } from '../../../values/errors.js';
import { localFileChunks } from '../../local-files.js';
import type { RemoteFolder, WriteChunk } from '../../network/remote-folder.js';
import { canRename, draftOf, publish } from '../../network/upload.js';
import { tuning } from '../../tuning.js';
import { escaped } from '../remote-names.js';
import { SessionPool } from './session-pool.js';
import type { Part, ReadRequest, RemoteEntry, RemoteFacts, RemoteScope, Store, Upload } from './store.js';

/** Not every server can add to a file, so a part is large enough for most files to be a single one. */
const PART_BYTES = 256 << 20;

export interface SessionSettings<Server> {
  /** All that decides how a session is opened, as plain data. */
  server: Server;
  open: (server: Server, signal: AbortSignal) => Promise<RemoteFolder>;
  /** The start of the URLs that identify its files. */
  origin: string;
  /** Whether paths start at the folder that the user logs in to. */
  startsAtHome: boolean;
  hasRanges: boolean;
}

/** The files of an SFTP or FTP server. */
export class SessionStore<Server> implements Store {
  readonly #pool: SessionPool;

  constructor(
    private readonly settings: SessionSettings<Server>,
    private readonly scope: RemoteScope,
  ) {
    const { server, origin, open } = settings;
    this.#pool = scope.connections.keep(
      [origin, server],
      () => new SessionPool((signal) => open(server, signal)),
      (pool) => pool.close(),
    );
  }

  async identify(path: string): Promise<string> {
    return this.settings.origin + escaped(await this.#use((session) => session.realPath(this.#named(path))));
  }

  async stat(path: string): Promise<RemoteFacts | undefined> {
    const facts = await this.#use((session) => session.stat(this.#named(path)));
    return facts && { ...facts, hasRanges: this.settings.hasRanges };
  }

  async list(folder: string): Promise<RemoteEntry[]> {
    const entries = await this.#use((session) => session.entries(this.#named(folder)));
    return entries.map((entry) => ({ ...entry, hasRanges: this.settings.hasRanges }));
  }

  read(path: string, range: ReadRequest, write: WriteChunk): Promise<void> {
    return this.#use((session) => session.download(this.#named(path), write, range));
  }

  async upload(path: string, appends: boolean): Promise<Upload> {
    const name = this.#named(path);
    if (appends) return this.#appending(name);
    const { allowsDrafts } = this.#pool;
    const folder = posix.dirname(name);
    if (!allowsDrafts.has(folder))
      allowsDrafts.set(folder, await this.#use((session) => canRename(session, name, (text) => this.scope.warn(text))));
    if (allowsDrafts.get(folder)) return this.#drafting(name);
    return inPlace(({ file }) => this.#use((session) => session.upload(name, localFileChunks(file))));
  }

  makeFolder(path: string): Promise<void> {
    const name = this.#named(path);
    return this.#use((session) =>
      session.makeFolder(name).catch(async (error: unknown) => {
        // Another step may have made the folder in the meantime.
        if (session.isClosed || !(await session.hasFolder(name))) throw error;
      }),
    );
  }

  remove(path: string): Promise<void> {
    return this.#unlessGone(this.#named(path), (session, name) => session.remove(name));
  }

  removeFolder(path: string): Promise<void> {
    return this.#unlessGone(this.#named(path), (session, name) => session.removeFolder(name));
  }

  async rename(path: string, target: string): Promise<boolean> {
    if (path !== target) await this.#use((session) => renameOnce(session, this.#named(path), this.#named(target)));
    return true;
  }

  setModified(path: string, time: number): Promise<void> {
    return this.#use((session) => session.setModified(this.#named(path), time));
  }

  #named(path: string): string {
    return this.settings.startsAtHome ? path.slice(1) || '.' : path;
  }

  #use<T>(work: (session: RemoteFolder) => Promise<T>, signal = this.scope.signal): Promise<T> {
    return this.#pool.use(signal, work);
  }

  #unlessGone(
    name: string,
    remove: (session: RemoteFolder, name: string) => Promise<void>,
    signal?: AbortSignal,
  ): Promise<void> {
    const work = (session: RemoteFolder): Promise<void> =>
      remove(session, name).catch(async (error: unknown) => {
        if (session.isClosed || (await session.stat(name))) throw error;
      });
    return this.#use(work, signal);
  }

  #drafting(name: string): Upload {
    const draft = draftOf(name);
    let hasStarted = false;
    return {
      hasDraft: true,
      partsAtOnce: 1,
      partBytes: () => tuning.uploadPartBytes || PART_BYTES,
      send: async (part) => {
        // A server that has not noticed the lost connection may keep the first attempt's file locked.
        if (hasStarted && part.start === 0) await this.#unlessGone(draft, (session) => session.remove(draft));
        hasStarted = true;
        await this.#use((session) => sendPart(session, draft, part));
      },
      publish: () => this.#use((session) => renameOnce(session, draft, name)),
      discard: async (signal) => {
        if (hasStarted) await this.#unlessGone(draft, (session) => session.remove(draft), signal);
      },
    };
  }

  /** The rows are added in one transfer. One that breaks off is not repeated, since some of them may have arrived. */
  async #appending(name: string): Promise<Upload> {
    await this.#use(async (session) => (await session.stat(name)) ?? session.append(name, [], 0));
    const append = async ({ file }: Part): Promise<void> => {
      let hasStarted = false;
      await this.#use(async (session) => {
        const size = (await session.stat(name))?.size ?? 0;
        hasStarted = true;
        await session.append(name, localFileChunks(file), size);
      }).catch((error: unknown) => {
        if (!hasStarted) throw error;
        throw new Error(`${messageOf(error).replace(/\.$/, '')}. A part may have been added.`, { cause: error });
      });
    };
    return inPlace((part) =>
      this.scope.connections.inTurn(`append ${this.settings.origin}${name}`, () => append(part)),
    );
  }
}

function inPlace(send: Upload['send']): Upload {
  const nothing = (): Promise<void> => Promise.resolve();
  return { hasDraft: false, partsAtOnce: 1, partBytes: () => Infinity, send, publish: nothing, discard: nothing };
}

/** A later part goes on from where the file ends, which may be within the part after a lost connection. */
async function sendPart(session: RemoteFolder, name: string, { start, size, file }: Part): Promise<void> {
  const requireSize = async (least: number): Promise<number> => {
    const found = (await session.stat(name))?.size ?? 0;
    if (found < least || found > start + size) throw new Error(`The server has ${found} bytes of it, not ${least}.`);
    return found;
  };
  if (start === 0) {
    await session.upload(name, localFileChunks(file));
  } else {
    const arrived = await requireSize(start);
    await session.append(name, localFileChunks(file, { start: arrived - start, end: size }), arrived);
  }
  await requireSize(start + size);
}

/** If the file has gone and its target is there, an earlier attempt has succeeded and only its answer was lost. */
async function renameOnce(session: RemoteFolder, name: string, target: string): Promise<void> {
  if (await session.stat(name)) return publish(session, name, target);
  if (!(await session.stat(target))) throw new Error(`The server no longer has ${name}.`);
}
