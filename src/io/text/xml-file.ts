// Loads and saves Kettle's XML files with Java's character encodings.
import type { Encodings } from '../../document/xml-encodings.js';
import { parseDocument } from '../../document/xml-parse.js';
import { declaredEncoding, type XmlDocument } from '../../document/xml.js';
import { asBuffer } from '../../values/byte-writer.js';
import { FileError } from '../../values/errors.js';
import { localStats, readLocalFile } from '../local-files.js';
import { charsetOfFile, decodeText, refuseConflicts } from './text-file.js';

const MAX_FILE_BYTES = 128 << 20;

export const javaEncodings: Encodings = {
  read(bytes, file) {
    const text = decodeText(asBuffer(bytes), declaredEncoding(bytes));
    refuseConflicts(text, file);
    return text;
  },
  of: (bytes) => charsetOfFile(asBuffer(bytes), declaredEncoding(bytes))[0],
};

export const parseXml = (bytes: Uint8Array, file: string): XmlDocument => parseDocument(bytes, file, javaEncodings);

export const readXml = (file: string): XmlDocument => parseXml(readXmlBytes(file), file);

export function readXmlBytes(file: string): Buffer {
  const stats = localStats(file);
  if (!stats || stats.isFolder) throw new FileError({ file }, 'There is no such file.');
  if (stats.size > MAX_FILE_BYTES) throw new FileError({ file }, `The file is over ${MAX_FILE_BYTES >> 20} MB.`);
  return readLocalFile(file);
}
