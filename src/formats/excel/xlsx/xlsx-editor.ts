import type { Chunks } from '../../../io/streams/chunks.js';
import type { Sink } from '../../../io/streams/sink.js';
import { SpillFile, type Extent } from '../../../io/spill/spill-file.js';
import { ByteWriter, Literal } from '../../../values/byte-writer.js';
import { columnName, type CellPlace } from '../cells.js';
import {
  passwordHash,
  requireRoom,
  sheetIndex,
  templateIndex,
  type Finish,
  type Look,
  type SheetChoice,
  type SheetEditor,
  type WrittenCell,
} from '../sheet-editor.js';
import {
  attributeOf,
  cellsIn,
  elements,
  overlaid,
  rowsIn,
  sheetRows,
  shifted,
  withAttribute,
  withoutFormulaValues,
  writeCellEnding,
  type RowXml,
  type SheetFrame,
} from './xlsx-markup.js';
import { XlsxWorkbook } from './xlsx-workbook.js';

const LIMITS: [number, number] = [1_048_576, 16_384];
const BLOCK_BYTES = 1 << 16;

function withWidths(head: string, widths: Map<number, number>): string {
  if (!widths.size) return head;
  const columns: string[] = [];
  for (const column of head.match(elements('col')) ?? [])
    for (let i = Number(attributeOf(column, 'min')); i <= Number(attributeOf(column, 'max')); i++) columns[i] = column;
  for (const [i, width] of widths)
    columns[i + 1] = withAttribute(withAttribute(columns.at(i + 1) ?? '<col/>', 'width', width), 'customWidth', 1);
  const singles = columns.map((column, i) => withAttribute(withAttribute(column, 'min', i), 'max', i));
  return `${head.replace(elements('cols'), '')}<cols>${singles.join('')}</cols>`;
}

/** Written rows wait on disk, and the sheet's old rows are streamed past them when it is saved. */
export class XlsxEditor implements SheetEditor {
  rowCount = 0;
  readonly #frame: SheetFrame = { head: '', tail: '' };
  readonly #spill = new SpillFile();
  readonly #blocks: Extent[] = [];
  readonly #pending = new ByteWriter();
  readonly #cellStarts: Literal[] = [];
  /** By style, what ends a cell's reference. */
  readonly #styleMarks = [new Literal('"')];

  private constructor(
    private readonly book: XlsxWorkbook,
    private readonly sheet: { name: string; part: string },
    readonly isReused: boolean,
  ) {}

  static async open(
    base: string | undefined,
    { name, replaces, template, hidesTemplate, activates, password }: SheetChoice,
  ): Promise<XlsxEditor> {
    const book = await XlsxWorkbook.open(base);
    const { sheets } = book.contents;
    const found = sheetIndex(sheets, name);
    const [index, isReused] = [found < 0 ? sheets.length : found, found >= 0 && !replaces];
    const model = template && !isReused ? templateIndex(sheets, template) : undefined;
    if (!isReused) await book.putSheet(index, name, model === undefined ? undefined : sheets[model].part);
    if (model !== undefined && model !== index && hidesTemplate)
      await book.setAttribute('sheet', model, 'state', 'hidden');
    if (activates || hidesTemplate) await book.setAttribute('workbookView', 0, 'activeTab', index);
    // Excel edits all selected sheets at once, and selects the active one by itself.
    for (const { part } of activates || model !== undefined ? sheets : []) {
      const chunks = book.parts.get(part);
      if (chunks) book.parts.set(part, () => unselected(chunks()));
    }
    const editor = new XlsxEditor(book, sheets[index], isReused);
    const frame = editor.#frame;
    for await (const row of sheetRows(book.chunks(sheets[index].part), frame))
      if (/<c[\s>]/.test(row.xml)) editor.rowCount = row.index + 1;
    if (password !== undefined) {
      const hash = password && ` password="${passwordHash(password).toString(16).toUpperCase().padStart(4, '0')}"`;
      frame.tail = frame.tail
        .replace(elements('sheetProtection'), '')
        .replace(/^(\s*<sheetCalcPr[^>]*>)?/, `$&<sheetProtection sheet="1"${hash}/>`);
    }
    return editor;
  }

  async styleAt({ sheet, row, column }: CellPlace): Promise<number | undefined> {
    const { sheets } = this.book.contents;
    if (!sheet && row >= this.rowCount) return undefined;
    for await (const found of sheetRows(
      this.book.chunks((sheet ? sheets[templateIndex(sheets, sheet)] : this.sheet).part),
    )) {
      if (found.index < row) continue;
      const cell = found.index === row ? cellsIn(found)[column] : undefined;
      return cell === undefined ? undefined : Number(attributeOf(cell, 's') ?? 0);
    }
    return undefined;
  }

  style(base = 0, { format }: Look): number {
    return format ? this.book.style(base, format) : base;
  }

  write(row: number, column: number, cells: WrittenCell[], styles: (number | undefined)[]): void {
    requireRoom(row, column + cells.length, LIMITS, '.xlsx');
    const out = this.#pending;
    out.text('<row r="');
    out.digits(row + 1, 1);
    out.text('">');
    for (let i = 0; i < cells.length; i++) {
      const style = styles[i] ?? 0;
      out.literal((this.#cellStarts[column + i] ??= new Literal(`<c r="${columnName(column + i)}`)));
      out.digits(row + 1, 1);
      out.literal((this.#styleMarks[style] ??= new Literal(`" s="${style}"`)));
      writeCellEnding(cells[i], this.book.contents.is1904, out);
    }
    out.text('</row>');
    if (this.#pending.length >= BLOCK_BYTES) this.#endBlock();
  }

  async save(file: Sink, finish: Finish): Promise<void> {
    const { book, sheet } = this;
    const shift = finish.shift && finish.shift.from < this.rowCount ? finish.shift : undefined;
    if (shift) requireRoom(this.rowCount + shift.count - 1, 0, LIMITS, '.xlsx');
    const revised = (xml: string, isOwn: boolean): string => {
      const moved = shift ? shifted(xml, shift, sheet.name, isOwn) : xml;
      return finish.recalculates ? withoutFormulaValues(moved) : moved;
    };
    if (shift || finish.recalculates) {
      const others = book.contents.sheets.filter((each) => each !== sheet).map(({ part }) => part);
      for (const part of [book.contents.workbookPart, ...others]) await book.edit(part, (xml) => revised(xml, false));
    }
    this.#endBlock();
    const old = book.chunks(sheet.part);
    book.parts.set(sheet.part, () =>
      inBlocks(this.#sheetTexts(old, { ...finish, shift }, (xml) => revised(xml, true))),
    );
    await book.save(file);
  }

  close(): void {
    this.#spill.close();
  }

  #endBlock(): void {
    this.#blocks.push(this.#spill.append(this.#pending.bytes.subarray(0, this.#pending.length)));
    this.#pending.length = 0;
  }

  async *#sheetTexts(
    chunks: Chunks,
    { shift, widths, keepsStyles }: Finish,
    revised: (xml: string) => string,
  ): AsyncGenerator<string | Buffer> {
    const oldRows = sheetRows(chunks);
    async function nextOld(): Promise<RowXml | undefined> {
      const next = await oldRows.next();
      if (next.done) return undefined;
      const { index, xml } = next.value;
      return {
        index: shift && index >= shift.from ? index + shift.count : index,
        xml: revised(shift ? withAttribute(xml, 'r', index + 1) : xml),
      };
    }
    yield `${withWidths(this.#frame.head.replace(elements('dimension'), ''), widths)}<sheetData>`;
    let old = await nextOld();
    for (const block of this.#blocks) {
      const bytes = this.#spill.read(block);
      if (!old) yield bytes;
      else
        for (const row of rowsIn(bytes.toString())) {
          for (; old && old.index < row.index; old = await nextOld()) yield old.xml;
          yield old?.index === row.index ? overlaid(old, row, keepsStyles) : row.xml;
          if (old?.index === row.index) old = await nextOld();
        }
    }
    for (; old; old = await nextOld()) yield old.xml;
    yield `</sheetData>${revised(this.#frame.tail)}`;
  }
}

async function* unselected(chunks: Chunks): AsyncGenerator<Buffer> {
  let isFirst = true;
  for await (const bytes of chunks) {
    yield isFirst ? Buffer.from(bytes.toString('latin1').replace(/ tabSelected="\w+"/, ''), 'latin1') : bytes;
    isFirst = false;
  }
}

async function* inBlocks(pieces: AsyncIterable<string | Buffer>): AsyncGenerator<Buffer> {
  const block = new ByteWriter();
  for await (const piece of pieces) {
    if (typeof piece === 'string') block.text(piece);
    else block.append(piece);
    if (block.length >= BLOCK_BYTES) yield block.take();
  }
  yield block.take();
}
