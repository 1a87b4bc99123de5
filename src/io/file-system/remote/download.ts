import type { WriteChunk } from '../../network/remote-folder.js';
import { newChunk, type ByteRange } from '../../streams/chunks.js';
import { tuning } from '../../tuning.js';
import { PassingError, retrying } from './retry.js';
import type { RemoteFacts, RemoteScope, Store } from './store.js';

/** The chunks that are fetched before their reader asks for them. */
const CHUNKS_AHEAD = 8;

export const CHANGED = 'It changed while it was being read.';

/** Gives what `produce` writes, in chunks of the usual size. If the reader leaves, the next write fails. */
async function* chunksOf(produce: (write: WriteChunk) => Promise<void>): AsyncGenerator<Buffer> {
  const { readable, writable } = new TransformStream<Buffer, Buffer>({}, {}, { highWaterMark: CHUNKS_AHEAD });
  const writer = writable.getWriter();
  const { chunkBytes } = tuning;
  const pieces: Buffer[] = [];
  let heldBytes = 0;

  function pass(size: number): Promise<void> {
    heldBytes -= size;
    const chunk = newChunk(size, (memory, offset) => {
      for (let filled = 0; filled < size;) {
        const count = pieces[0].copy(memory, offset + filled);
        filled += count;
        if (count < pieces[0].length) pieces[0] = pieces[0].subarray(count);
        else pieces.shift();
      }
      return size;
    });
    return writer.write(chunk);
  }

  async function write(bytes: Buffer): Promise<void> {
    pieces.push(bytes);
    heldBytes += bytes.length;
    await Promise.all(Array.from({ length: Math.floor(heldBytes / chunkBytes) }, () => pass(chunkBytes)));
  }

  produce(write)
    .then(() => (heldBytes ? pass(heldBytes) : undefined))
    .then(() => writer.close())
    .catch((error: unknown) => writer.abort(error));
  yield* readable;
}

export interface RemoteFile {
  store: Store;
  /** Its path on the server. */
  path: string;
  url: string;
  facts: RemoteFacts;
}

/** Whether the server shows that the file is as it was when it was looked up. */
async function isUnchanged({ store, path, facts }: RemoteFile): Promise<boolean> {
  const now = await store.stat(path);
  const isSame = facts.version
    ? now?.version === facts.version
    : facts.modified > 0 && now?.modified === facts.modified;
  return isSame && now?.size === facts.size;
}

/** Bytes from two readings belong together only if the file has stayed the same. */
async function requireUnchanged(file: RemoteFile): Promise<void> {
  if (!file.facts.version && !file.facts.modified)
    throw new Error('The connection was lost, and the server does not tell whether the file is still the same.');
  if (!(await isUnchanged(file))) throw new Error(CHANGED);
}

/** Reads a file or a range of it. After a lost connection, it goes on where it was. */
export function download(file: RemoteFile, scope: RemoteScope, range?: ByteRange): AsyncGenerator<Buffer> {
  const { store, path, url, facts } = file;
  const start = range?.start ?? 0;
  const end = range && Math.min(range.end, facts.size);
  let position = start;

  async function readRest(write: WriteChunk): Promise<void> {
    const isResumed = position > start;
    if (isResumed) await requireUnchanged(file);
    if (end === undefined ? isResumed && position === facts.size : position >= end) return;
    const version = isResumed || range ? facts.version : undefined;
    let hasEnded = false;
    try {
      await store.read(path, { start: position, end, version }, (bytes) => {
        // A transfer that has failed may still pass on what it holds. The next one fetches those bytes too.
        if (hasEnded) return undefined;
        position += bytes.length;
        return write(bytes);
      });
    } finally {
      hasEnded = true;
    }
    const isShort = end === undefined ? position < facts.size && (await isUnchanged(file)) : position < end;
    if (isShort) throw new PassingError('The server sent too little.');
  }

  return chunksOf((write) =>
    retrying(
      `read ${url}`,
      scope,
      () => readRest(write),
      () => position,
    ),
  );
}
