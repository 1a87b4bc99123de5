// The sheets of a workbook, and the columns of a sheet.
import type { SheetRow, WorkbookReader } from '../../../formats/excel/cells.js';
import { openWorkbook } from '../../../formats/excel/open-workbook.js';
import type { FileSelection } from '../../../io/file-system/listing.js';
import { sameName } from '../../../values/names.js';
import { dateProposal, PLAIN_NUMBER_MASK, TEXT, type Proposal } from './proposal.js';
import { firstFile, SAMPLE_ROWS, sampling, withLifetime } from './sample.js';
import { withUniqueNames, type FoundField, type SourceRequest } from './source.js';

interface WorkbookSettings {
  files: FileSelection[];
  engine: string;
  password: string;
  hasHeader: boolean;
  stopsOnEmpty: boolean;
  sheets: { name: string; startRow: number; startColumn: number }[];
}

type Cell = SheetRow['cells'][number];

async function withWorkbook(
  { context, settings }: SourceRequest<WorkbookSettings>,
  use: (book: WorkbookReader) => FoundField[] | Promise<FoundField[]>,
): Promise<FoundField[]> {
  const { files, engine, password } = settings;
  const file = await firstFile(context.files, files);
  return withLifetime(({ onClose }) =>
    sampling(file, async () => use(await openWorkbook(file, { engine, password, onClose }))),
  );
}

export const sheetNames = (request: SourceRequest<WorkbookSettings>): Promise<FoundField[]> =>
  withWorkbook(request, (book) => book.sheetNames.map((name) => ({ name })));

const isFilled = (cell: Cell): boolean => cell !== null && cell !== undefined && cell !== '';

function proposalOfCells(cells: Cell[]): Proposal {
  const kinds = new Set(cells.map((cell) => typeof cell));
  const isOnly = (...wanted: string[]): boolean => kinds.size > 0 && [...kinds].every((kind) => wanted.includes(kind));
  const numbers = { mask: PLAIN_NUMBER_MASK, decimal: '.', grouping: ',' };
  if (isOnly('object')) return { type: 'Date' };
  if (isOnly('boolean')) return { type: 'Boolean' };
  // Even whole numbers are no Integer, which would round a later fraction without a word.
  if (isOnly('number')) return { type: 'Number', ...numbers };
  if (isOnly('number', 'bigint')) return { type: 'BigNumber', ...numbers };
  const texts = cells.filter((cell) => typeof cell === 'string');
  if (isOnly('string')) return dateProposal(texts) ?? TEXT;
  return { type: 'String', ...(isOnly('string', 'number', 'bigint') && numbers) };
}

/** The first rows that have a value, from a row on. */
async function firstRows(
  book: WorkbookReader,
  sheet: string,
  from: number,
  stopsOnEmpty: boolean,
): Promise<SheetRow[]> {
  const sampled: SheetRow[] = [];
  for await (const rows of book.rows(sheet))
    for (const row of rows) {
      if (row.index < from || !row.cells.some(isFilled)) continue;
      const followsEmpty = sampled.length > 0 && row.index > from + sampled.length;
      if (sampled.length === SAMPLE_ROWS || (stopsOnEmpty && followsEmpty)) return sampled;
      sampled.push(row);
    }
  return sampled;
}

export function sheetFields(request: SourceRequest<WorkbookSettings>): Promise<FoundField[]> {
  const { sheets, hasHeader, stopsOnEmpty } = request.settings;
  const { name: wanted = '', startRow = 0, startColumn = 0 } = sheets.at(0) ?? {};
  return withWorkbook(request, async (book) => {
    const sheet = wanted ? book.sheetNames.find((each) => sameName(each, wanted)) : book.sheetNames.at(0);
    if (sheet === undefined) throw new Error(`It has no sheet "${wanted}". It has: ${book.sheetNames.join(', ')}.`);
    const found = await firstRows(book, sheet, startRow, stopsOnEmpty);
    if (!found.length) throw new Error(`The sheet "${sheet}" is empty from row ${startRow + 1} on.`);
    if (hasHeader && found[0].index > startRow)
      throw new Error(`The header row of the sheet "${sheet}" is empty. Set its start row to ${found[0].index}.`);

    const width = found.reduce((most, { cells }) => Math.max(most, cells.findLastIndex(isFilled) + 1), 0);
    const header = hasHeader ? found.shift()?.cells : undefined;
    const columns = [...Array(width).keys()].slice(startColumn).map((column) => {
      const title = header?.[column] ?? '';
      const cells = found.map(({ cells }) => cells[column]).filter(isFilled);
      const name = typeof title === 'object' ? new Date(title.wall).toISOString().slice(0, 10) : String(title);
      return { name, ...proposalOfCells(cells) };
    });
    return withUniqueNames(columns);
  });
}
