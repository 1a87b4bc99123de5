import { readFileSync } from 'node:fs';
import { parseCellReference } from '../../src/formats/excel/cells.js';
import { CompoundFile } from '../../src/formats/excel/compound-file.js';
import { containerOf, openWorkbook } from '../../src/formats/excel/open-workbook.js';
import { id, substreamAt } from '../../src/formats/excel/xls/xls-records.js';
import { XlsWorkbook } from '../../src/formats/excel/xls/xls-workbook.js';
import { contentsOf } from '../../src/formats/excel/xlsx/xlsx-package.js';
import { partsOf } from '../../src/formats/excel/zip-parts.js';
import { wholeText } from '../../src/formats/texts.js';
import type { InputFile } from '../../src/io/file-system/input-file.js';

/** The cells of each sheet, by row and column. */
export async function readSheets(path: string): Promise<Record<string, unknown[][]>> {
  const file = { kind: 'file', path, localPath: path } as InputFile;
  const book = await openWorkbook(file, { engine: 'POI', password: '', onClose: () => undefined });
  const sheets: Record<string, unknown[][]> = {};
  for (const name of book.sheetNames) {
    sheets[name] = [];
    for await (const rows of book.rows(name)) for (const { index, cells } of rows) sheets[name][index] = cells;
  }
  return sheets;
}

/** Each row as a line of CSV, padded to the widest row. */
export function csvLines(rows: unknown[][]): string[] {
  const width = rows.reduce((widest, cells) => Math.max(widest, cells.length), 0);
  return Array.from(rows, (cells = []) => Array.from({ length: width }, (_, i) => cells[i]).join(','));
}

export async function partText(path: string, part: string): Promise<string> {
  return wholeText((await partsOf(path)).get(part)());
}

export async function hiddenSheets(path: string): Promise<boolean[]> {
  if (containerOf(path) === 'compound')
    return new XlsWorkbook(readFileSync(path)).sheets.map(({ flags }) => (flags & 3) !== 0);
  const xml = await partText(path, 'xl/workbook.xml');
  return xml.match(/<sheet [^>]*>/g).map((sheet) => sheet.includes('state="hidden"'));
}

interface CellMarkup {
  /** The code of a number format that is not General. */
  format?: string;
  /** The text of a formula in an .xlsx file, or its tokens in hexadecimal in an .xls file. */
  formula?: string;
}

function xlsMarkup(path: string, reference: string): CellMarkup {
  const { sheet, row, column } = parseCellReference(reference);
  const bytes = readFileSync(path);
  const { records } = new XlsWorkbook(bytes).sheets.find(({ name }) => name === sheet);
  const cell = records
    .filter((record) => [id.NUMBER, id.RK, id.LABELSST, id.FORMULA].includes(record.id))
    .find(({ data }) => data.readUInt16LE() === row && data.readUInt16LE(2) === column);

  const globals = substreamAt(new CompoundFile(bytes).stream('Workbook'), 0);
  const formatId = globals.filter((record) => record.id === id.XF)[cell.data.readUInt16LE(4)].data.readUInt16LE(2);
  const format = globals.find((record) => record.id === id.FORMAT && record.data.readUInt16LE() === formatId)?.data;
  return {
    format: formatId ? format.toString(format[4] ? 'utf16le' : 'latin1', 5) : undefined,
    formula: cell.id === id.FORMULA ? cell.data.toString('hex', 22) : undefined,
  };
}

async function xlsxMarkup(path: string, reference: string): Promise<CellMarkup> {
  const [sheet, place] = reference.split('!');
  const { sheets, stylesPart } = await contentsOf(await partsOf(path));
  const xml = await partText(path, sheets.find(({ name }) => name === sheet).part);
  const [cell] = new RegExp(`<c [^>]*?\\br="${place}".*?</c>`, 's').exec(xml);

  const styles = await partText(path, stylesPart);
  const formatIds = /<cellXfs.*<\/cellXfs>/s.exec(styles)[0].match(/(?<=numFmtId=")\d+/g);
  const formatId = formatIds[Number(/ s="(\d+)"/.exec(cell)?.[1] ?? 0)];
  const format = new RegExp(`<numFmt numFmtId="${formatId}" formatCode="([^"]*)"`);
  return {
    format: formatId === '0' ? undefined : format.exec(styles)[1],
    formula: /<f[^>]*>([^<]*)/.exec(cell)?.[1],
  };
}

/** What a cell, such as `Data!B2`, has beside its value. */
export async function cellMarkup(path: string, reference: string): Promise<CellMarkup> {
  return containerOf(path) === 'compound' ? xlsMarkup(path, reference) : xlsxMarkup(path, reference);
}
