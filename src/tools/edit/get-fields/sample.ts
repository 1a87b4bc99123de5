// The start of the first file that a step reads.
import type { FileSystem } from '../../../io/file-system/file-system.js';
import { readChunks, requireFile, type InputFile } from '../../../io/file-system/input-file.js';
import type { FileSelection } from '../../../io/file-system/listing.js';
import { gunzipped } from '../../../io/streams/archive.js';
import type { Chunks } from '../../../io/streams/chunks.js';
import { utf8Chunks, withoutEndMark, type Encoding } from '../../../io/text/transcode.js';
import { referencesIn } from '../../../project/variables.js';
import type { Step } from '../../../sdk/index.js';
import { FileError, messageOf } from '../../../values/errors.js';

const SAMPLE_BYTES = 1 << 20;
export const SAMPLE_ROWS = 10_000;

export const TOO_LONG = 'Its first megabyte holds no whole record.';
export const NO_FILE = 'Name a file first. If the step reads what a field names, any sample file will do.';

type Lifetime = Pick<Step, 'signal' | 'onClose'>;

export interface Sample {
  /** As UTF-8, without a byte order mark. */
  bytes: Buffer;
  /** False if the file goes on, perhaps in the middle of a record. */
  isWhole: boolean;
}

/** A step that gets its files or documents from a field can still name one to learn from. */
export async function firstFile(files: FileSystem, selections: readonly FileSelection[]): Promise<InputFile> {
  const named = selections.filter(({ name }) => name);
  if (!named.length) throw new Error(NO_FILE);
  const unset = referencesIn(named[0].name).at(0);
  if (unset) throw new Error(`The file's name needs the variable ${unset}, which has no value.`);
  const found = (await files.listFiles(named)).files.filter(({ kind }) => kind === 'file');
  const file = found.find(({ size }) => size > 0) ?? found.at(0);
  if (file) return file;
  const { name, wildcard } = named[0];
  if (!wildcard) requireFile(await files.find(name));
  throw new Error(`No file in ${name} matches the wildcard.`);
}

/** Adds the file's name to any error of the work that reads it. */
export async function sampling<T>(file: InputFile, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof FileError ? error : new FileError({ file: file.path }, messageOf(error));
  }
}

/** The file's bytes, which are unpacked if they are gzip's. */
export async function unpackedChunks(file: InputFile): Promise<Chunks> {
  for await (const start of readChunks(file))
    return start.toString('latin1', 0, 2) === '\x1f\x8b' ? gunzipped(readChunks(file)) : readChunks(file);
  return [];
}

export async function sampleOf(chunks: Chunks, encoding: Encoding): Promise<Sample> {
  const read: Buffer[] = [];
  let length = 0;
  for await (const chunk of withoutEndMark(utf8Chunks(chunks, encoding))) {
    read.push(Buffer.from(chunk));
    length += chunk.length;
    if (length > SAMPLE_BYTES) return { bytes: Buffer.concat(read, SAMPLE_BYTES), isWhole: false };
  }
  if (!length) throw new Error('The file is empty.');
  return { bytes: Buffer.concat(read), isWhole: true };
}

/** The first items of some batches. */
export async function firstItems<Item>(batches: AsyncIterable<Item[]>, limit = SAMPLE_ROWS): Promise<Item[]> {
  const items: Item[] = [];
  for await (const batch of batches) {
    items.push(...batch.slice(0, limit - items.length));
    if (items.length === limit) break;
  }
  return items;
}

const PATIENCE_MILLIS = 30_000;

/** Gives `work` what a step has for things that stay open. They are closed when it ends, and stopped if it takes long. */
export async function withLifetime<T>(work: (lifetime: Lifetime) => Promise<T>): Promise<T> {
  const cleanUps: Parameters<Lifetime['onClose']>[0][] = [];
  try {
    return await work({ signal: AbortSignal.timeout(PATIENCE_MILLIS), onClose: (each) => void cleanUps.push(each) });
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp('done');
  }
}
