// Several cells can use one formula, whose text is only in the first of them.

import { columnName, parseCellReference } from '../cells.js';
import { movedFormula } from './xlsx-formulas.js';
import { attributeOf, elements, withAttribute } from './xlsx-markup.js';
import { cellsIn, withCells, type RowXml } from './xlsx-sheet-rows.js';

const FORMULAS = elements('f');
const GROUP_FORMULA = /<f\s[^>]*?\bt=["'](?:shared|array|dataTable)/;

const contentOf = (element: string): string => />([^<]*)<\//.exec(element)?.[1] ?? '';

interface ArrayRange {
  top: number;
  left: number;
  bottom: number;
  right: number;
}

/** Keeps the formulas of the cells that are not overwritten. It must see each old row of a sheet, in order. */
export class FormulaGroups {
  /** The shared formulas that are being replaced by a formula in each cell, by their ids. */
  readonly #unshared = new Map<string | undefined, { row: number; column: number; text: string }>();
  /** The array formulas and data tables that reach the current row, and that have a cell that is not overwritten. */
  #arrays: ArrayRange[] = [];

  /** If rows are shifted, no formula stays shared, because its cells may no longer have the same references. */
  constructor(
    private readonly isOverwritten: (row: number, column: number) => boolean,
    private readonly shiftsRows: boolean,
  ) {}

  /** Returns a row's XML, in which a cell has its own formula if the first cell of its shared formula is lost. */
  oldRow(row: RowXml): string {
    if (this.#arrays.length) this.#arrays = this.#arrays.filter(({ bottom }) => bottom >= row.index);
    if (!GROUP_FORMULA.test(row.xml)) return row.xml;
    const cells = cellsIn(row).map((cell, column) =>
      cell?.replace(FORMULAS, (formula) => this.#oldFormula(formula, row.index, column)),
    );
    return withCells(row.xml, cells);
  }

  /** A part of an array formula cannot be removed, so there a written value only becomes the saved result. */
  writtenCell(cell: string, old: string, row: number, column: number): string {
    const isInArray = this.#arrays.some(({ top, left, right }) => row >= top && column >= left && column <= right);
    if (!isInArray) return cell;
    if (cell.includes('<f>'))
      throw new Error(`The cell ${columnName(column)}${row + 1} is part of an array formula, and cannot get another.`);
    if (cell.endsWith('/>')) return old;

    const type = attributeOf(cell, 't');
    const styled = withAttribute(old, 's', attributeOf(cell, 's'));
    const startTag = withAttribute(styled, 't', type === 'inlineStr' ? 'str' : type).replace(/\/?>[^]*/, '>');
    const valueTag = cell.includes('<t xml:space=') ? '<v xml:space="preserve">' : '<v>';
    return `${startTag}${old.match(FORMULAS)?.[0] ?? ''}${valueTag}${contentOf(cell)}</v></c>`;
  }

  #oldFormula(formula: string, row: number, column: number): string {
    const type = attributeOf(formula, 't');
    const range = attributeOf(formula, 'ref');
    if (range && (type === 'array' || type === 'dataTable') && !this.shiftsRows) this.#addArray(range);
    if (type !== 'shared') return formula;

    const groupId = attributeOf(formula, 'si');
    const text = contentOf(formula);
    if (range && text) {
      if (this.shiftsRows || this.isOverwritten(row, column)) this.#unshared.set(groupId, { row, column, text });
      else this.#unshared.delete(groupId);
    }
    const first = this.#unshared.get(groupId);
    return first ? `<f>${movedFormula(first.text, row - first.row, column - first.column)}</f>` : formula;
  }

  #addArray(range: string): void {
    const [start, end = start] = range.split(':').map(parseCellReference);
    for (let row = start.row; row <= end.row; row++) {
      // The written cells of a row are adjacent, so its two ends decide.
      if (this.isOverwritten(row, start.column) && this.isOverwritten(row, end.column)) continue;
      this.#arrays.push({ top: start.row, left: start.column, bottom: end.row, right: end.column });
      return;
    }
  }
}
