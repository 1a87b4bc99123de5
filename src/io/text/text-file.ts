import { charsetNamed, type Charset } from '../../values/charset.js';
import { hasInvalid } from '../../values/charsets/unicode.js';
import { FileError, messageOf } from '../../values/errors.js';
import { notValid, replacesInvalidBytes, withLineMarks } from '../../values/invalid-bytes.js';
import { readLocalFile } from '../local-files.js';

const BYTE_ORDER_MARKS: [encoding: string, mark: Buffer][] = [
  ['UTF-8', Buffer.of(0xef, 0xbb, 0xbf)],
  ['UTF-32LE', Buffer.of(0xff, 0xfe, 0, 0)],
  ['UTF-32BE', Buffer.of(0, 0, 0xfe, 0xff)],
  ['UTF-16LE', Buffer.of(0xff, 0xfe)],
  ['UTF-16BE', Buffer.of(0xfe, 0xff)],
];

/** The encoding that a byte order mark names, and the mark's length. As in Kettle, it overrides the `declared` one. */
export function encodingOf(start: Buffer, declared: string): [encoding: string, markLength: number] {
  const marked = BYTE_ORDER_MARKS.find(([, mark]) => mark.equals(start.subarray(0, mark.length)));
  return marked ? [marked[0], marked[1].length] : [declared, 0];
}

const LFS_POINTER = 'version https://git-lfs.';
const SIGNATURES = [
  ['PK\x03\x04', 'a zip archive or an .xlsx workbook'],
  ['\x1f\x8b\x08', 'compressed with gzip'],
  ['\xd0\xcf\x11\xe0\xa1', 'an .xls workbook or another Office document'],
];

/** How many bytes at the start of a file the checks here look at. */
export const START_BYTES = LFS_POINTER.length;

export function refuseLfsPointer(start: Buffer): void {
  if (start.toString('latin1', 0, START_BYTES) === LFS_POINTER)
    throw new Error('The file is a Git LFS pointer. Run "git lfs pull" to get its content.');
}

/** Throws for the kinds of file that are most often given by mistake where text is expected. */
export function requireText(start: Buffer): void {
  refuseLfsPointer(start);
  const head = start.toString('latin1', 0, START_BYTES);
  const kind = SIGNATURES.find(([signature]) => head.startsWith(signature))?.[1];
  if (kind) throw new Error(`The file is not text: it is ${kind}.`);
}

export const CONFLICT = 'The file has git conflict markers. Resolve the merge first.';

export function refuseConflicts(text: string, file: string): void {
  const at = text.includes('>>>>>>> ') ? text.search(/^<{7} /m) : -1;
  if (at < 0) return;
  const line = text.slice(0, at).split(/\r\n?|\n/).length;
  throw new FileError({ file, line }, CONFLICT);
}

/** Is told why a text does not fit its encoding. If it does not throw, reading goes on as in Kettle. */
export type OnMisread = (reason: string) => void;

export const refuseMisread: OnMisread = (reason) => {
  if (!replacesInvalidBytes()) throw new Error(reason);
};

/** The charset of a file that starts with some bytes, and the length of its byte order mark. */
export function charsetOfFile(
  start: Buffer,
  declared: string,
  onMisread = refuseMisread,
): [charset: Charset, markLength: number] {
  requireText(start);
  const [encoding, markLength] = encodingOf(start, declared);
  const charset = charsetNamed(encoding);
  if (/^\0?(?:[^\0]\0){6}/.test(start.toString('latin1', 0, START_BYTES)) && !/UTF-(16|32)/i.test(charset.name))
    onMisread(`The text is read as ${charset.name}, but seems to be UTF-16 without a byte order mark.`);
  return [charset, markLength];
}

/** The message for a text that has invalid bytes. It shows the text around the first of them. */
export function misreadAt(marked: string, encoding: string): string {
  const at = marked.search(/\p{Cs}/u);
  const sample = /.*\uFFFD.*/.exec(marked.slice(Math.max(0, at - 20), at + 20).toWellFormed())?.[0];
  return notValid(encoding, ` at ${JSON.stringify(sample)}`);
}

/** The text of a whole file's bytes, all of which must be valid. */
export function decodeText(bytes: Buffer, declared: string): string {
  const [charset] = charsetOfFile(bytes, declared);
  const marked = charset.decodeMarked(bytes);
  if (!hasInvalid(marked)) return marked;
  refuseMisread(misreadAt(marked, charset.name));
  return charset.decode(bytes);
}

/** A text whose invalid bytes have line marks, so that only the parts which are used need be valid. */
export interface MarkedText {
  text: string;
  encoding: string;
}

export function decodeMarked(bytes: Buffer, charset: Charset): MarkedText {
  const text = replacesInvalidBytes() ? charset.decode(bytes) : charset.decodeMarked(bytes);
  return { text: hasInvalid(text) ? withLineMarks(text) : text, encoding: charset.name };
}

interface ReadOptions {
  encoding?: string;
  /** The file's content. Without it, the file is read from the local disk. */
  bytes?: Buffer;
}

function editedText(file: string, decode: () => string): string {
  let text: string;
  try {
    text = decode().replace(/\r\n?/g, '\n');
  } catch (error) {
    throw new FileError({ file }, messageOf(error));
  }
  refuseConflicts(text, file);
  return text;
}

/** Reads a file that people edit, such as settings or a script. Every line end becomes LF. */
export const readText = (file: string, { encoding = 'UTF-8', bytes = readLocalFile(file) }: ReadOptions = {}): string =>
  editedText(file, () => decodeText(bytes, encoding));

/** Like `readText`, for a file whose comments may hold invalid bytes. */
export function readMarkedText(
  file: string,
  { encoding = 'UTF-8', bytes = readLocalFile(file) }: ReadOptions = {},
): MarkedText {
  const text = editedText(file, () => decodeMarked(bytes, charsetOfFile(bytes, encoding)[0]).text);
  return { text, encoding: charsetNamed(encodingOf(bytes, encoding)[0]).name };
}
