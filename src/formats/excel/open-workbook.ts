import path from 'node:path';
import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { CellObject } from '@e965/xlsx';
import { readWhole, requireFile, type InputFile } from '../../io/file-system/input-file.js';
import { localFileChunks, newTemporaryFolder, readLocalFile, writeLocalFile } from '../../io/local-files.js';
import { cleanUpNow } from '../../io/process/clean-up.js';
import { encodingOf, refuseLfsPointer } from '../../io/text/text-file.js';
import { charsetNamed } from '../../values/charset.js';
import { messageOf, UnsupportedError } from '../../values/errors.js';
import { SECOND } from '../../values/time-units.js';
import { dateCell, isDateFormat, poiCell, type Cell, type WorkbookReader } from './cells.js';
import { odsReader } from './ods-reader.js';
import { partsOf } from './xlsx-package.js';
import { xlsxReader } from './xlsx-reader.js';

/** Web applications export HTML, XML and CSV under the name .xls, because Excel opens them. This says which it is. */
function adviceFor(start: Buffer): string {
  const text = charsetNamed(encodingOf(start, 'ISO-8859-1')[0]).decode(start.subarray(0, 2048));
  const resave = 'Open it in Excel or LibreOffice, and save it as .xlsx.';
  if (/<(?:!doctype html|html|table)[\s>]/i.test(text)) return ` It is HTML. ${resave}`;
  if (/^\s*</.test(text)) return ` It is XML. ${resave}`;
  return /^[^\0-\x08]*[,;\t][^\0-\x08]*$/.test(text)
    ? ' It seems to be delimited text, which CSV file input reads.'
    : '';
}

/**
 * Detects the container from a file's first bytes. An .xls file and an encrypted .xlsx file are both compound files.
 */
export function containerOf(file: string): 'zip' | 'compound' {
  const [first = Buffer.alloc(0)] = localFileChunks(file);
  refuseLfsPointer(first);
  if (!first.length) throw new Error('The file is empty.');
  const container = ({ '504b0304': 'zip', d0cf11e0: 'compound' } as const)[first.toString('hex', 0, 4)];
  if (container) return container;
  throw new Error(`It is not an .xlsx, .xls or .ods workbook, whatever its name says.${adviceFor(first)}`);
}

/** JXL rounds to the second, and puts a time without a date on 30 December 1899. */
function jxlCell(serial: number, is1904: boolean): Cell {
  return { wall: Math.round(dateCell(serial, is1904).wall / SECOND) * SECOND };
}

/** Reads the binary formats, .xls and .xlsb. The library loads them whole. */
async function binaryReader(bytes: Buffer, isJxl: boolean): Promise<WorkbookReader> {
  const { read, set_cptable: useCodePages } = await import('@e965/xlsx');
  useCodePages(await import('@e965/xlsx/dist/cpexcel'));
  const book = read(bytes, { dense: true, cellNF: true, cellText: false, cellFormula: false, sheetStubs: true });
  const lost = book.SheetNames.find((name) => !(name in book.Sheets));
  if (lost !== undefined) throw new Error(`the sheet "${lost}" is missing`);
  const is1904 = Boolean(book.Workbook?.WBProps?.date1904);
  function cellOf({ t: type, v: value = '', z: format = '' }: CellObject): Cell {
    if (type === 'e' || type === 'z') return null;
    return type === 'n' && isDateFormat(0, String(format))
      ? (isJxl ? jxlCell : poiCell)(value as number, is1904)
      : (value as Cell);
  }
  return {
    sheetNames: book.SheetNames,
    rows(name) {
      // The library gives the values that a chart keeps of its series as cells.
      const { '!type': type, '!data': rows = [] } = book.Sheets[name];
      return type === 'chart' ? [] : [rows.flatMap((cells, index) => ({ index, cells: cells.map(cellOf) }))];
    },
  };
}

interface ReadingOptions {
  /** The engine that Kettle would use, which decides how a date cell is read. */
  engine: string;
  password: string;
  /** Gets a function to call when the workbook is no longer needed. */
  onClose: (cleanUp: () => void) => void;
}

/** A zip file is read by seeking, so a file that is not local is copied to a temporary folder. */
async function localCopyOf(file: InputFile, onClose: ReadingOptions['onClose']): Promise<string> {
  requireFile(file);
  if (file.localPath) return file.localPath;

  const folder = newTemporaryFolder('samovar-');
  onClose(() => cleanUpNow(folder));
  const copy = path.join(folder, 'workbook');
  writeLocalFile(copy, await readWhole(file));
  return copy;
}

/** Turns an error of the library or of the decryption into a message for users. */
async function orDamaged<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof UnsupportedError) throw error;
    throw new Error(`It is damaged, or not a workbook that can be read (${messageOf(error)}).`, { cause: error });
  }
}

/** `source` is the path of a zip file, or its bytes. */
async function zipReader(source: string | Buffer): Promise<WorkbookReader> {
  const parts = await partsOf(source);
  if (parts.has('content.xml')) return odsReader(parts);
  if (!parts.has('xl/workbook.bin')) return xlsxReader(parts);
  // The library has no limit on what a zip file expands to.
  for (const chunks of parts.values()) await finished(Readable.from(chunks()).resume());
  return orDamaged(() => binaryReader(typeof source === 'string' ? readLocalFile(source) : source, false));
}

export async function openWorkbook(
  file: InputFile,
  { engine, password, onClose }: ReadingOptions,
): Promise<WorkbookReader> {
  const local = await localCopyOf(file, onClose);
  if (containerOf(local) === 'zip') return zipReader(local);
  const isJxl = engine === 'JXL';

  const book = await orDamaged(() =>
    binaryReader(readLocalFile(local), isJxl).catch((error: unknown) => {
      if (!messageOf(error).includes('password-protected')) throw error;
    }),
  );
  if (book) return book;

  const { decryptWorkbook } = await import('./decryption.js');
  const plain = await orDamaged(() => Promise.resolve(decryptWorkbook(readLocalFile(local), password)));
  if (!plain) throw new Error(`It is encrypted, and the step ${password ? 'has the wrong' : 'has no'} password.`);
  return plain.toString('latin1', 0, 2) === 'PK' ? zipReader(plain) : orDamaged(() => binaryReader(plain, isJxl));
}
