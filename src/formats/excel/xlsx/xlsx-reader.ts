import { ByteWriter } from '../../../values/byte-writer.js';
import { utf8Text } from '../../../values/short-text.js';
import { checkPosition, columnOf, type Cell, type SheetRow, type WorkbookReader } from '../cells.js';
import { isDateFormat, poiCell } from '../dates.js';
import { parsePart, readPart, type Parts } from '../zip-parts.js';
import { contentsOf } from './xlsx-package.js';

// The fast path matches the most common forms of a string, a row and a cell. Their texts hold no character that the XML
// parser would change or refuse.
const TEXT = String.raw`([^<>&\0-\x08\x0b-\x1f\ufffe\uffff]*)`;
const RUN = `<t(?: xml:space="preserve")?>${TEXT}</t>`;
const GAP = '[ \\t\\r\\n]*';
const ATTRIBUTES = String.raw`(?: [\w:]+="[^"<&]*")*`;
const FORMULA = `<f${ATTRIBUTES}(?:/>|>[^<]*</f>)`;
const STRING = new RegExp(`${GAP}<si>${RUN}</si>`, 'y');
const ROW_START = new RegExp(String.raw`${GAP}<row r="(\d+)"${ATTRIBUTES}>`, 'y');
const ROW_END = new RegExp(`${GAP}</row>`, 'y');
const CELL = new RegExp(
  String.raw`${GAP}<c r="([A-Z]+)\d+"(?: s="(\d+)")?(?: t="(\w+)")?(?:/>|>(?:${FORMULA})?(?:<v>${TEXT}</v>|<is>${RUN}</is>)</c>)`,
  'y',
);

function matchAt(pattern: RegExp, text: string, at: number): (string | undefined)[] | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Collects the runs of a string, without its phonetic guide. */
class RichText {
  #text = '';
  #isPhonetic = false;

  open(tag: string): void {
    if (tag === 'rPh') this.#isPhonetic = true;
  }

  close(tag: string, text: string): void {
    if (tag === 'rPh') this.#isPhonetic = false;
    else if (tag === 't' && !this.#isPhonetic) this.#text += text;
  }

  take(): string {
    const text = this.#text;
    this.#text = '';
    return unescaped(text);
  }
}

/** Decodes `_xHHHH_`, which is how Excel writes a character that XML cannot hold. */
const unescaped = (text: string): string =>
  text.includes('_x')
    ? text.replace(/_x([\da-fA-F]{4})_/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)))
    : text;

/** Holds the shared strings as UTF-8, because millions of JavaScript strings would take several times the memory. */
async function sharedStrings(parts: Parts, part: string): Promise<(index: number) => string> {
  const store = new ByteWriter();
  /** String i is the bytes from `offsets[i]` to `offsets[i + 1]`. */
  const offsets = [0];
  const richText = new RichText();
  function add(string: string): void {
    store.text(string);
    offsets.push(store.length);
  }

  await readPart(parts, part, {
    open: (tag) => richText.open(tag),
    close: (tag, content) => (tag === 'si' ? add(richText.take()) : richText.close(tag, content)),
    fastPath: {
      after: 'si',
      read(xml, from) {
        let at = from;
        for (let found; (found = matchAt(STRING, xml, at)); at = STRING.lastIndex) add(unescaped(found[1] ?? ''));
        return at;
      },
    },
  });

  return (index) => {
    if (!(index + 1 in offsets)) throw new Error(`It is damaged: it has no shared string ${index}.`);
    return utf8Text(store.bytes, offsets[index], offsets[index + 1]);
  };
}

/** Tells for each cell style whether it shows a date. */
async function dateStyles(parts: Parts, part: string): Promise<boolean[]> {
  const codes = new Map<number, string | undefined>();
  const styles: boolean[] = [];
  let isInCellStyles = false;
  await readPart(parts, part, {
    open(tag, { numFmtId = '0', formatCode }) {
      const id = Number(numFmtId);
      if (tag === 'numFmt') codes.set(id, formatCode);
      else if (tag === 'cellXfs') isInCellStyles = true;
      else if (tag === 'xf' && isInCellStyles) styles.push(isDateFormat(id, codes.get(id)));
    },
    close(tag) {
      if (tag === 'cellXfs') isInCellStyles = false;
    },
  });
  return styles;
}

const ISO_DATE_TIME = /^(?=.)(?:(\d{4}-\d\d-\d\d)[T ]?|T)?(\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?(?:Z|[+-]\d\d:?\d\d)?$/;

/** Reads a date, a time or both in ISO form. A zone is ignored, because cells have none. */
function isoCell(text: string): Cell {
  const match = ISO_DATE_TIME.exec(text);
  const [, day = '1899-12-31', time = '00:00'] = match ?? [];
  const wall = match ? Date.parse(`${day}T${time}Z`) : NaN;
  if (Number.isNaN(wall)) throw new Error(`It is damaged: a date cell holds "${text}".`);
  return { wall };
}

/** Streams the sheets of an .xlsx file. */
export async function xlsxReader(parts: Parts): Promise<WorkbookReader> {
  const { sheets, stringsPart, stylesPart, is1904 } = await contentsOf(parts);
  const stringAt = await sharedStrings(parts, stringsPart);
  const showsDate = await dateStyles(parts, stylesPart);

  function cellOf(text: string, type: string | undefined, style: string | undefined): Cell | bigint {
    if (type === 'str' || type === 'inlineStr') return unescaped(text);
    if (!text || type === 'e') return null;
    const value = Number(text);
    // Number() reads blanks as 0.
    if (value === 0 && !text.trim()) return null;
    if (type === 's') return stringAt(value);
    if (type === 'b') return value === 1 || text.trim().toLowerCase() === 'true';
    if (Number.isNaN(value)) return type === 'd' ? isoCell(text.trim()) : text;
    if (type === 'd' || showsDate[Number(style ?? 0)]) return poiCell(value, is1904);
    // Excel writes only as many digits as a double holds, but other tools write all the digits of a 64-bit key.
    return text.length > 15 && /^-?\d+$/.test(text) && BigInt(text) !== BigInt(value) ? BigInt(text) : value;
  }

  /** Reads the row at an offset, if it is in the most common form. `ROW_END.lastIndex` is then its end. */
  function fastRow(xml: string, from: number): SheetRow | undefined {
    const start = matchAt(ROW_START, xml, from);
    if (!start) return undefined;
    const row: SheetRow = { index: Number(start[1]) - 1, cells: [] };
    let at = ROW_START.lastIndex;
    for (let cell; (cell = matchAt(CELL, xml, at)); at = CELL.lastIndex) {
      const column = columnOf(cell[1] ?? '');
      checkPosition(row.index, column);
      if (cell[4] !== undefined) row.cells[column] = cellOf(cell[4], cell[3], cell[2]);
      else if (cell[5] !== undefined) row.cells[column] = unescaped(cell[5]);
    }
    return at > ROW_START.lastIndex && matchAt(ROW_END, xml, at) ? row : undefined;
  }

  /** Parses a sheet, adds its rows to `parsedRows`, and yields after each chunk. */
  function parseSheet(part: string, parsedRows: SheetRow[]): AsyncGenerator<void> {
    const inlineText = new RichText();
    let row: SheetRow = { index: -1, cells: [] };
    let column = -1;
    let type: string | undefined;
    let style: string | undefined;

    return parsePart(parts, part, {
      open(tag, attributes) {
        if (tag === 'c') {
          column = attributes.r ? columnOf(attributes.r) : column + 1;
          checkPosition(0, column);
          type = attributes.t;
          style = attributes.s;
        } else if (tag === 'row') {
          row = { index: attributes.r ? Number(attributes.r) - 1 : row.index + 1, cells: [] };
          checkPosition(row.index, 0);
          column = -1;
        } else {
          inlineText.open(tag);
        }
      },
      close(tag, text) {
        if (tag === 'v') {
          // An empty value does not replace an inline string.
          row.cells[column] = text || type !== 'inlineStr' ? cellOf(text, type, style) : row.cells[column];
        } else if (tag === 'is') {
          row.cells[column] = inlineText.take();
        } else if (tag === 'row') {
          parsedRows.push(row);
        } else {
          inlineText.close(tag, text);
        }
      },
      fastPath: {
        after: 'row',
        read(xml, from) {
          let at = from;
          for (let found; (found = fastRow(xml, at)); at = ROW_END.lastIndex) {
            row = found;
            parsedRows.push(row);
          }
          return at;
        },
      },
    });
  }

  async function* rows(sheetName: string): AsyncGenerator<SheetRow[]> {
    const part = sheets.find(({ name }) => name === sheetName)?.part ?? '';
    if (part && !parts.has(part)) throw new Error(`It is damaged: the sheet "${sheetName}" is missing.`);

    const parsedRows: SheetRow[] = [];
    const parsing = parseSheet(part, parsedRows);
    let lastIndex = -1;
    try {
      while (!(await parsing.next()).done) {
        for (const { index } of parsedRows) {
          // Rows are streamed, so a row that comes late would be lost. Excel refuses such a sheet too.
          if (index <= lastIndex)
            throw new Error(`It is damaged: row ${index + 1} of the sheet "${sheetName}" is out of order.`);
          lastIndex = index;
        }
        yield parsedRows.splice(0);
      }
    } finally {
      await parsing.return(undefined);
    }
  }

  return { sheetNames: sheets.map(({ name }) => name), rows };
}
