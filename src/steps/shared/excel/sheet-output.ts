import { readsFile, type Effect, type Processor, type SettingsOf, type Step } from '../../../sdk/index.js';
import { MAX_CELL_TEXT } from '../../../formats/excel/cells.js';
import type { SaveOptions, SheetEditor, WrittenCell } from '../../../formats/excel/sheet-editor.js';
import { localStats } from '../../../io/local-files.js';
import { Decimal } from '../../../values/decimal.js';
import type { Column } from '../../../values/layout.js';
import { isNumericType, ValueError, type Long, type Row } from '../../../values/value.js';
import { zoneNamed } from '../../../values/zone.js';
import { heldUntilEnd } from '../held-drafts.js';
import { outputName, writesOutput, type outputNameSettings } from '../output-name.js';

const MAX_WIDTH = 255;
const DATE_WIDTH = 19;

/** A number cell is a double, so a number past 2^53 is written as text if a double would change it. */
function numberCell(value: Long | Decimal | null): WrittenCell {
  if (typeof value === 'number' || value === null) return value;
  const exact = typeof value === 'bigint' ? new Decimal(value, 0) : value;
  const double = exact.toNumber();
  return Math.abs(double) <= Number.MAX_SAFE_INTEGER || exact.fitsDouble() ? double : exact.toString();
}

export const LARGE_NUMBERS_DIFFERENCE =
  'An Integer or BigNumber past 2^53 is written as text where a number cell would change its digits.';

/** Compiles the conversion of a field to a cell of the same type. As in Kettle, a Timestamp is text. */
export function cellWriter(column: Column, keepsBooleans: boolean): (row: Row) => WrittenCell {
  const { name, type } = column.field;
  if (type === 'Number') return column.readerAs('Number');
  if (isNumericType(type)) {
    const read = column.reader();
    return (row) => numberCell(read(row) as Long | Decimal | null);
  }
  if (type === 'Boolean' && keepsBooleans) return column.readerAs('Boolean');
  if (type === 'Date') {
    const read = column.readerAs('Date');
    const zone = zoneNamed();
    return (row) => {
      const instant = read(row);
      return instant === null ? null : { wall: zone.toWall(instant) };
    };
  }
  const read = column.readerAs('String');
  return (row) => {
    const text = read(row);
    if (text && text.length > MAX_CELL_TEXT)
      throw new ValueError(`Field "${name}" has ${text.length} characters, and a cell holds ${MAX_CELL_TEXT}.`, name);
    return text;
  };
}

/** Translates a Java date mask to Excel's cell format. */
export const excelDateFormat = (mask: string): string =>
  mask.replace(/'([^']*)'|S+|a+|E+|[XZz]+/g, (token, literal: string | undefined) => {
    if (literal !== undefined) return `"${literal}"`;
    return { S: '000'.slice(0, token.length), a: 'AM/PM', E: token.length > 3 ? 'dddd' : 'ddd' }[token[0]] ?? '';
  });

const MAX_SHEET_NAME = 31;

/** As in Kettle, a name that is too long is cut. */
export const sheetNameOf = (name: string): string => name.slice(0, MAX_SHEET_NAME);

export function requireSheetName(name: string): void {
  if (!/^[^\\/?*[\]:]+$/.test(name))
    throw new Error(`"${name}" cannot name a sheet: it is empty, or has one of \\ / ? * [ ] :`);
}

/**
 * Changes when a file is written. It is synchronous, so that no other step can run between the check and the rename.
 */
function versionOf(path: string): string {
  const stats = localStats(path);
  return `${stats?.inode} ${stats?.size} ${stats?.modified}`;
}

/** A table that is being written into a sheet, row after row. */
export class SheetTable {
  readonly #widths = new Map<number, number>();
  readonly #version: string;

  constructor(
    readonly path: string,
    readonly editor: SheetEditor,
    /** The next row to write. */
    public row: number,
    private readonly column: number,
    private readonly fitsColumns: boolean,
  ) {
    this.#version = versionOf(path);
  }

  write(cells: WrittenCell[], styles: (number | undefined)[], height?: number): void {
    this.editor.write(this.row++, this.column, cells, styles, height);
    for (let i = 0; this.fitsColumns && i < cells.length; i++) {
      const cell = cells[i] ?? '';
      const width = Math.min(MAX_WIDTH, 2 + (typeof cell === 'object' ? DATE_WIDTH : String(cell).length));
      if (width > (this.#widths.get(this.column + i) ?? 0)) this.#widths.set(this.column + i, width);
    }
  }

  /** With `isHeld`, the workbook appears only when the step ends. */
  async save(step: Step, finish: Omit<SaveOptions, 'widths'>, isHeld = true): Promise<void> {
    const hold = isHeld ? heldUntilEnd(step, () => this.#requireUnchanged()) : undefined;
    const file = await step.files.openOutput(this.path, { hold });
    try {
      await this.editor.save(file, { ...finish, widths: this.#widths });
      await file.commit();
    } finally {
      file.discard();
    }
  }

  #requireUnchanged(): true {
    if (versionOf(this.path) === this.#version) return true;
    throw new Error(
      `${this.path} was changed while this step wrote to it. Have steps that share a workbook run one after another.`,
    );
  }
}

/** A workbook that is open for a step's rows. */
interface OpenTable {
  table: SheetTable;
  write(row: Row): void;
  finish(): Promise<void>;
}

/** Writes a step's rows to one workbook after another, and passes them on. `open` is told whether there are rows. */
export function workbookWriter(
  step: Step,
  { waitsForRow, isFull }: { waitsForRow: boolean; isFull: (rowsWritten: number) => boolean },
  open: (split: number, hasRows: boolean) => Promise<OpenTable>,
): Processor {
  let current: OpenTable | undefined;
  let split = 0;
  let written = 0;
  const write = step.input.layout.materializing(() => (row) => current?.write(row));

  async function close(saves = true): Promise<void> {
    const closing = current;
    current = undefined;
    try {
      if (saves) await closing?.finish();
    } finally {
      closing?.table.editor.close?.();
    }
  }

  step.onClose((outcome) => close(outcome !== 'failed'));
  return {
    async batch(rows) {
      for (const row of rows) {
        if (written && isFull(written)) await close();
        current ??= await open(split++, true);
        write(row);
        written++;
        step.counters.output++;
        step.put(row);
      }
    },
    async end() {
      if (!split && !waitsForRow) current = await open(0, false);
      await close();
    },
  };
}

type WorkbookFile = Omit<SettingsOf<typeof outputNameSettings>, 'addsPartition'> & { splitEvery: number };

export const workbookEffects = (file: WorkbookFile, template: string | undefined): Effect[] => [
  ...(template ? [readsFile(template)] : []),
  writesOutput(file, file.splitEvery > 0),
];

/** The number of the split is part of the name only if the output is split. */
export const workbookPath = (file: WorkbookFile, step: Step, split: number): string =>
  step.files.resolve(outputName(file, step, file.splitEvery > 0 ? split : undefined));

export const endsSplit = ({ splitEvery }: WorkbookFile, rows: number): boolean =>
  splitEvery > 0 && rows % splitEvery === 0;
