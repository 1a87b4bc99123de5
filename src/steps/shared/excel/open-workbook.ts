import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { CellObject } from '@e965/xlsx';
import type { StepCopy } from '../../../runtime/step-copy.js';
import { fileChunks } from '../../../io/pieces.js';
import { readWhole, requireFile, type InputFile } from '../../../io/input-file.js';
import { clearAway, newTemporaryFolder } from '../../../io/leftovers.js';
import { messageOf, UnsupportedError } from '../../../values/errors.js';
import { encodingOf, refuseLfsPointer } from '../../../io/text-file.js';
import { charsetNamed } from '../../../values/charset.js';
import { SECOND } from '../../../values/time-units.js';
import { dateCell, isDateFormat, poiCell, type Cell, type WorkbookReader } from '../../../formats/excel/cells.js';
import { odsReader } from '../../../formats/excel/ods-reader.js';
import { partsOf } from '../../../formats/excel/xlsx-package.js';
import { xlsxReader } from '../../../formats/excel/xlsx-reader.js';

/** Web applications export all of these under the name .xls, since Excel opens them. */
function adviceFor(start: Buffer): string {
  const text = charsetNamed(encodingOf(start, 'ISO-8859-1')[0]).decode(start.subarray(0, 2048));
  const resave = 'Open it in Excel or LibreOffice, and save it as .xlsx.';
  if (/<(?:!doctype html|html|table)[\s>]/i.test(text)) return ` It is HTML. ${resave}`;
  if (/^\s*</.test(text)) return ` It is XML. ${resave}`;
  return /^[^\0-\x08]*[,;\t][^\0-\x08]*$/.test(text)
    ? ' It seems to be delimited text, which CSV file input reads.'
    : '';
}

/** What a file's first bytes say that it is. An .xls file and an encrypted .xlsx file are both compound files. */
export function containerOf(file: string): 'zip' | 'compound' {
  const [first = Buffer.alloc(0)] = fileChunks(file);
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

/** The library reads the binary kinds, .xls and .xlsb, whole. */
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

/** A zip file is read by seeking, which a file in an archive does not allow. */
async function onDisk(file: InputFile, step: StepCopy): Promise<string> {
  requireFile(file);
  if (!file.archive) return file.path;
  const folder = newTemporaryFolder('samovar-');
  step.onClose(() => clearAway(folder));
  writeFileSync(path.join(folder, 'workbook'), await readWhole(file));
  return path.join(folder, 'workbook');
}

export interface ReadingOptions {
  /** Kettle's engine, on which the reading of a date cell depends. */
  engine: string;
  password: string;
}

/** Words what the library or the decryption throws. */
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
  return orDamaged(() => binaryReader(typeof source === 'string' ? readFileSync(source) : source, false));
}

export async function openWorkbook(
  file: InputFile,
  step: StepCopy,
  { engine, password }: ReadingOptions,
): Promise<WorkbookReader> {
  const local = await onDisk(file, step);
  if (containerOf(local) === 'zip') return zipReader(local);
  const isJxl = engine === 'JXL';
  const book = await orDamaged(() =>
    binaryReader(readFileSync(local), isJxl).catch((error: unknown) => {
      if (!messageOf(error).includes('password-protected')) throw error;
    }),
  );
  if (book) return book;
  const { decryptWorkbook } = await import('../../../formats/excel/decryption.js');
  const plain = await orDamaged(() => Promise.resolve(decryptWorkbook(readFileSync(local), password)));
  if (!plain) throw new Error(`It is encrypted, and the step ${password ? 'has the wrong' : 'has no'} password.`);
  return plain.toString('latin1', 0, 2) === 'PK' ? zipReader(plain) : orDamaged(() => binaryReader(plain, isJxl));
}
