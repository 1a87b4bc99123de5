import { ByteWriter } from '../../../values/byte-writer.js';
import { utf8Text } from '../../../values/short-text.js';
import {
  checkPlace,
  columnOf,
  isDateFormat,
  poiCell,
  type Cell,
  type SheetRow,
  type WorkbookReader,
} from '../cells.js';
import { contentsOf, parsePart, readPart, type Parts } from './xlsx-package.js';

// The everyday forms of a string, a row and a cell. Their texts hold nothing that the parser would change or refuse.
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

function matchAt(form: RegExp, text: string, at: number): (string | undefined)[] | null {
  form.lastIndex = at;
  return form.exec(text);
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

const unescaped = (text: string): string =>
  text.includes('_x')
    ? text.replace(/_x([\da-fA-F]{4})_/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)))
    : text;

/** Holds the shared strings as UTF-8, since millions of them as objects would take several times the memory. */
async function sharedStrings(parts: Parts, part: string): Promise<(index: number) => string> {
  const [store, ends, text] = [new ByteWriter(), [0], new RichText()];
  function add(string: string): void {
    store.text(string);
    ends.push(store.length);
  }
  await readPart(parts, part, {
    open: (tag) => text.open(tag),
    close: (tag, content) => (tag === 'si' ? add(text.take()) : text.close(tag, content)),
    shortcut: {
      after: 'si',
      read(xml, from) {
        let at = from;
        for (let found; (found = matchAt(STRING, xml, at)); at = STRING.lastIndex) add(unescaped(found[1] ?? ''));
        return at;
      },
    },
  });
  return (index) => {
    if (!(index + 1 in ends)) throw new Error(`It is damaged: it has no shared string ${index}.`);
    return utf8Text(store.bytes, ends[index], ends[index + 1]);
  };
}

/** For each cell style, whether it shows a date. */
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
    close: (tag) => void (isInCellStyles &&= tag !== 'cellXfs'),
  });
  return styles;
}

/** A date, a time or both in ISO form. A zone is dropped, since a cell has none. */
function isoCell(text: string): Cell {
  const [, day = '1899-12-31', time = '00:00'] =
    /^(?=.)(?:(\d{4}-\d\d-\d\d)[T ]?|T)?(\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?(?:Z|[+-]\d\d:?\d\d)?$/.exec(text) ?? ['', ''];
  const wall = day ? Date.parse(`${day}T${time}Z`) : NaN;
  if (Number.isNaN(wall)) throw new Error(`It is damaged: a date cell holds "${text}".`);
  return { wall };
}

/** Streams the sheets of an .xlsx file. */
export async function xlsxReader(parts: Parts): Promise<WorkbookReader> {
  const { sheets, stringsPart, stylesPart, is1904 } = await contentsOf(parts);
  const [stringAt, showsDate] = [await sharedStrings(parts, stringsPart), await dateStyles(parts, stylesPart)];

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
    // Excel itself writes only what a double holds. Other tools write all of a 64-bit key.
    return text.length > 15 && /^-?\d+$/.test(text) && BigInt(text) !== BigInt(value) ? BigInt(text) : value;
  }

  function everydayRow(xml: string, from: number): SheetRow | undefined {
    const start = matchAt(ROW_START, xml, from);
    if (!start) return undefined;
    const row: SheetRow = { index: Number(start[1]) - 1, cells: [] };
    let at = ROW_START.lastIndex;
    for (let cell; (cell = matchAt(CELL, xml, at)); at = CELL.lastIndex) {
      const column = columnOf(cell[1] ?? '');
      checkPlace(row.index, column);
      if (cell[4] !== undefined) row.cells[column] = cellOf(cell[4], cell[3], cell[2]);
      else if (cell[5] !== undefined) row.cells[column] = unescaped(cell[5]);
    }
    return at > ROW_START.lastIndex && matchAt(ROW_END, xml, at) ? row : undefined;
  }

  return {
    sheetNames: sheets.map(({ name }) => name),
    async *rows(sheetName) {
      const done: SheetRow[] = [];
      const inline = new RichText();
      let row: SheetRow = { index: -1, cells: [] };
      let column = -1;
      let type: string | undefined;
      let style: string | undefined;
      let hasCells = false;
      const part = sheets.find(({ name }) => name === sheetName)?.part ?? '';
      if (part && !parts.has(part)) throw new Error(`It is damaged: the sheet "${sheetName}" is missing.`);
      const parsing = parsePart(parts, part, {
        open(tag, attributes) {
          if (tag === 'c') {
            column = attributes.r ? columnOf(attributes.r) : column + 1;
            checkPlace(0, column);
            type = attributes.t;
            style = attributes.s;
          } else if (tag === 'row') {
            row = { index: attributes.r ? Number(attributes.r) - 1 : row.index + 1, cells: [] };
            checkPlace(row.index, 0);
            column = -1;
            hasCells = false;
          } else inline.open(tag);
          hasCells ||= tag === 'c';
        },
        close(tag, text) {
          if (tag === 'v')
            row.cells[column] = text || type !== 'inlineStr' ? cellOf(text, type, style) : row.cells[column];
          else if (tag === 'is') row.cells[column] = inline.take();
          else if (tag !== 'row') inline.close(tag, text);
          else if (hasCells) done.push(row);
        },
        shortcut: {
          after: 'row',
          read(xml, from) {
            let at = from;
            for (let found; (found = everydayRow(xml, at)); at = ROW_END.lastIndex) done.push((row = found));
            return at;
          },
        },
      });
      let last = -1;
      try {
        while (!(await parsing.next()).done) {
          for (const { index } of done) {
            // Excel refuses such a sheet too. A row that came late would be lost, since rows are streamed.
            if (index <= last)
              throw new Error(`It is damaged: row ${index + 1} of the sheet "${sheetName}" is out of order.`);
            last = index;
          }
          yield done.splice(0);
        }
      } finally {
        await parsing.return(undefined);
      }
    },
  };
}
