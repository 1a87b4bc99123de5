import { requireFile, type InputFile } from '../../io/file-system/input-file.js';
import { localCopyOf } from '../../io/file-system/local-copies.js';
import { localFileChunks, readLocalFile } from '../../io/local-files.js';
import { encodingOf, refuseLfsPointer } from '../../io/text/text-file.js';
import { charsetNamed } from '../../values/charset.js';
import { messageOf, UnsupportedError } from '../../values/errors.js';
import type { WorkbookReader } from './cells.js';
import { jxlCell, poiCell } from './dates.js';
import { odsReader } from './ods/ods-reader.js';
import { xlsxReader } from './xlsx/xlsx-reader.js';
import { partsOf } from './zip-parts.js';

/** Says what a file really is. Web applications export HTML, XML and CSV as .xls files, because Excel opens them. */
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

  const signature = first.toString('hex', 0, 4);
  if (signature === '504b0304') return 'zip';
  if (signature === 'd0cf11e0') return 'compound';
  throw new Error(`It is not an .xlsx, .xls or .ods workbook, whatever its name says.${adviceFor(first)}`);
}

interface ReadingOptions {
  /** The engine that Kettle would use, which decides how a date cell is read. */
  engine: string;
  password: string;
  /** Registers a function to call when the workbook is no longer needed. */
  onClose: (cleanUp: () => void) => void;
}

/** Turns an error in reading or decrypting binary data into a message for users. */
async function reportingDamage<T>(read: () => T | Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof UnsupportedError) throw error;
    throw new Error(`It is damaged, or not a workbook that can be read (${messageOf(error)}).`, { cause: error });
  }
}

const XLSB_WORKBOOK_PART = 'xl/workbook.bin';

/** `source` is the path of a zip file, or its bytes. */
async function zipReader(source: string | Buffer): Promise<WorkbookReader> {
  const parts = await partsOf(source);
  if (parts.has('content.xml')) return odsReader(parts);
  if (!parts.has(XLSB_WORKBOOK_PART)) return xlsxReader(parts);
  const { xlsbReader } = await import('./xlsb/xlsb-reader.js');
  return reportingDamage(() => xlsbReader(parts, XLSB_WORKBOOK_PART));
}

async function compoundReader(bytes: Buffer, { engine, password }: ReadingOptions): Promise<WorkbookReader> {
  const { unpackWorkbook } = await import('./unpack-workbook.js');
  const unpacked = await reportingDamage(() => unpackWorkbook(bytes, password));
  if (!unpacked) throw new Error(`It is encrypted, and the step ${password ? 'has the wrong' : 'has no'} password.`);
  if (unpacked.format === 'zip') return zipReader(unpacked.bytes);

  const { xlsReader } = await import('./xls/xls-reader.js');
  return reportingDamage(() => xlsReader(unpacked.bytes, engine === 'JXL' ? jxlCell : poiCell));
}

/** Opens a workbook in any of the formats, which it tells apart by their content. */
export async function openWorkbook(file: InputFile, options: ReadingOptions): Promise<WorkbookReader> {
  requireFile(file);
  const { path: local, remove } = await localCopyOf(file);
  options.onClose(remove);
  return containerOf(local) === 'zip' ? zipReader(local) : compoundReader(readLocalFile(local), options);
}
