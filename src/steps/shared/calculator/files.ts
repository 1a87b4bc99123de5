import { isAscii, isUtf8 } from 'node:buffer';
import { readablePath } from '../../../io/file-system/fetching.js';
import { existsLocally, localFileChunks, readLocalFile } from '../../../io/local-files.js';
import { charsetNamed } from '../../../values/charset.js';
import { checksumOf, digestOf } from '../../../values/checksum.js';
import { platform } from '../../../values/platform.js';
import { ValueError, type Value, type ValueType } from '../../../values/value.js';
import { isWellFormedXml } from '../../../values/well-formed.js';
import { returning, nativeText, type CalculatorFunction } from './formula.js';

/** A function of the file that field A names. `fallback` is its value if there is no file. */
const ofFile = (type: ValueType, fallback: Value, apply: (path: string) => Value): CalculatorFunction =>
  returning(type, ({ a, variables, failsIfNoFile }) => {
    const read = nativeText(a);
    return (row) => {
      const name = read(row);
      if (!name) return fallback;
      const path = readablePath(variables.expand(name));
      if (existsLocally(path)) return apply(path);
      if (failsIfNoFile) throw new ValueError(`The file "${path}" does not exist.`, a.field.name);
      return fallback;
    };
  });

const byteOrderMarks = { efbbbf: 'UTF-8', fffe: 'UTF-16LE', feff: 'UTF-16BE' };

const markedEncoding = (bytes: Buffer): string | undefined =>
  Object.entries(byteOrderMarks).find(([mark]) => bytes.toString('hex', 0, 3).startsWith(mark))?.[1];

/** The encoding is guessed from this many bytes at the start of the file. */
const SAMPLE_BYTES = 4096;

function guessEncoding(path: string): string {
  const head = Buffer.concat([...localFileChunks(path, { start: 0, end: SAMPLE_BYTES })]);
  // The last character may be cut short.
  const isValidUtf8 = [0, 1, 2, 3].some((cut) => isUtf8(head.subarray(0, SAMPLE_BYTES - cut)));
  const marked = markedEncoding(head);
  if (marked) return marked;
  if (isAscii(head)) return 'US-ASCII';
  return isValidUtf8 ? 'UTF-8' : platform.property('file.encoding') || 'UTF-8';
}

export const fileFunctions = {
  CRC32: ofFile('Integer', 0, (path) => checksumOf('CRC32', localFileChunks(path))),
  ADLER32: ofFile('Integer', 0, (path) => checksumOf('ADLER32', localFileChunks(path))),
  MD5: ofFile('String', null, (path) => digestOf('MD5', localFileChunks(path)).toString('hex')),
  SHA1: ofFile('String', null, (path) => digestOf('SHA-1', localFileChunks(path)).toString('hex')),
  LOAD_FILE_CONTENT_BINARY: ofFile('Binary', null, (path) => readLocalFile(path)),
  GET_FILE_ENCODING: ofFile('String', null, guessEncoding),
  CHECK_XML_FILE_WELL_FORMED: ofFile('Boolean', false, (path) => {
    const bytes = readLocalFile(path);
    return isWellFormedXml(charsetNamed(markedEncoding(bytes) ?? 'UTF-8').decode(bytes));
  }),
} satisfies Record<string, CalculatorFunction>;

export const xmlFunctions = {
  CHECK_XML_WELL_FORMED: returning('Boolean', ({ a }) => {
    const read = a.readerAs('String');
    return (row) => isWellFormedXml(read(row) ?? '');
  }),
} satisfies Record<string, CalculatorFunction>;
