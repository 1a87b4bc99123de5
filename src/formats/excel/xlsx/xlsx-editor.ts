import type { Chunks } from '../../../io/streams/chunks.js';
import type { Sink } from '../../../io/streams/sink.js';
import { SpillFile, type Extent } from '../../../io/spill/spill-file.js';
import { ByteWriter, Literal } from '../../../values/byte-writer.js';
import { columnName, type CellPosition } from '../cells.js';
import { passwordHash } from '../password-hash.js';
import {
  requireRoom,
  sheetIndex,
  templateIndex,
  type SaveOptions,
  type StyleChanges,
  type SheetChoice,
  type SheetEditor,
  type WrittenCell,
} from '../sheet-editor.js';
import { writeCellEnding } from './xlsx-cell-writer.js';
import { FormulaGroups } from './xlsx-formula-groups.js';
import { withoutFormulaValues, withShiftedReferences } from './xlsx-formulas.js';
import { attributeOf, elements, withAttribute } from './xlsx-markup.js';
import { cellsIn, LIMITS, mergeRows, rowsIn, sheetRows, type RowXml, type SheetFrame } from './xlsx-sheet-rows.js';
import { XlsxWorkbook } from './xlsx-workbook.js';

const CHUNK_BYTES = 1 << 16;

/** Sets some column widths in the XML before a sheet's rows. Each column gets an element of its own. */
function withWidths(head: string, widths: Map<number, number>): string {
  if (!widths.size) return head;
  const columns: string[] = [];
  for (const column of head.match(elements('col')) ?? [])
    for (let i = Number(attributeOf(column, 'min')); i <= Number(attributeOf(column, 'max')); i++) columns[i] = column;
  for (const [i, width] of widths)
    columns[i + 1] = withAttribute(withAttribute(columns.at(i + 1) ?? '<col/>', 'width', width), 'customWidth', 1);

  const singleColumns = columns.map((column, i) => withAttribute(withAttribute(column, 'min', i), 'max', i));
  return `${head.replace(elements('cols'), '')}<cols>${singleColumns.join('')}</cols>`;
}

/** Adds protection to the XML after a sheet's rows. The schema puts it first, or right after `sheetCalcPr`. */
function withProtection(tail: string, password: string): string {
  const hash = passwordHash(password).toString(16).toUpperCase().padStart(4, '0');
  const protection = password ? `<sheetProtection sheet="1" password="${hash}"/>` : '<sheetProtection sheet="1"/>';
  return tail.replace(elements('sheetProtection'), '').replace(/^(\s*<sheetCalcPr[^>]*>)?/, `$&${protection}`);
}

/** Keeps the written rows in a spill file, and merges them with the sheet's old rows as a stream when it is saved. */
export class XlsxEditor implements SheetEditor {
  rowCount = 0;
  readonly #frame: SheetFrame = { head: '', tail: '' };
  readonly #spill = new SpillFile();
  readonly #spilledChunks: Extent[] = [];
  readonly #pending = new ByteWriter();
  /** The columns that have been written in each of the sheet's old rows. */
  readonly #overwritten = new Map<number, { start: number; end: number }>();
  /** For each column, a cell's XML up to its row number. */
  readonly #cellStarts: Literal[] = [];
  /** For each style, a cell's XML from the end of its row number to the end of its style. */
  readonly #styleAttributes = [new Literal('"')];

  private constructor(
    private readonly book: XlsxWorkbook,
    private readonly sheet: { name: string; part: string },
    readonly isReused: boolean,
  ) {}

  /** `base` is the path of the workbook to start from. */
  static async open(
    base: string | undefined,
    { name, replaces, template, hidesTemplate, activates, password }: SheetChoice,
  ): Promise<XlsxEditor> {
    const book = await XlsxWorkbook.open(base);
    const { sheets } = book.contents;
    const found = sheetIndex(sheets, name);
    const index = found < 0 ? sheets.length : found;
    const isReused = found >= 0 && !replaces;

    const copiedIndex = template && !isReused ? templateIndex(sheets, template) : undefined;
    const isCopy = copiedIndex !== undefined;
    if (!isReused) await book.putSheet(index, name, isCopy ? sheets[copiedIndex].part : undefined);
    if (isCopy && copiedIndex !== index && hidesTemplate)
      await book.setAttribute('sheet', copiedIndex, 'state', 'hidden');
    if (activates || hidesTemplate) await book.setAttribute('workbookView', 0, 'activeTab', index);
    // Excel applies a user's edits to all selected sheets. It selects the active sheet itself, so none stays selected.
    if (activates || isCopy) {
      for (const { part } of sheets) {
        const chunks = book.parts.get(part);
        if (chunks) book.parts.set(part, () => withoutSelection(chunks()));
      }
    }

    const editor = new XlsxEditor(book, sheets[index], isReused);
    const frame = editor.#frame;
    for await (const row of sheetRows(book.chunks(sheets[index].part), frame))
      if (/<c[\s>]/.test(row.xml)) editor.rowCount = row.index + 1;
    if (password !== undefined) frame.tail = withProtection(frame.tail, password);
    return editor;
  }

  async styleAt({ sheet, row, column }: CellPosition): Promise<number | undefined> {
    const { sheets } = this.book.contents;
    if (!sheet && row >= this.rowCount) return undefined;
    const { part } = sheet ? sheets[templateIndex(sheets, sheet)] : this.sheet;
    for await (const found of sheetRows(this.book.chunks(part))) {
      if (found.index < row) continue;
      const cell = found.index === row ? cellsIn(found)[column] : undefined;
      return cell === undefined ? undefined : Number(attributeOf(cell, 's') ?? 0);
    }
    return undefined;
  }

  style(base = 0, { format }: StyleChanges): number {
    return format ? this.book.style(base, format) : base;
  }

  write(row: number, column: number, cells: WrittenCell[], styles: (number | undefined)[]): void {
    requireRoom(row, column + cells.length, LIMITS);
    if (row < this.rowCount) this.#overwritten.set(row, { start: column, end: column + cells.length });
    const out = this.#pending;
    out.text('<row r="');
    out.digits(row + 1, 1);
    out.text('">');
    for (let i = 0; i < cells.length; i++) {
      const style = styles[i] ?? 0;
      out.literal((this.#cellStarts[column + i] ??= new Literal(`<c r="${columnName(column + i)}`)));
      out.digits(row + 1, 1);
      out.literal((this.#styleAttributes[style] ??= new Literal(`" s="${style}"`)));
      writeCellEnding(cells[i], this.book.contents.is1904, out);
    }
    out.text('</row>');
    if (this.#pending.length >= CHUNK_BYTES) this.#spillPending();
  }

  async save(file: Sink, options: SaveOptions): Promise<void> {
    const { book, sheet } = this;
    const shift = options.shift && options.shift.from < this.rowCount ? options.shift : undefined;
    if (shift) requireRoom(this.rowCount + shift.count - 1, 0, LIMITS);

    function updateFormulas(xml: string, isSameSheet: boolean): string {
      const shifted = shift ? withShiftedReferences(xml, shift, sheet.name, isSameSheet) : xml;
      return options.recalculates ? withoutFormulaValues(shifted) : shifted;
    }
    if (shift || options.recalculates) {
      const otherSheets = book.contents.sheets.filter((each) => each !== sheet).map(({ part }) => part);
      for (const part of [book.contents.workbookPart, ...otherSheets])
        await book.edit(part, (xml) => updateFormulas(xml, false));
    }

    this.#spillPending();
    const oldSheet = book.chunks(sheet.part);
    book.parts.set(sheet.part, () =>
      inChunks(this.#sheetXml(oldSheet, { ...options, shift }, (xml) => updateFormulas(xml, true))),
    );
    await book.save(file);
  }

  close(): void {
    this.#spill.close();
  }

  #spillPending(): void {
    this.#spilledChunks.push(this.#spill.append(this.#pending.bytes.subarray(0, this.#pending.length)));
    this.#pending.length = 0;
  }

  /** Streams the XML of the new sheet, with the old and the written rows in order. */
  async *#sheetXml(
    oldSheet: Chunks,
    { shift, widths, keepsStyles }: SaveOptions,
    updateFormulas: (xml: string) => string,
  ): AsyncGenerator<string | Buffer> {
    const groups = new FormulaGroups((row, column) => {
      const written = this.#overwritten.get(row);
      return written !== undefined && column >= written.start && column < written.end;
    }, shift !== undefined);

    const oldRows = sheetRows(oldSheet);
    async function nextOldRow(): Promise<RowXml | undefined> {
      const next = await oldRows.next();
      if (next.done) return undefined;
      const { index } = next.value;
      const xml = groups.oldRow(next.value);
      return {
        index: shift && index >= shift.from ? index + shift.count : index,
        xml: updateFormulas(shift ? withAttribute(xml, 'r', index + 1) : xml),
      };
    }

    yield `${withWidths(this.#frame.head.replace(elements('dimension'), ''), widths)}<sheetData>`;
    let old = await nextOldRow();
    for (const extent of this.#spilledChunks) {
      const bytes = this.#spill.read(extent);
      // After the last old row, the written rows need no parsing.
      if (!old) {
        yield bytes;
        continue;
      }
      for (const row of rowsIn(bytes.toString())) {
        for (; old && old.index < row.index; old = await nextOldRow()) yield old.xml;
        if (old?.index === row.index) {
          yield mergeRows(old, row, (cell, oldCell, column) => {
            const styled = keepsStyles ? withAttribute(cell, 's', attributeOf(oldCell, 's')) : cell;
            return groups.writtenCell(styled, oldCell, row.index, column);
          });
          old = await nextOldRow();
        } else {
          yield row.xml;
        }
      }
    }
    for (; old; old = await nextOldRow()) yield old.xml;
    yield `</sheetData>${updateFormulas(this.#frame.tail)}`;
  }
}

/** Removes the attribute that selects a sheet, which is near the start of its XML. */
async function* withoutSelection(chunks: Chunks): AsyncGenerator<Buffer> {
  let isFirst = true;
  for await (const bytes of chunks) {
    yield isFirst ? Buffer.from(bytes.toString('latin1').replace(/ tabSelected="\w+"/, ''), 'latin1') : bytes;
    isFirst = false;
  }
}

/** Joins short fragments into chunks of a useful size. */
async function* inChunks(fragments: AsyncIterable<string | Buffer>): AsyncGenerator<Buffer> {
  const chunk = new ByteWriter();
  for await (const fragment of fragments) {
    if (typeof fragment === 'string') chunk.text(fragment);
    else chunk.append(fragment);
    if (chunk.length >= CHUNK_BYTES) yield chunk.take();
  }
  yield chunk.take();
}
